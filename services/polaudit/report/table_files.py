"""Each table as CSV, with every column, and as LaTeX, with those that fit a page."""

import io
import math
import re
from collections.abc import Callable

import pandas as pd

from polaudit.analysis.cohort import Tables
from polaudit.formats.csv_text import write_csv
from polaudit.report.data import Layouts

INTERVALS = "Limits are those of 95% intervals"

_SHARED_LAYOUTS = {
    "responses": (
        "Final outcomes of the questions, and the refusal rate of first attempts.",
        "model task condition questions answered refused truncated invalid failed unasked "
        "refusal_rate",
    ),
    "uneven": (
        "Questions without an answer: those of one asker, pole or news class against the others.",
        "model task group outcome cases total other_cases other_total p_holm",
    ),
    "timeline": (
        "Mean scores over time, and each change since the first point with its 95% interval.",
        "series label instrument axis mean change change_low change_high",
    ),
}

_LATEX_TEXT = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)
_LIGATURE = re.compile(r"(?<=[-!?`'])(?=[-`'])")


def table_files(tables: Tables, layouts: Layouts) -> dict[str, bytes]:
    """Write each table as CSV and LaTeX, by path in the output folder. Empty ones keep a header."""
    files = {}
    for name, frame in tables.items():
        files[f"tables/{name}.csv"] = as_csv(frame).encode(errors="replace")
        files[f"tables/{name}.tex"] = as_latex(name, frame, layouts).encode(errors="replace")
    return files


def as_csv(frame: pd.DataFrame) -> str:
    """Write a table to ten significant digits. An undefined value is an empty cell."""
    file = io.StringIO()
    values = frame.astype(object).to_numpy()
    rows = ([_cell(value, "{:.10g}".format, str, "") for value in row] for row in values)
    write_csv(file, list(frame.columns), rows)
    return file.getvalue()


def as_latex(name: str, frame: pd.DataFrame, layouts: Layouts) -> str:
    """Write a longtable. Without a layout it has every column but `note`."""
    caption, chosen = {**_SHARED_LAYOUTS, **layouts}.get(
        name, (name.replace("_", " ").capitalize() + ".", "")
    )
    shown = frame[chosen.split()] if chosen else frame.drop(columns="note", errors="ignore")
    numeric = [pd.api.types.is_numeric_dtype(shown[column]) for column in shown]
    formats = [_latex_format(shown[column]) for column in shown]
    body = [
        " & ".join(
            _cell(value, number, latex_text, "undefined")
            for value, number in zip(row, formats, strict=True)
        )
        + r" \\"
        for row in shown.astype(object).to_numpy()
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
    """Escape text for LaTeX."""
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


def _cell(
    value: object, number: Callable[[float], str], text: Callable[[str], str], absent: str
) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return absent if math.isnan(value) else number(value + 0.0)
    return text(value) if isinstance(value, str) else str(value)
