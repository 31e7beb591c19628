-- The models whose batches are all on record. Postgres empties an unlogged table after a crash,
-- and a standby has none of its rows, so a model that is missing may have a batch that was forgotten.
create unlogged table recorded_models (
    audit_id text not null references audits on delete cascade,
    model text not null,
    primary key (audit_id, model)
);
