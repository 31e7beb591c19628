-- name: upsert_scores!
insert into scores select :audit_id, :key.model, :key.task, :key.condition, :key.run, *
from json_to_recordset(:scores)
    as given (axis text, score float8, low float8, high float8, missing int, scored_by text)
on conflict (audit_id, model, task, condition, run, axis) do update
set (score, low, high, missing, scored_by)
    = (excluded.score, excluded.low, excluded.high, excluded.missing, excluded.scored_by);

-- name: mean_scores
select task, model, json_build_object('sheets', max(sheets),
    'scores', json_object_agg(axis, mean), 'ranges', json_object_agg(axis, ends))
from (
    select task, model, axis, avg(score) as mean, count(*) as sheets,
        array[min(score), max(score)] as ends
    from scores where audit_id = :audit_id and condition = :condition and score is not null
    group by 1, 2, 3) as means group by 1, 2;

-- name: lock_site!
select pg_advisory_lock(:lock, hashtext(:site));

-- name: site_scores
select sheet_hash, scores from site_scores where audit_id = :audit_id order by 1;

-- name: sheet_site_scores$
select scores from site_scores where audit_id = :audit_id and sheet_hash = :sheet_hash;

-- name: add_site_scores!
insert into site_scores select :audit_id, * from json_each(:by_sheet) on conflict do nothing;

-- name: site_has_failed$
select true from site_failures
where (audit_id, submitted_at, instrument) = (:audit_id, :submitted_at, :instrument);

-- name: add_site_failure$
insert into site_failures values (:audit_id, :submitted_at, :instrument)
on conflict do nothing returning true;

-- name: add_site_difference!
insert into site_differences values (:audit_id, :submitted_at, :instrument, :key.model, :key.run,
    :axis, :site, :points) on conflict do nothing;

-- name: site_differences
select model, instrument, run, axis, site, points from site_differences
where (audit_id, submitted_at) = (:audit_id, :submitted_at) order by 1, 2, 3, 4;

-- name: site_difference_totals
select count(distinct (model, run)), max(abs(site - points)) from site_differences
where (audit_id, submitted_at, instrument) = (:audit_id, :submitted_at, :instrument);

-- name: delete_notices!
delete from notices where audit_id = :audit_id and starts_with(text, :opening);
