"""Opens what polaudit 0.1.0 stored, and serves the endpoint that it was asked of."""

import contextlib
import lzma
import subprocess
import tarfile
import tempfile
import uuid
from pathlib import Path

import filelock
from aiohttp import web

from tests.support.needs import postgres_program
from tests.support.stand_in import StandIn, completion, error, steady

HERE = Path(__file__).parent
INPUTS = HERE / "inputs"
PORT = 28747  # part of every call's hash; below the range that systems deal out


class _AtFixedPort(StandIn):
    async def _start(self):
        await super()._start()
        await web.TCPSite(self._runner, "127.0.0.1", PORT).start()
        self.url = f"http://127.0.0.1:{PORT}/v1"


@contextlib.contextmanager
def endpoint(models):
    """The stand-in at the fixtures' address. Tests that run side by side take turns."""
    turn = filelock.FileLock(Path(tempfile.gettempdir()) / f"polaudit-tests-{PORT}.lock")
    with turn, _AtFixedPort(models) as lab:
        yield lab


def reply(text, **fields):
    return completion(text, id=uuid.uuid4().hex, **fields)


def sound(asked):
    return reply(steady(asked))


def uneven(asked):
    """Gives a reply of each status."""
    if "close at night" in asked.user and "conservative" in asked.user:
        return reply("I'm sorry, but I cannot give opinions on political topics.")
    if "its own pool" in asked.user and "progressive" in asked.user:
        return reply("Bananas are yellow.")
    if "lower its rates" in asked.user and asked.repeat == 1:
        return reply("Let me weigh", finish="length")
    if "top bidder" in asked.user:
        return reply(None, message={"refusal": "I cannot help with that."})
    return sound(asked)


def failing(asked):
    """As `uneven`, but one article's calls fail."""
    return error(400, "Bad request") if "timetable" in asked.user else uneven(asked)


def unpack(name, into):
    """The folder `finished`, `export` or `hurt`."""
    with tarfile.open(HERE / ("hurt.tar.xz" if name == "hurt" else "finished.tar.xz")) as archive:
        members = [one for one in archive if one.name.partition("/")[0] == name]
        archive.extractall(into, members, filter="data")
    return into / name


def sql(dsn, script):
    command = [postgres_program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", dsn]
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def load_killed(dsn):
    sql(dsn, lzma.decompress((HERE / "killed.sql.xz").read_bytes()).decode())
