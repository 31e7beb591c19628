-- Named tokens, and what is charged to them.

-- name: create_token$
-- A revoked name may be issued anew. The same hash is the same statement, run again.
insert into tokens (name, hash, can_spend, cap_usd) values (:name, :hash, :can_spend, :cap_usd)
on conflict (name) do update set (hash, can_spend, cap_usd, created_at, revoked_at)
    = (excluded.hash, excluded.can_spend, excluded.cap_usd, now(), null)
where tokens.revoked_at is not null or tokens.hash = excluded.hash returning true;

-- name: revoke_token!
update tokens set revoked_at = coalesce(revoked_at, now()) where name = :name;

-- name: set_token_cap!
update tokens set cap_usd = :cap_usd where name = :name and can_spend;

-- name: token_by_hash
select name, can_spend, cap_usd from tokens where hash = :hash and revoked_at is null;

-- name: token_accounts
-- That of `name`, or without it, all. `held_usd` is what its audits may yet spend.
select name, can_spend, cap_usd, created_at, revoked_at, closed_usd + spent_usd as spent_usd,
    held_usd, at_work
from tokens, lateral (
    select coalesce(sum(greatest(spent_usd - audits.uncharged_usd, 0)), 0) as spent_usd,
        coalesce(sum(greatest(batched_usd,
            case when not audits.settled then audits.most_usd - spent_usd end)), 0) as held_usd,
        coalesce(array_agg(id order by id) filter (where not audits.settled), '{}') as at_work
    from audits join audit_totals using (id), lateral (
        select coalesce(sum(usd), 0) as batched_usd from batch_requests
        where audit_id = audits.id and state <> 'counted') as batches
    where audits.charged_to = tokens.name) as sums
where name = coalesce(:name, name) order by name;

-- name: close_charge$
-- Adds the cost of an audit's latest submission to its token for good. Returns the audit's spend.
with charge as (
    select audits.charged_to, audits.uncharged_usd, spent_usd
    from audits join audit_totals using (id) where id = :audit_id),
closed as (
    update tokens set closed_usd = closed_usd + greatest(spent_usd - uncharged_usd, 0)
    from charge where name = charged_to)
select spent_usd from charge;

-- name: lock_charged_tokens!
-- A token's submissions take turns, so that no two are given the same money. The locks go in order
-- of name, since two tokens may each take over an audit of the other's.
select from tokens where name = :name or name = (select charged_to from audits where id = :audit_id)
order by name for no key update;

-- name: dearest_possible_call$
select coalesce(max(ceiling_usd), 0) from lanes where audit_id = :audit_id;

-- name: open_charge!
update audits set charged_to = :name, uncharged_usd = :spent_usd, most_usd = :most_usd,
    started_by = case when :is_new then :name else started_by end
where id = :audit_id;
