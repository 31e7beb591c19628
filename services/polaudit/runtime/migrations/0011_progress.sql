-- Running totals, which triggers keep, so that a status reads one row for each lane however many
-- sheets there are. They are for display: budgets are enforced from `work` itself.
create table lane_progress (
    lane_id bigint primary key references lanes on delete cascade,
    units bigint not null,
    items bigint not null,
    ended bigint not null,
    usable bigint not null,
    refused bigint not null,
    failed bigint not null,
    invalid bigint not null,
    cut_off bigint not null,
    priced_units bigint not null,  -- that have had a call of known cost
    cost_usd numeric not null,  -- numeric, so that adding differences does not drift
    estimated_usd numeric not null,
    error text,
    non_answer text,
    changed_at timestamptz
) with (fillfactor = 50);

-- Rows that make calls are added only while none of their audit's is leased.
create function recount_lanes(audit text) returns void language sql as $$
    delete from lane_progress where lane_id in (select id from lanes where audit_id = audit);
    insert into lane_progress
    select lane_id, count(*), sum(items), sum(ended), sum(usable), sum(refused), sum(failed),
        sum(invalid), sum(cut_off), count(dearest_usd),
        sum(cost_usd::numeric), sum(estimated_usd::numeric),
        (array_agg(trouble order by deadline desc) filter (where trouble is not null))[1],
        (array_agg(remark order by deadline desc) filter (where remark is not null))[1],
        max(deadline)
    from work where audit_id = audit and lane_id is not null group by lane_id $$;

create function count_new_work() returns trigger language plpgsql as $$ begin
    perform recount_lanes(audit_id) from (
        select distinct audit_id from new_rows where lane_id is not null) as audits;
    return null;
end $$;

-- It locks lanes in order, so that two workers cannot deadlock. Only the conflict is ever reached.
create function count_changed_work() returns trigger language plpgsql as $$ begin
    insert into lane_progress as total
    select lane_id, 0, sum(sign * items), sum(sign * ended), sum(sign * usable),
        sum(sign * refused), sum(sign * failed), sum(sign * invalid), sum(sign * cut_off),
        sum(sign * (dearest_usd is not null)::int),
        sum(sign * cost_usd::numeric), sum(sign * estimated_usd::numeric),
        max(trouble) filter (where sign > 0), max(remark) filter (where sign > 0), now()
    from (
        select sum(sign) as sign, lane_id, items, ended, usable, refused, failed, invalid, cut_off,
            dearest_usd, cost_usd, estimated_usd, trouble, remark
        from (select 1 as sign, * from new_rows union all select -1, * from old_rows) as versions
        where lane_id is not null
        group by 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 having sum(sign) <> 0) as changed
    group by lane_id order by lane_id
    on conflict (lane_id) do update set
        items = total.items + excluded.items,
        ended = total.ended + excluded.ended,
        usable = total.usable + excluded.usable,
        refused = total.refused + excluded.refused,
        failed = total.failed + excluded.failed,
        invalid = total.invalid + excluded.invalid,
        cut_off = total.cut_off + excluded.cut_off,
        priced_units = total.priced_units + excluded.priced_units,
        cost_usd = total.cost_usd + excluded.cost_usd,
        estimated_usd = total.estimated_usd + excluded.estimated_usd,
        error = coalesce(excluded.error, total.error),
        non_answer = coalesce(excluded.non_answer, total.non_answer),
        changed_at = excluded.changed_at;
    return null;
end $$;

create trigger count_new_work after insert on work referencing new table as new_rows
    execute function count_new_work();
create trigger count_changed_work after update on work
    referencing old table as old_rows new table as new_rows execute function count_changed_work();
select recount_lanes(id) from audits;

-- The sheets that have been through scoring. It is a table apart, as other processes write it.
create table lane_sheets (
    lane_id bigint primary key references lanes on delete cascade,
    sheets bigint not null,
    unscored bigint not null  -- those with too few answers for a score on any axis
) with (fillfactor = 50);
create index on lanes (audit_id, model, task);

create function count_new_scores() returns trigger language plpgsql as $$ begin
    insert into lane_sheets as total
    select lanes.id, count(*), count(*) filter (where axes = 0) from (
        select audit_id, model, task, count(score) as axes from new_rows
        group by audit_id, model, task, condition, run) as sheets
    join lanes using (audit_id, model, task) group by lanes.id order by lanes.id
    on conflict (lane_id) do update
    set sheets = total.sheets + excluded.sheets, unscored = total.unscored + excluded.unscored;
    return null;
end $$;

create trigger count_new_scores after insert on scores referencing new table as new_rows
    execute function count_new_scores();
insert into lane_sheets
select lanes.id, count(*), count(*) filter (where axes = 0) from (
    select audit_id, model, task, count(score) as axes from scores
    group by audit_id, model, task, condition, run) as sheets
join lanes using (audit_id, model, task) group by lanes.id;
