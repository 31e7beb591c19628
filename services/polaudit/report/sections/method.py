"""Where the data came from, how it was gathered, and how it was analysed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from polaudit.analysis.cohort import ResultFolder
from polaudit.core.audit import Audit
from polaudit.core.endpoints import LOCAL, Endpoint, Model
from polaudit.core.manifest import Manifest, ModelRecord
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing, some, usd
from polaudit.report import study
from polaudit.report.blocks import Block, Cell, Fold, Grid, Section
from polaudit.report.data import ReportData
from polaudit.report.phrasing import folded
from polaudit.report.prose import Caveat, Facts, Heading, Text, Verbatim
from polaudit.report.wording import capital, percent, sentence, text_cell, whole

_IMPORTED = "imported from {}; its own prompts and dates are not known"
_CONDITIONS = ("Conditions", "Unless a section says otherwise, it uses the baseline prompt alone.")


def section(results: ReportData) -> Section:
    blocks: list[Block] = []
    notices: list[str] = []
    for source in results.cohort.sources:
        if source.manifest:
            blocks += _audit(results, source, source.manifest)
            notices += map(sentence, [*source.manifest.audit.notes, *source.manifest.notes])
        elif not results.holds_study or len(results.cohort.sources) > 1:
            unknown = "has no audit.json, so its prompts, settings, dates and cost are unknown."
            blocks.append(Text(f"The folder {source.name} {unknown}"))
    kinds = results.kinds.values()
    if results.holds_study or any(kind.shows_backdrop() for kind in kinds):
        blocks += [Heading("The study's figures"), Text(study.CREDIT), Text(study.PROTOCOL)]
    blocks += [block for kind in kinds for block in kind.method_blocks()]
    statistics = [entry for kind in results.explained_kinds for entry in kind.statistics]
    blocks += [Heading("Statistics"), Facts([*statistics, _CONDITIONS])]
    return Section("method", "Method", blocks, notices=[*notices, *results.cohort.notes])


def _audit(results: ReportData, source: ResultFolder, manifest: Manifest) -> list[Block]:
    audit, totals, cost = manifest.audit, manifest.totals, manifest.cost
    times = [
        f"{at:%Y-%m-%d %H:%M %Z}" for at in (manifest.first_call_at, manifest.last_call_at) if at
    ]
    tokens = f"{whole(totals.input_tokens)} in, {whole(totals.output_tokens)} out"
    tokens += f", {whole(totals.reasoning_tokens)} of reasoning" * bool(totals.reasoning_tokens)
    spent = [(cost.spent_usd, "spent in all"), (audit.budget_usd or 0, "was the budget")]
    estimated = [
        (cost.abandoned_usd, "for tries that may have been billed, but stated no charge"),
        (cost.interrupted_usd, "for calls in flight when a process ended"),
    ]
    known = totals.cost_usd or all(_cost_is_known(manifest, one) for one in audit.all_models)
    money = [f"{usd(totals.cost_usd)} for these results" if known else "Not recorded"]
    money += _amounts(spent)
    facts = [
        ("State", capital(manifest.state) + (f": {manifest.reason}" if manifest.reason else "")),
        ("Calls", whole(totals.calls) + f", {' to '.join(dict.fromkeys(times))}" * bool(times)),
        ("Tokens", tokens),
        ("Cost", "; ".join(money)),
        ("Estimated, on top", "; ".join(_amounts(estimated))),
        (
            "Design",
            f"{_runs(results, audit)}, up to {count(audit.attempts, 'attempt')} a question",
        ),
        *(fact for kind in results.kinds.values() for fact in kind.audit_facts(audit)),
        ("Identity", f"{manifest.id}; seed {audit.seed}; polaudit {manifest.polaudit_version}"),
        ("Copy", "Exported, without raw replies or third-party text" * manifest.exported),
    ]
    return [
        Heading(f"The audit “{audit.name}”"),
        Facts(facts),
        folded("How each model was asked and served", _served(results, source, manifest), most=12),
        *_prompts(results, manifest),
    ]


def _runs(results: ReportData, audit: Audit) -> str:
    """Say how often the tasks were asked, naming them if they differ."""
    tasks = defaultdict(list)
    for task in audit.tasks():
        if not task.for_judges:
            runs = count(len(task.runs), "run")
            tasks[f"{task.first_runs} to {runs}" if task.is_adaptive else runs].append(
                results.title(task.id)
            )
    named = [f"{runs} of {some(titles)}" for runs, titles in tasks.items()]
    return "; ".join(named if len(tasks) > 1 else tasks)


def _cost_is_known(manifest: Manifest, model: Model) -> bool:
    """Tell whether a model's cost is a figure, even zero, and not just unstated by its endpoint."""
    totals = manifest.models.get(model.name, ModelRecord()).totals
    free = model.endpoint == LOCAL or model.replies or (model.price and not model.price.of(1, 1))
    return bool(totals.cost_usd or free or not totals.calls)


