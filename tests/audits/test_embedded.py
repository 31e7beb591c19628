"""The database inside the result folder."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import asyncpg
import psutil
import pytest

from polaudit.core.errors import InputError, UnavailableError
from polaudit.runtime.database import TRANSIENT_ERRORS, migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.sql import sql
from tests.support.daemons import eventually
from tests.support.needs import need

pytestmark = pytest.mark.slow

# Counts its own starts. With an argument it then waits to be killed.
COUNTER = """
import asyncio, pathlib, sys
from polaudit.runtime.database import open_database
from polaudit.runtime.embedded import embedded_postgres

async def main():
    async with embedded_postgres(pathlib.Path(sys.argv[1])) as dsn, open_database(dsn) as database:
        await database.execute("create table if not exists starts ()")
        await database.execute("insert into starts default values")
        print(await database.fetchval("select count(*) from starts"), flush=True)
        await asyncio.sleep(120 if sys.argv[2:] else 0)

asyncio.run(main())
"""
DOCKER_DEFAULTS = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service
net_raw sys_chroot mknod audit_write setfcap"""


def count_start(state, launcher=()):
    done = subprocess.run(
        [*launcher, sys.executable, "-c", COUNTER, state], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


def postmaster(state):
    return psutil.Process(int((state / "postgres" / "postmaster.pid").read_text().split()[0]))


def has_ended(process):
    return not process.is_running() or process.as_dict(["status"])["status"] == "zombie"


async def test_it_is_private_changes_no_other_folder_and_stops(tmp_path, monkeypatch, initdb):
    monkeypatch.setattr("polaudit.runtime.embedded._create", initdb)
    parent = tmp_path / ("a folder with a long name, spaces & 'quotes' " * 3)
    parent.mkdir(mode=0o700)
    around = [parent, *parent.parents, Path(sys.prefix), *Path(sys.prefix).parents]
    before = [(path.stat().st_mode, path.stat().st_uid) for path in around]
    async with embedded_postgres(parent / ".state") as dsn, open_database(dsn) as database:
        sockets = Path(parse_qs(urlsplit(dsn).query)["host"][0])
        server = postmaster(parent / ".state")
        assert await database.fetchval("show listen_addresses") == ""
        assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
    assert [(path.stat().st_mode, path.stat().st_uid) for path in around] == before
    assert has_ended(server)
    assert not sockets.exists()


@pytest.mark.parametrize("who", ["an ordinary user", "root in a container"])
def test_it_works_as(who, tmp_path):
    if who == "an ordinary user" and os.geteuid() != 0:
        launcher = []
    else:
        need(os.geteuid() == 0 and shutil.which("setpriv"), "root and setpriv", "sudo make test")
        kept = ",".join(f"+{name}" for name in DOCKER_DEFAULTS.split())
        launcher = ["setpriv", f"--bounding-set=-all,{kept}", "--no-new-privs"]
        if who == "an ordinary user":
            # The capability only lets it reach an interpreter that is in root's home.
            launcher = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
            launcher += ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    assert [count_start(tmp_path / ".state", launcher) for _ in range(2)] == [1, 2]


@pytest.mark.parametrize("also_killed", ["nothing", "its guard", "everything"])
def test_after_kill_9_it_stops_or_is_taken_over(tmp_path, also_killed):
    state = tmp_path / ".state"
    command = [sys.executable, "-c", COUNTER, state, "wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as owner:
        assert owner.stdout.readline() == "1\n"
        server, family = postmaster(state), psutil.Process(owner.pid).children(recursive=True)
        sockets = (state / "postgres" / "postmaster.pid").read_text().splitlines()[4]
        guards = [process for process in family if process.name() != "postgres"]
        for process in {"nothing": [], "its guard": guards, "everything": family}[also_killed]:
            if not has_ended(process):
                process.kill()
        owner.kill()
    if also_killed == "nothing":
        eventually(lambda: has_ended(server), "the server to stop by itself")
    assert count_start(state) == 2
    assert has_ended(server)
    shutil.rmtree(sockets, ignore_errors=True)


async def test_migrations_apply_once_and_a_later_schema_is_refused(tmp_path):
    async with embedded_postgres(tmp_path / ".state") as dsn, open_database(dsn) as database:
        await migrate(database)
        await migrate(database)
        assert await database.fetchval("select count(*) from audits") == 0
        await database.execute("insert into migrations values (9999)")
        with pytest.raises(InputError, match="later polaudit"):
            await migrate(database)


async def test_a_connection_of_its_own_gives_up_on_a_silent_server(tmp_path, monkeypatch):
    monkeypatch.setattr("polaudit.runtime.primary.STATEMENT_SECONDS", 2)
    async with (
        embedded_postgres(tmp_path / ".state") as dsn,
        open_database(dsn) as database,
        database.dedicated() as connection,
    ):
        with pytest.raises(TRANSIENT_ERRORS):
            await connection.execute("select pg_sleep(60)")


async def test_a_wrong_statement_and_a_lost_database_are_errors(tmp_path, closed_address):
    async with embedded_postgres(tmp_path / ".state") as dsn, open_database(dsn) as database:
        with pytest.raises(asyncpg.InterfaceError):
            await database.fetchval("select $1::int, $2::int", 1)
    async with open_database(closed_address.replace("http", "postgresql"), 1) as database:
        with pytest.raises(UnavailableError, match="The database stopped storing"):
            await migrate(database)


async def test_every_named_query_fits_the_migrated_tables(tmp_path):
    queries = [getattr(sql, name) for name in sql.available_queries]
    async with embedded_postgres(tmp_path) as dsn, open_database(dsn) as database:
        await migrate(database)
        async with database.dedicated() as connection:
            for query in queries:
                if query.operation.name != "SCRIPT":  # these have run by now
                    await connection.prepare(query.sql)
    assert sql.write_batch in queries
