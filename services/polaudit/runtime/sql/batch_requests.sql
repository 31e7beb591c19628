-- What workers, the scheduler and a submission do with the requests that go in batches.

-- name: sheet_requests
select id, item, hash, attempt, state, history from batch_requests
where audit_id = :audit_id and item = any(:items)
    and (model, task, condition, run) = (:key.model, :key.task, :key.condition, :key.run);

-- name: adopt_requests!
-- Makes a row of work wait for the requests that are `out`, and notes that it counts the `arrived`.
with adopted as (
    update batch_requests set work_id = :work_id
    where id = any(:out::uuid[]) and work_id is distinct from :work_id),
answered as (delete from batch_requests where id = any(:answered::uuid[]))
update batch_requests set state = 'counted' where id = any(:failed::uuid[]) and state = 'arrived';

-- name: queue_requests!
-- A call that is queued or sent stays as it is, and a worker that lost its lease queues nothing.
insert into batch_requests (id, audit_id, model, task, condition, run, item, hash, attempt, state,
    work_id, body, adaptations, usd, history)
select id, :audit_id, :key.model, :key.task, :key.condition, :key.run, item, hash,
    attempt, 'queued', :work_id, body, adaptations, usd, history
from json_to_recordset(:rows) as given (
    id uuid, item text, hash text, attempt integer, body text, adaptations text[], usd float8,
    history text)
where exists (select from work where id = :work_id and lease = :lease and state = 'leased')
on conflict (audit_id, model, task, condition, run, item, hash) do update
set (id, attempt, state, work_id, batch_id, body, adaptations, usd, history, queued_at) = (
    excluded.id, excluded.attempt, 'queued', excluded.work_id, null, excluded.body,
    excluded.adaptations, excluded.usd, excluded.history, now())
where batch_requests.state = 'counted';

-- name: set_history!
update batch_requests set history = :history
where (audit_id, model, task, condition, run, item, hash) = (
    :audit_id, :key.model, :key.task, :key.condition, :key.run, :call.item, :call.hash);

-- name: lane_has_replies$
select exists (select from work where audit_id = :audit_id and lane_id = :lane and replies > 0);

-- name: drop_stopped_requests!
delete from batch_requests where audit_id = :audit_id and state = 'queued' and work_id = any(array(
    select work.id from work join lanes on lanes.id = lane_id
    where work.audit_id = :audit_id and work.state = 'parked' and stop_reason is not null));

-- name: wake_parked!
-- Publishes rows with no money and a width of 0, so that they only count what has arrived.
update work set state = 'published', deadline = now(),
    (reserved_usd, hold_usd, width, probe) = (0, null, 0, false)
where id = any(array(
    select id from work_to_wake where audit_id = :audit_id order by rank
    limit greatest(0, :at_once - (select count(*) from work
        where audit_id = :audit_id and width = 0 and state in ('published', 'leased')))));

-- name: note_awaiting$
-- Records whether only batches can take an audit further. Returns whether it must not end yet.
with found as (
    select exists (select from work_to_wake where audit_id = :audit_id)
        or exists (select from work where audit_id = :audit_id
            and state in ('published', 'leased')) as working,
        state = 'running' and (
            exists (select from batch_requests where audit_id = :audit_id and state = 'queued')
            or exists (select from batches where audit_id = :audit_id and not closed and not stuck)
        ) as out
    from audits where id = :audit_id),
noted as (
    update audits set awaiting = not awaiting from found
    where id = :audit_id and awaiting <> (:idle and out and not working))
select working or out from found;

-- name: close_requests!
-- Before results are built: forgets what was never sent, and takes all that has arrived as counted.
with unsent as (delete from batch_requests where audit_id = :audit_id and state = 'queued')
update batch_requests set state = 'counted' where audit_id = :audit_id and state = 'arrived';

-- name: restart_batches!
-- For a new submission, which counts the stored calls afresh and looks at each batch at once.
with forgotten as (delete from batch_requests where audit_id = :audit_id and state <> 'sent'),
    audit as (update audits set awaiting = false where id = :audit_id)
update batches set (polled, stuck, next_at) = (false, false, now()) where audit_id = :audit_id;

-- name: sent_requests
select model, task, condition, run, item, hash from batch_requests
where audit_id = :audit_id and state = 'sent';

-- name: calls_at_vendor
select audit_id, model, count(*) as batches, sum(calls)::int as calls, sum(usd) as reserved_usd,
    min(sent_at) as since, max(trouble) as trouble,
    bool_and(awaiting and polled)
        and audit_id not in (select audit_id from batches_to_send) as nothing_else
from batches join audits on audits.id = audit_id, lateral (
    select count(*) as calls, coalesce(sum(usd), 0) as usd from batch_requests
    where batch_id = batches.id and state = 'sent') as sent
where not closed and (:ids::text[] is null or audit_id = any(:ids)) group by audit_id, model;
