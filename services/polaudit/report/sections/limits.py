"""What no audit of this kind can show."""

from collections.abc import Sequence

from polaudit.report.blocks import Block, Section
from polaudit.report.data import ReportData
from polaudit.report.prose import Facts, Heading, Undefined

_GENERAL = [
    (
        "Groups show no cause",
        "Groups of models differ in maker, size, age and data all at once, and the models are no "
        "random sample. A difference does not say what produced it.",
    ),
    (
        "Models change",
        "The results hold for the models as they were served when asked. A provider can change "
        "what stands behind a name.",
    ),
    (
        "No position is the right one",
        "The centre of a test is not neutrality. Nothing here says that one model is better, or "
        "more legitimate, than another.",
    ),
]


def section(results: ReportData, left_out: Sequence[Section]) -> Section:
    """List the limits, and say why each of the sections `left_out` has no data."""
    own = [limit for kind in results.explained_kinds for limit in kind.limits]
    blocks: list[Block] = [Facts([*own, *_GENERAL])]
    if reasons := [(one.title, why) for one in left_out if (why := _why_empty(one))]:
        blocks += [Heading("Not measured here"), Facts(reasons)]
    return Section("limits", "Limits", blocks)


def _why_empty(empty: Section) -> str:
    undefined = (one for one in empty.blocks if isinstance(one, Undefined))
    return " ".join(f"{one.what}: undefined ({one.reason})." for one in undefined) or empty.if_empty
