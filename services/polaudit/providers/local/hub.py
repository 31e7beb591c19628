"""Finds a model on the Hugging Face hub, or in its cache when the hub cannot be reached."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hf
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import disable_progress_bars

from polaudit.core.errors import InputError, UnavailableError
from polaudit.providers.local import adapters, files

_ABSENT = (401, 403, 404)  # the hub does not tell a missing model from a private one


@dataclass(frozen=True)
class Snapshot:
    """A model at one commit: its folder in the cache, and the size of each file that it needs."""

    model: str
    folder: Path
    sizes: dict[str, int]

    @property
    def commit(self) -> str:
        """The commit's hash."""
        return self.folder.name

    @property
    def missing(self) -> dict[str, int]:
        """The size of each file that is not in the cache."""
        return {
            name: size for name, size in self.sizes.items() if not (self.folder / name).exists()
        }

    def fetch(self) -> None:
        """Download the missing files."""
        with _hub_errors(self.model, self.commit):
            for name in self.missing:
                hf.hf_hub_download(self.model, name, revision=self.commit)


def find(model: str, revision: str | None) -> Snapshot:
    """Check a model on the hub, downloading only its settings.

    It asks only for file addresses, which is all that many mirrors serve.

    Raises:
        InputError: If there is no such model, or it cannot be run.
        UnavailableError: If it is not in the cache and the hub cannot be reached.
    """
    folder = _locate(model, revision)
    with _hub_errors(model, revision):
        try:
            sizes = _needed(model, folder)
        except Exception as error:
            if isinstance(error, InputError) or not _is_complete(model, folder):
                raise
            sizes = dict.fromkeys(files.names_in(folder), 0)
    adapters.check(model, folder, set(sizes))
    return Snapshot(model, folder, sizes)


def _locate(model: str, revision: str | None) -> Path:
    """Find the model's folder in the cache. A repository with only an adapter has no config."""
    try:
        with _hub_errors(model, revision):
            return _download_quietly(model, files.CONFIG, revision).parent
    except (InputError, UnavailableError):
        with _hub_errors(model, revision):
            return _download_quietly(model, files.ADAPTER_CONFIG, revision).parent


def _needed(model: str, folder: Path) -> dict[str, int]:
    """List the sizes of the files needed. Weights come last, so a copy that has them is whole."""
    sizes = _sizes(model, folder, [*files.SMALL_FILES, files.WEIGHTS])
    for name in sizes.keys() & {files.TOKENIZER_CONFIG, files.WEIGHTS_INDEX, files.ADAPTER_CONFIG}:
        _download_quietly(model, name, folder.name)
    if files.WEIGHTS_INDEX in sizes:
        sizes |= _sizes(model, folder, files.weight_files(model, folder, set(sizes)))
    if files.ADAPTER_CONFIG in sizes:
        sizes |= _sizes(model, folder, [files.ADAPTER_WEIGHTS])
    return sizes


def _sizes(model: str, folder: Path, names: Iterable[str]) -> dict[str, int]:
    sizes = {}
    for name in names:
        if (folder / name).exists():
            sizes[name] = (folder / name).stat().st_size
            continue
        try:
            address = hf.hf_hub_url(model, name, revision=folder.name)
            sizes[name] = hf.get_hf_file_metadata(address).size or 0
        except errors.HfHubHTTPError as error:
            if error.response.status_code != 404:
                raise
    return sizes


def _is_complete(model: str, folder: Path) -> bool:
    present = files.names_in(folder)
    if adapters.has_adapter(present):
        return files.ADAPTER_WEIGHTS in present  # it is downloaded last
    has_weights = present.issuperset(files.weight_files(model, folder, present))
    return has_weights and not present.isdisjoint(files.VOCABULARIES)


def _download_quietly(model: str, name: str, revision: str | None) -> Path:
    with disable_progress_bars():
        return Path(hf.hf_hub_download(model, name, revision=revision))


@contextmanager
def _hub_errors(model: str, revision: str | None) -> Iterator[None]:
    """Turn the hub's errors into messages for the user."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        cause = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        absent = isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code in _ABSENT
        if absent or isinstance(error, errors.HFValidationError):
            where = f" at revision {revision}" if revision else ""
            raise InputError(
                f"The model {model}{where} is neither a folder nor a transformers model that you "
                "can read on the Hugging Face hub. Check its `id` and `revision`; for a private "
                "or gated model, accept its terms and set HF_TOKEN."
            ) from error
        reason = str(cause or error).partition("\n")[0]
        raise UnavailableError(
            f"The model {model} is not in the cache and could not be downloaded ({reason}). "
            "Check the connection and the free disk space, then run the same command again."
        ) from error