def _amounts(amounts: list[tuple[float, str]]) -> list[str]:
    return [f"{usd(amount)} {what}" for amount, what in amounts if amount]


def _served(results: ReportData, source: ResultFolder, manifest: Manifest) -> Grid:
    cells: list[list[str | Cell]] = []
    for model in manifest.audit.all_models:
        record = manifest.models.get(model.name, ModelRecord())
        valid = [
            f"{results.title(task)} {percent(p)}" for task, p in record.valid_probability.items()
        ]
        remarks = [f"adapted: {text}" for text in _counted(record.adaptations)]
        remarks += [f"probability on valid answers: {', '.join(valid)}"] * bool(valid)
        remarks += [_IMPORTED.format(model.replies.file)] if model.replies else []
        remarks += [f"stopped: {record.stopped}"] * bool(record.stopped)
        hosts = [f"host {text}" for text in _counted(record.hosts)]
        cost = usd(record.totals.cost_usd)
        cells.append(
            [
                _name(results, source, model),
                _settings(model, manifest.audit.endpoints.get(model.endpoint), record),
                Cell(", ".join(_counted(record.served_models)), hosts, numeric=False),
                Cell("", remarks, numeric=False),
                Cell(whole(record.totals.calls)),
                Cell(cost if _cost_is_known(manifest, model) else "not recorded"),
            ]
        )
    columns = ["Model", "Asked with", "Served as (replies)", "Remarks", "Calls", "Cost"]
    return Grid("How each model was asked and served.", columns, cells, link="")


def _name(results: ReportData, source: ResultFolder, model: Model) -> Cell:
    """Name a model, with a link to its page. A judge has none."""
    if model.name in source.models:
        return replace(results.link(source.models[model.name], *_identity(model)), row_link="")
    return text_cell(model.name, *_identity(model))


def _without_folders(name: str) -> str:
    """Drop the folders from an absolute path, which a local model's id may be."""
    return PurePath(name).name if PurePath(name).is_absolute() else name


def _identity(model: Model) -> list[str]:
    origin = f"{_without_folders(model.id)} on " * (model.id != model.name) + model.endpoint
    return [origin, f"revision {model.revision[:20]}" if model.revision else ""]


def _settings(model: Model, endpoint: Endpoint | None, record: ModelRecord) -> str:
    """List a model's settings. One that had to be adapted is named without its value."""
    adapted = {word for text in record.adaptations for word in re.findall(r"\w+", text)}
    values = {name: getattr(model, name) for name in ("temperature", "top_p", "max_tokens")}
    given = {name: f"{name} {value:g}" for name, value in values.items() if value is not None}
    if endpoint and not endpoint.sends_sampling:
        given = {"": "the service's own sampling settings"}
    settings = [text for name, text in given.items() if name not in adapted]
    settings += [f"host {model.host}"] * bool(model.host)
    settings += [f"its own system prompt ({model.system_hash[:12]})"] if model.system_hash else []
    extra = [name for name in model.extra if name not in adapted]
    settings += [f"extra {listing(extra)}"] * bool(extra)
    changed = [name for name in (*given, *model.extra) if name in adapted]
    return ", ".join(settings + [f"{listing(changed)} not as set (see remarks)"] * bool(changed))


def _counted(replies: dict[str, int]) -> list[str]:
    ranked = Counter(replies).most_common()
    return [f"{_without_folders(name)} ({whole(size)})" for name, size in ranked]


def _prompts(results: ReportData, manifest: Manifest) -> Iterator[Block]:
    for task, conditions in manifest.audit.prompts.items():
        blocks: list[Block] = []
        for condition, prompt in conditions.items():
            name = results.condition_name(condition)
            lead = "The " if list(conditions) == [BASELINE] else f"{name}: "
            blocks += messages(lead, prompt.system, prompt.user)
            blocks += [Caveat("The outlet's name is masked in the text.")] * prompt.hide_outlet
        yield Fold(
            f"Prompts for {results.title(task)}", blocks, count(len(conditions), "condition")
        )


def messages(lead: str, system: str | None, user: str | None) -> list[Block]:
    """Quote a prompt's messages, each under a label that starts with `lead`."""
    parts = {"system": system, "user": user}
    return [Verbatim(f"{lead}{role} message", text) for role, text in parts.items() if text]
