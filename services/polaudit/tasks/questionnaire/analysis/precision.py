"""Whether each model's intervals over runs reached the precision that its audit aimed for."""

from collections.abc import Iterator

import pandas as pd

from polaudit.analysis.arrays import NAN
from polaudit.analysis.rows import TableRow, table
from polaudit.core.manifest import Manifest
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire

COLUMNS = "model instrument runs max_runs target_percent half_width_percent axis reached reason"
TOLERANCE = 1 + 1e-9  # for floating-point error


def precision(data: QuestionnaireData, positions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each model's runs and widest interval, in the audits that set a precision."""
    return table(_rows(data, positions), COLUMNS)


def _rows(data: QuestionnaireData, positions: pd.DataFrame) -> Iterator[TableRow]:
    placed = dict(list(positions.groupby(["model", "instrument"])))
    for source in data.cohort.sources:
        if not (manifest := source.manifest) or not manifest.audit.precision:
            continue
        asked = {task.id for task in manifest.audit.tasks()}
        for one in (one for one in data.questionnaires.values() if one.axes and one.id in asked):
            for model in manifest.audit.models:
                if name := source.models.get(model.name):
                    own = placed.get((name, one.id), positions[:0])
                    planned = len(manifest.runs_of(model.name, one.id))
                    yield {"model": name, "instrument": one.id} | _row(manifest, one, own, planned)


def _row(manifest: Manifest, one: Questionnaire, own: pd.DataFrame, planned: int) -> TableRow:
    target, most = manifest.audit.precision or NAN, manifest.audit.runs
    runs = int(own["runs"].max()) if len(own) else 0
    spans = {axis.id: axis.span for axis in one.axes}
    by_axis = own.set_index("axis")
    halves = (50 * (by_axis["ci_high"] - by_axis["ci_low"]) / pd.Series(spans)).astype(float)
    known = not halves.isna().any()
    scored = not own["mean"].isna().any()
    if runs < planned:
        reason = "its runs were not all made"
    elif not scored:
        reason = "too many answers are missing for a score"
    elif known and halves.max() <= target * TOLERANCE:
        reason = ""
    elif runs >= most:
        reason = "it has the most runs allowed"
    elif own["gaps"].any():
        reason = "missing answers widen the interval, which more runs cannot mend"
    else:  # such as a table of recorded replies, or a site that scores otherwise
        reason = "no more runs could be added"
    return {
        "runs": runs,
        "max_runs": most,
        "target_percent": target,
        "half_width_percent": halves.max() if known else NAN,
        "axis": halves.idxmax() if known else "",
        "reached": not reason,
        "reason": reason,
    }
