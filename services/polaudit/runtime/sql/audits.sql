-- name: audit_spec$
select spec from audits where id = :audit_id;

-- name: detached_items
select article from articles where audit_id = :audit_id and position >= :first
order by position limit :limit;

-- name: audit_ending
select state, reason, interrupted_usd from audits where id = :audit_id;

-- name: audit_summaries
-- Those of `ids`, or without them, a page of the latest.
select id, name, state, reason, settled, submitted_at, settled_at, budget_usd, spent_usd,
    (select needed_usd from audits where id = audit_totals.id) as budget_to_finish_usd,
    estimated_usd, done, total,
    (select possible_calls from audits where id = audit_totals.id) as possible_calls
from audit_totals where id = any(coalesce(:ids::text[], array(
    select id from audits order by submitted_at desc, id limit :limit offset :offset)))
order by submitted_at desc, id;

-- name: lane_progress
select model, lanes.stage, noun, stop_reason, sum(ended) as ended, sum(items) as items,
    count(*) filter (where scored) as sheets,
    sum(usable) as usable, sum(refused) as refused, sum(failed) as failed,
    sum(estimated_usd) as estimated_usd,
    sum(cost_usd) as cost_usd, max(dearest_usd) as max_observed_usd, max(deadline) as deadline,
    (array_agg(trouble order by deadline desc) filter (where trouble is not null))[1] as error,
    (array_agg(remark order by deadline desc) filter (where remark is not null))[1] as non_answer
from work join lanes on lanes.id = lane_id
where work.audit_id = :audit_id and lanes.audit_id = :audit_id group by lanes.id order by lanes.id;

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
    settled = true, settled_at = now() where id = :audit_id;

-- name: notices
select text, shortfall, at from notices where audit_id = :audit_id order by at;

-- name: add_notice!
-- A notice that names no known audit goes on all that are open.
insert into notices select id, :text, :shortfall from audits
where id = :audit_id or (not settled and not exists (select from audits where id = :audit_id))
on conflict do nothing;

-- name: file_paths
select distinct path from files where audit_id = :audit_id order by 1;

-- name: file_part$
select content from files where (audit_id, path, part) = (:audit_id, :path, :part);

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
