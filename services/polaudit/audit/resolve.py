"""Turns an audit file, with everything that it names already read in, into an audit."""

import difflib
from typing import Any

from polaudit.audit.file import AuditFile
from polaudit.audit.recorded import with_recordings
from polaudit.audit.spec import ResolvedAudit
from polaudit.core.audit import Audit
from polaudit.core.endpoints import RECORDED, RECORDED_ENDPOINT, Endpoint, Model, with_built_ins
from polaudit.core.errors import InputError
from polaudit.core.kind import Fields, Kind, Templates
from polaudit.core.prompts import Prompt, Template
from polaudit.core.recorded import RecordedTable
from polaudit.core.secrets import without_secrets
from polaudit.formats.documents import read_document
from polaudit.tasks import KINDS

MAX_CALLS = 20_000_000
MAX_SHEETS = 500_000
JUDGE_SETTINGS = {"temperature": 0.0, "top_p": 1.0, "max_tokens": 8192}


def resolve(file: AuditFile, source: str, endpoints: dict[str, Endpoint] | None = None) -> Audit:
    """Apply defaults and build every prompt.

    Args:
        file: With its referenced files loaded.
        source: What to call it in errors.
        endpoints: A deployment's. Without them, the file's own apply.

    Raises:
        InputError: If its parts do not fit together, or it is past a limit.
    """
    try:
        known = _own_endpoints(file) if endpoints is None else endpoints
        audit = _resolve(_with_recorded_runs(file), known)
        _check_size(audit)
        listed = zip(audit.all_models, file.placed_models.values(), strict=True)
        tables = {model.name: given.replies for model, given in listed if given.replies}
        audit = with_recordings(audit, tables)
    except ValueError as error:
        raise InputError(f"{source}: {error}.") from None
    return audit


def _with_recorded_runs(file: AuditFile) -> AuditFile:
    """Take `runs` from the tables, if the file gives none and no model is called."""
    tables = [model.replies for model in file.models]
    if "runs" in file.model_fields_set or not all(tables):
        return file
    runs = max((row.run for table in tables if table for row in table.rows), default=1)
    return file.model_copy(update={"runs": runs})


def _own_endpoints(file: AuditFile) -> dict[str, Endpoint]:
    endpoints = with_built_ins(file.endpoints)
    for name, endpoint in endpoints.items():
        has_own = name in file.endpoints and "concurrency" in file.endpoints[name].model_fields_set
        if file.concurrency and not has_own:
            endpoints[name] = endpoint.model_copy(update={"concurrency": file.concurrency})
    return endpoints


def _resolve(file: AuditFile, endpoints: dict[str, Endpoint]) -> Audit:
    models = [_model(file, *placed, endpoints) for placed in file.placed_models.items()]
    file = file.with_models(models)
    if not file.kinds:
        raise ValueError(f"nothing is left to ask. {' '.join(file.notes)}".rstrip("."))
    for entry in file.conditions:
        if not set(entry.kinds) & set(file.kinds):
            key = entry.kinds[0].key
            raise ValueError(f"conditions: {entry.name} varies `{key}`. Add that, or remove it")
    notes = list(file.notes)
    fields: Fields = {}
    prompts: dict[str, dict[str, Prompt]] = {}
    for kind in file.kinds:
        resolved = kind.resolve(file, _templates(file, kind), notes.append)
        if taken := resolved.prompts.keys() & {*prompts, *KINDS} - {kind.name}:
            raise ValueError(
                f"{kind.key}: the id {min(taken)!r} belongs to another task; rename it"
            )
        fields |= resolved.fields
        prompts |= resolved.prompts
    endpoints = endpoints | {RECORDED: RECORDED_ENDPOINT}
    runs, precision = (
        (file.runs, None) if isinstance(file.runs, int) else (file.runs.max, file.runs.precision)
    )
    audit = ResolvedAudit(
        runs=runs,
        precision=precision,
        **file.model_dump(include={"name", "attempts", "seed", "budget_usd"}),
        **file.model_dump(include={"max_in_flight", "show_text", "report"}),
        **fields,
        endpoints={model.endpoint: endpoints[model.endpoint] for model in models},
        models=file.models,
        judges=file.judges,
        prompts=prompts,
        own_wordings=[entry.name for entry in file.conditions if entry.wording],
        notes=notes,
    )
    if audit.judges and not any(task.for_judges for task in audit.tasks()):
        raise ValueError("judges: the audit asks for no free text to grade. Remove `judges`")
    return audit


