-- While a submission is a pilot: how many calls its further rounds may still make. Otherwise null.
alter table audits add pilot_calls integer;
