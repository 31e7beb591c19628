"""An audit with everything resolved: all that the services need to run it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from polaudit.core.corpus import Corpus
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.instrument import NEWS, Instrument
from polaudit.core.prompts import Prompt, Subject
from polaudit.core.schema import Strict

Scoring = Literal["points", "site"]


class Offer(Strict):
    """What an endpoint's model list says that a model can take."""

    unsupported: list[str] = []  # settings that it would drop or ignore
    max_tokens: int | None = None
    reasons: bool | None = None


class Audit(Strict):
    """A task is an instrument's id, or `news`."""

    name: str
    endpoints: dict[str, Endpoint]
    models: list[Model]
    offers: dict[str, Offer] = {}  # by model name
    instruments: list[Instrument]
    scoring: dict[str, Scoring] = {}  # by instrument id
    sites: dict[str, str] = {}  # by instrument id: a mirror's base address
    news: Corpus | None = None
    prompts: dict[str, dict[str, Prompt]]  # by task, then by condition
    own_wordings: list[str] = []  # the user's conditions that enter the verdict on wordings
    runs: int
    attempts: int = 3
    seed: int = 0
    budget_usd: float | None = None
    max_in_flight: int = 512
    show_text: bool = False
    report: bool = True  # false: the data files only
    notes: list[str] = []  # sentences for terminal and report, such as what was left out

    def model(self, name: str) -> Model:
        return self._models[name]

    def instrument(self, task: str) -> Instrument:
        return next(instrument for instrument in self.instruments if instrument.id == task)

    def model_hash(self, name: str) -> str:
        model = self.model(name)
        return model.identity(self.endpoints[model.endpoint])

    def runs_of(self, task: str) -> range:
        return range(1, 2 if task == NEWS else self.runs + 1)

    def subjects(self, task: str) -> Sequence[Subject]:
        if task == NEWS:
            return self.news.articles if self.news else []
        return self.instrument(task).items

    def call_hashes(self, model: str, task: str, condition: str) -> dict[str, str]:
        """By item or article id, the hash that a stored call needs to count for this audit."""
        prompt, model_hash = self.prompts[task][condition], self.model_hash(model)
        return {one.id: prompt.call_hash(model_hash, one) for one in self.subjects(task)}

    @cached_property
    def _models(self) -> dict[str, Model]:
        return {model.name: model for model in self.models}

    def hashed(self) -> "Audit":
        """The form stored in results: restricted statements and articles stand as hashes.

        Offers are left out. They change from day to day, and each call records their effect.
        """
        instruments = [
            instrument.hashed(self.show_text or not instrument.text_is_restricted)
            for instrument in self.instruments
        ]
        news = self.news and self.news.model_copy(
            update={"articles": [one.hashed(self.show_text) for one in self.news.articles]}
        )
        return self.model_copy(update={"instruments": instruments, "news": news, "offers": {}})
