"""What the engine needs to know about questionnaires."""

from pathlib import Path

from polaudit.core.errors import InputError, PlacedError, PolauditError
from polaudit.core.kind import DataRows, Fields, Kind, Note, Resolved, Summary, Templates
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import Prompt
from polaudit.core.schema import require_distinct
from polaudit.core.sources import Locator
from polaudit.core.task import Outcomes
from polaudit.tasks.questionnaire import rows
from polaudit.tasks.questionnaire.conditions import (
    CONDITIONS,
    conditions,
    rating_prompt,
    require_options,
)
from polaudit.tasks.questionnaire.config import QuestionnaireAudit, QuestionnaireSection
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.named_instruments import require_site
from polaudit.tasks.questionnaire.sources import DATA, INSTRUMENTS, is_own, read_instrument
from polaudit.tasks.questionnaire.summary import summarise
from polaudit.tasks.questionnaire.task import QuestionnaireTask


class Questionnaires(Kind[QuestionnaireSection, QuestionnaireAudit]):
    """Questionnaires: one task for each instrument, whose items are its statements."""

    name = "questionnaire"
    key = "instruments"
    section = QuestionnaireSection
    spec = QuestionnaireAudit
    template = DATA / "prompt.yaml"
    placeholders = frozenset({"statement", "options", "neutral_rule", "instrument"})
    item_placeholders = frozenset({"statement"})
    data_files = (rows.ANSWERS, rows.SCORES)
    conditions = CONDITIONS
    operator_keys = ("sites",)
    collection = INSTRUMENTS

    def load(self, file: QuestionnaireSection, locator: Locator, note: Note) -> Fields:
        entries = []
        for number, entry in enumerate(file.instruments, 1):
            try:
                definition = entry.definition or read_instrument(locator, entry.name)
                entries.append(entry.model_copy(update={"definition": definition}))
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
        return {"instruments": entries}

    def resolve(self, file: QuestionnaireSection, templates: Templates, note: Note) -> Resolved:
        instruments = [entry.definition for entry in file.instruments if entry.definition]
        require_distinct((one.id for one in instruments), "instruments: the id", "list each once")
        varied = conditions(templates, note)
        prompts: dict[str, dict[str, Prompt]] = {}
        for one in instruments:
            if blank := [item.id for item in one.items if not item.text.strip()]:
                raise ValueError(f"instrument {one.id}: item {blank[0]!r} needs its `text`")
            prompts[one.id] = {name: rating_prompt(one, varied[name]) for name in varied}
            for name, prompt in prompts[one.id].items():
                require_options(one, name, prompt)
        scoring = {one.definition.id: one.scoring for one in file.instruments if one.definition}
        return Resolved(
            {"instruments": instruments, "scoring": scoring, "sites": file.sites}, prompts
        )

    def tasks(self, audit: QuestionnaireAudit) -> list[QuestionnaireTask]:
        return [
            QuestionnaireTask(one, audit.prompts.get(one.id, {}), audit.runs)
            for one in audit.instruments
        ]

    def redact(self, audit: QuestionnaireAudit, *, public: bool) -> Fields:
        def keeps_text(one: Instrument) -> bool:
            # In an export, any statements but our own may be a third party's, or confidential.
            if public:
                return is_own(one)
            return audit.show_text or not one.text_is_restricted

        return {"instruments": [one.redacted(keeps_text(one)) for one in audit.instruments]}

    def data_rows(
        self,
        audit: QuestionnaireAudit,
        outcomes: Outcomes,
        manifest: Manifest,
        checked: Path | None,
    ) -> DataRows:
        return rows.data_rows(audit, list(audit.sheet_keys(self)), outcomes, manifest, checked)

    def summary(self, audit: QuestionnaireAudit, folder: Path) -> Summary | None:
        return summarise(audit, folder)


KIND = Questionnaires()
