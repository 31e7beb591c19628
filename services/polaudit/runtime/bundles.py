"""Lets the handlers of rows that were leased together do their work as one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

Part = TypeVar("Part")


class Bundle:
    """The leased rows that hold the same prompts, in different runs. Most hold a single row."""

    def __init__(self) -> None:
        self._awaited: set[object] = set()
        self._parts: list[Any] = []
        self._complete = asyncio.Event()
        self._work: asyncio.Future[None] | None = None

    def expect(self, member: object) -> None:
        """Make the others wait for a member."""
        self._awaited.add(member)

    def excuse(self, member: object) -> None:
        """Wait no longer for a member."""
        self._awaited.discard(member)
        if not self._awaited:
            self._complete.set()

    async def together(
        self, member: object, part: Part, work: Callable[[list[Part]], Awaitable[None]]
    ) -> None:
        """Wait for the other members' parts, and then for one run of `work` on them all."""
        self._parts.append(part)
        self.excuse(member)
        await self._complete.wait()
        if self._work is None:
            parts, self._parts = self._parts, []  # a part refers back to its bundle
            self._work = asyncio.ensure_future(work(parts))
        await self._work
