"""Get a tab back from a script that never ends."""

from contextlib import suppress

import trio

from plait.browser.cdp import Channel
from plait.browser.context import Context
from plait.browser.errors import Refused
from plait.browser.tab import Tab

_LOOK_EVERY = 0.5
_STRIKES = 3


async def watch(context: Context) -> None:
    """Runs beside a call. A page that answers within its first half second is never probed."""
    watched: set[Channel] = set()
    async with trio.open_nursery() as nursery:
        while True:
            await trio.sleep(_LOOK_EVERY)
            if not (tab := context.current):
                continue
            for channel in set(tab.channels.values()) - watched:
                watched.add(channel)
                nursery.start_soon(_watch_process, tab, channel)


async def _watch_process(tab: Tab, channel: Channel) -> None:
    context = tab.context
    patience = context.settings.script_timeout
    strikes = 0
    while not channel.closed:
        ends = tab.loading.ends
        with trio.move_on_after(patience) as silence, suppress(Refused):
            await channel.call("Runtime.evaluate", expression="0")
        # A navigation holds commands back, and a dialog stops scripts, with nothing wrong.
        excused = tab.loading.request or tab.loading.ends != ends
        if not silence.cancelled_caught or excused or any(t.dialog for t in context.tabs.values()):
            await trio.sleep(_LOOK_EVERY)
        elif (strikes := strikes + 1) < _STRIKES:
            channel.post("Runtime.terminateExecution")
            context.notify("A script on the page did not end, so it was stopped.")
            patience = min(patience, 3.0)
        else:
            tab.lose("was stuck in scripts that start again when stopped")
            context.host.connection.changed()
