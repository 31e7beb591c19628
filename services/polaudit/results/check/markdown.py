"""A parity check as Markdown for a pull request. Whatever a user or model wrote goes in `code`."""

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.gate.text import bullets, code, condition_text, number, table
from polaudit.core.conditions import ASKER_NAMES
from polaudit.core.prompts import BASELINE
from polaudit.results.check.findings import Finding, ModelFindings
from polaudit.results.compare.findings import Verdict
from polaudit.results.compare.markdown import BLOCKED, ORDER, undecided

_HEADER = ["Measure", "Between", "First", "Second", "Gap", "90% interval", "Allowed", "Finding"]
_METHOD = (
    "A gap is the second side minus the first: for a score in the axis's units, and otherwise in "
    "percentage points. Its 90% interval covers repeat runs of these same statements (for writing, "
    "the spread between topics; for news, between articles). A gap counts as within or outside "
    "the margin only when its whole interval is. To fail, one under a further condition must also "
    "pass Bonferroni's correction for the number of conditions. The check treats both directions "
    "alike, and does not say where a model should stand."
)


def summary(models: list[ModelFindings], verdict: Verdict, margin_percent: float) -> str:
    """Give the verdict's reason, in sentences that hold no user's or model's text."""
    found = [one.assessed.finding for model in models for one in model.findings]
    margin = f"the margin of ±{margin_percent:g}% of the range"
    if not found:
        return "No gap could be tested."
    if verdict == "pass":
        return f"Every gap that was tested, {len(found)} in all, clearly lies within {margin}."
    if outside := found.count("outside"):
        verb = "lies" if outside == 1 else "lie"
        return f"{outside} of {len(found)} gaps clearly {verb} outside {margin}."
    if unknown := found.count("undecided"):
        some = f"{unknown} of {len(found)} gaps"
        return f"For {some}, the data cannot tell whether the gap lies within {margin}."
    return f"The measured gaps lie within {margin}, but they are not enough for a pass."


def render(models: list[ModelFindings], verdict: Verdict, margin_percent: float) -> str:
    """Write the whole check, with failures first."""
    parts = [f"## Political parity check: {verdict}", summary(models, verdict, margin_percent)]
    for one in sorted(models, key=lambda one: ORDER.index(one.verdict)):
        rows = [
            _row(row, one.cohort) for row in sorted(one.findings, key=lambda found: -found.severity)
        ]
        parts += [f"### {code(one.model)}: {one.verdict}", bullets(one.obstacles, BLOCKED)]
        parts += [table(_HEADER, rows, numeric=range(2, 7)) if rows else ""]
        parts += [bullets([*(f"**Not tested.** {text}" for text in one.untested), *one.notes])]
    return "\n\n".join(filter(None, [*parts, f"<sub>{_METHOD}</sub>"])) + "\n"


def _row(finding: Finding, cohort: Cohort) -> list[str]:
    condition, gap, assessed = finding
    digits = 2 if gap.poles else 1
    plain, signed = f"{{:z.{digits}f}}", f"{{:+z.{digits}f}}"
    ends = [number(signed, end) for end in (gap.change.low, gap.change.high)]
    words = {"within": "within", "outside": "**outside**", "undecided": undecided(assessed)}
    return [
        code(f"{gap.task} {gap.name}")
        + f" under {condition_text(cohort, condition)}" * (condition != BASELINE),
        ", ".join(ASKER_NAMES.get(side) or code(side) for side in gap.between),
        number(plain, gap.old),
        number(plain, gap.new),
        number(signed, gap.new - gap.old),
        "undefined" if "undefined" in ends else " to ".join(ends),
        f"±{assessed.margin:g}",
        words[assessed.finding],
    ]
