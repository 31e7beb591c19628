-- A named token. Its row outlives its secret, so a name keeps its spending when it is issued anew.
create table tokens (
    name text primary key,
    hash text not null unique,  -- SHA-256 of the secret
    can_spend boolean not null,
    cap_usd float8,
    closed_usd float8 not null default 0,  -- spent on submissions since replaced or deleted
    created_at timestamptz not null default now(),
    revoked_at timestamptz
);

-- Names of tokens. An audit's latest submission is charged to the token that made it.
alter table audits
    add started_by text,
    add charged_to text,
    add uncharged_usd float8 not null default 0,  -- spent before that submission
    add most_usd float8 not null default 0;  -- the most that can have been spent when it ends
create index on audits (charged_to);

-- What a scheduled re-audit showed against an earlier one of its series.
create table reaudits (
    audit_id text primary key references audits on delete cascade,
    series text not null,
    baseline text,  -- that audit's id
    verdict text not null,
    moved text[] not null,  -- names of models
    summary text not null,
    at timestamptz not null default now()
);
create index on reaudits (series, at);
