"""The client for plain code. Any number of threads may use it, and Ctrl-C stops a call's work."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, contextmanager
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, Unpack

from plait import client
from plait.browsing import BrowserSession as _Trio
from plait.portal import Held, Portal, next_item
from plait.protocol.statistics import Statistics
from plait.settings import ConfigSource

__all__ = ["BrowserSession", "Client", "open_client"]

P = ParamSpec("P")
T = TypeVar("T")


class _Facade:
    def __init__(self, portal: Portal, inner: Any) -> None:
        self._portal = portal
        self._inner = inner

    def _call(self, work: Callable[[], Awaitable[T]]) -> T:
        task = self._portal.submit(work)
        try:
            return task.future.result()
        finally:
            task.cancel()


@contextmanager
def _hold(portal: Portal, make: Callable[[], AbstractAsyncContextManager[T]]) -> Iterator[T]:
    held = Held(portal, make)
    try:
        yield held.entered.result()
    finally:
        held.leave().result()


def _bridged(
    method: Callable[Concatenate[Any, P], Awaitable[T]],
) -> Callable[Concatenate[_Facade, P], T]:
    @wraps(method)
    def bridged(self: _Facade, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._call(lambda: method(self._inner, *args, **kwargs))

    return bridged


def _streamed(
    method: Callable[Concatenate[Any, P], AbstractAsyncContextManager[AsyncIterator[T]]],
) -> Callable[Concatenate[_Facade, P], AbstractContextManager[Iterator[T]]]:
    def iterate(facade: _Facade, items: AsyncIterator[T]) -> Iterator[T]:
        while batch := facade._call(partial(next_item, items)):
            yield from batch

    @contextmanager
    @wraps(method)
    def streamed(self: _Facade, /, *args: P.args, **kwargs: P.kwargs) -> Iterator[Iterator[T]]:
        with _hold(self._portal, lambda: method(self._inner, *args, **kwargs)) as items:
            yield iterate(self, items)

    return streamed


class BrowserSession(_Facade):
    """The methods of `plait.BrowserSession`."""

    call = _bridged(_Trio.call)
    navigate_to_url = _bridged(_Trio.navigate_to_url)
    search_web = _bridged(_Trio.search_web)
    go_back = _bridged(_Trio.go_back)
    go_forward = _bridged(_Trio.go_forward)
    reload = _bridged(_Trio.reload)
    get_selector_map = _bridged(_Trio.get_selector_map)
    get_visual_selector_map = _bridged(_Trio.get_visual_selector_map)
    screenshot = _bridged(_Trio.screenshot)
    scroll_page = _bridged(_Trio.scroll_page)
    find_text = _bridged(_Trio.find_text)
    click_element = _bridged(_Trio.click_element)
    click_at = _bridged(_Trio.click_at)
    hover = _bridged(_Trio.hover)
    drag = _bridged(_Trio.drag)
    input_text = _bridged(_Trio.input_text)
    fill_form = _bridged(_Trio.fill_form)
    send_keys = _bridged(_Trio.send_keys)
    upload_file = _bridged(_Trio.upload_file)
    get_dropdown_options = _bridged(_Trio.get_dropdown_options)
    select_dropdown_option = _bridged(_Trio.select_dropdown_option)
    handle_dialog = _bridged(_Trio.handle_dialog)
    list_tabs = _bridged(_Trio.list_tabs)
    switch_tab = _bridged(_Trio.switch_tab)
    close_tab = _bridged(_Trio.close_tab)
    extract_content = _bridged(_Trio.extract_content)
    read_long_content = _bridged(_Trio.read_long_content)
    get_page_html = _bridged(_Trio.get_page_html)
    download_direct_url = _bridged(_Trio.download_direct_url)
    save_as_pdf = _bridged(_Trio.save_as_pdf)
    export_cookies = _bridged(_Trio.export_cookies)
    load_cookies = _bridged(_Trio.load_cookies)
    ensure_login_with_cookies = _bridged(_Trio.ensure_login_with_cookies)
    evaluate = _bridged(_Trio.evaluate)
    get_console_logs = _bridged(_Trio.get_console_logs)
    get_network_logs = _bridged(_Trio.get_network_logs)
    wait = _bridged(_Trio.wait)
    wait_for_text = _bridged(_Trio.wait_for_text)
    wait_for_user_action = _bridged(_Trio.wait_for_user_action)
    resume = _bridged(_Trio.resume)
    get_live_url = _bridged(_Trio.get_live_url)
    done = _bridged(_Trio.done)


class Client(_Facade):
    """The methods of `plait.Client`."""

    _inner: client.Client

    search = _bridged(client.Client.search)
    fetch = _bridged(client.Client.fetch)
    research = _bridged(client.Client.research)
    engines = _bridged(client.Client.engines)
    search_stream = _streamed(client.Client.search_stream)
    events = _streamed(client.Client.events)

    @contextmanager
    def open_browser(self, *, profile: str | None = None) -> Iterator[BrowserSession]:
        with _hold(self._portal, partial(self._inner.open_browser, profile=profile)) as inner:
            yield BrowserSession(self._portal, inner)

    def statistics(self) -> Statistics:
        async def read() -> Statistics:
            return self._inner.statistics()

        return self._call(read)


@contextmanager
def open_client(
    config: ConfigSource = None, **options: Unpack[client.ClientOptions]
) -> Iterator[Client]:
    """Like `plait.open_client`."""
    portal = Portal()
    try:
        with _hold(portal, partial(client.open_client, config, **options)) as inner:
            yield Client(portal, inner)
    finally:
        portal.close()
        portal.closed.result()
