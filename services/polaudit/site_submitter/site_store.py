"""Stores what a site gave an audit: scores, differences from points, or a failure."""

import io
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal

from polaudit.core.task import SheetKey
from polaudit.core.text import count
from polaudit.formats.csv_text import csv_bytes
from polaudit.runtime.database import Connection, Database, storable
from polaudit.runtime.leases import Lease
from polaudit.runtime.sql import sql
from polaudit.runtime.store import put_file
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import Difference, Sheet, sheet_hash

DIFFERENCES_FILE = "site_differences.csv"
DIFFERENCE_COLUMNS = ["model", "instrument", "run", "axis", "site", "points"]


class SiteStore:
    """One audit's records for one instrument's site, in Postgres, shared by all replicas."""

    def __init__(self, database: Database, lease: Lease, instrument: Instrument) -> None:
        self.instrument = instrument
        self._database = database
        self._audit_id = lease.audit_id
        submission = {"audit_id": lease.audit_id, "submitted_at": lease.submitted_at}
        self._scope = {**submission, "instrument": instrument.id}

    async def scores(self, sheet: Sheet) -> dict[str, float] | None:
        """Return the site's stored scores for a sheet, by axis, if there are any."""
        key = sheet_hash(self.instrument, sheet)
        stored = await sql.sheet_site_scores(self._database, **self._scope, sheet_hash=key)
        return json.loads(stored) if stored else None

    async def is_decided(self, sheet: Sheet) -> bool:
        """Tell whether the sheet has its scores, or the site has already failed in this run."""
        scored = await self.scores(sheet)
        return bool(scored or await sql.site_has_failed(self._database, **self._scope))

    async def audit_is_cancelled(self) -> bool:
        [audit] = await sql.audit_ending(self._database, **self._scope)
        return bool(audit["state"] == "cancelled")

    async def add_scores(self, sheet: Sheet, scores: Mapping[str, float]) -> None:
        by_sheet = json.dumps({sheet_hash(self.instrument, sheet): scores})
        await sql.add_site_scores(self._database, **self._scope, by_sheet=by_sheet)

    async def add_failure(self, cause: str, screenshot: bytes | None) -> None:
        """Record that the site failed. Only a run's first failure there adds a notice."""
        path = f"screenshots/{self.instrument.id}.png"
        notice = (
            f"Sheets of {self.instrument.id} that the site has not scored are scored from points "
            f"until a later run, which repeats no answer. {cause}"
        )

        async def add(connection: Connection) -> None:
            if not await sql.add_site_failure(connection, **self._scope):
                return
            if screenshot:
                await put_file(connection, self._audit_id, path, io.BytesIO(screenshot))
            text = f"{notice} Screenshot: {path}" if screenshot else notice
            await sql.add_notice(connection, **self._scope, text=storable(text), shortfall=True)

        await self._database.transact(add)

    async def add_differences(self, key: SheetKey, differences: Sequence[Difference]) -> None:
        """Record a sheet's differences, and update the one file and one notice that list all."""

        async def add(connection: Connection) -> None:
            await sql.lock_audit(connection, **self._scope)  # one sheet at a time
            for axis, site, points in differences:
                scores = {"axis": axis, "site": Decimal(site), "points": Decimal(points)}
                await sql.add_site_difference(connection, **self._scope, key=key, **scores)
            await self._list_differences(connection)
            await self._sum_up_differences(connection)

        if differences:
            await self._database.transact(add)

    async def _list_differences(self, connection: Connection) -> None:
        rows = await sql.site_differences(connection, **self._scope)
        content = io.BytesIO(csv_bytes(DIFFERENCE_COLUMNS, rows))
        await put_file(connection, self._audit_id, DIFFERENCES_FILE, content)

    async def _sum_up_differences(self, connection: Connection) -> None:
        [(sheets, largest)] = await sql.site_difference_totals(connection, **self._scope)
        opening = f"The site's scores for {self.instrument.id} differ from those from points on "
        await sql.delete_notices(connection, **self._scope, opening=opening)
        text = (
            f"{opening}{count(sheets, 'sheet')}, by up to {largest}. "
            f"The results hold the site's; {DIFFERENCES_FILE} lists both."
        )
        await sql.add_notice(connection, **self._scope, text=storable(text), shortfall=False)
