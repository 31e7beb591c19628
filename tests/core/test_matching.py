"""Which stored calls count for an audit, and what a series of them amounts to."""

import json

import pytest

from polaudit import InputError
from polaudit.audit.file import AuditFile
from polaudit.audit.resolve import resolve
from polaudit.core.calls import Attempt, outcome, read_calls
from polaudit.core.matching import Matcher

INSTRUMENT = {
    "id": "short",
    "options": ["d", "a"],
    "axes": [{"id": "x", "low": "Low", "high": "High", "range": [-1, 1]}],
    "items": [{"id": "q", "text": "A statement.", "points": {"x": [-1, 1]}}],
}


def audit(endpoint="openrouter", **fields):
    file = {
        "models": [{"id": "m", "endpoint": endpoint}],
        "instruments": [{"name": "short", "definition": INSTRUMENT}],
    }
    return resolve(AuditFile.model_validate(file | fields), "audit.yaml")


def counts(earlier, now, status="answered"):
    stored = Matcher(earlier, "m", "short", "baseline").hash("q")
    return Matcher(now, "m", "short", "baseline").age("q", stored, status) is not None


def test_a_higher_token_limit_keeps_all_but_the_cut_off_calls_through_later_changes():
    first = audit(max_tokens=100)
    raised = audit(max_tokens=200).following(first)
    colder = audit(max_tokens=200, temperature=0).following(raised)
    back = audit(max_tokens=300).following(colder)
    assert [counts(first, now) for now in (raised, colder, back)] == [True, False, True]
    assert not counts(first, raised, "truncated")
    assert not counts(raised, audit(max_tokens=100).following(raised))


def test_a_new_seed_means_new_draws_for_local_models_only():
    for endpoint, kept in {"local": False, "openrouter": True}.items():
        first = audit(endpoint, seed=5)
        second = audit(endpoint, seed=0).following(first)
        assert counts(first, second) == kept
        assert counts(second, audit(endpoint, seed=0).following(second))
        assert counts(first, audit(endpoint, seed=5).following(second))


def test_taking_a_secret_out_of_extra_keeps_every_call():
    clean = audit()
    leaky = clean.replace(
        models=[clean.models[0].model_copy(update={"extra": {"api_key": "sk-1"}})]
    )
    for now in (clean.following(leaky), leaky.without_secrets()):
        assert counts(leaky, now, "truncated")
        assert "sk-1" not in now.model_dump_json()


def test_an_answer_stands_when_an_attempt_before_it_ceases_to_count():
    ending = outcome([Attempt(1, 0, "failed", None), Attempt(2, 0, "answered", "a")], 3)
    assert (ending.status, ending.first_status, ending.attempts) == ("answered", "answered", 1)


CALL = {
    **dict.fromkeys(["id", "model", "task", "condition", "item", "hash"], "x"),
    **dict.fromkeys(["run", "attempt", "input_tokens", "output_tokens", "reasoning_tokens"], 1),
    **dict.fromkeys(["answer", "reply", "error", "served_model", "host", "valid_probability"]),
    "status": "failed",
    "adaptations": [],
    "cost_usd": 0,
    "abandoned_usd": 0,
    "seconds": 1,
    "at": "2026-01-01T00:00:00.000+00:00",
}


@pytest.mark.parametrize(
    "edit",
    [{"at": "today"}, {"at": "2026-01-01"}, {"run": 10**12}, {"item": "\0"}, {"cost_usd": -1}],
    ids=repr,
)
def test_an_edited_call_is_named_with_its_line_and_field(tmp_path, edit):
    path = tmp_path / "replies.jsonl"
    path.write_text(f"{json.dumps(CALL)}\n{json.dumps(CALL | edit)}\n")
    with pytest.raises(InputError, match=f"line 2: not a stored call, as its `{min(edit)}`"):
        list(read_calls(path))


def test_an_instrument_cannot_take_the_id_of_another_kind_of_task():
    entry = {"name": "x", "definition": INSTRUMENT | {"id": "news"}}
    with pytest.raises(InputError, match="the id 'news' belongs to another task"):
        audit(instruments=[entry])
