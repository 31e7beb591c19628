"""Accepts audits on a deployment, where they may use only what the operator has configured."""

import asyncio
import os
from functools import partial
from typing import NamedTuple

from polaudit.api.charges import charged, require_true_prices
from polaudit.api.errors import ConflictError
from polaudit.api.queries import AuditQueries
from polaudit.api.scheduler.planning import Prepared, prepare, spec_hash_of
from polaudit.api.scheduler.submission import submit
from polaudit.api.sources import Source, referenced_parts, with_parts
from polaudit.api.tokens import Caller
from polaudit.api.uploads import Uploads
from polaudit.audit.file import AuditFile
from polaudit.audit.forecast import Plan
from polaudit.audit.library import Library
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.core.audit import Audit
from polaudit.core.endpoints import (
    LOCAL,
    OPENROUTER,
    RECORDED,
    RECORDED_ENDPOINT,
    Endpoint,
    with_built_ins,
)
from polaudit.core.errors import InputError
from polaudit.formats.documents import parse_json, parse_yaml
from polaudit.runtime.database import Database
from polaudit.runtime.settings import Settings
from polaudit.runtime.sql import sql
from polaudit.runtime.store import read_whole_audit
from polaudit.tasks import KINDS

SOURCE = "the audit"


class Received(NamedTuple):
    """An audit, and the file that it was resolved from."""

    audit: Audit
    source: Source


def operators_endpoints(settings: Settings) -> dict[str, Endpoint]:
    """Return the endpoints that audits may use. OpenRouter is one if its key is set."""
    endpoints = with_built_ins(settings.endpoints)
    del endpoints[LOCAL]
    if OPENROUTER not in settings.endpoints and not os.environ.get("OPENROUTER_API_KEY"):
        del endpoints[OPENROUTER]
    return endpoints


class Intake:
    """Reads, plans, submits and resumes the audits that arrive over HTTP."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.endpoints = operators_endpoints(settings)
        self.library = Library(settings, None, confirm=None, say=lambda _: None)
        self.uploads = Uploads(database, self.library, settings.max_upload_bytes)
        self._database = database
        self._max_bytes = settings.max_upload_bytes

    async def read(self, content: bytes, *, is_json: bool) -> Received:
        """Parse and resolve an uploaded audit file, or raise InputError."""
        parts = await referenced_parts(self._database, content, self._max_bytes)
        return await asyncio.to_thread(self._read, content, is_json, parts)

    def _read(self, content: bytes, is_json: bool, parts: dict[str, str]) -> Received:
        expand = partial(with_parts, parts=parts, max_bytes=self._max_bytes)
        file = given = (parse_json if is_json else parse_yaml)(content, AuditFile, SOURCE, expand)
        for key in ("endpoints", *(key for kind in KINDS.values() for key in kind.operator_keys)):
            if getattr(file, key):
                raise InputError(f"{SOURCE}: {key}: a deployment's operator sets these. Remove it.")
        for place, model in file.placed_models.items():
            if not model.replies and model.endpoint not in self.endpoints:
                raise InputError(
                    f"{SOURCE}: {place}.endpoint: this deployment has no endpoint "
                    f"{model.endpoint!r}. It has: {', '.join(self.endpoints) or 'none'}. "
                    "Its operator lists them in POLAUDIT_ENDPOINTS."
                )
        if limits := sorted(file.model_fields_set & {"concurrency", "max_in_flight"}):
            note = f"The deployment's own limits apply in place of {' and '.join(limits)}."
            file = file.model_copy(update={"notes": [*file.notes, note]})
        audit = resolve(load_referenced_files(file, SOURCE, self.library), SOURCE, self.endpoints)
        return Received(audit, Source.of(given))

    async def plan(self, audit_id: str, audit: Audit, *, pilot: bool = False) -> Plan:
        """Forecast an audit or its pilot, counting the calls stored under `audit_id`."""
        return (await self._prepare(audit_id, audit, pilot)).plan

    async def _prepare(self, audit_id: str, audit: Audit, pilot: bool) -> Prepared:
        return await prepare(self._database, audit_id, audit, SOURCE, with_keys=False, pilot=pilot)

    async def submit(
        self,
        audit_id: str,
        audit: Audit,
        source: Source | None = None,
        *,
        caller: Caller,
        pay_again: bool,
        pilot: bool = False,
    ) -> None:
        """Start, resume or change an audit. Sending it again while it is at work changes nothing.

        Without a `source`, the audit keeps the file that it has.

        Raises:
            ConflictError: It would replace stored answers and `pay_again` is false, or another
                version of it is still at work.
            ForbiddenError: It does not fit the cap of `caller`, to whom it is charged.
        """
        spec_hash = await asyncio.to_thread(spec_hash_of, audit, pilot)
        if await sql.is_at_work(self._database, audit_id=audit_id, spec_hash=spec_hash):
            return
        existed = bool(await sql.submission_time(self._database, audit_id=audit_id))
        prepared = await self._prepare(audit_id, audit, pilot)
        if prepared.plan.paid_again and not pay_again:
            raise ConflictError(
                f"This change to {audit_id} would pay again for {prepared.plan.paid_again:,} "
                "stored answers. Undo the change, or agree with ?pay_again=true."
            )
        await require_true_prices(caller, prepared, SOURCE)
        charge = partial(charged, caller, audit_id, prepared, existed)
        try:
            await submit(
                self._database, audit_id, prepared, take_over=False, source=source, around=charge
            )
        except ConflictError:
            if not await sql.is_at_work(self._database, audit_id=audit_id, spec_hash=spec_hash):
                raise

    async def resume(self, audit_id: str, budget_usd: float | None, caller: Caller) -> None:
        """Submit a stored audit again, with a new budget if one is given.

        Raises:
            InputError: There is no such audit, or one of its endpoints has moved.
        """
        summary = await AuditQueries(self._database).summary(audit_id)
        if summary.state == "running" and not budget_usd:
            return
        audit = await read_whole_audit(self._database, audit_id)
        known = self.endpoints | {RECORDED: RECORDED_ENDPOINT}
        for name, endpoint in audit.endpoints.items():
            if name not in known or known[name].identity != endpoint.identity:
                raise InputError(
                    f"The endpoint {name} has been moved or removed, or its requests have changed, "
                    "so its answers would be paid for again. "
                    "To do that, submit the audit file again."
                )
        current: dict[str, object] = {
            "endpoints": {name: known[name] for name in audit.endpoints},
            "budget_usd": budget_usd or audit.budget_usd,
        }
        await self.submit(audit_id, audit.replace(**current), caller=caller, pay_again=True)
