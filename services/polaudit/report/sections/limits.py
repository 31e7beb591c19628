"""What no audit of this kind can show."""

from polaudit.report.blocks import Facts, Section
from polaudit.report.data import ReportData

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


def section(results: ReportData) -> Section:
    own = [limit for kind in results.explained_kinds for limit in kind.limits]
    return Section("limits", "Limits", [Facts([*own, *_GENERAL])])
