-- name: insert_calls!
insert into calls select * from unnest(:calls::call_row[]) as call
where exists (select from audits where id = call.audit_id) on conflict do nothing;

-- name: delete_calls!
delete from calls where (audit_id, model, task, condition, run, item, hash, attempt, failure) in (
    select audit_id, model, task, condition, run, item, hash, attempt, failure
    from unnest(:calls::call_row[]));

-- name: sheet_calls
select item, hash, attempt, status, answer, cost_usd, abandoned_usd, input_tokens, output_tokens, at
from calls where audit_id = :audit_id and item = any(:items)
    and (model, task, condition, run) = (:key.model, :key.task, :key.condition, :key.run);

-- name: answered_records
select item, record from calls where audit_id = :audit_id and item = any(:items)
    and (model, task, condition, run) = (:key.model, :key.task, :key.condition, :key.run)
    and status = 'answered' and item || ' ' || hash || ' ' || answer = any(:wanted);

-- name: model_calls
select task, condition, run, item, hash, failure,
    is_paid(status, cost_usd, input_tokens + output_tokens),
    attempt, status, answer, cost_usd, abandoned_usd, input_tokens, output_tokens, at
from calls where audit_id = :audit_id and model = :model;

-- name: paid_calls_under_other_names
select distinct hash, run from calls
where audit_id = :audit_id and is_paid(status, cost_usd, input_tokens + output_tokens)
    and not (model = any(:models) and task || ' ' || condition = any(:conditions));

-- name: call_totals
select count(*), coalesce(sum(cost_usd), 0) from calls where audit_id = :audit_id;

-- name: call_sizes
select ctid, octet_length(record) from calls
where audit_id = :audit_id and (:parser_below::int is null or parser < :parser_below)
    and (:only::text[] is null or task = any(:only)) and (task = any(:last::text[])) = :late
order by model, task, condition, run, item, hash, attempt, failure;

-- name: call_records
select ctid, record from calls where ctid = any(:places::tid[]);
