"""Read one whole page: choose the engines, escalate if need be, and organize what they bring."""

from collections.abc import Awaitable, Callable, Sequence
from math import inf

import trio
from msgspec import Struct
from msgspec.structs import replace

from plait.actors import versions
from plait.actors.fanout import FanOut, ask_engine
from plait.actors.job_actor import elapsed_ms
from plait.actors.routing import candidates, why_unasked
from plait.actors.system import System
from plait.actors.window import shape_of
from plait.engines.net.dial import lookup
from plait.protocol.addresses import is_private_name, is_public
from plait.protocol.budget import Budget
from plait.protocol.config import BROWSER, LOCAL, OWN_ENGINES
from plait.protocol.errors import (
    BlockedURL,
    FetchTimeout,
    FetchTooLarge,
    InvalidURL,
    ProviderError,
    UnsupportedContentType,
)
from plait.protocol.fusion import Organize, Read, Version
from plait.protocol.jobs import Answer, FetchJob, Received, RobotsJob
from plait.protocol.privacy import may_be_secret
from plait.protocol.requests import Fetch
from plait.protocol.results import Outcome
from plait.protocol.urls import Target, follow

_SUBSTANTIAL_CHARS = 1_200
_PRIVATE = "the URL is private, so it goes to no third party"
_SECRET = "the URL may be a secret, so it goes to no third party unless it is marked public"


class Reading(Struct, frozen=True):
    version: Version
    outcomes: tuple[Outcome, ...]
    settled_early: bool = False


