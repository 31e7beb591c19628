"""Which rows are published, and with how much money."""

import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.api.scheduler.allocation import (
    OVERDRAFT,
    UNLIMITED,
    Budget,
    Windows,
    allocate,
)
from polaudit.api.scheduler.lanes import Lane, WaitingRow
from polaudit.runtime.leases import Reservation

SIZE = 10  # calls in a row of work
UNASKED = {
    **dict.fromkeys(["cost_usd", "reserved_usd", "open_rows", "open_calls", "ended"], 0),
    **dict.fromkeys(["usable", "failed", "replies", "cut_off", "invalid", "estimated_usd"], 0),
    **dict.fromkeys(["ceiling_usd", "max_observed_usd", "projected_max_usd"], None),
    "audit_id": "audit",
    "task": "task",
    "stage": "questions",
    "concurrency": 16,
    "stopped": False,
    "waiting_calls": 10 * SIZE,
    "row_size": SIZE,
    "max_unusable_items": 40,
    "limited": True,
}


def lane(number, call_usd=None, **fields):
    """A lane of model `number`, which with `call_usd` has answered one row at that cost a call."""
    known = {}
    if call_usd is not None:
        known = dict.fromkeys(["ended", "usable", "replies"], SIZE) | {"cost_usd": SIZE * call_usd}
        known |= {"max_observed_usd": call_usd, "projected_max_usd": call_usd}
    names = {"id": number, "slot": number, "model": f"model-{number}"}
    return Lane(**UNASKED | names | known | fields)


def waiting(lanes, each=3, begun=False):
    """Rows ranked as an audit's are: the first of every lane, then the second of every lane."""
    return [
        WaitingRow(uuid.uuid4(), one, rank, SIZE, begun)
        for rank, one in enumerate(list(lanes) * each)
    ]


def budget_with(left_usd, lanes):
    spent = sum(one.cost_usd for one in lanes)
    return Budget(spent + left_usd, spent, lanes)


def chosen(lanes, budget=None, rows=None):
    """The reservations by rank, in the order of publishing."""
    budgets = {"audit": budget} if budget else {}
    allocated = allocate(rows or waiting(lanes), Windows(lanes), budgets)
    return {row.rank: reservation for row, reservation in allocated}


def test_a_priced_model_is_probed_with_one_call_at_its_ceiling():
    lanes = [lane(1, ceiling_usd=0.5), lane(2, ceiling_usd=0.25)]
    assert chosen(lanes, budget_with(10, lanes)) == {
        0: Reservation(0.5, 0.5, 1, True),
        1: Reservation(0.25, 0.25, 1, True),
    }


def test_a_model_with_two_tasks_is_probed_once():
    lanes = [lane(1, ceiling_usd=0.5), lane(2, ceiling_usd=0.5, model="model-1")]
    assert list(chosen(lanes, budget_with(10, lanes))) == [0]


def test_models_with_no_price_are_probed_one_at_a_time():
    lanes = [lane(1), lane(2)]
    assert chosen(lanes, budget_with(10, lanes)) == {0: Reservation(0, 0, 1, True)}


def test_no_probe_is_made_once_the_budget_is_spent():
    lanes = [lane(1)]
    assert chosen(lanes, Budget(1, 1, lanes)) == {}


def test_a_row_gets_its_expected_cost_and_the_worst_case_of_each_call_in_flight():
    lanes = [lane(1, 0.01, ceiling_usd=0.11, concurrency=4)]
    first = chosen(lanes, budget_with(100, lanes))[0]
    assert first.reserved_usd == pytest.approx(SIZE * 0.01 + 4 * 0.10)
    assert first[1:] == (0.11, 4, False)


def test_a_budget_that_covers_no_worst_case_gives_one_call_all_that_is_left():
    lanes = [lane(1, 0.01, ceiling_usd=5), lane(2, 0.01, ceiling_usd=5)]
    [only] = chosen(lanes, budget_with(1, lanes)).values()
    left = 1.2 * OVERDRAFT - 0.2
    assert only == pytest.approx(Reservation(left, left - (SIZE - 1) * 0.01, 1, False))


def test_a_first_call_that_could_cost_more_than_the_budget_is_held_to_it():
    lanes = [lane(1, ceiling_usd=5), lane(2, ceiling_usd=5)]
    assert chosen(lanes, budget_with(1, lanes)) == {0: Reservation(OVERDRAFT, OVERDRAFT, 1, True)}


def ten_brief_models(**fields):
    """Each call costs $0.0002, and could cost $0.08, or $0.003 at the lowest token limit."""
    priced = {"ceiling_usd": 0.08, "capped_usd": 0.003, "row_size": 60} | fields
    lanes = [lane(number, 0.0002, **priced) for number in range(10)]
    rows = [row._replace(calls=60) for row in waiting(lanes)]
    return list(chosen(lanes, budget_with(1, lanes), rows).values())


