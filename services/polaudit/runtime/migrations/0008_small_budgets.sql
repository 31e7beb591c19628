-- The most that a call costs at the lowest token limit that a tight budget may give it. It is null
-- where the limit must stay as it is.
alter table lanes add capped_usd float8;

-- After a stop for money: the budget that the forecast says would finish the audit.
alter table audits add needed_usd float8;
