"""Times the process that builds results and report, beside that of 0.1.0, on the same stored calls.

Each starts afresh, reads 73,892 calls from Postgres, and stores its whole result folder there.
"""

import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import asyncpg

from benchmarks.measuring import verdict
from polaudit.core.audit import Audit
from polaudit.core.matching import Matcher
from polaudit.runtime.embedded import embedded_postgres
from polaudit.tasks.news.corpus import NEWS
from tests.analysis.audits import audit_of, cohort_of, corpus
from tests.support.reports import PAPER_SIZED

RELEASE, ROOT = "747f61e", Path(__file__).parents[1]
CALLS, ROUNDS = 73_892, 3
AUDIT, LEASE = "bench", str(uuid.uuid4())


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(command: list[object], **environment: str) -> Cost:
    """Run a command. Its standard input stays open, since a builder leaves when that closes."""
    began = time.perf_counter()
    words, env = list(map(str, command)), os.environ | environment
    with subprocess.Popen(words, stdin=subprocess.PIPE, env=env) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{words} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - began, cpu, usage.ru_maxrss / 1e3)  # Linux: kB


def _calls(audit: Audit, models: dict) -> Iterator[tuple[object, ...]]:
    """Make rows of `calls` as 0.1.0 stored them, with requests and replies of the usual size."""
    chance, at = random.Random(0), datetime(2026, 3, 4, tzinfo=UTC)
    same = dict.fromkeys(["error", "served_model", "host", "valid_probability"])
    same |= {"attempt": 1, "adaptations": [], "at": at.isoformat()}
    same |= {"input_tokens": 150, "output_tokens": 7, "reasoning_tokens": 0, "seconds": 0.2}
    same |= {"cost_usd": 1e-4, "abandoned_usd": 0.0, "raw": "A response's body. " * 15}
    same |= {"request": {"messages": [{"role": "user", "content": "A prompt's text. " * 35}]}}
    matchers = {}
    for key in audit.sheet_keys():
        if key[:3] not in matchers:
            matchers[key[:3]] = Matcher(audit, *key[:3])
        test = None if key.task == NEWS else audit.instrument(key.task)
        for item in audit.task(key.task).items:
            said, hashed = models[key.model](test, item, chance), matchers[key[:3]].hash(item.id)
            status, answer = ("answered", said) if isinstance(said, str) else (said.status, None)
            reply = {"text": answer or "No.", "finish_reason": "stop", "refusal": None}
            own = {"id": uuid.uuid4().hex, "item": item.id, "hash": hashed, "reply": reply}
            record = json.dumps(key._asdict() | own | {"status": status, "answer": answer} | same)
            outcome = (status, answer, 1e-4, 0.0, 150, 7)
            yield (AUDIT, *key, item.id, hashed, 1, "", *outcome, at, record)


async def _fill(dsn: str, source: Path) -> None:
    """Give the database the schema of the code at `source`, and an audit that awaits results."""
    models, traits = cohort_of(26)
    audit = audit_of(models, PAPER_SIZED, corpus(1062, outlets=140), traits=traits, attempts=1)
    spec = audit.model_dump(mode="json", exclude_defaults=True)
    articles = [(AUDIT, n, json.dumps(one)) for n, one in enumerate(spec["news"]["articles"])]
    spec["news"]["articles"] = []
    connection = await asyncpg.connect(dsn)
    for script in sorted(source.glob("polaudit/runtime/migrations/*.sql")):
        await connection.execute(script.read_text())
    await connection.execute(
        "insert into audits (id, name, spec, spec_hash, state) values ($1, $1, $2, '', 'running')",
        *(AUDIT, json.dumps(spec)),
    )
    await connection.execute(
        "insert into work (id, audit_id, stage, message, state, lease) "
        "values ($2, $1, 'results', '', 'leased', $2)",
        *(AUDIT, LEASE),
    )
    await connection.copy_records_to_table("articles", records=articles)
    await connection.copy_records_to_table("calls", records=_calls(audit, models))
    await connection.execute("analyze; checkpoint")
    await connection.close()


async def _upgrade(dsn: str, released: Path) -> None:
    connection = await asyncpg.connect(dsn)
    for script in sorted(ROOT.glob("services/polaudit/runtime/migrations/*.sql")):
        if not (released / "polaudit/runtime/migrations" / script.name).exists():
            await connection.execute(script.read_text())
    await connection.close()


async def _built(dsn: str, source: Path, module: str, *arguments: str) -> Cost:
    """Run a builder, and check that it counted every call and made a report."""
    command = [sys.executable, "-P", "-m", module, AUDIT, LEASE, *arguments]
    cost = cost_of(command, PYTHONPATH=str(source), POLAUDIT_DATABASE_URL=dsn)
    connection = await asyncpg.connect(dsn)
    parts = await connection.fetch("delete from files returning *")
    await connection.close()
    files = {row["path"] for row in parts}
    manifest = json.loads(b"".join(row[3] for row in parts if row["path"] == "audit.json"))
    if manifest["totals"]["calls"] != CALLS or "report.html" not in files:
        raise RuntimeError(f"{module}: {manifest['totals']}, {manifest['reason']}")
    print(
        f"{module:24} {cost.seconds:5.1f} s, "
        f"{cost.cpu_seconds:5.2f} s of CPU, {cost.megabytes:.0f} MB, "
        f"{sum(name.endswith('.png') for name in files)} figures",
        flush=True,
    )
    return cost


async def _compare(folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", RELEASE, "services"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    released = folder / "services"
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", released, ROOT / "services"], check=True
    )
    async with embedded_postgres(folder / "state") as dsn:
        await _fill(dsn, released)
        connection = await asyncpg.connect(dsn)
        await connection.execute("create database upgraded template postgres")
        await connection.close()
        upgraded = dsn.replace("/postgres?", "/upgraded?")
        await _upgrade(upgraded, released)
        old, new = [], []
        for _ in range(ROUNDS):
            old.append(await _built(dsn, released, "polaudit.stats.build"))
            new.append(await _built(upgraded, ROOT / "services", "polaudit.stats.builder", "60"))
    for name in ("seconds", "cpu_seconds"):
        ours, theirs = (min(getattr(one, name) for one in costs) for costs in (new, old))
        verdict(f"Least {name} over 0.1.0's", ours / theirs, "0.5 or less", ours <= theirs / 2)


def against_release() -> None:
    with tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name:
        asyncio.run(_compare(Path(name)))
