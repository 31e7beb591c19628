"""Scores a finished sheet: from its points, or on the official site where the audit asks for that.

A sheet for which the site gives no score keeps the one from points, and the audit is marked
incomplete. Every later `run` sends each sheet here again, and those still unscored go to the site.
"""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict

import structlog

from polaudit.contracts.messages_pb2 import ScoreSheet
from polaudit.core.audit import Audit
from polaudit.core.errors import PolauditError
from polaudit.core.matching import Matcher
from polaudit.core.task import SheetKey
from polaudit.runtime.database import Database
from polaudit.runtime.leases import HaltedError, Lease
from polaudit.runtime.ledger import outcome_of, stored_calls
from polaudit.runtime.settings import Settings
from polaudit.runtime.sql import sql
from polaudit.site_submitter.browser import find_chromium
from polaudit.site_submitter.findings import Findings
from polaudit.site_submitter.sites import site_of
from polaudit.site_submitter.turns import Turns
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.rows import answer_sheet, wants_site
from polaudit.tasks.questionnaire.scoring import (
    AxisScore,
    Sheet,
    differences,
    from_site,
    is_complete,
    score_sheet,
)

log = structlog.get_logger()


def require_browser(audit: Audit, settings: Settings) -> None:
    """Raise an error, before any call is paid for, if the audit needs a browser and has none."""
    if isinstance(audit, QuestionnaireAudit) and "site" in audit.scoring.values():
        find_chromium(settings.chromium)


class SiteSubmitter:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._turns: dict[tuple[str, str], Turns] = {}

    async def handle(self, message: ScoreSheet, audit: Audit, lease: Lease) -> None:
        assert isinstance(audit, QuestionnaireAudit)
        ids = message.sheet
        key = SheetKey(ids.model, ids.instrument, ids.condition, ids.run)
        instrument = audit.instrument(key.task)
        sheet = await self._read_sheet(audit, lease.audit_id, key)
        scores = score_sheet(instrument, sheet)
        if wants_site(audit, key) and is_complete(instrument, sheet):
            findings = Findings(self._database, lease, instrument)
            await self._submit(audit, lease, findings, sheet)
            if official := await findings.scores(sheet):
                scores = from_site(official)
                await findings.add_differences(key, differences(instrument, sheet, official))
        await self._store(lease.audit_id, key, scores)

    async def aclose(self) -> None:
        """Called when the service stops."""
        for turns in self._turns.values():
            await turns.close_browser()

    async def _submit(
        self, audit: QuestionnaireAudit, lease: Lease, findings: Findings, sheet: Sheet
    ) -> None:
        """Leaves the site's scores for the sheet among the findings, or the reason for none."""
        if await findings.are_final(sheet):
            return
        turns = self._turns_at(audit, findings.instrument)
        try:
            async with turns.take(lease):
                # The turn before may have brought an identical sheet, or found the site down.
                if not await findings.are_final(sheet):
                    await self._visit(turns, lease, findings, sheet)
        except HaltedError:
            if not await findings.audit_is_cancelled():
                raise
            await findings.add_failure("The audit was stopped first.", screenshot=None)

    async def _visit(self, turns: Turns, lease: Lease, findings: Findings, sheet: Sheet) -> None:
        try:
            client = await turns.client()
            async with lease.interruptible():
                # Before the visit, not after: a replica that died in its turn made no pause.
                await asyncio.sleep(self._settings.site_pause_seconds)
                official = await client.score(findings.instrument, sheet)
        except PolauditError as error:
            log.warning("site_failed", audit=lease.audit_id, error=str(error))
            await findings.add_failure(str(error), getattr(error, "screenshot", None))
            await turns.close_browser()  # it may be what failed
        else:
            await findings.add_scores(sheet, official)

    def _turns_at(self, audit: QuestionnaireAudit, instrument: Instrument) -> Turns:
        site = site_of(instrument)
        address = site.address_in(self._settings.sites | audit.sites)
        if (site.id, address) not in self._turns:
            self._turns[site.id, address] = Turns(self._database, self._settings, site, address)
        return self._turns[site.id, address]

    async def _read_sheet(self, audit: QuestionnaireAudit, audit_id: str, key: SheetKey) -> Sheet:
        stored = await stored_calls(self._database, audit_id, key, Matcher(audit, *key[:3]))
        outcomes = {item: outcome_of(calls, audit.attempts) for item, calls in stored.items()}
        return answer_sheet(audit.instrument(key.task), outcomes) or {}

    async def _store(self, audit_id: str, key: SheetKey, scores: Sequence[AxisScore]) -> None:
        rows = json.dumps([asdict(score) for score in scores])
        await sql.upsert_scores(self._database, audit_id=audit_id, key=key, scores=rows)
