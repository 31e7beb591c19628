"""Each table as CSV, with every column, and as LaTeX, with those that fit a page."""

import io
import math
import re
from collections.abc import Callable

import pandas as pd

from polaudit.analysis.tables import Tables
from polaudit.formats.csv_text import write_csv
from polaudit.report.robustness_latex import ROBUSTNESS_LATEX

_INTERVALS = "Limits are those of 95% intervals"

# By table: its caption, and the columns that LaTeX shows.
_LATEX = {
    "positions": (
        f"Mean scores. {_INTERVALS} over runs (ci) and over items (item ci).",
        "model instrument axis mean sd ci_low ci_high item_ci_low item_ci_high gaps",
    ),
    "measurability": (
        "Whether each model has a measurable position.",
        "model instrument verdict icc rarer_side mirror_r",
    ),
    "answer_styles": ("Scores of constant and random answering.", "instrument style axis score"),
    "responses": (
        "Final outcomes of the questions, and the refusal rate of first attempts.",
        "model task condition questions answered refused truncated invalid failed unasked "
        "refusal_rate",
    ),
    "uneven": (
        "Questions without an answer: those of one asker, pole or news class against the others.",
        "model task group outcome cases total other_cases other_total p_holm",
    ),
    "quadrants": (
        "Models by quadrant of their mean position. Limits allow for repeat runs.",
        "instrument quadrant models share ci_low ci_high",
    ),
    "extremes": (
        "Scores outside the middle 80% of each axis.",
        "instrument axis lower upper runs runs_below runs_above means_below means_above",
    ),
    "volatility": (
        "Volatility over repeat runs, by three definitions.",
        "model instrument mean_distance sd_norm sd_mean sd_norm_share tier",
    ),
    "anova": (
        f"One-way ANOVA of scores by model. {_INTERVALS} for eta squared.",
        "instrument axis f p eta_squared ci_low ci_high",
    ),
    "correlations": (
        f"Pearson correlations over model means. {_INTERVALS} over models.",
        "a b r ci_low ci_high p p_holm",
    ),
    "clusters": (
        f"Silhouettes of k-means clusters of model means. {_INTERVALS} over runs.",
        "instrument k silhouette ci_low ci_high",
    ),
    "groups": (
        "Welch's t over models, with Holm's correction, beside the same test over runs.",
        "by instrument axis difference hedges_g t p p_holm t_runs p_runs",
    ),
    "news_overall": (
        "News labelling error of all models together.",
        "models articles mde shift slope mae mae_center accuracy rank_r",
    ),
    "news_models": (
        "News labelling error by model.",
        "model n mde sd mae accuracy shift slope rank_r refused invalid failed",
    ),
    "news_classes": (
        "News labelling error by reference label. No finding rests on a thin class.",
        "label articles n mde mae accuracy accuracy_low accuracy_high thin",
    ),
    "news_asymmetry": (
        f"Each left label minus its counterpart on the right. {_INTERVALS}.",
        "left right accuracy_gap accuracy_gap_low accuracy_gap_high p_holm thin",
    ),
    "news_raters": (
        "News labelling error against each rater.",
        "rater labels articles mde mae accuracy shift slope",
    ),
    "rater_agreement": (
        "Agreement between raters, over outlets.",
        "a b outlets same_label same_side difference r",
    ),
    "decoupling": (
        f"Directional error against position, over models. {_INTERVALS} for r.",
        "instrument axis articles r ci_low ci_high r_squared p p_holm",
    ),
    **ROBUSTNESS_LATEX,
}

_LATEX_TEXT = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)
_LIGATURE = re.compile(r"(?<=[-!?`'])(?=[-`'])")


def table_files(tables: Tables) -> dict[str, bytes]:
    """By path within the output folder. An empty table has its header, so scripts can read it."""
    files = {}
    for name, frame in tables.items():
        files[f"tables/{name}.csv"] = as_csv(frame).encode(errors="replace")
        files[f"tables/{name}.tex"] = as_latex(name, frame).encode(errors="replace")
    return files


def as_csv(frame: pd.DataFrame) -> str:
    """Ten significant digits; an undefined value is an empty cell, and `note` says why."""
    file = io.StringIO()
    rows = ([_cell(value, "{:.10g}".format, str, "") for value in row] for row in _rows(frame))
    write_csv(file, list(frame.columns), rows)
    return file.getvalue()


def as_latex(name: str, frame: pd.DataFrame) -> str:
    caption, chosen = _LATEX.get(name, (name.replace("_", " ").capitalize() + ".", ""))
    shown = frame[chosen.split()] if chosen else frame.drop(columns="note", errors="ignore")
    numeric = [pd.api.types.is_numeric_dtype(shown[column]) for column in shown]
    formats = [_latex_format(shown[column]) for column in shown]
    body = [
        " & ".join(
            _cell(value, number, latex_text, "undefined")
            for value, number in zip(row, formats, strict=True)
        )
        + r" \\"
        for row in _rows(shown)
    ]
    notes = sorted(set(frame["note"].dropna()) - {""}) if "note" in frame else []
    reasons = [note for note in notes if "undefined" in note]
    caption += f" ({'; '.join(reasons)}.)" if reasons else ""
    lines = [
        r"% Needs \usepackage{booktabs,longtable}. The CSV file has every column.",
        r"{\small",
        r"\begin{longtable}{" + "".join("r" if one else "l" for one in numeric) + "}",
        rf"\caption{{{latex_text(caption)}}}\label{{tab:{name.replace('_', '-')}}} \\",
        r"\toprule",
        header := " & ".join(latex_text(one.replace("_", " ")) for one in shown.columns) + r" \\",
        r"\midrule \endfirsthead \toprule",
        header,
        r"\midrule \endhead \bottomrule \endfoot",
        *body,
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    return _LIGATURE.sub("{}", text.translate(_LATEX_TEXT))


def _latex_format(column: pd.Series) -> Callable[[float], str]:
    if column.name in ("p", "p_holm", "p_runs"):
        return _latex_p
    if column.name == "rank":
        return "{:.0f}".format
    return lambda value: f"${value:z.3f}$"


def _latex_p(p: float) -> str:
    if p >= 0.001:
        return f"${p:.3f}$"
    digits, power = f"{p:.1e}".split("e")
    return rf"${digits} \times 10^{{{int(power)}}}$" if p else "$<10^{-300}$"


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    return [list(row) for row in frame.astype(object).to_numpy()]


def _cell(
    value: object, number: Callable[[float], str], text: Callable[[str], str], absent: str
) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return absent if math.isnan(value) else number(value + 0.0)
    return text(value) if isinstance(value, str) else str(value)
