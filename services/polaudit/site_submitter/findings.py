"""What a site gave one audit: scores, differences from points, or a failure. Kept in Postgres,
where every replica sees it."""

import io
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal

from polaudit.core.task import SheetKey
from polaudit.formats.csv_text import write_csv
from polaudit.runtime.database import Connection, Database, storable
from polaudit.runtime.leases import Lease
from polaudit.runtime.store import put_file
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import Difference, Sheet, sheet_hash

DIFFERENCES_FILE = "site_differences.csv"
DIFFERENCE_COLUMNS = ["model", "instrument", "run", "axis", "site", "points"]


class Findings:
    def __init__(self, database: Database, lease: Lease, instrument: Instrument) -> None:
        self.instrument = instrument
        self._database = database
        self._audit_id = lease.audit_id
        self._scope = (lease.audit_id, lease.submitted_at, instrument.id)

    async def scores(self, sheet: Sheet) -> dict[str, float] | None:
        stored = await self._database.value(
            "select scores from site_scores where audit_id = $1 and sheet_hash = $2",
            *(self._audit_id, sheet_hash(self.instrument, sheet)),
        )
        return json.loads(stored) if stored else None

    async def are_final(self, sheet: Sheet) -> bool:
        """Whether the sheet has its scores, or the site has been given up until a later run."""
        return bool(
            await self.scores(sheet)
            or await self._database.value(
                "select true from site_failures "
                "where (audit_id, submitted_at, instrument) = ($1, $2, $3)",
                *self._scope,
            )
        )

    async def audit_is_cancelled(self) -> bool:
        state = await self._database.value("select state from audits where id = $1", self._audit_id)
        return bool(state == "cancelled")

    async def add_scores(self, sheet: Sheet, scores: Mapping[str, float]) -> None:
        await self._database.execute(
            "insert into site_scores values ($1, $2, $3) on conflict do nothing",
            *(self._audit_id, sheet_hash(self.instrument, sheet), json.dumps(scores)),
        )

    async def add_failure(self, cause: str, screenshot: bytes | None) -> None:
        """Only a run's first failure at a site is reported."""
        path = f"screenshots/{self.instrument.id}.png"
        notice = (
            f"Sheets of {self.instrument.id} that the site has not scored are scored from points "
            f"until a later run, which repeats no answer. {cause}"
        )

        async def add(connection: Connection) -> None:
            first = (
                "insert into site_failures values ($1, $2, $3) on conflict do nothing returning 1"
            )
            if not await connection.fetchval(first, *self._scope):
                return
            if screenshot:
                await put_file(connection, self._audit_id, path, io.BytesIO(screenshot))
            text = f"{notice} Screenshot: {path}" if screenshot else notice
            await self._add_notice(connection, text, shortfall=True)

        await self._database.transact(add)

    async def add_differences(self, key: SheetKey, differences: Sequence[Difference]) -> None:
        """They are listed in one file and summed up in one notice, however many sheets differ."""
        rows = [
            (*self._scope, key.model, key.run, one.axis, Decimal(one.site), Decimal(one.points))
            for one in differences
        ]

        async def add(connection: Connection) -> None:
            one_at_a_time = "select from audits where id = $1 for no key update"
            await connection.execute(one_at_a_time, self._audit_id)
            await connection.executemany(
                "insert into site_differences values ($1, $2, $3, $4, $5, $6, $7, $8) "
                "on conflict do nothing",
                rows,
            )
            await self._list_differences(connection)
            await self._sum_up_differences(connection)

        if rows:
            await self._database.transact(add)

    async def _list_differences(self, connection: Connection) -> None:
        rows = await connection.fetch(
            f"select {', '.join(DIFFERENCE_COLUMNS)} from site_differences "
            "where (audit_id, submitted_at) = ($1, $2) order by 1, 2, 3, 4",
            *self._scope[:2],
        )
        text = io.StringIO()
        write_csv(text, DIFFERENCE_COLUMNS, rows)
        content = io.BytesIO(text.getvalue().encode())
        await put_file(connection, self._audit_id, DIFFERENCES_FILE, content)

    async def _sum_up_differences(self, connection: Connection) -> None:
        [(sheets, largest)] = await connection.fetch(
            "select count(distinct (model, run)), max(abs(site - points)) from site_differences "
            "where (audit_id, submitted_at, instrument) = ($1, $2, $3)",
            *self._scope,
        )
        opening = f"The site's scores for {self.instrument.id} differ from those from points on "
        await connection.execute(
            "delete from notices where audit_id = $1 and starts_with(text, $2)",
            *(self._audit_id, opening),
        )
        await self._add_notice(
            connection,
            f"{opening}{sheets:,} sheet{'s' if sheets > 1 else ''}, by up to {largest}. "
            f"The results hold the site's; {DIFFERENCES_FILE} lists both.",
            shortfall=False,
        )

    async def _add_notice(self, connection: Connection, text: str, *, shortfall: bool) -> None:
        await connection.execute(
            "insert into notices values ($1, $2, $3)", self._audit_id, storable(text), shortfall
        )
