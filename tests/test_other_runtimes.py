"""plait.aio, plait.sync, and the examples."""

import asyncio
import inspect
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio

import plait
from tests.support.command import run
from tests.support.daemon import settings_for, stock
from tests.support.needs import need_program
from tests.support.site import Reply, serve
from tests.support.web import Web, config

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    for thread in threading.enumerate():
        if thread.name == "plait":
            thread.join(20)
            assert not thread.is_alive()


@pytest.fixture
def site(tmp_path):
    with serve() as site:
        stock(site)
        site.config = tmp_path / "plait.toml"
        site.config.write_text(settings_for(site))
        yield site


class Hanging(Web):
    def __init__(self):
        super().__init__()
        self.config = config(engines=self.searx(a=0))
        self.asked, self.stopped = threading.Event(), threading.Event()

    async def handle_async_request(self, request):
        self.asked.set()
        try:
            await trio.sleep_forever()
        finally:
            self.stopped.set()


def methods(cls):
    return {name for name, _ in inspect.getmembers(cls, callable) if not name.startswith("_")}


def test_every_client_has_every_method():
    assert methods(plait.aio.Client) == methods(plait.sync.Client) == methods(plait.Client)
    assert methods(plait.sync.BrowserSession) == methods(plait.BrowserSession)


def test_asyncio(site):
    async def main():
        async with plait.aio.open_client(site.config) as client, client.events() as events:
            results = await asyncio.gather(*(client.search(f"q{n}") for n in range(20)))
            assert [result.query for result in results] == [f"q{n}" for n in range(20)]
            assert (await anext(events)).engine == "home"
            async with client.search_stream("q") as stream:
                assert [result.final async for result in stream] == [True]
            with pytest.raises(plait.InvalidURL):
                await client.fetch("nonsense")
            assert (await client.statistics()).actors["dispatcher"].open == 0
        with pytest.raises(plait.Aborted):
            await client.search("q")

    asyncio.run(main())


@pytest.mark.parametrize("whole_block", [False, True])
def test_asyncio_cancellation_stops_the_work(whole_block):
    web = Hanging()

    async def cancel(coroutine):
        task = asyncio.create_task(coroutine)
        assert await asyncio.to_thread(web.asked.wait, 20)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert await asyncio.to_thread(web.stopped.wait, 5)

    async def main():
        async with plait.aio.open_client(web.config, transport=web) as client:
            await (client.search("q") if whole_block else cancel(client.search("q")))

    asyncio.run(cancel(main()) if whole_block else main())


def test_plain_code_from_many_threads(site):
    with plait.sync.open_client(site.config) as client, ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(client.fetch, [f"{site.url}/page?{n}" for n in range(16)]))
        with client.search_stream("q") as stream:
            assert [result.final for result in stream] == [True]
    assert {page.title for page in pages} == {"The survey"}


def test_closing_aborts_another_threads_call():
    web = Hanging()
    with ThreadPoolExecutor() as pool:
        with plait.sync.open_client(web.config, transport=web) as client:
            call = pool.submit(client.search, "q")
            assert web.asked.wait(20)
        assert isinstance(call.exception(), plait.Aborted)
    assert web.stopped.is_set()


def test_errors_on_opening_and_the_callers_own_come_out_as_they_are():
    with pytest.raises(plait.ConfigError), plait.sync.open_client("missing.toml"):
        pass
    with pytest.raises(KeyError), plait.sync.open_client():
        raise KeyError


def test_an_error_on_closing_is_not_lost(monkeypatch):
    @asynccontextmanager
    async def open_client(config):
        yield
        raise plait.InternalError("on closing")

    async def main():
        async with plait.aio.open_client():
            pass

    monkeypatch.setattr(plait.client, "open_client", open_client)
    with pytest.raises(plait.InternalError), plait.sync.open_client():
        pass
    with pytest.raises(plait.InternalError):
        asyncio.run(main())


def test_the_browser(site):
    need_program("chromium")

    async def main():
        async with plait.aio.open_client(site.config) as client, client.open_browser() as session:
            await session.navigate_to_url(f"{site.url}/page")
            return await session.call("browser_evaluate", code="document.title")

    with plait.sync.open_client(site.config) as client, client.open_browser() as session:
        session.navigate_to_url(f"{site.url}/page")
        assert session.evaluate("document.title").output == '"The survey"'
    assert asyncio.run(main()).output == '"The survey"'


@pytest.mark.parametrize("name", ["with_trio.py", "with_asyncio.py"])
def test_examples(site, name):
    done = run(EXAMPLES / name, "viaduct", site.config, command=[sys.executable])
    assert (done.stderr, "describes the viaduct" in done.stdout) == ("", True)


def test_the_agent_example(site, monkeypatch):
    def model(request):
        """Searches, reads the first hit, and answers with the first line that it read."""
        messages = request.json["messages"]
        lines = messages[-1]["content"].splitlines()
        if len(messages) > 3:
            return Reply({"choices": [{"message": {"role": "assistant", "content": lines[0]}}]})
        name, arguments = (
            ("fetch", {"url": lines[1]}) if messages[1:] else ("search", {"query": "q"})
        )
        calls = [{"id": "1", "function": {"name": name, "arguments": json.dumps(arguments)}}]
        return Reply({"choices": [{"message": {"role": "assistant", "tool_calls": calls}}]})

    site.routes["/v1/chat/completions"] = model
    monkeypatch.setenv("LLM_URL", f"{site.url}/v1")
    monkeypatch.setenv("LLM_MODEL", "scripted")
    done = run(EXAMPLES / "agent_loop.py", "question", site.config, command=[sys.executable])
    assert (done.stderr, done.stdout) == ("", "# The survey\n")
