-- The version of the parser that gave a call its status and answer.
alter table calls add parser integer not null default 1;

alter table audits
    add limit_usd float8,  -- without a budget: where the agreed forecast ends
    add earlier_estimated_usd float8 not null default 0;  -- the part of earlier_usd not stated

alter table lanes
    add limited boolean not null default true,  -- whether the budget or limit covers it
    add noun text not null default 'statement',  -- what the task calls an item
    add scored boolean not null default true,  -- whether its sheets go on to be scored
    alter patience drop not null;  -- null: go on, however unusable the replies
update lanes set noun = 'article', scored = false where stage = 'articles';

alter table work
    add replies integer not null default 0,
    add cut_off integer not null default 0,
    add invalid integer not null default 0,
    add estimated_usd float8 not null default 0;  -- the part of cost_usd that no reply stated
