"""A page for each model."""

from polaudit.report.blocks import Facts, Fold, Section, Text
from polaudit.report.caveats import totals
from polaudit.report.data import ReportData
from polaudit.report.sections import answers


def section(results: ReportData) -> Section:
    pages = [_page(results, model) for model in sorted(results.models, key=str.casefold)]
    lead = Text("Open a model for its scores, runs and answers. Only open pages are printed.")
    return Section("models", "Models", [lead, *pages] if pages else [])


def _page(results: ReportData, model: str) -> Fold:
    traits, kinds = results.cohort.models.loc[[model]].iloc[0], results.kinds.values()
    rows = results.rows("responses", model=model)
    by_task = totals(rows, lambda row: answers.task_name(results, row))
    details = [block for kind in kinds for block in kind.model_details(model)]
    blocks = [
        Facts([(str(name), value) for name, value in traits.items()]),
        *(block for kind in kinds for block in kind.model_blocks(model)),
        answers.outcomes("What became of its questions.", "Task", by_task),
        *sorted(details, key=lambda block: isinstance(block, Fold)),  # folds go last
    ]
    aside = " · ".join(filter(None, (traits.get(name) for name in ("provider", "access"))))
    return Fold(model, blocks, aside, results.anchor(model))
