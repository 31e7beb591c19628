"""A status comes from running totals, and pollers share it."""

import asyncio
import random

import httpx
import pytest

from polaudit.api.causes import cause_of
from polaudit.api.http.app import create_app
from polaudit.api.http.shared_answers import SharedAnswers
from polaudit.api.queries import AuditQueries
from polaudit.api.scheduler.unusable import reason_to_stop
from polaudit.runtime.database import migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.ledger import Progress
from polaudit.runtime.settings import Settings
from tests.support.filled import fill

COUNTS = ["items", "ended", "usable", "refused", "failed", "invalid", "cut_off"]
COSTS = ["cost_usd", "estimated_usd"]


@pytest.mark.slow
async def test_the_totals_follow_every_change_of_the_rows(tmp_path):
    chance = random.Random(1)
    async with embedded_postgres(tmp_path / "state") as dsn, open_database(dsn) as database:
        await migrate(database)
        await fill(database, "other", models=1, runs=2)
        await fill(database, "audit", models=2, runs=6)
        await asyncio.gather(
            *(
                database.execute(
                    f"update work set {column} = $1 where audit_id = 'audit' and rank = $2",
                    chance.random() if column in COSTS else chance.randrange(60),
                    chance.randint(1, 6),
                )
                for column in chance.choices(COUNTS + COSTS, k=60)
            )
        )
        await database.execute(
            "insert into work (id, audit_id, stage, message, lane_id, state, items) select "
            "gen_random_uuid(), audit_id, stage, '', id, 'waiting', 60 from lanes"
        )
        await database.execute("update work set trouble = 'HTTP 500', ended = 1 where rank = 6")
        await database.execute(
            "insert into scores values "
            "('audit', 'model-1', 'task-1', 'baseline', 5, 'x', null, 0, 1, 60, 'points'), "
            "('audit', 'model-1', 'task-1', 'baseline', 6, 'x', null, 0, 1, 30, 'points'), "
            "('audit', 'model-1', 'task-1', 'baseline', 6, 'y', 0.5, 0, 1, 0, 'points')"
        )
        status = await AuditQueries(database).status("audit")
        sums = ", ".join(f"sum({column}) as {column}" for column in COUNTS + COSTS)
        rows = await database.fetch(
            f"select {sums} from work join lanes on lanes.id = lane_id "
            "where work.audit_id = 'audit' group by model order by model"
        )
    for model, row in zip(status.models, rows, strict=True):
        shown = dict(model) | {"items": model.questions.total, "ended": model.questions.done}
        assert {name: shown[name] for name in dict(row)} == pytest.approx(dict(row))
        assert (model.latest_error, model.latest_non_answer) == ("HTTP 500", "invalid: ?")
    assert status.spent_usd == pytest.approx(sum(row["cost_usd"] for row in rows))
    sheets = [(one.sheets.done, one.unscored_sheets, one.sheets.total) for one in status.models]
    assert sheets == [(11, 1, 21), (9, 0, 21)]


async def test_pollers_share_an_answer_for_fifty_times_its_cost_or_until_the_state_changes():
    now, made = 0.0, 0

    async def make():
        nonlocal now, made
        now, made = now + 0.1, made + 1
        if made == 4:
            raise OSError
        return bytes([made])

    answers = SharedAnswers(60, clock=lambda: now)
    polls = [answers.get("audit", "running", make) for _ in range(30)]
    assert set(await asyncio.gather(*polls)) == {b"\1"}
    now += 4.9
    assert await answers.get("audit", "running", make) == b"\1"
    now += 0.2
    assert await answers.get("audit", "running", make) == b"\2"
    assert await answers.get("audit", "cancelled", make) == b"\3"
    with pytest.raises(OSError):  # noqa: PT011
        await answers.get("audit", "settled", make)
    assert await answers.get("audit", "settled", make) == b"\5"


def test_a_cause_is_read_from_our_words_and_never_from_an_endpoints():
    cut = reason_to_stop("task", Progress(ended=50, replies=50, cut_off=50), 40)
    refused = reason_to_stop("task", Progress(ended=50, replies=50), 40)
    assert (cause_of(cut), cause_of(refused)) == ("cut_off", "unusable")
    assert cause_of(f"its calls keep failing (HTTP 500: {cut})") == "failing"
    assert cause_of("endpoint lab: the key was not accepted (HTTP 401: no)") == "endpoint"


@pytest.mark.slow
async def test_large_answers_are_compressed_and_downloads_are_not(tmp_path):
    async with embedded_postgres(tmp_path / "state") as dsn, open_database(dsn) as database:
        await migrate(database)
        await fill(database, "few-models", models=1, runs=2)
        await fill(database, "many-models", models=50, runs=2)
        await database.execute("update audits set settled = true, state = 'stopped'")
        await database.execute(
            "insert into files values ('many-models', 'audit.json', 0, $1)", b" " * 50_000
        )
        app = httpx.ASGITransport(create_app(database, Settings(), "token", submitting=False))
        token = {"Authorization": "Bearer token"}
        async with httpx.AsyncClient(
            transport=app, base_url="http://api/v1/audits", headers=token
        ) as client:
            compressed = [await client.get("many-models"), await client.post("many-models/cancel")]
            plain = [
                await client.get("many-models", headers={"Accept-Encoding": "identity"}),
                await client.get("few-models"),
                await client.get("many-models/files/audit.json"),
                await client.get("many-models/archive"),
            ]
    for response in compressed:
        assert response.json() == plain[0].json()
        assert int(response.headers["Content-Length"]) < len(plain[0].content) / 5
    for response in plain:
        assert "Content-Encoding" not in response.raise_for_status().headers
