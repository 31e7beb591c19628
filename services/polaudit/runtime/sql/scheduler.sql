-- name: open_audits
select id, state, budget_usd, coalesce(budget_usd, limit_usd) as limit_usd, possible_calls,
    pilot_calls,
    (select state from work where audit_id = audits.id and stage = 'results') as results,
    exists (select from work where audit_id = audits.id and state in ('published', 'leased'))
        or exists (select from work where audit_id = audits.id and lane_id is null
            and state = 'waiting') as busy,
    exists (select from batch_requests where audit_id = audits.id and state <> 'counted')
        or exists (select from batches where audit_id = audits.id and not closed)
        or exists (select from work where audit_id = audits.id and state = 'parked') as has_batches,
    exists (select from batches where audit_id = audits.id) as had_batches
from audits where not settled;

-- name: lane_totals
select lanes.audit_id, model, task, lanes.stage, lanes.slot, concurrency, ceiling_usd, limited,
    samples, stop_reason is not null as stopped, patience as max_unusable_items, sums.*,
    capped_usd, may_refuse, batched, parent_id is not null as dependent,
    (select task from lanes as parent where parent.id = lanes.parent_id) as parent_task,
    (select model from lanes as parent where parent.id = lanes.parent_id) as author,
    exists (select from lanes as parent where parent.id = lanes.parent_id
        and parent.stop_reason is not null) as parent_stopped
from (
    select lane_id as id, max(dearest_usd) as max_observed_usd, max(worst_usd) as projected_max_usd,
        coalesce(sum(reserved_usd) filter (where is_open), 0) as reserved_usd,
        count(*) filter (where is_open) as open_rows,
        count(*) filter (where state = 'parked') as parked_rows,
        coalesce(sum(items - ended) filter (where is_open), 0) as open_calls,
        coalesce(sum(greatest(items - ended, 1)) filter (where state = 'waiting'), 0)
            as waiting_calls,
        coalesce(sum(items - ended) filter (where state = 'blocked'), 0) as blocked_calls,
        coalesce(sum(items - ended) filter (where state = 'blocked' and due), 0) as due_calls,
        sum(cost_usd) as cost_usd, greatest(max(items), 1) as row_size, sum(ended) as ended,
        sum(usable) as usable, sum(refused) as refused, sum(failed) as failed,
        sum(replies) as replies, sum(cut_off) as cut_off, sum(invalid) as invalid,
        sum(estimated_usd) as estimated_usd
    from work, lateral (select state in ('published', 'leased') as is_open) as flags
    where audit_id = any(:audit_ids) and stage in ('questions', 'articles') group by lane_id
) as sums join lanes using (id);

-- name: spent_under_limit$
-- A batched request counts against the limit at its most, until a row of work counts its result.
select limited_usd + (select coalesce(sum(usd), 0) from batch_requests
    where audit_id = :audit_id and state <> 'counted' and (budget_usd is not null
        or model in (select model from lanes where audit_id = :audit_id and limited)))
from audit_totals where id = :audit_id;

-- name: next_waiting_rows
-- `counts` are of bundles, each of which comes with all its waiting rows. A bundle waits while
-- a row of it is open, as that row may be about to come back and could then share its requests.
with next as (
    select heads.* from unnest(:lanes::bigint[], :counts::int[]) as wanted (lane, bundles)
    join lanes on lanes.id = lane, lateral (
        select bundle, coalesce(bundle, id) as id from (
            select id, bundle, rank from work where lane_id = lane and state = 'waiting'
                and (bundle is null or not exists (
                    select from work as other where other.bundle = work.bundle
                        and case when other.id is not null
                            then other.state in ('published', 'leased') end))
            order by rank limit bundles * samples) as first
        group by 1, 2 order by min(rank) limit bundles) as heads)
select id, lane_id, rank, greatest(items - ended + failed, 1) as calls, ended > 1 as begun,
    array(select array[child.lane_id, child.items - child.ended] from work as child
        where child.parent_id = work.id and child.state = 'blocked' and not child.due)
        as dependents, bundle
from work where id = any(array(select id from next where bundle is null) || array(
    select id from work where bundle = any(array(select bundle from next))
        and case when id is not null then state = 'waiting' end));

-- name: last_affordable_rank$
select coalesce(max(rank), -1) from (
    select rank, sum((items - ended) * usd) over (order by rank) as total
    from unnest(:lanes::bigint[], :item_usd::float8[]) as estimates (lane, usd)
    join work on lane_id = lane and state in ('blocked', 'waiting')) as running
where total <= :available_usd::float8 + 1e-12;

-- name: publish_reserved
-- Joined as in claim_work.
with pledged as (
    update work set due = true where state = 'blocked' and parent_id = any(array(
        select id from unnest(:ids::uuid[], :probe::bool[]) as given (id, probe) where not probe)))
update work set state = 'published', deadline = now() + make_interval(secs => :seconds),
    (reserved_usd, hold_usd, width, probe) = (given.usd, per_call_usd, in_flight, given.probe)
from unnest(:ids::uuid[], :usd::float8[], :per_call_usd::float8[], :in_flight::int[],
    :probe::bool[]) as given (id, usd, per_call_usd, in_flight, probe)
where work.id = any(:ids) and work.id = given.id
    and case when work.id = given.id then state = 'waiting' end
returning stage, audit_id, slot, message, rank;

-- name: publish_the_rest
-- Rows that make no calls need no money, and a row that stayed unclaimed keeps its own.
update work set state = 'published', deadline = now() + make_interval(secs => :seconds)
where id = any(array(
        select id from work where state = 'published' and deadline < now() for update skip locked)
    || array(
        select id from work where lane_id is null and state = 'waiting' order by rank
        limit greatest(0, :max_sheets - (
            select count(*) from work where stage = 'sheets' and state = 'published'))))
returning stage, audit_id, slot, message, rank;

-- name: mark_published_overdue!
update work set deadline = now() where state = 'published';

-- name: withdraw_stopped!
update work set state = 'waiting' where id = any(array(
    select work.id from work join lanes on lanes.id = lane_id
        join audits on audits.id = work.audit_id
    where work.state = 'published' and (stop_reason is not null or audits.state <> 'running')
        and width is distinct from 0  -- such a row makes no call
    for update of work skip locked));

-- name: unblock_begun
-- Lets the replies that are stored be graded, although the rest of their rows cannot be asked.
update work set state = 'waiting' from work as parent
where work.audit_id = :audit_id and work.state = 'blocked' and parent.id = work.parent_id
    and (work.due or parent.ended > 0) returning work.id;

-- name: stop_audit!
update audits set state = 'stopped', reason = :reason, needed_usd = :needed_usd
where id = :audit_id and state = 'running';

-- name: forget_results!
delete from work where audit_id = :audit_id and stage = 'results' and state = 'done';

-- name: request_results!
insert into work (id, audit_id, stage, message, slot, state)
values (:id, :audit_id, 'results', :message, abs(hashtext(:audit_id) / 2), 'waiting');
