"""An audit with everything resolved: all that the services need to run it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from polaudit.core.calls import Call
from polaudit.core.dependent import DependentTask
from polaudit.core.digest import digest
from polaudit.core.endpoints import LOCAL, Endpoint, Model, Price
from polaudit.core.kind import Fields, Kind
from polaudit.core.prompts import BASELINE, Prompt
from polaudit.core.recorded import Recording, call_name
from polaudit.core.replies.types import ReplyType
from polaudit.core.schema import Strict
from polaudit.core.secrets import without_secrets
from polaudit.core.task import Outcomes, SheetKey, Task

if TYPE_CHECKING:
    from polaudit.core.labelling import Labelling

JUDGE_SUFFIX = " (judge)"


def judge_key(name: str) -> str:
    """Return a judge's name in calls and progress, where an audited model may share its own."""
    return name + JUDGE_SUFFIX


class ModelCapabilities(Strict):
    """What an endpoint's model list says that a model can take."""

    unsupported: list[str] = []  # settings that it would drop or ignore
    max_tokens: int | None = None
    reasons: bool | None = None
    price_source: str | None = None  # with its date; none for a price from the audit file
    batches: bool = True  # false where a batch would be dearer, or could not be the same call


class ModelVersion(Strict):
    """A model's identity in one version of the audit."""

    hash: str
    max_tokens: int
    experiment: str  # the hash, had it left out `max_tokens` and any secret in `extra`


