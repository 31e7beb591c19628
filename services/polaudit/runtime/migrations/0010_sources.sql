-- An audit's file as a deployment last took it, as JSON, so that it can be edited or run again.
create table sources (
    audit_id text primary key references audits on delete cascade,
    document text not null
);

-- The instruments, articles and replies that the file carried. `document` holds their references.
create table source_parts (
    audit_id text references sources on delete cascade,
    reference text,
    content text not null,
    primary key (reference, audit_id)
);
create index on source_parts (audit_id);

-- `submitted_at` names the latest submission, and so moves with each resume.
alter table audits add first_submitted_at timestamptz not null default now();
update audits set first_submitted_at = submitted_at;