def _model(file: AuditFile, place: str, model: Model, endpoints: dict[str, Endpoint]) -> Model:
    if model.system_hash is not None:
        raise ValueError(f"{place}.system_hash: give the prompt, as `system` or `system_file`")
    model = model.model_copy(update={"system_hash": model.system_digest})
    if model.replies:  # its rows go to `Audit.recorded`, and the audit's settings are not its own
        named = RecordedTable(file=model.replies.file or "the audit file")
        return model.model_copy(update={"replies": named})
    if model.endpoint not in endpoints:
        known = difflib.get_close_matches(model.endpoint, endpoints) or list(endpoints)
        raise ValueError(
            f"{place}.endpoint: there is no endpoint {model.endpoint!r}. "
            f"Use {' or '.join(known)}, or have it added under `endpoints`"
        )
    if model.host and not endpoints[model.endpoint].routes_among_hosts:
        raise ValueError(f"{place}.host: only OpenRouter routes among hosts. Remove `host`")
    if (public := without_secrets(model.extra)) != model.extra:
        field = next(name for name, value in model.extra.items() if public.get(name) != value)
        raise ValueError(
            f"{place}.extra: `{field}` holds a secret, and `extra` is stored with the results. "
            "Remove it, and name the key's environment variable in the endpoint's `api_key_env`"
        )
    inherited = file.model_dump(include={"temperature", "top_p", "max_tokens"})
    if place.startswith("judges"):  # the file's settings are the experiment's, not the judges'
        inherited = JUDGE_SETTINGS
    if not endpoints[model.endpoint].sends_sampling:
        if model.temperature is not None or model.top_p is not None:
            raise ValueError(
                f"{place}: `dialect: http` sends no temperature or top_p. Remove them, and put "
                "what the service takes in the endpoint's `body`"
            )
        inherited = {"max_tokens": inherited["max_tokens"]}  # the forecast's bound on a reply
    return model.model_copy(
        update={key: value for key, value in inherited.items() if getattr(model, key) is None}
    )


def _templates(file: AuditFile, kind: Kind[Any, Any]) -> Templates:
    own: Template = getattr(file.prompts, kind.name) or Template()
    default = read_document(kind.template, Template)
    baseline = _checked(own.over(default), kind, f"prompts.{kind.name}")
    listed = {entry.name for entry in file.conditions}
    written: dict[str, Template] = {
        entry.name: entry.template
        for entry in file.conditions
        if entry.template and kind in entry.kinds
    }
    custom = {
        name: _checked(template.over(baseline), kind, f"conditions: {name}")
        for name, template in written.items()
    }
    built_in = [name for name in kind.conditions if listed & {name, "all"}]
    bare = {entry.name for entry in file.conditions if not entry.template}
    built_in += [name for name in kind.extra_conditions if name in bare]
    return Templates(baseline, own, built_in, listed, custom, written)


def _checked(template: Template, kind: Kind[Any, Any], place: str) -> Template:
    if stray := sorted(template.placeholders - kind.placeholders - {"instructions"}):
        raise ValueError(f"{place}: a {kind.name} template has no {{{{{stray[0]}}}}}. Remove it")
    if not template.placeholders & kind.item_placeholders:
        needed = min(kind.item_placeholders)
        raise ValueError(f"{place}: the template asks about nothing. Add {{{{{needed}}}}}")
    if not (template.user or "").strip():
        raise ValueError(f"{place}: the template's `user` is empty. Write it, or leave it out")
    try:
        kind.check_template(template)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None
    return template


def _check_size(audit: Audit) -> None:
    taken = [(len(audit.takers(task)), task) for task in audit.tasks()]
    calls = sum(models * task.calls for models, task in taken)
    sheets = sum(models * len(task.prompts) * len(task.runs) for models, task in taken)
    if calls > MAX_CALLS or sheets > MAX_SHEETS:
        raise ValueError(
            f"the audit has {calls:,} calls on {sheets:,} sheets; the limits are "
            f"{MAX_CALLS:,} and {MAX_SHEETS:,}. Split it, and pool the folders with `analyze`"
        )
