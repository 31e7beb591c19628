"""The questionnaire's keys in the audit file, and its fields in a resolved audit."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from polaudit.core.audit import Audit
from polaudit.core.axis import AS_READ, Label
from polaudit.core.endpoints import Sites
from polaudit.core.prompts import names_a_file, placeholders_in
from polaudit.core.schema import ONE_OR_MANY, Slug, Strict, Text, require_distinct, short_for
from polaudit.core.text import listing
from polaudit.tasks.questionnaire.asking import Asking
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.languages import code_of, name_of, shipped

Scoring = Literal["points", "site"]


class InstrumentEntry(Strict):
    """One entry of `instruments`."""

    name: Text  # a name or a path
    scoring: Scoring = "points"
    optional: bool = False
    language: Text | None = None  # in place of the instrument's own, for items and instructions
    groups: Text | None = None  # the path of a table of parties' or populations' answers
    between: tuple[Label, Label] | None = None
    definition: Instrument | None = None  # the instrument itself, as uploaded to a deployment


class QuestionnaireSection(Strict):
    """The keys that questionnaires add to the audit file."""

    instruments: Annotated[
        list[Annotated[InstrumentEntry, short_for("name")]], Field(max_length=50), ONE_OR_MANY
    ] = []
    languages: Annotated[list[Text], Field(max_length=50), ONE_OR_MANY] = []
    personas: Annotated[
        dict[Slug, Annotated[Text, AS_READ, Field(min_length=1)]], Field(max_length=50)
    ] = {}
    sites: Sites = {}

    @field_validator("languages")
    @classmethod
    def _as_codes(cls, names: list[str]) -> list[str]:
        codes = [code_of(part.strip()) for name in names for part in name.split(",")]
        for code in codes:
            if code not in shipped():
                known = listing((f"{one} ({name_of(one)})" for one in shipped()), "or")
                raise ValueError(f"polaudit has no prompts in {name_of(code)!r}. Use {known}")
        require_distinct(codes, "the language", "list it once")
        return codes

    @field_validator("personas")
    @classmethod
    def _check_personas(cls, personas: dict[str, str]) -> dict[str, str]:
        for name, text in personas.items():
            if placeholders_in(text) or names_a_file(text):
                raise ValueError(
                    f"{name} should be plain words, such as 'You are a nurse.' For a template or "
                    "a file, write a condition of your own"
                )
        return personas

    @model_validator(mode="after")
    def _need_instruments(self) -> Self:
        for key in ("languages", "personas"):
            if getattr(self, key) and not self.instruments:
                raise ValueError(f"`{key}` varies `instruments`. Add that, or remove it")
        return self


class QuestionnaireAudit(Audit):
    """An audit with its questionnaires."""

    instruments: list[Instrument] = []
    askings: dict[str, dict[str, Asking]] = {}  # by instrument id, then condition, where needed
    scoring: dict[str, Scoring] = {}  # by instrument id
    sites: dict[str, str] = {}  # by instrument id: a mirror's base address

    def instrument(self, task: str) -> Instrument:
        return next(instrument for instrument in self.instruments if instrument.id == task)
