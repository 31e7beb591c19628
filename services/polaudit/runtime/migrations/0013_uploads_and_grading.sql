-- Files that people uploaded, as they were read. An audit that uses one takes its own copy.
create table uploads (
    reference text primary key,
    content text not null,  -- as in source_parts
    expires_at timestamptz not null default now() + interval '1 day'
);

create view known_parts as
select reference, content from source_parts union all select reference, content from uploads;

-- What people are shown to grade, and their answers. A resume leaves these as they are.
create table grading_steps (
    audit_id text references audits on delete cascade,
    id text,
    position bigint generated always as identity,
    replies integer not null,  -- how many replies the step grades; 0 for a comparison
    step text not null,  -- core.labelling.Step as JSON
    answers text,  -- JSON, by question
    counted text,  -- the answers that the stored results were built with
    primary key (audit_id, id)
);