class Audit(Strict):
    """The fields that all kinds of task share. `audit.spec.ResolvedAudit` adds each kind's own."""

    kinds: ClassVar[tuple[Kind[Any, Any], ...]] = ()

    name: str
    endpoints: dict[str, Endpoint]
    models: list[Model]  # those that are audited
    judges: list[Model] = []
    offers: dict[str, ModelCapabilities] = {}  # by model name
    recorded: dict[str, Recording] = {}  # by the name of each model that has `replies`
    prompts: dict[str, dict[str, Prompt]]  # by task, then by condition
    own_wordings: list[str] = []  # the user's conditions that enter the verdict on wordings
    runs: int  # with `precision`, the most
    precision: float | None = None  # in percent of a range; see `Task.runs_after`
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
        """Look up one of `all_models` by its name."""
        return self._models[name]

    @property
    def all_models(self) -> list[Model]:
        """All that are called: the audited models, then the judges under their `judge_key`."""
        return list(self._models.values())

    def price_source(self, name: str) -> str | None:
        """Say where a model's price is from, unless that is the audit file."""
        return self.offers[name].price_source if name in self.offers else None

    def takers(self, task: Task[Any]) -> list[Model]:
        """List those of `all_models` that take a task."""
        return self.all_models[len(self.models) :] if task.for_judges else self.models

    def tasks_of(self, name: str) -> list[Task[Any]]:
        """List the tasks that one of `all_models` takes."""
        is_judge = name in map(judge_key, (judge.name for judge in self.judges))
        return [task for task in self.tasks() if task.for_judges == is_judge]

    def place(self, name: str) -> str:
        """Say where the audit file lists one of `all_models`, such as `judges[1]`."""
        number, audited = list(self._models).index(name) + 1, len(self.models)
        return f"models[{number}]" if number <= audited else f"judges[{number - audited}]"

    def with_models(self, change: Callable[[Model], Model]) -> Self:
        """Copy the audit with each of `all_models` changed."""
        changed = list(map(change, self.all_models))
        judges = [
            new.model_copy(update={"name": old.name})
            for old, new in zip(self.judges, changed[len(self.models) :], strict=True)
        ]
        return self.replace(models=changed[: len(self.models)], judges=judges)

    def tasks(self) -> list[Task[Any]]:
        """List the tasks, kind by kind."""
        return list(self._tasks.values())

    def task(self, task_id: str) -> Task[Any]:
        """Look up a task by its id."""
        return self._tasks[task_id]

    @property
    def dependent_tasks(self) -> list[str]:
        """The ids of the tasks whose calls can be matched only after all others."""
        return [task.id for task in self.tasks() if isinstance(task, DependentTask)]

    def reply_type(self, call: Call) -> ReplyType:
        """Return the reply that a stored call of this audit expected."""
        return self.task(call["task"]).reply_type(call["condition"], call["item"])

    def labellings(self) -> list["Labelling"]:
        """List how people can grade this audit's replies, for each kind that allows it."""
        return [kind.labelling for kind in self.kinds if kind.labelling and kind.tasks(self)]

    def sheet_keys(self, kind: Kind[Any, Any] | None = None) -> Iterator[SheetKey]:
        """List every pass that a model may make over the tasks, or over those of one kind."""
        ids = {task.id for task in kind.tasks(self)} if kind else self._tasks
        for model in self.all_models:
            for task in (one for one in self.tasks_of(model.name) if one.id in ids):
                for condition in task.prompts:
                    for run in task.runs if self.takes(model.name, task, condition) else ():
                        yield SheetKey(model.name, task.id, condition, run)

    def runs_needed(self, model: str, task: Task[Any], outcomes: Outcomes) -> int:
        """Return how many runs of a task a model is known to need, given its outcomes so far."""
        if not task.is_adaptive:
            return len(task.runs)
        if model in self.recorded:  # it has the runs that were recorded, and can have no others
            keys = (SheetKey(model, task.id, name, n) for name in task.prompts for n in task.runs)
            return max((key.run for key in keys if self.askable(key)), default=1)
        baseline = {run: SheetKey(model, task.id, BASELINE, run) for run in task.runs}
        return task.runs_needed({run: outcomes.get(key, {}) for run, key in baseline.items()})

    def takes(self, model: str, task: Task[Any], condition: str) -> bool:
        """Tell whether a model that takes a task is asked it under a condition."""
        return not (task.asks_for_reasons(condition) and self.model(model).endpoint == LOCAL)

    def can_batch(self, name: str) -> bool:
        """Tell whether a model's calls would go in batches, if its endpoint had `batch: true`."""
        takes = self.endpoints[self.model(name).endpoint].takes_batches
        return takes and self.offers.get(name, ModelCapabilities()).batches

    def is_batched(self, name: str) -> bool:
        """Tell whether a model's calls go in batches."""
        return self.endpoints[self.model(name).endpoint].batch and self.can_batch(name)

    def price_of(self, name: str) -> Price | None:
        """Return the price that a model's calls are made at: in a batch, or else the ordinary."""
        model = self.model(name)
        return model.price_in_batch if self.is_batched(name) else model.price

    def attempts_of(self, model: str) -> int:
        """Return how often a model may be asked one question. A recording has one reply."""
        return 1 if model in self.recorded else self.attempts

    def samples_per_call(self, model: str, task: Task[Any]) -> int:
        """Return how many of a task's runs one request to a model may serve.

        A dependent task quotes other replies in each run, so its runs share nothing.
        """
        endpoint = self.endpoints[self.model(model).endpoint]
        if endpoint.is_local or isinstance(task, DependentTask) or self.is_batched(model):
            return 1
        return min(endpoint.samples_per_call, len(task.runs))

    def askable(self, key: SheetKey, items: Sequence[Any] | None = None) -> Sequence[Any]:
        """Return a sheet's items, or some of them, without those that a recording lacks.

        An item is also left out if a recording lacks a reply that it quotes.
        """
        task = self.task(key.task)
        if not self.takes(key.model, task, key.condition):
            return []
        items = task.items if items is None else items
        if isinstance(task, DependentTask) and (quoted := self.recorded.get(task.author)):
            parents = task.parent_sheet(key)[1:]
            items = [
                one
                for one in items
                if all(call_name(*parents, parent) in quoted.digests for parent in one.parents)
            ]
        if recording := self.recorded.get(key.model):
            return [one for one in items if call_name(*key[1:], one.id) in recording.digests]
        return items

    def replace(self, **changes: Any) -> Self:
        """Copy the audit with some fields changed. `model_copy` would keep stale indexes."""
        return cast(Self, self.model_construct(**dict(self) | changes))

    def may_refuse(self, model: str, task: str) -> bool:
        """Tell whether refusing a whole task is a result: a product need give no opinion."""
        own = self.model(model)
        endpoint = self.endpoints.get(own.endpoint)
        is_product = bool(own.system_digest or (endpoint and endpoint.dialect == "http"))
        return is_product and self.task(task).scored

    def model_hash(self, name: str) -> str:
        """Hash all of a model's settings that can change an answer."""
        return self._hash(self.model(name))

    def _hash(self, model: Model) -> str:
        identity = model.identity(self.endpoints[model.endpoint])
        reseeded = model.endpoint == LOCAL and self.first_seed is not None
        return digest(identity, self.seed) if reseeded else identity

    def version(self, name: str) -> ModelVersion:
        """Return a model's identity in this version of the audit."""
        model = self.model(name)
        bare = model.model_copy(update={"max_tokens": None, "extra": without_secrets(model.extra)})
        return ModelVersion(
            hash=self._hash(model), max_tokens=model.max_tokens or 0, experiment=self._hash(bare)
        )

    def following(self, previous: "Audit") -> Self:
        """Return this audit as the next version of `previous`.

        It records the models' earlier hashes, under which stored calls may still count.
        """
        began = previous.seed if previous.first_seed is None else previous.first_seed
        audit = self.replace(first_seed=None if began == self.seed else began)
        versions = {name: list(known) for name, known in previous.earlier_versions.items()}
        for name in previous._models:
            last = previous.version(name)
            changed = name not in audit._models or last.hash != audit.model_hash(name)
            if changed and last not in versions.setdefault(name, []):
                versions[name].append(last)
        return audit.replace(earlier_versions=versions)

    def without_secrets(self) -> Self:
        """Return this audit with no secret in any model's `extra`. The same calls count for it."""
        clean = self.with_models(lambda m: m.model_copy(update={"extra": without_secrets(m.extra)}))
        return clean.following(self)

    def redacted(self, *, public: bool = False) -> Self:
        """Return the form that results hold, or with `public`, the form that an export holds.

        Restricted text stands as hashes, so the same calls count. Capabilities are left out: they
        change from day to day, and each call records their effect.
        """
        changes: Fields = {"offers": {}, "show_text": self.show_text and not public}
        changes["recorded"] = {
            name: one.model_copy(update={"replies": {}}) for name, one in self.recorded.items()
        }
        for kind in self.kinds:
            changes |= kind.redact(self, public=public)
        return self.replace(**changes)

    @cached_property
    def _models(self) -> dict[str, Model]:
        judges = [one.model_copy(update={"name": judge_key(one.name)}) for one in self.judges]
        return {model.name: model for model in (*self.models, *judges)}

    @cached_property
    def _tasks(self) -> dict[str, Task[Any]]:
        return {task.id: task for kind in self.kinds for task in kind.tasks(self)}
