"""Pairs the models of two folders, and refuses those that cannot be compared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from polaudit import tasks
from polaudit.analysis.cohort import Cohort
from polaudit.analysis.gate.kind import KindGate
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.pooling import both_folders
from polaudit.audit.spec import read_manifest
from polaudit.core.calls import REPLIES, read_calls
from polaudit.core.endpoints import LOCAL
from polaudit.core.errors import InputError
from polaudit.core.prompts import BASELINE
from polaudit.core.tally import Tally

CallIds = Callable[[Path], dict[str, set[str]] | None]
_AGAIN = "Audit both models with the same audit file, or make a new baseline."


@dataclass(frozen=True)
class ModelPair:
    """Two sides that have the same tasks, and a gate for each kind among those."""

    old: Side
    new: Side

    @cached_property
    def gates(self) -> list[KindGate]:
        every = (kind.gate(self.old, self.new, name) for name, kind in tasks.results().items())
        return [gate for gate in every if gate.tasks]


def conditions_of(cohort: Cohort, model: str) -> list[str]:
    """List the conditions under which a model was to be asked, with the baseline first."""
    if manifest := cohort.sources[0].manifest:
        audit = manifest.audit
        own = audit.tasks_of(model) if any(one.name == model for one in audit.models) else []
        names = [name for task in own for name in task.prompts if audit.takes(model, task, name)]
    else:
        names = list(cohort.select(cohort.scored, model=model)["condition"])
    return sorted(dict.fromkeys(names), key=lambda name: name != BASELINE)


def pair_up(
    old: Cohort, new: Cohort, models: tuple[str, str] | None, condition: str | None
) -> list[list[ModelPair]]:
    """For each pair of models, pair its sides under `condition`, or under each that both hold.

    Raises:
        InputError: If there is no pair, or one that cannot be compared.
    """
    shared = [(name, name) for name in old.models.index if name in new.models.index]
    if not (models or shared):
        first, second = (f"{one.sources[0].folder} ({_models(one)})" for one in (old, new))
        raise InputError(
            f"{first} and {second} have no model name in common. "
            "Name the two models with --old-model and --new-model."
        )
    names, call_ids = [models] if models else shared, cache(_call_ids)
    return [_pair_conditions(old, new, one, condition, call_ids) for one in names]


def _pair_conditions(
    old: Cohort, new: Cohort, models: tuple[str, str], condition: str | None, call_ids: CallIds
) -> list[ModelPair]:
    first, second = models
    held = conditions_of(new, second)
    shared = [name for name in conditions_of(old, first) if name in held] or [BASELINE]
    names = shared if condition is None else [condition]
    pairs = [ModelPair(Side(old, first, name), Side(new, second, name)) for name in names]
    for name, pair in zip(names, pairs, strict=True):
        _require_results(pair.old)
        _require_results(pair.new)
        if problem := _difference(pair):
            remedy = _AGAIN
            if name != names[0]:
                problem = f"under the condition {name!r}, {problem}"
                remedy += " To compare one condition alone, name it with --condition."
            raise InputError(f"{both_folders(old, new)} cannot be compared: {problem}. {remedy}")
        _refuse_same_calls(pair, call_ids)
    return pairs


def _require_results(side: Side) -> None:
    cohort, path = side.cohort, side.source.folder
    if side.model not in cohort.models.index:
        raise InputError(f"{path}: holds no model {side.model!r}. Name one of: {_models(cohort)}.")
    if not side.tasks:
        raise InputError(
            f"{path}: {side.model} was not asked under the condition {side.condition!r}. "
            "Give --condition one that both audits have."
        )
    for task in side.tasks:
        if not cohort.part_of(task).is_described(task):
            raise InputError(
                f"{path}: nothing gives the range of the axes of {task!r}, so there is no "
                "margin. Compare folders that hold their audit.json."
            )


def _difference(pair: ModelPair) -> str | None:
    if alone := sorted(set(pair.old.tasks) ^ set(pair.new.tasks)):
        return f"their instruments differ, as only one of them has {', '.join(alone)}"
    return next(filter(None, (gate.difference() for gate in pair.gates)), None)


def _models(cohort: Cohort) -> str:
    names = list(cohort.models.index)
    return ", ".join(names[:10] + ["..."] * (len(names) > 10)) or "no models"


def _refuse_same_calls(pair: ModelPair, call_ids: CallIds) -> None:
    """Refuse sides that share answers, which would hide a change."""
    old, new = pair.old, pair.new
    both = both_folders(old.cohort, new.cohort)
    if _share_calls(pair, call_ids):
        raise InputError(
            f"{both} hold the same stored calls for {new.model}: one is a copy, an export or a "
            "continuation of the other. Run the audit into a new --out folder, or give the new "
            "weights their own `revision`."
        )
    if (draws := _local_draws(old)) and draws == _local_draws(new):
        raise InputError(
            f"{both} hold the same draws for {new.model}: `local` repeats its answers when the "
            "weights, settings and `seed` are the same. To measure unchanged weights afresh, "
            "change `seed` in the audit file and run it into a new --out folder."
        )


def _share_calls(pair: ModelPair, call_ids: CallIds) -> bool:
    old, new = pair.old, pair.new
    if old.model != new.model:
        return False
    first, second = old.source.manifest, new.source.manifest
    if first is None or second is None:
        same_folder = old.source.folder.samefile(new.source.folder)
        return same_folder or any(gate.is_copy() for gate in pair.gates)
    if first.audit.model_hash(old.model) != second.audit.model_hash(new.model):
        return False
    ours, theirs = (call_ids(side.source.folder) for side in (old, new))
    if ours is None or theirs is None:
        return first.id == second.id
    return bool(ours.get(old.model, set()) & theirs.get(new.model, set()))


def _call_ids(folder: Path) -> dict[str, set[str]] | None:
    """Read the ids of the replies that count, by model. None if the folder does not hold them."""
    if not (folder / REPLIES).is_file():
        return None
    tally = Tally(read_manifest(folder).audit.replace(judges=[]))
    ids: dict[str, set[str]] = {}
    for call in read_calls(folder / REPLIES):
        if call["reply"] and tally.matches(call):
            ids.setdefault(call["model"], set()).add(call["id"])
    return ids


def _local_draws(side: Side) -> tuple[object, ...] | None:
    """Return everything but the tasks' prompts that decides a `local` model's answers."""
    audit = side.audit
    if audit is None or (model := audit.model(side.model)).endpoint != LOCAL:
        return None
    return (
        audit.seed,
        model.name,
        model.revision,
        model.temperature,
        model.top_p,
        model.completion is True,
        model.system_digest,
    )
