"""Checks an audit against what is stored and what its endpoints offer, before money is spent."""

import asyncio
from dataclasses import dataclass

from polaudit.api.scheduler.backlog import Backlog, read_backlog
from polaudit.api.scheduler.pilot_work import choose
from polaudit.audit.advice import advise
from polaudit.audit.forecast import Forecaster, Plan, budget_to_finish, spanning
from polaudit.audit.pilot import at_its_dearest, first_round
from polaudit.core.audit import Audit
from polaudit.core.digest import digest
from polaudit.providers.catalogue import fetch_model_info
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql
from polaudit.runtime.store import read_previous_spec, read_whole_audit


@dataclass(frozen=True)
class Prepared:
    """An audit that has been checked and forecast, and is ready to submit."""

    audit: Audit  # with the prices and limits that the endpoints list
    spec_hash: str
    backlog: Backlog
    plan: Plan


def spec_hash_of(audit: Audit, pilot: bool = False) -> str:
    """Hash an audit or its pilot, to tell a repeated submission from a changed one."""
    return digest(audit.redacted().model_dump(mode="json")) + "-pilot" * pilot


async def prepare(
    database: Database | None,
    audit_id: str,
    audit: Audit,
    source: str,
    *,
    with_keys: bool,
    pilot: bool = False,
) -> Prepared:
    """Check an audit and forecast what is left of it, changing nothing.

    A model with nothing left to ask is not checked: it needs no key, and may have been retired.

    Args:
        database: Where its calls are stored, or None for a new audit.
        audit_id: Its id there.
        audit: The audit as it is now to be.
        source: What error messages call the audit file.
        with_keys: Whether this process has the endpoints' keys, which a deployment's api lacks.
        pilot: Whether to prepare only the audit's pilot.

    Raises:
        InputError: A model or key cannot be used.
    """
    spec_hash = await asyncio.to_thread(spec_hash_of, audit, pilot)
    if database and (previous := await read_previous_spec(database, audit_id)):
        audit = audit.following(previous)
    backlog = await read_backlog(database, audit_id, audit)
    calls_left = backlog.calls_left
    audit, remarks = await fetch_model_info(audit, calls_left, source, with_keys=with_keys)
    if calls_left and backlog.unmatched_calls > 0:
        remarks.append(
            f"{backlog.unmatched_calls:,} stored calls do not match the audit file as it now is, "
            "and will not count. If that is not meant, undo the change: they are all kept."
        )
    remarks += dict.fromkeys(
        f"{model} is not asked: {why}." for (model, _), why in backlog.stopped.items()
    )
    if out := sum(one.at_vendor for one in backlog.assignments):
        remarks.append(f"{out:,} of the calls to make wait in batches, and will not be sent again.")
    if changed := backlog.read_differently:
        remarks.append(f"{changed:,} stored replies are now read differently, at no cost.")
    plan = await _plan(database, audit_id, audit, backlog, deployed=not with_keys)
    if pilot:  # the notes come with the plan that follows it
        return _pilot_of(Prepared(audit, spec_hash, backlog, plan))
    plan.notes.extend(audit.notes)
    plan.notes.extend(note for kind in audit.kinds for note in kind.plan_notes(audit))
    plan.notes.extend(remarks)
    return Prepared(audit, spec_hash, backlog, plan)


async def reassess(database: Database, audit_id: str) -> Plan:
    """Forecast what is left of a submitted audit, at the prices that it was submitted with."""
    audit = await read_whole_audit(database, audit_id)
    backlog = await read_backlog(database, audit_id, audit)
    return await _plan(database, audit_id, audit, backlog)


async def _plan(
    database: Database | None,
    audit_id: str,
    audit: Audit,
    backlog: Backlog,
    *,
    deployed: bool = False,
) -> Plan:
    spent_usd = await sql.stored_spend(database, audit_id=audit_id) if database else 0
    forecaster = Forecaster(audit, backlog.observed)
    models = forecaster.models(backlog.calls_left)
    if backlog.possible_total:
        models = spanning(models, forecaster.models(backlog.most_calls_left))
    plan = Plan(
        models=models,
        paid_again=backlog.paid_again,
        budget_usd=audit.budget_usd,
        spent_usd=spent_usd,
        budget_to_finish_usd=budget_to_finish(models, spent_usd),
        reused=backlog.reused,
    )
    plan.advice.extend(
        advise(forecaster, backlog.calls_left, backlog.most_calls_left, plan, deployed)
    )
    return plan


def _pilot_of(whole: Prepared) -> Prepared:
    """Cut an audit down to its pilot's first round, with a forecast whose top covers all rounds."""
    # A batch could keep it waiting for a day.
    direct = {
        name: one.model_copy(update={"batches": False}) for name, one in whole.audit.offers.items()
    }
    audit, observed = whole.audit.replace(offers=direct), whole.backlog.observed
    left = whole.backlog.calls_left
    # Batches that are out will show the cost, and only the whole audit collects them.
    out = any(one.at_vendor for one in whole.backlog.assignments)
    work = [] if out else choose(audit, whole.backlog, first_round(audit, observed, left))
    backlog = Backlog(assignments=work)
    forecaster = Forecaster(audit, observed)
    most = at_its_dearest(whole.plan.models, backlog.calls_left, left) if work else {}
    models = spanning(forecaster.models(backlog.calls_left), forecaster.models(most))
    plan = Plan(
        models=models,
        paid_again=whole.plan.paid_again,
        budget_usd=audit.budget_usd,
        spent_usd=whole.plan.spent_usd,
        pilot_calls=sum(one.calls + one.possible_calls for one in models),
    )
    return Prepared(audit, whole.spec_hash, backlog, plan)
