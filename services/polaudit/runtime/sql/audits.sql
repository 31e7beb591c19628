-- name: audit_spec$
select spec from audits where id = :audit_id;

-- name: detached_items
select article from articles where audit_id = :audit_id and position >= :first
order by position limit :limit;

-- name: audit_ending
select state, reason, interrupted_usd from audits where id = :audit_id;

-- name: lock_audit
select settled, started_by from audits where id = :audit_id for no key update;

-- name: audit_summaries
-- Those of `ids`, or without them, a page of the latest.
select id, name, state, reason, settled, submitted_at, first_submitted_at, settled_at, budget_usd,
    needed_usd as budget_to_finish_usd, possible_calls, done, total, started_by, charged_to,
    earlier_usd + interrupted_usd + work_usd as spent_usd,
    earlier_estimated_usd + interrupted_usd + work_estimated_usd as estimated_usd,
    not settled and exists (select from work where audit_id = audits.id and stage = 'results')
        as building_results,
    case when settled or state = 'running' then 0 else (
        select coalesce(sum(open_calls), 0) from work
        where audit_id = audits.id and stage in ('questions', 'articles') and state = 'leased')
    end as awaited_calls
from audits, lateral (
    select coalesce(sum(ended), 0)::bigint as done, coalesce(sum(items), 0)::bigint as total,
        coalesce(sum(cost_usd), 0)::float8 as work_usd,
        coalesce(sum(estimated_usd), 0)::float8 as work_estimated_usd
    from lanes join lane_progress on lane_id = lanes.id where audit_id = audits.id) as sums
where id = any(coalesce(:ids::text[], array(
    select id from audits order by submitted_at desc, id limit :limit offset :offset)))
order by submitted_at desc, id;

-- name: audit_stage
select state, submitted_at, settled, settled_at,
    exists (select from work where audit_id = audits.id and stage = 'results')
from audits where id = :audit_id;

-- name: lane_progress
select model, stage, noun, stop_reason, ended, items, usable, refused, failed, invalid, cut_off,
    units * scored::int as sheets, coalesce(sheets, 0) as sheets_done,
    coalesce(unscored, 0) as unscored_sheets, priced_units, cost_usd::float8, estimated_usd::float8,
    error, non_answer, changed_at
from lanes join lane_progress on lane_id = id left join lane_sheets using (lane_id)
where audit_id = :audit_id order by id;

-- name: stop_reasons
select model, string_agg(distinct stop_reason, '; ') from lanes
where audit_id = :audit_id and stop_reason is not null group by model;

-- name: cancel_audit!
update audits set state = 'cancelled' where id = :audit_id and state = 'running'
    and not exists (select from work where audit_id = :audit_id and stage = 'results');

-- name: lock_results_lease$
select true from work where audit_id = :audit_id and stage = 'results' and lease = :lease for share;

-- name: settle_audit!
update audits set state = coalesce(:state, replace(state, 'running', 'stopped')), reason = :reason,
    settled = true, settled_at = coalesce(settled_at, now()) where id = :audit_id;

-- name: notices
select text, shortfall, at from notices where audit_id = :audit_id order by at;

-- name: add_notice!
-- A notice that names no known audit goes on all that are open, and leaves them complete.
insert into notices select id, :text, :shortfall and id = :audit_id from audits
where id = :audit_id or (not settled and not exists (select from audits where id = :audit_id))
on conflict do nothing;

-- name: file_paths
select distinct path from files where audit_id = :audit_id order by 1;

-- name: file_part$
select content from files where (audit_id, path, part) = (:audit_id, :path, :part);

-- name: file_parts
select content from files where audit_id = :audit_id and path = :path order by part;

-- name: delete_file!
delete from files where audit_id = :audit_id and path = :path;

-- name: insert_file_part!
insert into files values (:audit_id, :path, :part, :content);

-- name: open_work_counts
select stage, work.state, count(*) from audits join work on audit_id = audits.id
where not settled group by 1, 2;

-- name: audit_state_counts
select state, count(*) from audits group by 1;

-- name: recent_audits
select id, settled, spent_usd / budget_usd as budget_used,
    extract(epoch from now() - greatest(submitted_at, advanced_at, (
        -- To wait for a batch is not to stall, as long as the vendor answers its polls.
        select max(least(next_at, now())) from batches
        where audit_id = audit_totals.id and trouble is null)))::float8 as idle_seconds
from audit_totals where not settled or settled_at > now() - interval '1 hour';

-- name: has_batch_out$
select exists (select from batches where audit_id = :audit_id and not closed)
    or exists (select from batch_requests where audit_id = :audit_id and state = 'arrived');

-- name: delete_audit!
delete from audits where id = :audit_id;