def test_a_dollar_keeps_ten_models_busy_with_money_for_every_call_in_flight():
    reservations = ten_brief_models()
    assert sum(one.max_in_flight for one in reservations) >= 160
    assert all(0.003 <= one.per_call_reserve_usd < 0.08 for one in reservations)
    assert sum(one.max_in_flight * one.per_call_reserve_usd for one in reservations) <= 1.04


@pytest.mark.parametrize(
    "fields",
    [
        {"capped_usd": None},
        {"replies": 1},
        {"cut_off": 1},
        {"estimated_usd": 0.0001},
        {"max_observed_usd": 0.01},
    ],
)
def test_limits_stay_unless_replies_are_known_to_be_brief(fields):
    assert {one.per_call_reserve_usd for one in ten_brief_models(**fields)} == {0.08}


def test_an_ample_budget_lowers_no_limit():
    lanes = [lane(1, 0.0002, ceiling_usd=0.08, capped_usd=0.003)]
    assert chosen(lanes, budget_with(5, lanes))[0][1:] == (0.08, SIZE, False)


def test_money_goes_to_rows_in_rank_order():
    lanes = [lane(1, 0.1), lane(2, 0.1)]
    assert list(chosen(lanes, budget_with(3.1, lanes), waiting(lanes)[::-1])) == [0, 1, 2]


@pytest.mark.parametrize(("begun", "ranks"), [(False, [0]), (True, [0, 1, 2])])
def test_past_the_last_affordable_rank_only_begun_rows_go_on(begun, ranks):
    lanes = [lane(1, 0.1)]
    budget = budget_with(100, lanes)
    budget.last_affordable_rank = 0
    assert list(chosen(lanes, budget, waiting(lanes, begun=begun))) == ranks


def test_free_and_unlimited_models_go_on_when_the_money_has_run_out():
    paid, free, unlimited = lanes = [lane(1, 0.1), lane(2, 0), lane(3, 0.1, limited=False)]
    assert chosen(lanes, budget_with(0, [paid, free]), waiting([paid, free, unlimited], 1)) == {
        1: Reservation(0, 0, None, False),
        2: UNLIMITED,
    }


def test_audits_that_share_a_model_take_turns():
    first, second = lane(1, 0.1), lane(2, 0.1, audit_id="other", slot=1)
    rows = waiting([first]) + [row._replace(rank=row.rank + 100) for row in waiting([second])]
    assert list(chosen([first, second], rows=rows)) == [0, 100, 1, 101, 2]


def test_a_stopped_lane_gets_nothing_and_one_with_no_usable_answer_one_row():
    assert list(chosen([lane(1, 0.1, stopped=True), lane(2)])) == [1]


@st.composite
def any_lanes(draw):
    usd = st.floats(1e-6, 2)
    lanes = []
    for number in range(draw(st.integers(1, 5))):
        call_usd, open_rows = draw(st.none() | st.just(0) | usd), draw(st.integers(0, 2))
        fields = {
            "model": draw(st.sampled_from("abc")),
            "ceiling_usd": draw(st.none() | usd),
            "capped_usd": draw(st.none() | st.floats(1e-6, 0.01)),
            "concurrency": draw(st.integers(1, 64)),
            "open_rows": open_rows,
            "open_calls": open_rows * SIZE,
            "reserved_usd": open_rows * draw(usd),
        }
        if call_usd:
            fields["projected_max_usd"] = call_usd * draw(st.floats(1, 100))
        lanes.append(lane(number, call_usd, **fields))
    return lanes


@settings(derandomize=True, max_examples=200, deadline=None)
@given(any_lanes(), st.floats(0.01, 200), st.booleans())
def test_reservations_never_pass_the_limit_and_cover_their_calls(lanes, limit_usd, begun):
    spent = sum(one.cost_usd for one in lanes)
    unreserved = limit_usd * OVERDRAFT - spent - sum(one.reserved_usd for one in lanes)
    budget = Budget(limit_usd, spent, lanes)
    reservations = chosen(lanes, budget, waiting(lanes, begun=begun)).values()
    assert sum(one.reserved_usd for one in reservations) <= max(unreserved, 0) + 1e-9
    for reserved_usd, per_call_usd, in_flight, _ in reservations:
        assert reserved_usd >= per_call_usd * (in_flight or 0) - 1e-9


def test_a_thousand_models_get_one_row_each_and_leave_another_audit_its_windows():
    crowd = [lane(number, 0.01, row_size=60) for number in range(1000)]
    other = lane(1000, 0.01, audit_id="other")
    rows = [row._replace(calls=60) for row in waiting(crowd)] + waiting([other])
    windows = Windows([*crowd, other])
    published = [row.lane.id for row, _ in allocate(rows, windows, {})]
    assert sorted(published) == [*range(1000), 1000, 1000, 1000]


def test_a_model_that_ran_out_of_work_hurries_the_scheduler_only_while_places_may_be_free():
    idle = lane(0, 0.01)
    busy = [lane(number, 0.01, open_rows=1, open_calls=60) for number in range(1, 1000)]
    assert Windows([idle, *busy[:10]]).is_low(idle)
    assert not Windows([idle, *busy]).is_low(idle)
