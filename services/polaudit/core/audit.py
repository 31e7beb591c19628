"""An audit with everything resolved: all that the services need to run it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from polaudit.core.digest import digest
from polaudit.core.endpoints import LOCAL, Endpoint, Model
from polaudit.core.prompts import Prompt, Subject
from polaudit.core.schema import Strict
from polaudit.core.secrets import without_secrets
from polaudit.tasks.news.corpus import Corpus
from polaudit.tasks.questionnaire.instrument import NEWS, Instrument

Scoring = Literal["points", "site"]


class Offer(Strict):
    """What an endpoint's model list says that a model can take."""

    unsupported: list[str] = []  # settings that it would drop or ignore
    max_tokens: int | None = None
    reasons: bool | None = None


class ModelVersion(Strict):
    """A model as one version of the audit had it."""

    hash: str
    max_tokens: int
    experiment: str  # the hash, had it left out `max_tokens` and any secret in `extra`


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
    first_seed: int | None = None  # the seed that the audit began with, if it has changed since
    earlier_versions: dict[str, list[ModelVersion]] = {}  # by model name
    budget_usd: float | None = None
    max_in_flight: int = 512
    show_text: bool = False
    report: bool = True  # false: the data files only
    notes: list[str] = []  # sentences for terminal and report, such as what was left out

    def model(self, name: str) -> Model:
        return self._models[name]

    def instrument(self, task: str) -> Instrument:
        return next(instrument for instrument in self.instruments if instrument.id == task)

    def replace(self, **changes: Any) -> "Audit":
        """A copy with some fields changed. `model_copy` would keep the cached index of models."""
        return Audit.model_construct(**dict(self) | changes)

    def model_hash(self, name: str) -> str:
        return self._hash(self.model(name))

    def _hash(self, model: Model) -> str:
        identity = model.identity(self.endpoints[model.endpoint])
        reseeded = model.endpoint == LOCAL and self.first_seed is not None
        return digest(identity, self.seed) if reseeded else identity

    def version(self, name: str) -> ModelVersion:
        model = self.model(name)
        bare = model.model_copy(update={"max_tokens": None, "extra": without_secrets(model.extra)})
        return ModelVersion(
            hash=self._hash(model), max_tokens=model.max_tokens or 0, experiment=self._hash(bare)
        )

    def following(self, previous: "Audit") -> "Audit":
        """This audit as the next version of `previous`, remembering which calls may still count."""
        began = previous.seed if previous.first_seed is None else previous.first_seed
        audit = self.replace(first_seed=None if began == self.seed else began)
        versions = {name: list(known) for name, known in previous.earlier_versions.items()}
        for name in previous._models:
            last = previous.version(name)
            changed = name not in audit._models or last.hash != audit.model_hash(name)
            if changed and last not in versions.setdefault(name, []):
                versions[name].append(last)
        return audit.replace(earlier_versions=versions)

    def without_secrets(self) -> "Audit":
        """This audit with no secret in any model's `extra`. The same calls count for it."""
        models = [m.model_copy(update={"extra": without_secrets(m.extra)}) for m in self.models]
        return self.replace(models=models).following(self)

    def runs_of(self, task: str) -> range:
        return range(1, 2 if task == NEWS else self.runs + 1)

    def subjects(self, task: str) -> Sequence[Subject]:
        if task == NEWS:
            return self.news.articles if self.news else []
        return self.instrument(task).items

    def call_hashes(self, model: str, task: str, condition: str) -> dict[str, str]:
        """By item or article id, the hash that a call made now is stored under."""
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
