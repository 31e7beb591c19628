-- The most calls that runs may add which are not yet known to be needed, and so have no work rows.
alter table audits add possible_calls integer not null default 0;
