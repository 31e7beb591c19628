-- What the site-submitter found during one submission of an audit. A later one starts afresh.

create table site_failures (
    audit_id text references audits on delete cascade,
    submitted_at timestamptz,
    instrument text,
    primary key (audit_id, submitted_at, instrument)
);

create table site_differences (
    audit_id text references audits on delete cascade,
    submitted_at timestamptz,
    instrument text,
    model text,
    run integer,
    axis text,
    site numeric not null,
    points numeric not null,
    primary key (audit_id, submitted_at, instrument, model, run, axis)
);
