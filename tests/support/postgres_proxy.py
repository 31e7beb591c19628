"""An address in front of a test's Postgres, which can move, and can lose the server's answers."""

import asyncio
import contextlib

from tests.support.threaded_server import ThreadedServer

IDLE = b"Z\0\0\0\5I"  # ReadyForQuery, outside any transaction: what came before is committed
NO_ROWS = b"SELECT 0\0"


class PostgresProxy(ThreadedServer):
    """A context manager that serves on loopback from a thread. Clients must not ask for TLS.

    Attributes:
        server: The `Postgres` behind it. With none, it hangs up, as a load balancer does.
        to_lose: By name, a query and bytes that its arguments must hold. The next time that it
            gives rows, its transaction commits and the client is cut off before it hears of that.
        lost: The names of those that this has happened to.
    """

    def __init__(self, server=None):
        super().__init__()
        self.server = server
        self.to_lose = {}
        self.lost = set()

    async def _start(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"

    async def _stop(self):
        self._listener.close()

    async def _serve(self, from_client, to_client):
        with contextlib.closing(to_client), contextlib.suppress(OSError, asyncio.CancelledError):
            if self.server is None:
                return
            from_server, to_server = await asyncio.open_unix_connection(self.server.socket)
            begun = set()  # names in `to_lose`, of the transaction under way
            requests = asyncio.create_task(self._requests(from_client, to_server, begun))
            try:
                await self._answers(from_server, to_client, begun)
            finally:
                requests.cancel()

    async def _requests(self, reader, writer, begun):
        queries, kind = {}, b""  # the first message has no kind
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            while True:
                size = await reader.readexactly(4)
                body = await reader.readexactly(int.from_bytes(size) - 4)
                if kind == b"P":  # Parse: a statement's name, and its text
                    statement, text, _ = body.split(b"\0", 2)
                    queries[statement] = text.decode()
                elif kind == b"B":  # Bind: a portal, a statement's name, and its arguments
                    _, statement, arguments = body.split(b"\0", 2)
                    for name, (query, marker) in self.to_lose.items():
                        if queries[statement] == query.sql and marker in arguments:
                            begun.add(name)
                writer.write(kind + size + body)
                kind = await reader.readexactly(1)

    async def _answers(self, reader, writer, begun):
        while data := await reader.read(2**20):
            if data.endswith(IDLE):
                if begun - self.lost and NO_ROWS not in data:
                    self.lost |= begun
                    return
                begun.clear()
            writer.write(data)
