"""Finds the files of a model and of its adapter, and names their revision."""

import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from polaudit.core.errors import InputError
from polaudit.providers.local import adapters, files
from polaudit.providers.local.scheduler import Weights

if TYPE_CHECKING:
    from polaudit.providers.local.hub import Snapshot

_BESIDE = "adapter"  # stands for the base's revision where both lie in one place
_ADAPTED = re.compile(rf"([0-9a-f]{{32,}})\+([0-9a-f]{{32,}}|{_BESIDE})")


@dataclass(frozen=True)
class Pinned:
    """A model's files, fixed at one revision."""

    revision: str
    weights: Weights
    snapshots: list["Snapshot"]  # what comes from the hub
    has_chat_template: bool


@dataclass(frozen=True)
class _Location:
    """A user's folder, or a repository's folder in the hub's cache."""

    folder: Path
    present: set[str]
    revision: str
    snapshot: "Snapshot | None" = None


def pin(model: str, revision: str | None, home: Path) -> Pinned:
    """Find a model's files and fix their revision, which is `ADAPTER+BASE` with an adapter.

    Args:
        model: A hub id, or a folder.
        revision: The revision that the audit asks for, if any.
        home: What a relative folder starts from.

    Raises:
        InputError: If the model cannot be found or run.
    """
    _require(model, "torch", "transformers")
    earlier = _ADAPTED.fullmatch(revision or "")
    own = base = _find(model, earlier[1] if earlier else revision, home)
    revision, adapter = own.revision, None
    if adapters.has_adapter(own.present):
        _require(model, "peft")
        if adapters.is_alone(own.present):
            base = _find_base(model, own, earlier[2] if earlier else None, home)
        revision += f"+{_BESIDE if base is own else base.revision}"
        adapter = own.folder
    places = [own] if base is own else [own, base]
    hashes = tuple((one.folder, one.revision) for one in places if not one.snapshot)
    snapshots = [one.snapshot for one in places if one.snapshot]
    tokenizer = base if own.present.isdisjoint(files.VOCABULARIES) else own
    is_chat = files.has_chat_template(model, tokenizer.folder, tokenizer.present)
    return Pinned(revision, Weights(model, base.folder, adapter, hashes), snapshots, is_chat)


def _find(model: str, revision: str | None, home: Path) -> _Location:
    if not (model.startswith((".", "/", "~/")) or (home / model).is_dir()):
        from polaudit.providers.local import hub

        snapshot = hub.find(model, revision)
        return _Location(snapshot.folder, set(snapshot.sizes), snapshot.commit, snapshot)
    folder = (home / Path(model).expanduser()).resolve()
    try:
        present = files.names_in(folder)
        adapters.check(model, folder, present)
        return _Location(folder, present, files.content_hash(folder))
    except OSError as error:
        raise InputError(
            f"The model {model} cannot be read from {folder}: {error.strerror}. "
            "Give the folder that `save_pretrained` wrote as its `id`."
        ) from error


def _find_base(model: str, adapter: _Location, revision: str | None, home: Path) -> _Location:
    name, named_revision = adapters.base_of(model, adapter.folder)
    where = f"`base_model_name_or_path` in its {files.ADAPTER_CONFIG}"
    if not (home / name).is_dir() and (adapter.folder / name).is_dir():
        home = adapter.folder
    try:
        base = _find(name, revision or named_revision, home)
    except InputError as error:
        raise InputError(
            f"The adapter {model} needs the base model that {where} names. {error}"
        ) from error
    if adapters.has_adapter(base.present):
        raise InputError(
            f"The adapter {model} belongs on {name}, which holds an adapter itself. Set {where} "
            "to a model without one, merging that adapter first if both should apply."
        )
    return base


def _require(model: str, *packages: str) -> None:
    if not all(map(importlib.util.find_spec, packages)):
        raise InputError(
            f"The model {model} is on the `local` endpoint, which needs the `local` extra. "
            'In a clone of polaudit, run: pip install ".[local]"'
        )
