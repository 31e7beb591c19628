-- name: record_reaudit!
insert into reaudits (audit_id, series, baseline, verdict, moved, summary)
values (:audit_id, :series, :finding.baseline, :finding.verdict, :finding.moved, :finding.summary)
on conflict (audit_id) do update set (series, baseline, verdict, moved, summary)
    = (excluded.series, excluded.baseline, excluded.verdict, excluded.moved, excluded.summary);

-- name: reaudits_of_series
select audit_id, baseline, verdict, moved, summary, at, state, settled
from reaudits join audits on audits.id = audit_id where series = :series order by at desc;

-- name: latest_reaudits
select distinct on (series) series, audit_id, verdict, moved from reaudits order by series, at desc;
