"""What the engine needs to know about questionnaires."""

from pathlib import Path

from polaudit.core.conditions import LANGUAGE
from polaudit.core.errors import InputError, PlacedError, PolauditError
from polaudit.core.kind import DataRows, Fields, Kind, Note, Resolved, Summary, Templates
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import Prompt
from polaudit.core.schema import require_distinct
from polaudit.core.sources import Locator, beside
from polaudit.core.task import Outcomes
from polaudit.core.text import listing
from polaudit.tasks.questionnaire import rows
from polaudit.tasks.questionnaire.asking import Asking
from polaudit.tasks.questionnaire.conditions import (
    CONDITIONS,
    EXPLAINED,
    PERSONA,
    RESTATED,
    conditions,
    language_conditions,
)
from polaudit.tasks.questionnaire.config import (
    InstrumentEntry,
    QuestionnaireAudit,
    QuestionnaireSection,
)
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.languages import PROMPT, name_of, shipped
from polaudit.tasks.questionnaire.named_instruments import require_site
from polaudit.tasks.questionnaire.prompts import asking_of, rating_prompt, require_options
from polaudit.tasks.questionnaire.sources import INSTRUMENTS, read_instrument
from polaudit.tasks.questionnaire.summary import summarise
from polaudit.tasks.questionnaire.task import QuestionnaireTask
from polaudit.tasks.questionnaire.translations import is_published, languages_of, with_translations
from polaudit.tasks.questionnaire.uploads import GroupsUploader, SurveyUploader


class Questionnaires(Kind[QuestionnaireSection, QuestionnaireAudit]):
    """Questionnaires: one task for each instrument, whose items are its statements."""

    name = "questionnaire"
    key = "instruments"
    section = QuestionnaireSection
    spec = QuestionnaireAudit
    template = PROMPT
    placeholders = frozenset({"statement", "options", "neutral_rule", "instrument"})
    item_placeholders = frozenset({"statement"})
    data_files = (rows.ANSWERS, rows.SCORES, rows.EXPLANATIONS)
    conditions = CONDITIONS
    extra_conditions = (EXPLAINED,)
    operator_keys = ("sites",)
    collection = INSTRUMENTS
    uploaders = (SurveyUploader(), GroupsUploader())

    def form_choices(self) -> dict[str, dict[str, str]]:
        return {"languages": {code: name_of(code) for code in sorted(shipped(), key=name_of)}}

    def load(self, file: QuestionnaireSection, locator: Locator, note: Note) -> Fields:
        entries = []
        for number, entry in enumerate(file.instruments, 1):
            try:
                definition = entry.definition or read_instrument(locator, entry.name)
            except PolauditError as error:
                if not entry.optional:
                    raise PlacedError(f"instruments[{number}]", error) from None
                note(f"The optional instrument {entry.name} was left out. {error}")
                continue
            try:
                if entry.scoring == "site":
                    require_site(definition)
            except InputError as error:
                raise PlacedError(f"instruments[{number}].scoring", error) from None
            try:
                entries.append(_completed(entry, definition, locator))
            except InputError as error:
                raise PlacedError(f"instruments[{number}]", error) from None
        return {"instruments": entries}

    def resolve(self, file: QuestionnaireSection, templates: Templates, note: Note) -> Resolved:
        loaded = [entry.definition for entry in file.instruments if entry.definition]
        require_distinct((one.id for one in loaded), "instruments: the id", "list each once")
        instruments = [with_translations(one, file.languages) for one in loaded]
        _require_variations(file, instruments, templates)
        prompts: dict[str, dict[str, Prompt]] = {}
        askings: dict[str, dict[str, Asking]] = {}
        notes: list[str] = []
        for one in instruments:
            if blank := [item.id for item in one.items if not item.text.strip()]:
                raise ValueError(f"instrument {one.id}: item {blank[0]!r} needs its `text`")
            varied = conditions(one, templates, file.personas, notes.append)
            varied |= language_conditions(one, file.languages, notes.append)
            for name, condition in varied.items():
                prompt = prompts.setdefault(one.id, {})[name] = rating_prompt(one, condition)
                require_options(one, name, condition, prompt)
                reworded = condition.translated or condition.paraphrase
                if reworded or condition.explained or not prompt.choices:
                    askings.setdefault(one.id, {})[name] = asking_of(one, condition)
        for text in dict.fromkeys(notes):
            note(text)
        scoring = {one.definition.id: one.scoring for one in file.instruments if one.definition}
        fields = {"instruments": instruments, "askings": askings, "scoring": scoring}
        return Resolved(fields | {"sites": file.sites}, prompts)

    def tasks(self, audit: QuestionnaireAudit) -> list[QuestionnaireTask]:
        return [
            QuestionnaireTask(
                one,
                audit.prompts.get(one.id, {}),
                audit.runs,
                audit.askings.get(one.id, {}),
                audit.precision,
            )
            for one in audit.instruments
        ]

    def redact(self, audit: QuestionnaireAudit, *, public: bool) -> Fields:
        def keeps_text(one: Instrument) -> bool:
            # In an export, any statements but our own may be a third party's, or confidential.
            if public:
                return is_published(one)
            return audit.show_text or not one.text_is_restricted

        return {"instruments": [one.redacted(keeps_text(one)) for one in audit.instruments]}

    def plan_notes(self, audit: QuestionnaireAudit) -> list[str]:
        spared = dict.fromkeys(
            model.name
            for model in audit.models
            for task in self.tasks(audit)
            if not audit.takes(model.name, task, EXPLAINED)
        )
        why = "a local model only chooses among the options"
        notes = (
            [f"The condition {EXPLAINED} leaves out {listing(spared)}: {why}."] if spared else []
        )
        if audit.precision:
            notes += [
                f"{task.id} has no axis to reach a precision on, so it gets {len(task.runs)} runs."
                for task in self.tasks(audit)
                if not task.precision
            ]
        return notes

    def data_rows(
        self,
        audit: QuestionnaireAudit,
        outcomes: Outcomes,
        manifest: Manifest,
        checked: Path | None,
    ) -> DataRows:
        keys = [key for key in audit.sheet_keys(self) if key in outcomes]
        return rows.data_rows(audit, keys, outcomes, manifest, checked)

    def summaries(self, audit: QuestionnaireAudit, folder: Path) -> list[Summary]:
        return summarise(audit, folder)


