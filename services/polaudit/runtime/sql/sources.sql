-- name: delete_source!
delete from sources where audit_id = :audit_id;

-- name: insert_source!
-- The audit's copy takes an upload's place, so that deleting the audit leaves none.
with source as (insert into sources values (:audit_id, :document)),
    taken as (delete from uploads where reference = any(:references))
insert into source_parts select :audit_id, * from unnest(:references::text[], :contents::text[]);

-- name: audit_source
select document, budget_usd from audits left join sources on audit_id = id where id = :audit_id;

-- name: source_part_sizes
select distinct reference, octet_length(content) from known_parts
where reference = any(:references);

-- name: source_parts
select distinct on (reference) reference, content from known_parts
where reference = any(:references);
