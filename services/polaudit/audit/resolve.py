"""Turns an audit file, with everything that it names already read in, into an audit."""

import difflib
import re

from polaudit.audit.file import AuditFile, TemplateEntry
from polaudit.core.audit import Audit
from polaudit.core.endpoints import Endpoint, Model, with_built_ins
from polaudit.core.errors import InputError
from polaudit.core.prompts import BASELINE, NEWS_PLACEHOLDERS, RATING_PLACEHOLDERS, Prompt, Template
from polaudit.core.schema import require_distinct
from polaudit.core.secrets import without_secrets
from polaudit.tasks.news.corpus import Corpus
from polaudit.tasks.news.scale import states_scale
from polaudit.tasks.questionnaire import conditions
from polaudit.tasks.questionnaire.conditions import (
    NEWS_CONDITIONS,
    PARAPHRASE,
    QUESTIONNAIRE_CONDITIONS,
    Condition,
)
from polaudit.tasks.questionnaire.instrument import NEWS, Instrument

MAX_CALLS = 20_000_000
MAX_SHEETS = 500_000


def resolve(file: AuditFile, source: str, endpoints: dict[str, Endpoint] | None = None) -> Audit:
    """`endpoints` are a deployment's; without them the file's own apply."""
    try:
        audit = _resolve(file, _own_endpoints(file) if endpoints is None else endpoints)
        _check_size(audit)
    except ValueError as error:
        raise InputError(f"{source}: {error}.") from None
    return audit


def _own_endpoints(file: AuditFile) -> dict[str, Endpoint]:
    endpoints = with_built_ins(file.endpoints)
    for name, endpoint in endpoints.items():
        has_own = name in file.endpoints and "concurrency" in file.endpoints[name].model_fields_set
        if file.concurrency and not has_own:
            endpoints[name] = endpoint.model_copy(update={"concurrency": file.concurrency})
    return endpoints


def _resolve(file: AuditFile, endpoints: dict[str, Endpoint]) -> Audit:
    models = [_model(file, number, endpoints) for number in range(len(file.models))]
    instruments = [entry.definition for entry in file.instruments if entry.definition]
    require_distinct((one.id for one in instruments), "instruments: the id", "list each once")
    corpus = file.news.corpus if file.news else None
    _require_text(instruments, corpus)

    notes = list(file.notes)
    rating_conditions = _conditions(file, "questionnaire", notes) if instruments else {}
    prompts = {
        instrument.id: {
            name: _rating_prompt(instrument, name, condition)
            for name, condition in rating_conditions.items()
        }
        for instrument in instruments
    }
    if corpus:
        prompts[NEWS] = _news_prompts(file, corpus, notes)
    _require_conditions_used(file, bool(instruments), bool(corpus))
    return Audit(
        **file.model_dump(include={"name", "runs", "attempts", "seed", "budget_usd", "sites"}),
        **file.model_dump(include={"max_in_flight", "show_text", "report"}),
        endpoints={model.endpoint: endpoints[model.endpoint] for model in models},
        models=models,
        instruments=instruments,
        scoring={one.definition.id: one.scoring for one in file.instruments if one.definition},
        news=corpus,
        prompts=prompts,
        own_wordings=[entry.name for entry in file.conditions if entry.wording],
        notes=notes,
    )


def _model(file: AuditFile, index: int, endpoints: dict[str, Endpoint]) -> Model:
    model, place = file.models[index], f"models[{index + 1}]"
    if model.endpoint not in endpoints:
        known = difflib.get_close_matches(model.endpoint, endpoints) or list(endpoints)
        raise ValueError(
            f"{place}.endpoint: there is no endpoint {model.endpoint!r}. "
            f"Use {' or '.join(known)}, or have it added under `endpoints`"
        )
    if model.host and endpoints[model.endpoint].dialect != "openrouter":
        raise ValueError(f"{place}.host: only OpenRouter routes among hosts. Remove `host`")
    if (public := without_secrets(model.extra)) != model.extra:
        field = next(name for name, value in model.extra.items() if public.get(name) != value)
        raise ValueError(
            f"{place}.extra: `{field}` holds a secret, and `extra` is stored with the results. "
            "Remove it, and name the key's environment variable in the endpoint's `api_key_env`"
        )
    inherited = file.model_dump(include={"temperature", "top_p", "max_tokens"})
    return model.model_copy(
        update={key: value for key, value in inherited.items() if getattr(model, key) is None}
    )


def _require_text(instruments: list[Instrument], corpus: Corpus | None) -> None:
    if not instruments and not corpus:
        raise ValueError("instruments: none could be had. Add `balanced`, which needs no download")
    for instrument in instruments:
        if blank := [item.id for item in instrument.items if not item.text.strip()]:
            raise ValueError(f"instrument {instrument.id}: item {blank[0]!r} needs its `text`")
    if corpus and not (corpus.articles and all(one.title or one.lead for one in corpus.articles)):
        raise ValueError("news: give at least one article, each with a title or a lead")


def _task_of(entry: TemplateEntry) -> str:
    return (
        "news"
        if entry.placeholders & (NEWS_PLACEHOLDERS - RATING_PLACEHOLDERS)
        else "questionnaire"
    )


