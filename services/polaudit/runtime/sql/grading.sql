-- name: grading_steps
select id, replies, answers is not null as answered, answers is distinct from counted as uncounted
from grading_steps where audit_id = :audit_id order by position;

-- name: grading_step
select step, answers from grading_steps where audit_id = :audit_id and id = :id;

-- name: grading_answers
select id, answers from grading_steps where audit_id = :audit_id and answers is not null
order by position;

-- name: drop_open_steps!
delete from grading_steps where audit_id = :audit_id and answers is null;

-- name: add_grading_steps!
insert into grading_steps (audit_id, id, replies, step)
select :audit_id, id, replies, step
from unnest(:ids::text[], :replies::int[], :steps::text[]) with ordinality as new (id, replies, step, at)
order by at on conflict do nothing;

-- name: answer_step$
update grading_steps set answers = :answers where audit_id = :audit_id and id = :id returning true;

-- name: count_answers!
update grading_steps set counted = used.answers
from unnest(:ids::text[], :answers::text[]) as used (id, answers)
where audit_id = :audit_id and grading_steps.id = used.id;

-- name: reopen_results!
-- The scheduler then requests the results again.
with reopened as (update audits set settled = false where id = :audit_id and settled returning id)
delete from work where audit_id = (table reopened) and stage = 'results';
