"""Search on a client that has one engine, for what becomes of that engine."""

from collections import Counter

import trio

import plait


async def status(client, query="q", cache=False):
    try:
        return (await client.search(query, cache=cache)).outcomes[0].status
    except plait.ProviderError as error:
        return error.outcomes[0].status


async def rush(clients, calls):
    """Counts the statuses of this many searches on each client, all at once."""
    found = Counter()

    async def call(client):
        found.update([await status(client)])

    async with trio.open_nursery() as nursery:
        for client in clients * calls:
            nursery.start_soon(call, client)
    return found
