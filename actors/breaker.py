"""The breaker actor: admits calls to providers, and hears how they went."""

from functools import partial
from typing import Any

from plait.actors import ledger
from plait.actors.actor import Actor
from plait.actors.events import Emit
from plait.actors.mailbox import Envelope, Mailbox
from plait.actors.store import Store
from plait.protocol.health import Admit, Inspect, Report


class Breaker(Actor):
    """Its state is in the store, so a restart loses none of it."""

    def __init__(self, store: Store, emit: Emit) -> None:
        self._store = store
        self._emit = emit

    async def receive(self, mailbox: Mailbox, envelope: Envelope[Any]) -> None:
        await self.answer(mailbox, envelope)  # In order: a report precedes the next admission.

    async def handle(self, envelope: Envelope[Any]) -> object:
        match envelope.message:
            case Admit() as admit:
                return await self._store.transact(partial(ledger.admit, admit))
            case Report() as report:
                if change := await self._store.transact(partial(ledger.record, report)):
                    self._emit(change)
                return None
            case Inspect() as inspect:
                return await self._store.transact(partial(ledger.inspect, inspect))
        raise TypeError(envelope.message)
