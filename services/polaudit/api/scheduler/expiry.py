"""Takes rows back from workers that stopped renewing them."""

import asyncpg

from polaudit.runtime.database import Connection

MOST_EXPIRIES = 6  # a row that outlives this many workers is probably what kills them

# The dead worker may have had a model's full concurrency in flight, and been billed for it.
_EXPIRE = """
with overdue as (
    select id, width from work where state = 'leased' and (deadline < now() or audit_id = $1)
    for update skip locked),
expired as (
    update work set expiries = expiries + 1,
        state = case when expiries + 1 >= $2 then 'failed' else 'waiting' end
    from overdue where work.id = overdue.id returning work.*),
in_flight as (
    select lanes.audit_id, model, max(ceiling_usd) as ceiling_usd,
        least(sum(least(items - ended, width)), max(concurrency)) as calls
    from expired join lanes on lanes.id = lane_id group by lanes.audit_id, model),
charges as (
    select audit_id, sum(calls * coalesce(
        (select max(dearest_usd) from work join lanes on lanes.id = lane_id
            where work.audit_id = in_flight.audit_id and lanes.model = in_flight.model),
        ceiling_usd / calls, 0)) as usd
    from in_flight where calls > 0 group by audit_id),
charged as (
    update audits set interrupted_usd = interrupted_usd + usd from charges where id = audit_id)
select audit_id, stage, message, state from expired
"""


async def expire_leases(
    connection: Connection, everything_of: str | None = None
) -> list[asyncpg.Record]:
    """Gives the rows taken back. `everything_of` names an audit whose leases are all dead."""
    return await connection.fetch(_EXPIRE, everything_of, MOST_EXPIRIES)
