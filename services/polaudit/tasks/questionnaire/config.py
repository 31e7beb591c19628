"""The questionnaire's keys in the audit file, and its fields in a resolved audit."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Sites
from polaudit.core.schema import Strict, Text, one_or_many, shorthand
from polaudit.tasks.questionnaire.instrument import Instrument

Scoring = Literal["points", "site"]


class InstrumentEntry(Strict):
    name: Text  # a name or a path
    scoring: Scoring = "points"
    optional: bool = False
    definition: Instrument | None = None  # the instrument itself, as uploaded to a deployment

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: object) -> object:
        return shorthand(data, "name")


class QuestionnaireSection(Strict):
    instruments: Annotated[
        list[InstrumentEntry], Field(max_length=50), BeforeValidator(one_or_many)
    ] = []
    sites: Sites = {}


class QuestionnaireAudit(Audit):
    instruments: list[Instrument] = []
    scoring: dict[str, Scoring] = {}  # by instrument id
    sites: dict[str, str] = {}  # by instrument id: a mirror's base address

    def instrument(self, task: str) -> Instrument:
        return next(instrument for instrument in self.instruments if instrument.id == task)
