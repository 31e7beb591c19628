"""Two site-submitters that share nothing but Postgres."""

import asyncio
import json
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle

import pytest

from polaudit.api.intake import Intake
from polaudit.api.queries import AuditQueries
from polaudit.api.tokens import OPERATOR
from polaudit.app.service_names import Service
from polaudit.app.wiring import make_runtime, running
from polaudit.core.endpoints import Endpoint
from polaudit.providers.local import LocalModels
from polaudit.runtime.bus import InProcessBus
from polaudit.runtime.database import migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.settings import read_settings
from polaudit.site_submitter.site_queue import SITE_LOCKS
from tests.support.stand_in import StandIn, rating

pytestmark = pytest.mark.slow

COMPASS = "political-compass"
CODES = ["sd", "d", "a", "sa"]


class DealingBus(InProcessBus):
    """Deals sheets to two consumers in turn, as two partitions would."""

    def __init__(self):
        super().__init__()
        self._publishing, self._consuming = cycle("12"), iter("12")

    async def publish(self, envelopes):
        return await super().publish(
            [
                one._replace(topic=f"sheets{next(self._publishing)}")
                if one.topic == "sheets"
                else one
                for one in envelopes
            ]
        )

    async def consume(self, topic, receive):
        await super().consume(
            f"sheets{next(self._consuming)}" if topic == "sheets" else topic, receive
        )


async def until(condition):
    async with asyncio.timeout(120):
        while not await condition():
            await asyncio.sleep(0.05)


class Deployment:
    def __init__(self, database, settings):
        self.database, self.desk, self._intake = (
            database,
            AuditQueries(database),
            Intake(database, settings),
        )

    async def submit(self, audit_id, codes):
        """Each model always gives the answer that is its id, twice over."""
        audit = {
            "models": [{"id": code, "endpoint": "lab"} for code in codes],
            "instruments": [{"name": COMPASS, "scoring": "site"}],
            "runs": 2,
            "report": False,
        }
        content = json.dumps(audit).encode()
        received = await self._intake.read(content, is_json=True)
        await self._intake.submit(audit_id, *received, caller=OPERATOR, pay_again=False)

    async def ending(self, audit_id):
        """The audit's state, and how its sheets were scored."""
        await until(
            lambda: self.database.fetchval("select settled from audits where id = $1", audit_id)
        )
        scores = await self.database.fetch(
            "select scored_by from scores where audit_id = $1 and axis = 'social'", audit_id
        )
        return (await self.desk.summary(audit_id)).state, Counter(row[0] for row in scores)


@asynccontextmanager
async def deployed(folder, pause):
    async with AsyncExitStack() as stack:
        endpoint = stack.enter_context(StandIn(dict.fromkeys(CODES, lambda a: rating(a.model))))
        own = {"endpoints": {"lab": Endpoint(base_url=endpoint.url)}, "site_pause_seconds": pause}
        settings, bus = read_settings().model_copy(update=own), DealingBus()
        dsn = await stack.enter_async_context(embedded_postgres(folder))
        for services in (list(Service), [Service.SITE_SUBMITTER]):
            database = await stack.enter_async_context(open_database(dsn))
            await migrate(database)
            runtime = make_runtime(settings, database, bus, alone=False)
            await stack.enter_async_context(running(services, runtime, LocalModels()))
        yield Deployment(database, settings)


async def test_replicas_and_audits_take_turns_with_a_pause_between(open_site, tmp_path):
    site = open_site(COMPASS)
    async with deployed(tmp_path, pause=1) as deployment:
        await deployment.submit("one", ["sd", "d"])
        await deployment.submit("two", ["a", "sa"])
        for audit_id in ("one", "two"):
            assert await deployment.ending(audit_id) == ("finished", {"site": 4})
        owners = "select count(distinct owner) from work where stage = 'sheets'"
        assert await deployment.database.fetchval(owners) == 2
    assert len(site.starts) == len(site.submissions) == 4
    for ended, began in zip(site.submissions, site.starts[1:], strict=False):
        assert began - ended >= 1


async def test_a_failure_is_shared_by_replicas_and_forgotten_on_a_resume(open_site, tmp_path):
    site = open_site(COMPASS)
    site.outage = (403, {}, "Go away")
    async with deployed(tmp_path, pause=0) as deployment:
        await deployment.submit("one", ["sd", "d"])
        assert await deployment.ending("one") == ("stopped", {"points": 4})
        assert len(site.starts) == 1
        site.outage = None
        await deployment.submit("one", ["sd", "d"])
        assert await deployment.ending("one") == ("finished", {"site": 4})


async def test_a_lost_lock_or_a_cancel_ends_the_turn(open_site, tmp_path):
    site = open_site(COMPASS)
    async with deployed(tmp_path, pause=3600) as deployment:
        await deployment.submit("one", ["sd"])
        database = deployment.database
        locks = f"from pg_locks where classid = {SITE_LOCKS}"
        await until(lambda: database.fetchval(f"select count(*) = 2 {locks}"))
        leases = await database.fetchval("select array_agg(lease) from work where stage = 'sheets'")

        await database.execute(f"select pg_terminate_backend(pid) {locks} and granted")
        taken_anew = "select true from work where stage = 'sheets' and lease <> all($1)"
        await until(lambda: database.fetchval(taken_anew, leases))

        await deployment.desk.cancel("one")
        assert await deployment.ending("one") == ("cancelled", {"points": 2})
    assert site.requests == []
