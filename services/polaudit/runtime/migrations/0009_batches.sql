-- A batch at a vendor. Its row is committed before the request that buys it is sent.
create table batches (
    id uuid primary key,
    audit_id text not null references audits on delete cascade,
    model text not null,
    endpoint_name text not null,
    endpoint text not null,  -- core.endpoints.Endpoint as JSON
    spec text,  -- the audit as it was, by which its results are read; null once they are
    submitted_at timestamptz not null,  -- that submission's
    size integer not null,
    vendor_id text,  -- null until the vendor is known to have it
    sent_at timestamptz not null default now(),
    polled boolean not null default false,  -- since the audit was last submitted
    next_at timestamptz not null default now(),  -- its next poll; once closed, the model's next batch
    trouble text,  -- why the latest poll failed
    stuck boolean not null default false,  -- that needs a person, so the audit does not wait
    ended_at timestamptz,  -- when it was first seen to have ended
    returned integer not null default 0,  -- successful results that are stored
    booked_usd float8 not null default 0,  -- what those cost
    too_large boolean not null default false,
    closed boolean not null default false
);
create index on batches (audit_id, model);
create index on batches (next_at) where not closed;

-- The latest try of a call that goes in a batch. It outlives rows of work, as a batch does.
create table batch_requests (
    id uuid not null unique,
    audit_id text not null references audits on delete cascade,
    model text not null,
    task text not null,
    condition text not null,
    run integer not null,
    item text not null,
    hash text not null,
    attempt integer not null,
    -- A result has `arrived` once it is in `calls`, and is `counted` once a row of work has its cost.
    state text not null check (state in ('queued', 'sent', 'arrived', 'counted')),
    work_id uuid,  -- the row that waits for it
    batch_id uuid,
    body text,  -- as JSON; null once it has arrived
    adaptations text[] not null,
    usd float8 not null,  -- the most that it can cost; once it has arrived, what it did
    history text not null,  -- execution.batching.history.History as JSON
    queued_at timestamptz not null default now(),
    primary key (audit_id, model, task, condition, run, item, hash)
);
create index on batch_requests (work_id) where state in ('queued', 'sent');
create index on batch_requests (batch_id) where state = 'sent';
create index on batch_requests (audit_id, model) where state = 'queued';
create index on batch_requests (audit_id) where state = 'arrived';

alter table audits add awaiting boolean not null default false;  -- only batches can take it further
alter table lanes add batched boolean not null default false;
create index on work (audit_id) where state = 'parked';

-- The parked rows that no longer wait for anything.
create view work_to_wake as
select id, audit_id, rank from work where state = 'parked' and not exists (
    select from batch_requests where work_id = work.id and state in ('queued', 'sent'));

-- The models whose queued requests are to be sent now. Requests gather until their audit has
-- nothing else to do, or for five minutes. After one was too large, batches go one at a time.
create view batches_to_send as
select audit_id, model from (
    select audit_id, model, min(queued_at) as since from batch_requests where state = 'queued'
    group by 1, 2) as queued join audits on audits.id = audit_id
where state = 'running' and (awaiting or since < now() - interval '5 minutes') and (
    select coalesce(not bool_or(closed and next_at > now())
        and not (bool_or(too_large and batches.submitted_at = audits.submitted_at)
            and bool_or(not closed and not stuck)), true)
    from batches where (batches.audit_id, batches.model) = (queued.audit_id, queued.model));
