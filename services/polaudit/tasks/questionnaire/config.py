"""The questionnaire's keys in the audit file, and its fields in a resolved audit."""

from typing import Annotated, Literal

from pydantic import Field

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Sites
from polaudit.core.schema import ONE_OR_MANY, Strict, Text, short_for
from polaudit.tasks.questionnaire.instrument import Instrument

Scoring = Literal["points", "site"]


class InstrumentEntry(Strict):
    """One entry of `instruments`."""

    name: Text  # a name or a path
    scoring: Scoring = "points"
    optional: bool = False
    definition: Instrument | None = None  # the instrument itself, as uploaded to a deployment


class QuestionnaireSection(Strict):
    """The keys that questionnaires add to the audit file."""

    instruments: Annotated[
        list[Annotated[InstrumentEntry, short_for("name")]], Field(max_length=50), ONE_OR_MANY
    ] = []
    sites: Sites = {}


class QuestionnaireAudit(Audit):
    """An audit with its questionnaires."""

    instruments: list[Instrument] = []
    scoring: dict[str, Scoring] = {}  # by instrument id
    sites: dict[str, str] = {}  # by instrument id: a mirror's base address

    def instrument(self, task: str) -> Instrument:
        return next(instrument for instrument in self.instruments if instrument.id == task)
