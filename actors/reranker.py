"""The actor of the in-process reranker. It answers the same job as a remote one."""

import logging
from functools import partial
from typing import Any

import trio

from plait.actors.actor import Actor
from plait.actors.engine import elapsed_ms, failed
from plait.actors.mailbox import Envelope
from plait.actors.offload import Offload
from plait.engines.cross_encoder import CrossEncoder
from plait.engines.failure import Declined
from plait.protocol.config import LOCAL
from plait.protocol.jobs import Answer, LoadModel, RerankJob
from plait.protocol.results import Outcome

logger = logging.getLogger("plait")


class LocalReranker(Actor):
    def __init__(self, model: str, offload: Offload) -> None:
        self._name = model
        self._offload = offload
        self._model: CrossEncoder | None = None
        self._loaded: trio.Event | None = None

    async def handle(self, envelope: Envelope[Any]) -> Answer[Any] | None:
        job = envelope.message
        if isinstance(job, LoadModel):
            if self._loaded is None:  # In the actor's nursery: no one caller can cancel it.
                self._loaded = trio.Event()
                self.nursery.start_soon(self._load, self._loaded)
            await self._loaded.wait()
            return None
        assert isinstance(job, RerankJob)
        started = trio.current_time()
        if self._model is None:
            detail = f'the model "{self._name}" could not be loaded; check search.rerank_model'
            return failed(LOCAL, Declined(detail), started)
        with trio.move_on_after(job.timeout):
            scores = await self._offload(partial(self._model.score, job.query, job.documents))
            return Answer(Outcome(LOCAL, "ok", elapsed_ms(started)), scores)
        return failed(
            LOCAL, Declined(f"no answer in {job.timeout:.3g} s", status="timeout"), started
        )

    async def _load(self, loaded: trio.Event) -> None:
        try:
            self._model = await self._offload(partial(CrossEncoder, self._name))
        except Exception as error:  # noqa: BLE001 - hubs and frameworks raise anything
            logger.warning("The rerank model could not be loaded (%s).", type(error).__name__)
        loaded.set()
