"""What both gates return."""

import json
from dataclasses import dataclass, field

import pandas as pd

from polaudit.results.compare.findings import Verdict

_EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@dataclass(frozen=True, eq=False)
class GateResult:
    """A verdict with its reasons. Each gate adds its own tables."""

    verdict: Verdict
    summary: str
    obstacles: list[str]  # what rules out a pass, whatever the measures show
    notes: list[str]  # what else a reader must know
    markdown: str = field(repr=False)

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    def to_json(self) -> str:
        """Return every field but `markdown`. A table is a list of rows, with null for NaN."""
        fields = {
            name: json.loads(one.to_json(orient="records"))
            if isinstance(one, pd.DataFrame)
            else one
            for name, one in vars(self).items()
            if name != "markdown"
        }
        return json.dumps({"exit_code": self.exit_code, **fields}, indent=1) + "\n"

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return self.markdown
