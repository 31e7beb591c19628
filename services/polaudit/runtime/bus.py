"""How messages travel. A bus may lose or repeat one: the `work` table makes up for both."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, Protocol


class Envelope(NamedTuple):
    topic: str
    audit_id: str
    partition_key: int
    payload: bytes


Receiver = Callable[[Sequence[Envelope]], Awaitable[None]]


class Bus(Protocol):
    @property
    def ready(self) -> bool: ...

    async def publish(self, envelopes: Sequence[Envelope]) -> bool:
        """Send messages, and return whether all were taken. It gives up within seconds."""

    async def consume(self, topic: str, receive: Receiver) -> None:
        """Receive batches until cancelled, acknowledging each once `receive` has returned."""


class InProcessBus:
    """Queues in memory, for when all five services share a process."""

    ready = True

    def __init__(self) -> None:
        self._queues: dict[str, asyncio.Queue[Envelope]] = defaultdict(asyncio.Queue)

    async def publish(self, envelopes: Sequence[Envelope]) -> bool:
        for envelope in envelopes:
            self._queues[envelope.topic].put_nowait(envelope)
        return True

    async def consume(self, topic: str, receive: Receiver) -> None:
        queue = self._queues[topic]
        while True:
            batch = [await queue.get()]
            batch += [queue.get_nowait() for _ in range(queue.qsize())]
            await receive(batch)
