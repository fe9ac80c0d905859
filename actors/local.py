"""The actor of the `local` engine. It has no breaker: its failures belong to single pages."""

from typing import Any

import trio

from plait.actors.actor import Actor
from plait.actors.engine import elapsed_ms, failed
from plait.actors.mailbox import Envelope
from plait.engines.failure import Declined, Failure
from plait.engines.local import LocalFetcher
from plait.protocol.config import LOCAL
from plait.protocol.errors import FetchTimeout
from plait.protocol.jobs import Answer, FetchJob, RobotsJob
from plait.protocol.results import Outcome


class LocalEngine(Actor):
    def __init__(self, fetcher: LocalFetcher) -> None:
        self._fetcher = fetcher

    async def handle(self, envelope: Envelope[Any]) -> Answer[Any]:
        job = envelope.message
        assert isinstance(job, FetchJob | RobotsJob)
        started = trio.current_time()
        try:
            with trio.move_on_after(job.timeout):
                value = None
                if isinstance(job, RobotsJob):
                    await self._fetcher.check_robots(job.target, envelope.budget)
                else:
                    value = await self._fetcher.fetch(job.target, job.redirects, envelope.budget)
                return Answer(Outcome(LOCAL, "ok", elapsed_ms(started)), value)
            detail = f"The page did not arrive in {job.timeout:.3g} s (fetch.local_timeout)."
            raise Declined(detail, FetchTimeout, "timeout")
        except Failure as failure:
            return failed(LOCAL, failure, started)
