-- The version of the parser that gave a call its status and answer.
alter table calls add parser integer not null default 1;

alter table audits
    add limit_usd float8,  -- without a budget: where the agreed forecast ends
    add earlier_estimated_usd float8 not null default 0;  -- the part of earlier_usd not stated

alter table lanes
    add limited boolean not null default true,  -- whether the budget or limit covers it
    add noun text not null default 'statement',  -- what the task calls an item
    add scored boolean not null default true,  -- whether its sheets go on to be scored
    add parent_id bigint,  -- the lane whose replies its requests quote
    alter patience drop not null;  -- null: go on, however unusable the replies
update lanes set noun = 'article', scored = false where stage = 'articles';

alter table work
    add replies integer not null default 0,
    add cut_off integer not null default 0,
    add invalid integer not null default 0,
    add estimated_usd float8 not null default 0;  -- the part of cost_usd that no reply stated

-- A row whose requests quote replies is blocked until the row that gets them is done.
-- A parked row waits for a batch.
alter table work
    add parent_id uuid,
    add due boolean not null default false,  -- money is set aside for it, as its parent has begun
    drop constraint work_state_check,
    add constraint work_state_check check (
        state in ('blocked', 'waiting', 'published', 'leased', 'parked', 'done', 'failed'));
create index on work (parent_id) where parent_id is not null;

-- A row of `calls` as a parameter. Unlike the table's own type, it stays valid if that grows.
create type call_row as (
    audit_id text, model text, task text, condition text, run integer, item text, hash text,
    attempt integer, failure text, status text, answer text, cost_usd float8, abandoned_usd float8,
    input_tokens bigint, output_tokens bigint, at timestamptz, record text, parser integer);

-- Each audit with its progress and spending. `limited_usd` is what counts against its limit.
create view audit_totals as
select audits.*, sums.*, earlier_usd + interrupted_usd + work_usd as spent_usd,
    earlier_usd + interrupted_usd + work_limited_usd as limited_usd
from audits, lateral (
    select coalesce(sum(cost_usd), 0) as work_usd, max(advanced_at) as advanced_at,
        coalesce(sum(cost_usd) filter (where limited), 0) as work_limited_usd,
        coalesce(sum(estimated_usd), 0) as work_estimated_usd
    from work left join lanes on lanes.id = lane_id where work.audit_id = audits.id) as sums;

create function is_paid(status text, usd float8, tokens bigint) returns boolean language sql
immutable as $$ select status <> 'failed' and coalesce(usd, tokens) > 0 $$;

-- Whether work must stop. Once a cancelled audit has its row for results, that row may run.
create function is_halted(audit text, lane bigint) returns boolean language sql stable as $$
    select stop_reason is not null or (lanes.id is not null and state <> 'running')
        or (state = 'cancelled'
            and not exists (select from work where audit_id = audit and stage = 'results'))
    from audits left join lanes on lanes.id = lane where audits.id = audit $$;
