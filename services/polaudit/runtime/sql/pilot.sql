-- name: set_pilot_calls!
-- A pilot asks parts of sheets, so none of its rows is scored.
with unscored as (
    update lanes set scored = false where audit_id = :audit_id and :calls::int is not null)
update audits set pilot_calls = :calls where id = :audit_id;
