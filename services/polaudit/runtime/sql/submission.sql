-- name: upsert_audit$
insert into audits (id, name, spec, spec_hash, state, budget_usd)
values (:audit_id, :audit.name, :spec, :spec_hash, 'running', :audit.budget_usd)
on conflict (id) do update set name = :audit.name, spec = :spec, spec_hash = :spec_hash,
    state = 'running', budget_usd = :audit.budget_usd, reason = null, settled = false,
    submitted_at = now(), settled_at = null, needed_usd = null,
    -- The row that restore_audit adds is of no submission.
    first_submitted_at = case audits.spec_hash when '' then now() else audits.first_submitted_at end
where audits.settled or :take_over returning true;

-- name: is_at_work$
select true from audits
where id = :audit_id and spec_hash = :spec_hash and not settled and state <> 'cancelled';

-- name: clear_submission!
with work as (delete from work where audit_id = :audit_id),
    lanes as (delete from lanes where audit_id = :audit_id),
    articles as (delete from articles where audit_id = :audit_id),
    scores as (delete from scores where audit_id = :audit_id),
    notices as (delete from notices where audit_id = :audit_id)
delete from files where audit_id = :audit_id;

-- name: lock_slots!
-- So that their numbers have no gaps, and fill partitions evenly.
lock table slots in exclusive mode;

-- name: assign_slot$
with known as (select slot from slots where endpoint = :endpoint and model_id = :model_id),
    added as (insert into slots select :endpoint, :model_id
        where not exists (table known) returning slot)
table known union all table added;

-- name: insert_lane$
insert into lanes (audit_id, model, endpoint, task, stage, noun, scored, slot, concurrency,
    ceiling_usd, patience, limited, parent_id, samples, may_refuse, batched, capped_usd)
values (:audit_id, :model.name, :model.endpoint, :task.id, :task.stage, :task.noun, :task.scored,
    :slot, :concurrency, :ceiling_usd, :max_unusable_items, :limited, :parent_id, :samples,
    :may_refuse, :batched, :capped_usd)
returning id;

-- name: set_capped_usd!
update lanes set capped_usd = :usd where id = :lane;

-- name: stored_spend$
select coalesce(sum(coalesce(cost_usd, 0) + abandoned_usd), 0)
    + coalesce((select interrupted_usd from audits where id = :audit_id), 0)
from calls where audit_id = :audit_id;

-- name: book_earlier_calls!
-- Books the cost of the stored calls that no row of work counts any longer.
update audits set earlier_usd = greatest(0, stored.usd - totals.work_usd),
    earlier_estimated_usd = greatest(0, stored.estimated - totals.work_estimated_usd)
from audit_totals as totals, (
    select sum(coalesce(cost_usd, 0) + abandoned_usd) as usd, sum(abandoned_usd) as estimated
    from calls where audit_id = :audit_id) as stored
where audits.id = :audit_id and totals.id = :audit_id;

-- name: set_possible_calls!
update audits set possible_calls = :calls where id = :audit_id;

-- name: submission_time$
select submitted_at from audits where id = :audit_id;

-- name: lock_submission$
select true from audits where id = :audit_id and submitted_at = :submitted_at for no key update;

-- name: audit_lanes
select model, task, id, slot, stop_reason from lanes where audit_id = :audit_id;

-- name: laid_out_ranks
select model, task, array_agg(rank)
from work join lanes on lanes.id = lane_id where work.audit_id = :audit_id group by lanes.id;

-- name: set_limit!
-- Batches that are out were agreed to earlier, so their money comes on top.
update audits set limit_usd = :more_usd::float8
    + (select limited_usd from audit_totals where id = :audit_id)
    + (select coalesce(sum(usd), 0) from batch_requests
        where audit_id = :audit_id and state in ('queued', 'sent'))
where id = :audit_id;

-- name: restore_audit!
insert into audits (id, name, spec, spec_hash, state, settled, interrupted_usd)
values (:audit_id, '', :spec, '', 'stopped', true, :interrupted_usd) on conflict (id) do update
set interrupted_usd = greatest(audits.interrupted_usd, excluded.interrupted_usd),
    spec = coalesce(nullif(audits.spec, ''), excluded.spec);
