"""The breaker actor: admits calls to providers, and hears how they went."""

from functools import partial
from typing import Any

from plait.actors import circuit, usage
from plait.actors.actor import Actor
from plait.actors.circuit import Circuit
from plait.actors.events import Emit
from plait.actors.mailbox import Envelope, Mailbox
from plait.actors.store import Store, Table
from plait.actors.usage import Usage
from plait.protocol.events import BreakerChanged
from plait.protocol.health import Admit, Health, Inspect, Refusal, Report, Ticket

_KEPT_SECONDS = 2 * circuit.MAX_QUOTA_WAIT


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
                return await self._store.transact(partial(_admit, admit))
            case Report() as report:
                if change := await self._store.transact(partial(_record, report)):
                    self._emit(change)
                return None
            case Inspect() as inspect:
                return await self._store.transact(partial(_inspect, inspect))
        raise TypeError(envelope.message)


def _admit(message: Admit, table: Table) -> Ticket | Refusal:
    used = _usage(table, message.allowance.state_id)
    choice = _choose(message, used, table)
    if isinstance(choice, Refusal):
        return choice
    state, ticket = circuit.admit(_circuit(table, choice), choice, table.now, message.lease)
    if ticket.probe:
        table.put(f"circuit:{choice}", state, _KEPT_SECONDS)
    used = usage.count(used, message.allowance, table.now)
    table.put(f"usage:{message.allowance.state_id}", used, _KEPT_SECONDS)
    return ticket


def _record(report: Report, table: Table) -> BreakerChanged | None:
    before = _circuit(table, report.ticket.state_id)
    if (after := circuit.record(before, report, table.now)) != before:
        table.put(f"circuit:{report.ticket.state_id}", after, _KEPT_SECONDS)
    if after.epoch == before.epoch:
        return None
    return BreakerChanged(report.engine, after.cause, max(after.until - table.now, 0.0))


def _inspect(message: Inspect, table: Table) -> Health:
    used = _usage(table, message.allowance.state_id)
    choice = _choose(message, used, table) if message.credentials else None
    return Health(
        choice if isinstance(choice, Refusal) else None, usage.used_today(used, table.now)
    )


def _choose(message: Admit | Inspect, used: Usage, table: Table) -> str | Refusal:
    """The first credential that may be used, or the refusal that ends soonest."""
    insist = isinstance(message, Admit) and message.insist
    refusals = []
    for state_id in message.credentials:
        if not insist and (refusal := circuit.refusal(_circuit(table, state_id), table.now)):
            refusals.append(refusal)
        else:
            return usage.refusal(used, message.allowance, table.now) or state_id
    return min(refusals, key=lambda refusal: refusal.seconds)


def _circuit(table: Table, state_id: str) -> Circuit:
    return table.get(f"circuit:{state_id}", Circuit) or Circuit()


def _usage(table: Table, state_id: str) -> Usage:
    return table.get(f"usage:{state_id}", Usage) or Usage()
