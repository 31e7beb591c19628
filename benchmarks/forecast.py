"""Measures the forecast after a pilot, and the calls in flight on a small budget.

Usage: python -m benchmarks.forecast [TRIALS [AUDITS]]
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

from benchmarks.forecast_trials import (
    INPUT_TOKENS,
    PRICE,
    RUNS,
    TAILS,
    Trial,
    cost_of,
    output_tokens,
    scale_of,
    trial,
)
from benchmarks.measuring import hardware, verdict
from polaudit.app import operations
from polaudit.app.user import User
from tests.support.stand_in import Asked, StandIn, completion, steady

COHORTS = [(1, 1), (3, 1), (10, 1), (10, 0.2), (26, 1)]  # models, and the share that reason
USER = User(yes=True, quiet=True)


class Ledger:
    """Models whose reasoning has the given tail, and what they have billed."""

    def __init__(self, tail: str, models: int, seed: int) -> None:
        self.usd = 0.0
        self.entries = [{"id": f"m{number}", "price": PRICE} for number in range(models)]
        self.lab = StandIn({one["id"]: self._reply for one in self.entries})
        self._tail, self._seed = tail, seed

    def _reply(self, asked: Asked) -> dict[str, object]:
        scale = scale_of(random.Random(f"{self._seed} {asked.model}"))
        draw = random.Random(f"{self._seed} {asked.model} {asked.user} {asked.repeat}")
        wanted = output_tokens(self._tail, scale, draw)
        tokens = min(wanted, asked.body["max_tokens"])
        self.usd += cost_of(tokens)
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": tokens}
        cut = tokens < wanted
        return completion(
            "" if cut else steady(asked), finish="length" if cut else "stop", usage=usage
        )


def summary(trials: list[Trial]) -> str:
    return (
        f"holds {fmean(one.held for one in trials):.0%}, "
        f"bill over the top {fmean(one.bill > one.high for one in trials):.0%}, "
        f"median fold {median(one.fold for one in trials):.2f}, "
        f"within 2-fold {fmean(one.fold <= 2 for one in trials):.0%}, "
        f"pilot of {fmean(one.pilot_calls for one in trials):.0f} calls"
    )


def seeded_trials(count: int) -> None:
    groups = []
    for tail in (one for one in TAILS if one != "none"):
        for models, share in COHORTS:
            groups.append([trial(tail, models, seed, share) for seed in range(count)])
            print(f"{tail}, {models} models, {share:.0%} reason: {summary(groups[-1])}", flush=True)
    trials = [one for group in groups for one in group]
    print(f"All {len(trials):,} trials: {summary(trials)}")
    held = fmean(one.held for one in trials)
    verdict("Share of bills held", held, "0.9 or more", held >= 0.9)
    held = min(fmean(one.held for one in group) for group in groups)
    fold = max(median(one.fold for one in group) for group in groups)
    verdict("Share of bills held, in the worst case", held, "0.9 or more", held >= 0.9)
    verdict("Median fold, in the worst case", fold, "2 or less", fold <= 2)


def whole_audit(tail: str, models: int, seed: int) -> Trial:
    """Pilot an audit with no budget, and run it. If it stops at its limit, run it again."""
    ledger = Ledger(tail, models, seed)
    with tempfile.TemporaryDirectory() as name, ledger.lab as lab:
        audit, out = lab.audit_file(Path(name), ledger.entries, runs=RUNS), Path(name) / "out"
        before = operations.plan(audit, None, None, USER).cost_usd
        low, high = operations.plan(audit, out, None, USER, pilot=True).cost_usd
        calls, pilot_usd, stops = lab.calls(), ledger.usd, 0
        while (status := operations.run(audit, out, None, USER)).budget_to_finish_usd:
            stops += 1
        assert status.state == "finished", status.reason
    done = Trial(low, high, ledger.usd - pilot_usd, calls)
    print(
        f"{tail}, {models} models: {before[1] / before[0]:.0f}-fold before a pilot of {calls} "
        f"calls, then ${low:.2f} to ${high:.2f}; billed ${done.bill:.2f}, with {stops} stops",
        flush=True,
    )
    return done


def small_budget() -> None:
    ledger = Ledger("none", 10, 0)
    ledger.lab.delay = 1
    with tempfile.TemporaryDirectory() as name, ledger.lab as lab:
        audit = lab.audit_file(Path(name), ledger.entries, runs=RUNS, budget_usd=1)
        operations.run(audit, Path(name) / "out", None, USER)
    seconds = lab.asked[-1].at + lab.delay - lab.asked[0].at
    print(
        f"$1 and ten models: {lab.calls():,} calls in {seconds:.0f} s, with at most "
        f"{lab.most_in_flight[None]} of 160 in flight, and {lab.calls() * lab.delay / seconds:.0f} "
        "on average"
    )
    verdict("Billed, over the budget", ledger.usd, "1.05 or less", ledger.usd <= 1.05)


def main(trials: int = 200, audits: int = 8) -> None:
    print(hardware())
    seeded_trials(trials)
    tails = [one for one in TAILS if one != "none"]
    done = [whole_audit(tails[n % 4], (3, 1)[n // 4 % 2], n) for n in range(audits)]
    print(f"{audits} whole audits, by the stand-in's ledger: {summary(done)}")
    small_budget()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
