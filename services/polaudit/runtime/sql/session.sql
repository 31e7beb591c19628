-- name: set_planner_options#
-- Tables outgrow their statistics within seconds, and a plan cached before would scan them whole.
set enable_seqscan = off; set jit = off;

-- name: prefer_index_order#
-- A sort would read all of an audit's calls before it gave the first.
set enable_sort = off;

-- name: set_keepalive#
-- Postgres must notice a vanished client, or its advisory locks would be held for hours.
set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5;

-- name: ping$
select 1;

-- name: lock_migrations!
select pg_advisory_xact_lock(:lock);

-- name: create_migrations_table#
create table if not exists migrations (number int primary key);

-- name: applied_migrations
select number from migrations;

-- name: add_migration!
insert into migrations values (:number);

-- name: try_lock$
select pg_try_advisory_lock(:lock);

-- name: notify!
select pg_notify(:channel, '');
