"""Charges each submission to the token that made it, and holds that token to its cap.

The scheduler knows only budgets. So a submission is accepted only if the most that it can spend
under its budget fits the cap, and that much is held until it is settled.
"""

import contextlib
import math
from collections.abc import AsyncIterator

from polaudit.api.errors import ConflictError, ForbiddenError
from polaudit.api.scheduler.planning import Prepared
from polaudit.api.tokens import OPERATOR, Caller
from polaudit.core.endpoints import Model, Price
from polaudit.core.text import usd
from polaudit.providers.catalogue import fetch_model_info
from polaudit.runtime.database import Connection
from polaudit.runtime.sql import sql

OVERSPEND = 1.05  # of a budget: what spending stays within, apart from one call
ROUNDING_USD = 1e-9

_NO_PRICES = {"price": None, "batch_price": None}


async def require_true_prices(caller: Caller, prepared: Prepared, source: str) -> None:
    """Refuse a capped token an audit whose calls would be counted at less than they cost.

    Raises:
        ForbiddenError: A model has no price, or the audit gives it one below the known price.
    """
    if caller.cap_usd is None:
        return
    audit = prepared.audit
    names = [one.model for one in prepared.plan.models]
    if prepared.plan.pilot_calls:  # its later rounds may ask any model
        names = [one.name for one in audit.all_models]
    bare = audit.with_models(lambda one: one.model_copy(update=_NO_PRICES))
    listed, _ = await fetch_model_info(bare, names, source, with_keys=False)
    for name in names:
        model = audit.model(name)
        has_key = bool(audit.endpoints[model.endpoint].secret_variables)
        if problem := _price_problem(model, listed.model(name), has_key):
            raise ForbiddenError(f"The token {caller.name} has a cap, and {name} {problem}")


def _price_problem(given: Model, listed: Model, has_key: bool) -> str | None:
    if not listed.price:
        is_priced = all(one and one.of(1, 1) for one in (given.price, given.price_in_batch))
        if has_key and not is_priced:  # an endpoint with neither key nor price is free
            return "has no price to count against it. Give its `price`."
        return None
    if _is_below(given.price, listed.price) or _is_below(
        given.price_in_batch, listed.price_in_batch
    ):
        return "is priced below its known price. Submit the audit without that price."
    return None


def _is_below(given: Price | None, known: Price | None) -> bool:
    return bool(given and known and (given.input < known.input or given.output < known.output))


@contextlib.asynccontextmanager
async def charged(
    caller: Caller, audit_id: str, prepared: Prepared, existed: bool, connection: Connection
) -> AsyncIterator[None]:
    """Charge to `caller` the submission that the block stores, in the block's transaction.

    Args:
        caller: Who submits it.
        audit_id: The audit's id.
        prepared: The submission.
        existed: Whether the audit existed when `prepared` counted its stored calls.
        connection: The transaction's.

    Raises:
        ForbiddenError: It could pass the token's cap, or the token has just been revoked.
        ConflictError: The audit was created or deleted meanwhile.
    """
    if bool(await sql.lock_audit(connection, audit_id=audit_id)) != existed:
        raise ConflictError(f"Audit {audit_id} has just been started or deleted. Look at it again.")
    await sql.lock_charged_tokens(connection, name=caller.name, audit_id=audit_id)
    spent_usd = await sql.close_charge(connection, audit_id=audit_id) or 0
    yield
    budget_usd = prepared.audit.budget_usd
    call_usd = await sql.dearest_possible_call(connection, audit_id=audit_id)
    charge = {"audit_id": audit_id, "name": caller.name, "spent_usd": spent_usd}
    await sql.open_charge(connection, **charge, is_new=not existed, most_usd=0)
    if caller is not OPERATOR:
        await _require_room(connection, caller, budget_usd, spent_usd, call_usd)
    most_usd = budget_usd * OVERSPEND + call_usd if budget_usd else 0
    await sql.open_charge(connection, **charge, is_new=not existed, most_usd=most_usd)


async def _require_room(
    connection: Connection,
    caller: Caller,
    budget_usd: float | None,
    spent_usd: float,
    call_usd: float,
) -> None:
    """Raise ForbiddenError unless an audit that has spent `spent_usd` may have this budget."""
    if not await sql.token_by_hash(connection, hash=caller.hash):
        raise ForbiddenError(f"The token {caller.name} has been revoked.")
    [account] = await sql.token_accounts(connection, name=caller.name)
    if account["cap_usd"] is None:
        return
    left_usd = max(account["cap_usd"] - account["spent_usd"] - account["held_usd"], 0)
    largest_usd = (spent_usd + left_usd - call_usd) / OVERSPEND + ROUNDING_USD
    if budget_usd is not None and budget_usd <= largest_usd:
        return
    offer_usd = math.floor(largest_usd * 100) / 100
    remedy = (
        f"Give this audit a budget of at most {usd(offer_usd)}, or ask"
        if offer_usd > spent_usd
        else f"One call may cost {usd(call_usd)}, so no budget fits. Ask"
    )
    held = f", after {usd(account['held_usd'])} held for audits at work" * bool(account["held_usd"])
    raise ForbiddenError(
        f"The token {caller.name} has {usd(left_usd)} left of its cap of "
        f"{usd(account['cap_usd'])}{held}. {remedy} the operator for a higher cap."
    )