class Reader:
    def __init__(self, system: System, request: Fetch, target: Target, budget: Budget) -> None:
        self._system = system
        self._settings = system.config.fetch
        self._request = request
        self._target = target
        self._budget = budget
        self._names = system.roster.narrow(request.engines, "fetch")
        self._answers: dict[str, Answer[Version]] = {}
        self._unasked = dict.fromkeys(self._names, "not needed")
        self._fan: FanOut[Version] | None = None
        # A fragment never reaches the site, so no third party needs it, unless it is a route.
        page, _, fragment = target.url.partition("#")
        self._shared = target if fragment[:1] in ("/", "!") else replace(target, url=page)

    async def read(self) -> Reading:
        if not self._names:
            raise ProviderError('No fetch engine is turned on. Add "local" to fetch.engines.')
        with trio.move_on_at(self._budget.deadline):
            await self._gather()
        return await self._conclude()

    async def _gather(self) -> None:
        services, preset = self._system.roster.services, str(self._request.preset)
        remote = [name for name in self._names if name not in OWN_ENGINES]
        claiming = [name for name in remote if services[name].provider.claims(self._target)]
        if self._target.authorization:
            claiming = []
        general = [name for name in remote if not services[name].provider.narrow]
        self._leave_out({*remote} - {*general, *claiming}, "it does not read this kind of URL")
        static = versions.is_static(self._target, self._settings) and LOCAL in self._names
        if static:
            self._leave_out(general, "plait reads static files by itself")
            general = []

        for name in claiming:
            exclusive = services[name].provider.exclusive
            if preset == "auto" or static or exclusive:
                self._answers[name] = await self._ask_other(name, self._ask_directly)
                if exclusive or self._answers[name].outcome.status == "ok":
                    return
        if LOCAL in self._names and (preset == "auto" or static):
            await self._local_then_remote(general)
            return
        if preset == "auto" and BROWSER in self._names:
            self._answers[BROWSER] = rendered = await self._ask_other(BROWSER, self._ask_directly)
            if not versions.worth_escalating(rendered):
                return
        if general and not await self._may_leave(general):
            general = []
        # A browser is dear: unless it was named, it waits for a page that needs it.
        named = self._request.engines or self._settings.engines
        asked = {LOCAL, *general, *([BROWSER] if named else [])} - self._answers.keys()
        extra = [name for name in claiming if name not in self._answers]
        await self._fan_out([name for name in self._names if name in asked], extra)
        if not self._has_content():
            await self._render_if_a_shell()

    async def _render_if_a_shell(self) -> Answer[Version] | None:
        answers = self._all_answers()
        local = answers[LOCAL].value if LOCAL in answers else None
        if BROWSER not in self._names or BROWSER in answers or not versions.is_shell(local):
            return None
        self._answers[BROWSER] = await self._ask_other(BROWSER, self._ask_directly)
        return self._answers[BROWSER]

    def _has_content(self) -> bool:
        return any(map(versions.is_content, self._versions().values()))

    async def _local_then_remote(self, remote: list[str]) -> None:
        patience = trio.CancelScope(deadline=trio.current_time() + self._settings.escalate_after)

        async def read_locally() -> None:
            started = trio.current_time()
            try:
                self._answers[LOCAL] = answer = await self._ask_local(self._ask_directly)
            except trio.Cancelled:
                late = trio.current_time() >= self._budget.deadline
                detail = "the call's time ran out" if late else "another engine was quicker"
                outcome = Outcome(
                    LOCAL, "timeout" if late else "cancelled", elapsed_ms(started), detail
                )
                self._answers[LOCAL] = Answer(outcome)
                raise
            patience.deadline = inf  # The browser has its turn before any third party.
            if (rendered := await self._render_if_a_shell()) and rendered.value:
                answer = rendered
            if versions.worth_escalating(answer):
                patience.cancel()
            else:
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(read_locally)
            with patience:
                await trio.sleep_forever()
            if remote and await self._may_leave(remote):
                await self._fan_out(remote)
                if self._has_content():
                    nursery.cancel_scope.cancel()

    async def _may_leave(self, remote: Sequence[str]) -> bool:
        """Whether third parties may be told this URL. `network.allow` has no say in that."""
        target, local = self._target, self._answers.get(LOCAL)
        reason = None
        if target.authorization or (not self._request.public and may_be_secret(self._shared)):
            reason = _SECRET
        elif is_private_name(target.host):
            reason = _PRIVATE
        else:
            addresses = await lookup(self._system.wire.resolver, target.host)
            if not all(map(is_public, addresses)):
                reason = _PRIVATE
            elif not addresses and local and not local.value and not local.error:
                reason = "the name does not resolve, and may be private"
        if not reason and self._settings.obey_robots:
            job = RobotsJob(target=target, timeout=self._settings.local_timeout)
            robots = await ask_engine(self._system.engines[LOCAL], job, self._budget)
            if robots.outcome.status != "ok":
                reason = robots.outcome.detail
        if reason:
            self._leave_out(remote, reason)
            if not {*OWN_ENGINES} & {*self._names}:
                raise BlockedURL(f"No engine may read this page: {reason}", self._outcomes())
        return reason is None

    async def _fan_out(self, names: Sequence[str], extra: Sequence[str] = ()) -> None:
        """`extra` engines take part on top of the preset's places."""
        system, preset = self._system, str(self._request.preset)
        paces, now = system.fetch_paces, trio.current_time()
        chosen = candidates(names, system.roster.services, preset, paces, now)
        shape = shape_of("fast" if preset == "auto" else preset, self._settings.custom)
        shape = replace(shape, width=shape.width and shape.width + len(extra))
        for name in names:
            self._unasked[name] = why_unasked(name, chosen, preset)
        self._fan = fan = FanOut[Version](system, paces, [*extra, *chosen], shape, self._budget)

        async def leg(name: str) -> Answer[Version]:
            return await (
                self._ask_local(fan.ask) if name == LOCAL else self._ask_other(name, fan.ask)
            )

        def enough() -> bool:
            good = [v for v in self._versions().values() if versions.is_content(v)]
            return len(good) > 1 or any(
                len(v.document.markdown) >= _SUBSTANTIAL_CHARS for v in good
            )

        await fan.run(leg, enough)

    async def _ask_directly(self, name: str, job: FetchJob) -> Answer[Received]:
        return await ask_engine(self._system.engines[name], job, self._budget)

    async def _ask_other(self, name: str, ask: "_Asker") -> Answer[Version]:
        job = FetchJob(target=self._shared, timeout=self._settings.engine_timeout)
        if name == BROWSER:
            job = FetchJob(target=self._target, timeout=self._settings.browser_timeout)
        return await self._interpret(await ask(name, job))

    async def _ask_local(self, ask: "_Asker") -> Answer[Version]:
        """A meta refresh shows only once the page is parsed, so it is followed from here."""
        started = trio.current_time()
        job = FetchJob(target=self._target, timeout=self._settings.local_timeout)
        while True:
            answer = await self._interpret(await ask(LOCAL, job))
            answer = replace(
                answer, outcome=replace(answer.outcome, elapsed_ms=elapsed_ms(started))
            )
            version = answer.value
            if not version or not versions.is_success(version) or not version.document.refresh_url:
                return answer
            try:
                onward = follow(job.target, version.document.refresh_url)
            except InvalidURL:
                return answer
            here = str(version.url)
            if onward.url.partition("#")[0] == here.partition("#")[0]:
                return answer
            left = max(started + self._settings.local_timeout - trio.current_time(), 0)
            job = FetchJob(target=onward, redirects=(*version.redirects, here), timeout=left)

    async def _interpret(self, answer: Answer[Received]) -> Answer[Version]:
        outcome = answer.outcome
        if answer.value is None:
            status = "failed" if outcome.status == "empty" else outcome.status
            return Answer(replace(outcome, status=status), error=answer.error)
        message = Read(outcome.engine, answer.value, answer.value.url or self._target.url)
        try:
            return versions.judged(outcome, await self._system.fusion.ask(message, self._budget))
        except (FetchTooLarge, UnsupportedContentType, ProviderError) as error:
            outcome = replace(outcome, status="failed", detail=error.message)
            return Answer(outcome, error=None if isinstance(error, ProviderError) else type(error))

    def _leave_out(self, names: Sequence[str] | set[str], reason: str) -> None:
        self._unasked.update(dict.fromkeys(names, reason))

    def _all_answers(self) -> dict[str, Answer[Version]]:
        """In the configured order. An answer about some other page is turned into a failure."""
        given = self._answers | (self._fan.answers if self._fan else {})
        own = [
            answer.value for name, answer in given.items() if name in OWN_ENGINES and answer.value
        ]
        answers = {name: given[name] for name in self._names if name in given}
        for name, answer in answers.items():
            if answer.value and not versions.is_same_page(answer.value, self._target, own):
                detail = "it answered for another page"
                answers[name] = Answer(replace(answer.outcome, status="failed", detail=detail))
        return answers

    def _versions(self) -> dict[str, Version]:
        return {name: answer.value for name, answer in self._all_answers().items() if answer.value}

    def _outcomes(self) -> tuple[Outcome, ...]:
        answers = self._all_answers()
        absent = self._fan.outcome if self._fan else _skipped
        return tuple(
            answers[name].outcome if name in answers else absent(name, self._unasked[name])
            for name in self._names
        )

    async def _conclude(self) -> Reading:
        outcomes = self._outcomes()
        fanned_out = self._fan is not None and LOCAL not in self._answers and self._fan.width > 1
        chosen = versions.choose(self._versions(), walls=not fanned_out)
        if not chosen:
            if trio.current_time() >= self._budget.deadline:
                raise FetchTimeout("The page was not read within fetch.timeout.", outcomes)
            raise versions.failure(self._all_answers().values(), outcomes)
        version = chosen[0]
        if len(chosen) > 1:
            message = Organize(tuple(chosen), self._target.url, self._request.max_chars)
            version = await self._system.fusion.ask(message, self._budget)
        return Reading(version, outcomes, self._fan is not None and self._fan.settled_early)


_Asker = Callable[[str, FetchJob], Awaitable[Answer[Received]]]


def _skipped(name: str, reason: str) -> Outcome:
    return Outcome(name, "skipped", detail=reason)
