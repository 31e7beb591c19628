"""Scores a finished sheet: from its points, or on the official site where the audit asks for that.

A sheet for which the site gives no score keeps the one from points, and the audit is marked
incomplete. Every later `run` sends each sheet here again, and those still unscored go to the site.
"""

import asyncio
import json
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
from polaudit.site_submitter.site_queue import SiteQueue
from polaudit.site_submitter.site_store import SiteStore
from polaudit.site_submitter.sites import site_of
from polaudit.tasks.questionnaire import scoring
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.rows import answer_sheet, wants_site
from polaudit.tasks.questionnaire.scoring import Sheet

log = structlog.get_logger()


def require_browser(audit: Audit, settings: Settings) -> None:
    """Raise an error, before any call is paid for, if the audit needs a browser and has none."""
    if isinstance(audit, QuestionnaireAudit) and "site" in audit.scoring.values():
        find_chromium(settings.chromium)


class SiteSubmitter:
    """The service's handler of finished sheets."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._queues: dict[tuple[str, str], SiteQueue] = {}

    async def handle(self, message: ScoreSheet, audit: Audit, lease: Lease) -> None:
        """Score one sheet, and store its scores."""
        assert isinstance(audit, QuestionnaireAudit)
        ids = message.sheet
        key = SheetKey(ids.model, ids.instrument, ids.condition, ids.run)
        instrument = audit.instrument(key.task)
        sheet = await self._read_sheet(audit, lease.audit_id, key)
        scores = scoring.score_sheet(instrument, sheet)
        if wants_site(audit, key) and scoring.is_complete(instrument, sheet):
            store = SiteStore(self._database, lease, instrument)
            await self._submit(audit, lease, store, sheet)
            if official := await store.scores(sheet):
                scores = scoring.from_site(official)
                await store.add_differences(key, scoring.differences(instrument, sheet, official))
        rows = json.dumps([asdict(score) for score in scores])
        await sql.upsert_scores(self._database, audit_id=lease.audit_id, key=key, scores=rows)

    async def aclose(self) -> None:
        """Close the browsers."""
        for queue in self._queues.values():
            await queue.close_browser()

    async def _submit(
        self, audit: QuestionnaireAudit, lease: Lease, store: SiteStore, sheet: Sheet
    ) -> None:
        """Submit a sheet to its site, and store the scores or the reason for none."""
        if await store.is_decided(sheet):
            return
        queue = self._queue_for(audit, store.instrument)
        try:
            async with queue.lock(lease):
                # An earlier visit may have scored an identical sheet, or found the site down.
                if not await store.is_decided(sheet):
                    await self._visit(queue, lease, store, sheet)
        except HaltedError:
            if not await store.audit_is_cancelled():
                raise
            await store.add_failure("The audit was stopped first.", screenshot=None)

    async def _visit(self, queue: SiteQueue, lease: Lease, store: SiteStore, sheet: Sheet) -> None:
        try:
            client = await queue.client()
            async with lease.interruptible():
                # Pause first, since a replica that died during its visit could not pause after it.
                await asyncio.sleep(self._settings.site_pause_seconds)
                official = await client.score(store.instrument, sheet)
        except PolauditError as error:
            log.warning("site_failed", audit=lease.audit_id, error=str(error))
            await store.add_failure(str(error), getattr(error, "screenshot", None))
            await queue.close_browser()  # it may be what failed
        else:
            await store.add_scores(sheet, official)

    def _queue_for(self, audit: QuestionnaireAudit, instrument: Instrument) -> SiteQueue:
        site = site_of(instrument, self._settings.sites | audit.sites)
        if (key := (site.id, site.address)) not in self._queues:
            self._queues[key] = SiteQueue(self._database, self._settings, site)
        return self._queues[key]

    async def _read_sheet(self, audit: QuestionnaireAudit, audit_id: str, key: SheetKey) -> Sheet:
        matcher = Matcher(audit, *key[:3], run=key.run)
        stored = await stored_calls(self._database, audit_id, key, matcher)
        attempts = audit.attempts_of(key.model)
        outcomes = {item: outcome_of(calls, attempts) for item, calls in stored.items()}
        return answer_sheet(audit.instrument(key.task), outcomes) or {}
