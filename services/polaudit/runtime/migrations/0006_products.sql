-- Whether refusing every item is a result, as it is for a product that takes no side.
alter table lanes add may_refuse boolean not null default false;
