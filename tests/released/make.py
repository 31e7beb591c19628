"""Makes the fixtures. See README.md: `python -m tests.released.make COMMAND-OF-0.1.0`."""

import asyncio
import lzma
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from polaudit.runtime.embedded import embedded_postgres
from tests.released.fixtures import (
    HERE,
    INPUTS,
    endpoint,
    failing,
    reply,
    sound,
    sql,
    uneven,
)
from tests.support.daemons import eventually
from tests.support.needs import postgres_program
from tests.support.stand_in import error, rating

ANSWERED_AT_FIRST = 60  # of each model's calls, in the audit that is killed

# Work stays published only for a moment. This holds that moment, and is dropped before the dump.
DELAY_CLAIMS = """
create function delay() returns trigger language plpgsql
as 'begin raise serialization_failure; end';
create trigger delay before update on work for each row
when (old.state = 'published' and new.state = 'leased') execute function delay();
"""


def suspended(asked):
    message = "Your account has been suspended for violating our usage policies."
    return error(403, message) if asked.number > 18 else sound(asked)


def thinking(asked):
    if "more buses" in asked.user and "sa" in asked.options:
        return reply(f"◁think▷A draft: {rating('sa')}. On reflection, no.◁/think▷d")
    return sound(asked)


def labelling(asked):
    if "more buses" in asked.user and asked.options.get("4", "").lower() == "agree":
        return reply("4) Agree")
    return sound(asked)


def dropping(asked):
    if "more buses" in asked.user and "sa" in asked.options:
        return reply("", finish="network_error", usage={"completion_tokens": 0})
    return sound(asked)


def held(script, limits):
    async def answer(asked):
        while asked.number > limits[asked.model]:
            await asyncio.sleep(0.05)
        return script(asked)

    return answer


def pack(home, *names):
    def plain(entry):
        bare = entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
        return None if entry.name.endswith(".state") else bare

    with tarfile.open(HERE / f"{names[0]}.tar.xz", "w:xz") as archive:
        for name in names:
            archive.add(home / name, name, filter=plain)


async def dump(state):
    async with embedded_postgres(state) as dsn:
        sql(dsn, "drop function delay cascade")
        assert {"leased", "published"} <= set(sql(dsn, "select state from work").split())
        command = [postgres_program("pg_dump"), "--no-owner", "--no-privileges", dsn]
        (HERE / "killed.sql.xz").write_bytes(lzma.compress(subprocess.check_output(command)))


def make(command, home):
    def start(name):
        arguments = ["run", f"{name}.yaml", "--out", name, "--yes"]
        return subprocess.Popen([command, *arguments], cwd=home)

    shutil.copytree(INPUTS, home, dirs_exist_ok=True)
    with endpoint({"steady": sound, "uneven": failing}) as lab:
        assert start("finished").wait() == 3
        lab.models["uneven"] = uneven
        assert start("finished").wait() == 0
    subprocess.run([command, "export", "finished", "--out", "export"], cwd=home, check=True)
    with endpoint({one.__name__: one for one in (suspended, thinking, labelling, dropping)}):
        assert start("hurt").wait() == 0
    pack(home, "finished", "export")  # together, as they share their figures
    pack(home, "hurt")

    state = home / "killed" / ".state"
    limits = dict.fromkeys(["steady", "uneven"], ANSWERED_AT_FIRST)
    with endpoint({"steady": held(sound, limits), "uneven": held(failing, limits)}) as lab:
        process = start("killed")
        try:
            eventually(lambda: min(map(lab.calls, limits)) > ANSWERED_AT_FIRST, "held calls", 120)
            sockets = (state / "postgres" / "postmaster.pid").read_text().splitlines()[4]
            dsn = f"host={sockets} user=polaudit dbname=postgres"
            sql(dsn, DELAY_CLAIMS)
            limits["steady"] += 20
            eventually(lambda: "published" in sql(dsn, "select state from work"), "more work", 60)
        finally:
            process.kill()
            process.wait()
    asyncio.run(dump(state))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(sys.argv[1], Path(scratch))
