create table audits (
    id text primary key,
    name text not null,
    spec text not null,  -- core.audit.Audit as JSON, without its articles
    spec_hash text not null,
    state text not null check (state in ('running', 'stopped', 'cancelled', 'finished')),
    reason text,
    settled boolean not null default false,  -- nothing is in flight, and the results are stored
    budget_usd float8,
    earlier_usd float8 not null default 0,  -- spent on calls that no longer match the spec
    interrupted_usd float8 not null default 0,  -- charged for expired leases
    submitted_at timestamptz not null default now(),
    settled_at timestamptz
);

create table articles (
    audit_id text references audits on delete cascade,
    position integer,
    article text not null,  -- core.corpus.Article as JSON
    primary key (audit_id, position)
);

-- A model's slot, dealt in rotation on first use, decides its partition.
create table slots (
    endpoint text,
    model_id text,
    slot integer generated always as identity,
    primary key (endpoint, model_id)
);

-- One model's work on one task.
create table lanes (
    id bigint generated always as identity primary key,
    audit_id text not null references audits on delete cascade,
    model text not null,
    task text not null,
    stage text not null,
    endpoint text not null,
    slot integer not null,
    concurrency integer not null,
    ceiling_usd float8,  -- the most that one call can cost, where the price is known
    patience integer not null,  -- how many items may all go without a usable answer
    stop_reason text
);
create index on lanes (audit_id);
create index on lanes (slot);

-- Every message, with its state and its progress.
create table work (
    id uuid primary key,
    audit_id text not null references audits on delete cascade,
    stage text not null check (stage in ('questions', 'articles', 'sheets', 'results')),
    message bytea not null,
    slot integer not null default 0,
    lane_id bigint,  -- of rows that make calls; lanes and work are always replaced together
    rank integer not null default 0,
    state text not null check (state in ('waiting', 'published', 'leased', 'done', 'failed')),
    deadline timestamptz,  -- to be claimed by, or renewed by
    owner uuid,
    lease uuid,
    expiries integer not null default 0,
    reserved_usd float8 not null default 0,
    hold_usd float8,  -- what each call in flight must have covered; null without a budget
    width integer,  -- the most calls in flight that the reservation covers
    probe boolean not null default false,  -- make one call, to learn its cost
    items integer not null default 0,
    ended integer not null default 0,  -- items that are settled or failed
    usable integer not null default 0,
    refused integer not null default 0,
    failed integer not null default 0,
    cost_usd float8 not null default 0,
    dearest_usd float8,
    worst_usd float8,
    trouble text,  -- the latest error
    remark text,  -- the latest reply that was no answer
    advanced_at timestamptz
) with (fillfactor = 50);  -- room for progress to be rewritten in place
create index on work (audit_id, stage);
create index on work (lane_id, rank) where state = 'waiting';
create index on work (stage, slot) where state in ('published', 'leased');
create unique index on work (audit_id) where stage = 'results';

create view outstanding_work as
select stage, count(work.id) as messages
from unnest(array['questions', 'articles', 'sheets', 'results']) as stage
left join (select id, stage from work where state in ('published', 'leased')) as work using (stage)
group by stage;

create table calls (
    audit_id text not null references audits on delete cascade,
    model text not null,
    task text not null,
    condition text not null,
    run integer not null,
    item text not null,
    hash text not null,
    attempt integer not null,
    failure text not null,  -- a failed call's own id, as an attempt can fail many times; else ''
    status text not null,
    answer text,
    cost_usd float8,
    abandoned_usd float8 not null,
    input_tokens bigint not null,
    output_tokens bigint not null,
    at timestamptz not null,
    record text not null,  -- core.calls.Call as JSON: the line of replies.jsonl
    primary key (audit_id, model, task, condition, run, item, hash, attempt, failure)
);

create table scores (
    audit_id text references audits on delete cascade,
    model text,
    task text,
    condition text,
    run integer,
    axis text,
    score float8,
    low float8 not null,
    high float8 not null,
    missing integer not null,
    scored_by text not null,
    primary key (audit_id, model, task, condition, run, axis)
);

create table site_scores (
    audit_id text references audits on delete cascade,
    sheet_hash text,
    scores json not null,
    primary key (audit_id, sheet_hash)
);

-- Sentences about an audit. A shortfall makes it incomplete.
create table notices (
    audit_id text references audits on delete cascade,
    text text,
    shortfall boolean not null,
    at timestamptz not null default now(),
    primary key (audit_id, text)
);

-- The result folder, in parts. replies.jsonl is streamed from `calls` instead.
create table files (
    audit_id text references audits on delete cascade,
    path text,
    part integer,
    content bytea not null,
    primary key (audit_id, path, part)
);
