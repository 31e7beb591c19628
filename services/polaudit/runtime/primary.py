"""Finds the Postgres that takes writes, among the hosts of a database URL."""

import contextlib
import re
from collections import deque
from typing import Any

import asyncpg
from asyncpg.connect_utils import SessionAttribute

CONNECT_SECONDS = 10  # for each host
STATEMENT_SECONDS = 300  # a server that vanished without closing its sockets never answers

# What a host gives that is down, starting, or a standby.
_NOT_THIS_HOST = (
    OSError,
    asyncpg.CannotConnectNowError,
    asyncpg.PostgresConnectionError,
    asyncpg.TargetServerAttributeNotMatched,
)


class Primary:
    """Connects to the host that was last found to be the primary, or else to another.

    asyncpg takes several hosts too, but never gets past one that is silent or hangs up.
    """

    def __init__(self, dsn: str) -> None:
        self.dsn = dsn
        found = re.fullmatch(r"(\w+://(?:[^/?@]*@)?)([^/?]*)(.*)", dsn, re.DOTALL)
        login, hosts, rest = found.groups() if found else (dsn, "", "")
        self._dsns = deque(f"{login}{host}{rest}" for host in hosts.split(","))

    async def connect(self, **options: Any) -> "asyncpg.Connection[Any]":
        """Try each host once, and raise the last one's error if none takes writes."""
        *others, last = self._dsns
        for dsn in others:
            with contextlib.suppress(*_NOT_THIS_HOST):
                return await self._connect(dsn, options)
        return await self._connect(last, options)

    async def _connect(self, dsn: str, options: dict[str, Any]) -> "asyncpg.Connection[Any]":
        try:
            connection: asyncpg.Connection[Any] = await asyncpg.connect(
                dsn,
                timeout=CONNECT_SECONDS,
                command_timeout=STATEMENT_SECONDS,
                target_session_attrs=SessionAttribute.read_write,
                **options,
            )
        except BaseException:  # also a cancellation: a readiness probe gives up sooner than this
            self._dsns.remove(dsn)
            self._dsns.append(dsn)
            raise
        return connection
