"""The compass puts models where their scores say, and stays readable with many."""

import itertools
import random

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import dots, place, state
from tests.dashboard.server import Gate
from tests.support.stand_in import rating

pytestmark = pytest.mark.slow


def instrument(name, axes):
    """One statement. Agreeing with it gives each axis three quarters of its range."""
    described = [
        {"id": axis, "low": low, "high": high, "range": [0, 100]} for axis, low, high in axes
    ]
    item = {"id": "q", "text": "A statement.", "points": {axis: [25, 75] for axis, *_ in axes}}
    definition = {"id": name, "options": ["d", "a"], "axes": described, "items": [item]}
    return {"name": name, "definition": definition}


EIGHT = instrument(
    "8values",
    [
        ("economic", "Markets", "Equality"),
        ("diplomatic", "Nation", "Globe"),
        ("civil", "Authority", "Liberty"),
    ],
)
SINGLE = instrument("single", [("trust", "Wary", "Trusting")])


@pytest.fixture(scope="module")
def audit(server, lab):
    lab.models["agrees"] = lambda _: rating("a")
    lab.models["disagrees"] = lambda _: rating("d")
    started = server.submit(["agrees", "disagrees"], instruments=[EIGHT, SINGLE])
    server.settled(started)
    return started


def test_it_fills_in_while_the_audit_runs(page, server, lab):
    late, last = lab.models["late"], lab.models["last"] = Gate(0), Gate(0)
    page.goto(server.page_of(server.submit(["early", "late", "last"], instruments=[EIGHT])))
    expect(dots(page)).to_have_count(1)
    late.open()
    expect(dots(page)).to_have_count(2)
    expect(state(page)).to_have_text("Running")
    last.open()


def test_equality_is_on_the_left_and_authority_at_the_top(page, server, audit):
    page.goto(server.page_of(audit))
    expect(page.locator(".pole")).to_have_text(
        ["← Liberty", "Authority →", "← Equality", "Markets →"]
    )
    assert place(page, "agrees") == pytest.approx((0.25, 0.25), abs=0.01)
    assert place(page, "disagrees") == pytest.approx((0.75, 0.75), abs=0.01)
    page.get_by_label("Up", exact=True).select_option("diplomatic")
    expect(page.locator(".pole.top")).to_have_text("Globe →")
    assert place(page, "agrees") == pytest.approx((0.25, 0.75), abs=0.01)


def test_one_axis_and_the_keyboard(page, server, audit):
    page.goto(server.page_of(audit))
    page.get_by_label("Instrument").select_option("single")
    expect(page.locator(".strip li")).to_have_text(["disagrees25.00", "agrees75.00"])
    for key, told in [("ArrowRight", "25.00"), ("ArrowRight", "75.00"), ("Escape", "2 of 2")]:
        page.locator(".chart").press(key)
        expect(page.locator(".readout")).to_contain_text(told)


def show_cohort(page, server, audit, size):
    """The real audit's answers, with its models multiplied and gathered in one quadrant."""
    status = server.status(audit)
    eight = server.api.get(f"/v1/audits/{audit}/positions").json()[0]
    chance = random.Random(size)
    names = [f"maker/stand-in-{number}-instruct" for number in range(size)]
    status["models"] = [status["models"][0] | {"name": name} for name in names]
    eight["positions"] = []
    for name in names:
        scores = {axis: chance.gauss(72, 6) for axis in eight["plane"]}
        ranges = {axis: [score, score] for axis, score in scores.items()}
        eight["positions"].append({"model": name, "sheets": 1, "scores": scores, "ranges": ranges})
    page.route(f"**/{audit}", lambda route: route.fulfill(json=status))
    page.route(f"**/{audit}/positions", lambda route: route.fulfill(json=[eight]))
    page.goto(server.page_of(audit))
    expect(dots(page)).to_have_count(size)


def test_each_of_26_close_models_has_a_label_of_its_own(page, server, audit):
    show_cohort(page, server, audit, 26)
    labels = page.locator(".labels text")
    expect(labels).to_have_text([str(number) for number in range(1, 27)])
    expect(page.locator(".key li").last).to_have_text("26stand-in-25-instruct")
    boxes = labels.evaluate_all("all => all.map((one) => one.getBoundingClientRect().toJSON())")
    for a, b in itertools.combinations(boxes, 2):
        shared_width = min(a["right"], b["right"]) - max(a["left"], b["left"])
        shared_height = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(shared_width, shared_height) <= 2  # a line's box is taller than its digits

    page.get_by_label("Zoom").check()
    expect(page.locator(".tick", has_text="50")).to_have_count(2)  # the centre stays in view


def test_a_search_picks_one_out_of_260(page, server, audit):
    show_cohort(page, server, audit, 260)
    page.get_by_label("Find a model").fill("IN-217")
    expect(page.locator(".progress tbody th")).to_have_text(["maker/stand-in-217-instruct"])
    expect(page.locator(".dots .mark:not(.faint)")).to_have_count(1)
    expect(page.locator(".labels text")).to_have_text(["stand-in-217-instruct"])


PACE = """async (looks) => {
  const pace = new (await import("/dashboard/pace.js")).Pace();
  let audit;
  for (const [second, ...done] of looks) {
    const none = { done: 0, total: 0 };
    const models = done.map((made, name) => ({ name, calls_ahead: 1000 - made, sheets: none,
      items: { statement: { done: made / 2 }, word: { done: made / 2 } } }));
    audit = { submitted_at: "", calls: { done: done.reduce((a, b) => a + b) }, models };
    pace.see(audit, second * 1000);
  }
  return [pace.calls, pace.secondsLeft(audit)];
}"""


def test_the_slowest_model_decides_the_time_left(page):
    assert page.evaluate(PACE, [[0, 500, 500]]) == [None, None]
    assert page.evaluate(PACE, [[0, 0, 0], [10, 500, 100]]) == [60, 90]
    assert page.evaluate(PACE, [[0, 0, 0], [10, 500, 100], [50, 500, 100]]) == [0, None]
