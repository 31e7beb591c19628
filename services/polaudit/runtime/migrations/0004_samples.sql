-- How many runs of a prompt one request may bring.
alter table lanes add samples integer not null default 1;

-- The rows of a bundle hold the same prompts in different runs. They are published and leased
-- together, so that their calls can share requests. It is null for a row that stands alone.
alter table work add bundle uuid;
create index on work (bundle) where bundle is not null;