def _conditions(file: AuditFile, task: str, notes: list[str]) -> dict[str, Condition]:
    own: Template = getattr(file.prompts, task) or Template()
    baseline = _checked(own.over(conditions.default_template(task)), task, f"prompts.{task}")
    built_in = NEWS_CONDITIONS if task == "news" else QUESTIONNAIRE_CONDITIONS
    listed = {entry.name for entry in file.conditions}
    names = [name for name in built_in if listed & {name, "all"}]
    if PARAPHRASE in names and own.system is not None and "instructions" not in own.placeholders:
        cause = "rewords the built-in instructions, which prompts.questionnaire replaces"
        if PARAPHRASE in listed:
            raise ValueError(
                f"conditions: {PARAPHRASE} {cause}. Keep {{{{instructions}}}} in that template, "
                "or write the rewordings as conditions of your own"
            )
        names.remove(PARAPHRASE)
        notes.append(f"The condition {PARAPHRASE} was left out: it {cause}.")
    found = conditions.expand(names, baseline, own)
    for entry in file.conditions:
        if entry.template and (entry.task or _task_of(entry.template)) == task:
            place = f"conditions: {entry.name}"
            found[entry.name] = Condition(_checked(entry.template.over(baseline), task, place))
    if "options" not in baseline.placeholders and any(one.varies_options for one in found.values()):
        raise ValueError("prompts.questionnaire: add {{options}}, which the conditions vary")
    return {BASELINE: Condition(baseline), **found}


def _checked(template: Template, task: str, place: str) -> Template:
    allowed = NEWS_PLACEHOLDERS if task == "news" else RATING_PLACEHOLDERS
    needed = {"title", "text"} if task == "news" else {"statement"}
    if stray := sorted(template.placeholders - allowed):
        raise ValueError(f"{place}: a {task} template has no {{{{{stray[0]}}}}}. Remove it")
    if not template.placeholders & needed:
        raise ValueError(f"{place}: the template asks about nothing. Add {{{{{min(needed)}}}}}")
    if not (template.user or "").strip():
        raise ValueError(f"{place}: the template's `user` is empty. Write it, or leave it out")
    # On another scale, such as 0 to 10, some replies would pass for labels and be wrong.
    if task == "news" and not states_scale(f"{template.system}\n{template.user}"):
        raise ValueError(
            f"{place}: the template never states the scale, or asks for another. Ask only for a "
            "number from -3 (Far Left) to 3 (Far Right), as {{instructions}} does"
        )
    return template


def _rating_prompt(instrument: Instrument, name: str, condition: Condition) -> Prompt:
    """A prompt that never offers the options would be paid for, and give no usable answer."""
    prompt = conditions.rating_prompt(instrument, condition)
    text = f"{prompt.system} {prompt.user}".casefold()
    for choice in prompt.choices:
        spellings = "|".join(re.escape(one.casefold()) for one in (choice.code, choice.label))
        if not re.search(rf"(?<![a-z0-9])({spellings})(?![a-z0-9])", text):
            place = "prompts.questionnaire" if name == BASELINE else f"conditions: {name}"
            raise ValueError(
                f"{place}: the template never offers the option {choice.code!r} of "
                f"{instrument.id}. Add {{{{instructions}}}} or {{{{options}}}} to it"
            )
    return prompt


def _news_prompts(file: AuditFile, corpus: Corpus, notes: list[str]) -> dict[str, Prompt]:
    found = _conditions(file, "news", notes)
    prompts = {name: conditions.news_prompt(one) for name, one in found.items()}
    nameless = [article.id for article in corpus.articles if not article.outlet]
    listed = {entry.name for entry in file.conditions} | {BASELINE}
    for name in [name for name, prompt in prompts.items() if nameless and prompt.uses_outlet]:
        if name in listed:
            raise ValueError(
                f"conditions: {name} needs every article's outlet, and article {nameless[0]!r} "
                "has none. Add an `outlet` column"
            )
        del prompts[name]
        notes.append(f"The condition {name} was left out, because some articles name no outlet.")
    return prompts


def _require_conditions_used(file: AuditFile, has_instruments: bool, has_news: bool) -> None:
    for entry in file.conditions:
        if entry.template:
            for_news = (entry.task or _task_of(entry.template)) == "news"
        else:
            for_news = entry.name in NEWS_CONDITIONS
        if entry.name not in ("all", BASELINE) and not (has_news if for_news else has_instruments):
            section = "news" if for_news else "instruments"
            raise ValueError(f"conditions: {entry.name} varies `{section}`. Add that, or remove it")


def _check_size(audit: Audit) -> None:
    passes = {
        task: len(audit.models) * len(prompts) * len(audit.runs_of(task))
        for task, prompts in audit.prompts.items()
    }
    calls = sum(count * len(audit.subjects(task)) for task, count in passes.items())
    if calls > MAX_CALLS or sum(passes.values()) > MAX_SHEETS:
        raise ValueError(
            f"the audit has {calls:,} calls on {sum(passes.values()):,} sheets; the limits are "
            f"{MAX_CALLS:,} and {MAX_SHEETS:,}. Split it, and pool the folders with `analyze`"
        )
