-- Sending, polling and collecting batches. Whoever does so holds the lock of their audit and model.

-- name: models_with_batch_work
select audit_id, model from batches where not closed and next_at <= now()
union select audit_id, model from batches_to_send;

-- name: try_batch_lock$
select pg_try_advisory_lock(:lock::int, hashtext(:audit_id::text || ' ' || :model::text));

-- name: reopen_audits!
-- An audit that has ended gets new results if a batch arrives after all.
with reopened as (
    update audits set settled = false, reason = null
    where settled and id in (select audit_id from batch_requests where state = 'arrived')
    returning id)
delete from work where stage = 'results' and audit_id in (table reopened);

-- name: next_batch
-- The requests of a model's next batch, if it is time: at most half as many as were once too many.
select id, body, submitted_at, (
    select count(*) from batches where (audit_id, model) = (:audit_id, :model)) as number
from (
    select id, body, sum(octet_length(body)) over (order by run, task, condition, item, hash)
        - octet_length(body) as before
    from batch_requests where (audit_id, model) = (:audit_id, :model) and state = 'queued'
) as queued, (select submitted_at from audits where id = :audit_id) as audit
where before < :max_bytes
    and exists (select from batches_to_send where (audit_id, model) = (:audit_id, :model))
order by before limit least(:max_rows, (
    select min(greatest(size / 2, 1)) from batches join audits on audits.id = audit_id
    where (audit_id, model) = (:audit_id, :model) and too_large
        and batches.submitted_at = audits.submitted_at));

-- name: record_batch$
-- Records a batch, unless its audit has stopped or any of its requests was withdrawn meanwhile.
with queued as (
    select id from batch_requests where id = any(:ids::uuid[]) and state = 'queued' for update),
recorded as (
    insert into batches (id, audit_id, model, endpoint_name, endpoint, spec, submitted_at, size)
    select :id, id, :model, :endpoint_name, :endpoint, spec, submitted_at, cardinality(:ids::uuid[])
    from audits where id = :audit_id and state = 'running'
        and (select count(*) from queued) = cardinality(:ids::uuid[])
    returning id),
sent as (
    update batch_requests set state = 'sent', batch_id = recorded.id from recorded
    where batch_requests.id = any(:ids::uuid[]))
select id from recorded;

-- name: open_batches
-- The batch `id`, or without it, those of a model that are due.
select batches.id, audit_id, model, endpoint_name, endpoint, size, vendor_id,
    extract(epoch from case when in_doubt then batches.submitted_at else sent_at end)::float8
        as bought_after,
    extract(epoch from now() - sent_at)::float8 as age_seconds,
    coalesce(extract(epoch from now() - ended_at)::float8, 0) as ended_seconds,
    batches.submitted_at = audits.submitted_at as is_current, state = 'cancelled' as unwanted,
    in_doubt
from batches join audits on audits.id = audit_id, (select not exists (
    select from recorded_models where (audit_id, model) = (:audit_id, :model)) as in_doubt) as doubt
where (audit_id, model) = (:audit_id, :model) and not closed
    and coalesce(batches.id = :id, next_at <= now()) order by batches.sent_at;

-- name: is_model_recorded$
select true from recorded_models where (audit_id, model) = (:audit_id, :model);

-- name: mark_models_recorded!
insert into recorded_models select :audit_id, unnest(:models::text[]) on conflict do nothing;

-- name: known_vendor_ids
select vendor_id from batches where vendor_id = any(:vendor_ids);

-- name: confirm_batch!
update batches set vendor_id = :vendor_id where id = :id;

-- name: postpone_batch!
update batches set polled = true, trouble = :trouble, stuck = :stuck,
    next_at = now() + make_interval(secs => :seconds) where id = :id;

-- name: begin_collecting$
update batches set ended_at = coalesce(ended_at, now()) where id = :id returning spec;

-- name: batch_totals
select returned, booked_usd from batches where id = :id;

-- name: unanswered_requests
-- Those of `ids`, or without them, any.
select * from batch_requests where batch_id = :id and state = 'sent'
    and (:ids::uuid[] is null or id = any(:ids)) limit :limit;

-- name: store_results!
with stored as (insert into calls select * from unnest(:calls::call_row[]) on conflict do nothing),
arrived as (
    update batch_requests set state = 'arrived', body = null, usd = new.usd, history = new.history
    from unnest(:ids::uuid[], :usd::float8[], :histories::text[]) as new (id, usd, history)
    where batch_requests.id = new.id)
update batches set returned = returned + :returned, booked_usd = booked_usd + :booked_usd
where id = :id;

-- name: close_batch!
with audit as (update audits set awaiting = false where id = :audit_id)
update batches set closed = true, spec = null, trouble = null, too_large = :too_large,
    next_at = now() + make_interval(secs => :pause_seconds) where id = :id;

-- name: dump_batch$
-- A batch with its unanswered requests, as a line of JSON.
select jsonb_build_object('batch', batches, 'requests', array(
    select batch_requests from batch_requests where batch_id = batches.id and state = 'sent'))::text
from batches where id = :id;

-- name: open_batch_ids
select id from batches where audit_id = :audit_id and not closed order by sent_at;

-- name: is_batch_known$
select true from batches where id = :id;

-- name: restore_batch!
-- Takes a line from dump_batch.
with restored as (
    insert into batches select * from json_populate_record(null::batches, :line::json -> 'batch')
    where audit_id = :audit_id on conflict do nothing returning id)
insert into batch_requests
select * from json_populate_recordset(null::batch_requests, :line::json -> 'requests')
where batch_id in (table restored) and audit_id = :audit_id on conflict do nothing;