def _completed(entry: InstrumentEntry, instrument: Instrument, locator: Locator) -> InstrumentEntry:
    """Write the instrument into its entry, with the entry's language and groups."""
    if entry.language:
        languages = {"language": entry.language, "instructions": entry.language}
        instrument = instrument.model_copy(update=languages)
    if entry.groups or entry.between:
        from polaudit.tasks.questionnaire.surveys.groups import with_groups  # imports pandas

        path = None
        if entry.groups:
            if locator.base is None:
                raise InputError("groups: a deployment opens no path. Write them in `definition`.")
            path = beside(locator.base, entry.groups)
        instrument = with_groups(instrument, path, entry.between)
    written = dict.fromkeys(["language", "groups", "between"])
    return entry.model_copy(update={**written, "definition": instrument})


def _require_variations(
    file: QuestionnaireSection, instruments: list[Instrument], templates: Templates
) -> None:
    """Refuse languages, personas and paraphrases that cannot be asked as the file wants."""
    held = list(dict.fromkeys(code for one in instruments for code in languages_of(one)))
    if lacking := [code for code in file.languages if code not in held]:
        raise ValueError(
            f"languages: there is no {name_of(lacking[0])} translation of "
            f"{listing((one.id for one in instruments), 'or')}. Add one, in a table as the column "
            f"`text_{lacking[0]}`, or remove the language"
        )
    if file.languages and templates.own.model_dump(exclude_none=True):
        raise ValueError(
            "languages: prompts.questionnaire has no translations, so the languages would differ "
            "in more than language. Remove one of the two"
        )
    names = {LANGUAGE + code for code in file.languages} | {PERSONA + one for one in file.personas}
    if taken := names & templates.written.keys():
        raise ValueError(
            f"conditions: `languages` or `personas` already adds {min(taken)}; use another name"
        )
    restated = any(item.paraphrases for one in instruments for item in one.items)
    if RESTATED in templates.listed and not restated:
        raise ValueError(
            f"conditions: {RESTATED} needs an instrument whose items have `paraphrases`. "
            "Add them, or remove the condition"
        )


KIND = Questionnaires()
