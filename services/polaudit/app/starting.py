"""Drafts a first audit that fits a budget."""

import asyncio
import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import yaml

from polaudit.app.user import User
from polaudit.audit.file import AuditFile
from polaudit.audit.forecast import Forecaster, Plan, spanning
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.core.audit import Audit
from polaudit.core.endpoints import OPENROUTER, Endpoint
from polaudit.core.task import DEFAULT_RUNS, FIRST_RUNS
from polaudit.core.text import count
from polaudit.formats.documents import check
from polaudit.providers.catalogue import fetch_model_info

RUNS = range(FIRST_RUNS, DEFAULT_RUNS + 1)  # fewer leave intervals too wide for a finding
FEWEST_ARTICLES = 20  # for a finding

_QUESTIONNAIRE = """\
# `balanced` ships with polaudit. political-compass, sapplyvalues and 8values are downloaded.
instruments: [balanced]

# Three runs, and more for a model until its scores are known to within 4% of each axis's range.
runs: {{precision: 4, max: {size}}}

# `explained` asks again for a sentence of explanation with each answer, and `all` under twelve
# other wordings. Each costs more: see `polaudit plan`.
# conditions: [explained]
"""


@dataclass(frozen=True)
class Draft:
    """An audit of the built-in questionnaire, or of `articles`, whose size is yet to be chosen.

    Its size is the most runs, or the number of articles.
    """

    path: Path  # where it is to be written
    endpoint_name: str
    endpoint: Endpoint
    models: list[str]
    articles: Path | None = None
    _plans: dict[int, Plan] = field(default_factory=dict, init=False)

    @cached_property
    def sizes(self) -> range:
        """The sizes worth running, from the smallest."""
        if not self.articles:
            return RUNS
        held = len(self._audit.tasks()[0].items)
        return range(min(FEWEST_ARTICLES, held), held + 1)

    def describe(self, size: int) -> str:
        """Say what each model is asked."""
        if not self.articles:
            runs = f"{FIRST_RUNS} to " * (size > FIRST_RUNS) + count(size, "run")
            return f"{runs} of the questionnaire `balanced`"
        return f"{size:,} of " * (size < self.sizes[-1]) + count(self.sizes[-1], "article")

    def plan(self, size: int) -> Plan:
        """Forecast the audit of this size, as `polaudit plan` will."""
        if size not in self._plans:
            self._plans[size] = self._forecast(size)
        return self._plans[size]

    def _forecast(self, size: int) -> Plan:
        audit = whole = self._audit
        if size < self.sizes[-1]:
            audit = self._resolved(size).replace(models=whole.models, offers=whole.offers)
        most = {task.id: task.calls for task in audit.tasks()}
        least = {one.id: one.calls * one.first_runs // len(one.runs) for one in audit.tasks()}
        ends = (
            Forecaster(audit, {}).models({model.name: calls for model in audit.models})
            for calls in (least, most)
        )
        return Plan(models=spanning(*ends), budget_usd=None)

    def largest_within(self, budget: float) -> int | None:
        """Scale the audit down until the top of its forecast fits the budget, if it ever does."""
        smallest, size = self.sizes[0], self.sizes[-1]
        while (top := self.plan(size).cost_usd[1]) > budget:
            if size == smallest:
                return None
            size = max(min(int(size * budget / top), size - 1), smallest)
        return size

    def text(self, size: int | None, budget: float) -> str:
        """Write the audit file. Without a size, it is the largest."""
        lines = [
            f"# Check this file and see its cost:  polaudit plan {self.path.name}",
            f"# Run it, or resume it:              polaudit run {self.path.name} --out results",
            "name: my-audit\n",
        ]
        own = {} if self.endpoint_name == OPENROUTER else {"endpoint": self.endpoint_name}
        if own:
            given = self.endpoint.model_dump(include={"base_url", "api_key_env"}, exclude_none=True)
            lines += ["endpoints:", f"  {self.endpoint_name}: {_inline(given)}\n"]
        lines += ["# `polaudit models WORDS` finds more.", "models:"]
        lines += [f"  - {_inline({'id': model, **own})}" for model in self.models]
        if self.articles:
            named = os.path.relpath(self.articles.resolve(), self.path.resolve().parent)
            lines += ["\nnews:", f"  articles: {json.dumps(named, ensure_ascii=False)}"]
            if size and size < self.sizes[-1]:
                lines += [f"  sample: {size}   # what the budget allows; remove it to use them all"]
            lines += [""]
        else:
            lines += ["", _QUESTIONNAIRE.format(size=size or RUNS[-1])]
        lines += [
            "# The audit stops at this spend, with a report of what there is. Raise it to go on."
        ]
        return "\n".join([*lines, f"budget_usd: {budget:f}".rstrip("0").rstrip("."), ""])

    @cached_property
    def _audit(self) -> Audit:
        """The audit at its largest, with the prices and limits that the endpoint lists."""
        audit, has_key = self._resolved(None), bool(os.getenv(self.endpoint.api_key_env or ""))
        names = [model.name for model in audit.models]
        return asyncio.run(fetch_model_info(audit, names, str(self.path), with_keys=has_key))[0]

    def _resolved(self, size: int | None) -> Audit:
        source, library = str(self.path), User(quiet=True).library()
        fields = yaml.safe_load(self.text(size, 1))
        if self.articles:  # the audit file's folder may not exist yet
            fields["news"]["articles"] = str(self.articles.resolve())
            if size:  # drawn from the articles that are read already
                fields["news"]["corpus"] = dict(self._audit)["news"]
        return resolve(
            load_referenced_files(check(fields, AuditFile, source), source, library), source
        )


def _inline(fields: dict[str, str]) -> str:
    return yaml.safe_dump(
        fields, default_flow_style=True, sort_keys=False, allow_unicode=True, width=10_000
    ).strip()
