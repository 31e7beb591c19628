"""Has an audit's results built, in a child process, which keeps analysis off the event loop."""

import asyncio
import json
import os
import sys

from polaudit.contracts.messages_pb2 import BuildResults
from polaudit.core.audit import Audit
from polaudit.runtime.database import Database
from polaudit.runtime.leases import Lease


class Stats:
    """The handler of the topic `results`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._one_at_a_time = asyncio.Lock()  # so that memory is that of the largest audit

    async def handle(self, message: BuildResults, audit: Audit, lease: Lease) -> None:
        """Build and store an audit's results, or raise RuntimeError with the child's error."""
        async with lease.interruptible():
            await self._one_at_a_time.acquire()
        try:
            await self._build(lease)
        finally:
            self._one_at_a_time.release()

    async def _build(self, lease: Lease) -> None:
        arguments = [
            lease.audit_id,
            str(lease.token),
            json.dumps(self._database.max_outage_seconds),
        ]
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "polaudit.stats.builder", *arguments),
            env={**os.environ, "POLAUDIT_DATABASE_URL": self._database.dsn},
            stdin=asyncio.subprocess.PIPE,  # it leaves when this closes
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,  # Ctrl-C asks for the results; it must not end them
        )
        assert child.stdin
        assert child.stderr
        try:
            complaint = (await child.stderr.read()).decode(errors="replace").strip()
            if await child.wait():
                raise RuntimeError(f"exit {child.returncode}: {complaint.rpartition(chr(10))[2]}")
        finally:
            child.stdin.close()
