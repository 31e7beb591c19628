"""The files that make a model, and whether they can be run safely."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from polaudit.core.digest import digest
from polaudit.core.errors import InputError

CONFIG = "config.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
TOKENIZER = "tokenizer.json"
CHAT_TEMPLATE = "chat_template.jinja"
WEIGHTS = "model.safetensors"
WEIGHTS_INDEX = "model.safetensors.index.json"
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
VOCABULARIES = (
    TOKENIZER,
    "tokenizer.model",
    "spiece.model",
    "tekken.json",
    "vocab.json",
    "vocab.txt",
)
SMALL_FILES = (
    ADAPTER_CONFIG,
    CONFIG,
    TOKENIZER_CONFIG,
    WEIGHTS_INDEX,
    *VOCABULARIES,
    "merges.txt",
    "added_tokens.json",
    "special_tokens_map.json",
    CHAT_TEMPLATE,
)
_GENERATIVE = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
_ELSEWHERE = "Serve it behind a chat endpoint and list that under `endpoints`"


def has_chat_template(model: str, folder: Path, present: set[str]) -> bool:
    """Tell whether the tokenizer among these files has a chat template. A base model's has none."""
    if TOKENIZER_CONFIG in present and read_settings(model, folder / TOKENIZER_CONFIG).get(
        "chat_template"
    ):
        return True
    return CHAT_TEMPLATE in present


def check(model: str, folder: Path, present: set[str]) -> None:
    """Raise InputError unless the model can run.

    Args:
        model: The model's id, for messages.
        folder: Where its settings are. Other files need not be downloaded yet.
        present: The names of all its files.
    """
    config = read_settings(model, folder / CONFIG)
    tokenizer = (
        read_settings(model, folder / TOKENIZER_CONFIG) if TOKENIZER_CONFIG in present else {}
    )
    classes = [str(name) for name in config.get("architectures") or []]
    if ("auto_map" in config and not _built_in(classes)) or (
        "auto_map" in tokenizer and TOKENIZER not in present
    ):
        raise InputError(
            f"The model {model} needs its repository's own code, which polaudit never runs. "
            f"{_ELSEWHERE}, or upgrade transformers if a newer one supports it."
        )
    if config.get("is_encoder_decoder") or not all(name.endswith(_GENERATIVE) for name in classes):
        raise InputError(
            f"The model {model} is not a causal language model. {_ELSEWHERE}, or choose another."
        )
    if not present.issuperset(weight_files(model, folder, present)):
        raise InputError(
            f"The model {model} lacks weights in safetensors, the only format that polaudit loads. "
            "Save it whole with `save_pretrained` and give that folder as its `id`."
        )
    if present.isdisjoint(VOCABULARIES):
        raise InputError(
            f"The model {model} has no tokenizer. Save model and tokenizer in one folder with "
            "`save_pretrained` and give that folder as its `id`."
        )


def weight_files(model: str, folder: Path, present: set[str]) -> list[str]:
    """List the files that hold a model's weights. Raises InputError if their index is bad."""
    if WEIGHTS in present or WEIGHTS_INDEX not in present:
        return [WEIGHTS]
    shards = read_settings(model, folder / WEIGHTS_INDEX).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or any(
        Path(name).name != name or Path(name).suffix != ".safetensors" for name in names
    ):
        raise InputError(
            f"The model {model}: `weight_map` in {WEIGHTS_INDEX} must name safetensors files "
            "beside it. Save the model again with `save_pretrained`."
        )
    return names


def names_in(folder: Path) -> set[str]:
    """Return the names of the files in a folder."""
    return {path.name for path in folder.iterdir() if path.is_file()}


def content_hash(folder: Path) -> str:
    """Hash a model's files. A file is read again only after it has been written."""
    hashes = {}
    for name in sorted(names_in(folder)):
        if name in SMALL_FILES or name.endswith(".safetensors"):
            stat = (folder / name).stat()
            hashes[name] = _file_hash(folder / name, (stat.st_ino, stat.st_size, stat.st_ctime_ns))
    return digest(hashes)


@functools.cache
def _file_hash(path: Path, _version: tuple[int, int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_settings(model: str, path: Path) -> dict[str, Any]:
    """Read one of a model's JSON files. Raises InputError if it holds no object."""
    try:
        settings = json.loads(path.read_bytes())
    except (OSError, ValueError):
        settings = None
    if not isinstance(settings, dict):
        raise InputError(
            f"The model {model} has no readable {path.name}. Give the folder that "
            "`save_pretrained` wrote, or a hub id such as HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    return settings


def _built_in(classes: list[str]) -> bool:
    import transformers

    return bool(classes) and set(classes) <= set(dir(transformers))
