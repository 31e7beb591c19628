-- name: claim_work
-- `= any` keeps Postgres from scanning the table. `case` hides the condition from the planner,
-- which would otherwise expect one row to pass, and compare every row with every other.
-- A lease follows from `claim`, so that a claim which is run again finds the rows that it took.
with named as (
    select work.id, bundle from work, unnest(:ids::uuid[], :messages::bytea[]) as copy (id, message)
    where work.id = any(:ids) and work.id = copy.id and work.message = copy.message
        and case when work.id = copy.id then work.stage = :stage
            and (work.state = 'published' or lease = md5(:claim::text || work.id)::uuid) end),
claimed as (
    update work set state = 'leased', owner = :owner, lease = md5(:claim::text || id)::uuid,
        deadline = now() + make_interval(secs => :lease_seconds)
    where id = any(array(select id from named)
            || array(select id from work where bundle = any(array(select bundle from named))))
        and case when id is not null then state = 'published'
            or (state = 'leased' and lease = md5(:claim::text || id)::uuid) end
    returning work.*)
select claimed.*, submitted_at, endpoint, model, is_halted(claimed.audit_id, lane_id) as halted,
    exists (select from batch_requests
        where audit_id = claimed.audit_id and model = lanes.model) as has_batches
from claimed join audits on audits.id = claimed.audit_id left join lanes on lanes.id = lane_id
order by rank;

-- name: write_batch
-- Stores calls, and renews or closes their leases. Each of `rows` holds columns of `work` by name,
-- and the message that follows it, if any. It is joined as in claim_work.
-- A promoted standby may lack an audit, or replies that it was sent: such a lease is left to expire.
with stored as (
    insert into calls select * from unnest(:calls::call_row[]) as call
    where exists (select from audits where id = call.audit_id) on conflict do nothing),
kept as (
    update work set deadline = now() + make_interval(secs => :lease_seconds),
        state = new.state, reserved_usd = new.reserved_usd, trouble = new.trouble,
        remark = new.remark, items = new.items, ended = new.ended, usable = new.usable,
        refused = new.refused, open_calls = new.open_calls,
        failed = new.failed, replies = new.replies, cut_off = new.cut_off, invalid = new.invalid,
        cost_usd = new.cost_usd, estimated_usd = new.estimated_usd,
        dearest_usd = new.dearest_usd, worst_usd = new.worst_usd,
        advanced_at = case when new.ended <> work.ended or new.state = 'done'
            then now() else work.advanced_at end
    from jsonb_array_elements(:rows) as given, jsonb_populate_record(null::work, given) as new
    where work.id = any(:ids::uuid[]) and work.id = new.id and work.lease = new.lease
        and case when work.id = new.id then work.state = 'leased'
            and work.replies >= (given -> 'stored_replies')::int end
    returning work.id, work.audit_id, work.lane_id, work.slot, work.state, work.lease, work.replies,
        (given -> 'notify')::boolean as notify,
        (given ->> 'next_id')::uuid as next_id, given ->> 'next_message' as next_message),
unblocked as (  -- a row that is done already has seen only a part of the replies
    update work set state = 'waiting' where state in ('blocked', 'done')
        and parent_id = any(array(select id from kept where state = 'done'))),
followed as (
    insert into work (id, audit_id, stage, message, slot, state, deadline)
    select next_id, audit_id, 'sheets', decode(next_message, 'hex'), slot, 'published',
        now() + make_interval(secs => :republish_seconds)
    from kept where next_id is not null)
select lease, replies, is_halted(audit_id, lane_id) as halted,
    case when notify then pg_notify(:channel, '') end
from kept;

-- name: count_sharers
-- For each slot, the processes that call its model now, or are about to.
select asked.slot, greatest(
    (select count(distinct owner) from work
        where stage in ('questions', 'articles') and slot = asked.slot and state = 'leased'),
    (select count(distinct stage) from lanes join audits on audits.id = audit_id
        where slot = asked.slot and audits.state = 'running' and stop_reason is null
        and (exists (select from work where lane_id = lanes.id and state = 'waiting')
            or exists (select from work where stage = lanes.stage and slot = asked.slot
                and state in ('published', 'leased')))))
from unnest(:slots::int[]) as asked (slot);

-- name: stop_lanes!
update lanes set stop_reason = :reason where audit_id = :audit_id and stop_reason is null
    and case :scope when 'lane' then id::text when 'model' then model else endpoint end = :name;

-- name: expire_leases
-- Takes back overdue rows, and all of `audit_id`. It books the calls that may have been in flight,
-- which are a quarter more than a model's concurrency, as some wait to be stored.
with overdue as (
    select id, width from work
    where state = 'leased' and (deadline < now() or audit_id = :audit_id) for update skip locked),
expired as (
    update work set expiries = expiries + 1,
        state = case when expiries + 1 >= :max_expiries then 'failed' else 'waiting' end
    from overdue where work.id = overdue.id returning work.*),
in_flight as (
    select lanes.audit_id, model, max(ceiling_usd) as ceiling_usd,
        least(sum(least(items - ended, width)), max(concurrency * 5 / 4 * samples)) as calls
    from expired join lanes on lanes.id = lane_id group by lanes.audit_id, model),
charges as (
    select audit_id, sum(calls * coalesce(
        (select max(dearest_usd) from work join lanes on lanes.id = lane_id
            where work.audit_id = in_flight.audit_id and lanes.model = in_flight.model),
        ceiling_usd / calls, 0)) as usd
    from in_flight where calls > 0 group by audit_id),
charged as (
    update audits set interrupted_usd = interrupted_usd + usd from charges where id = audit_id)
select audit_id, stage, message, state from expired;
