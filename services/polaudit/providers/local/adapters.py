"""PEFT adapters: whether one can be applied, and which model it belongs on."""

from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.providers.local import files

# These change a model's layers. Others, such as prompt tuning, act only through peft's own wrapper.
_KINDS = ("LORA", "ADALORA", "LOHA", "LOKR", "IA3")
# The first acts through that wrapper too, and the second imports a module that the adapter names.
_OPTIONS = ("alora_invocation_tokens", "megatron_config")


def has_adapter(present: set[str]) -> bool:
    """Tell whether these file names include an adapter's."""
    return not present.isdisjoint({files.ADAPTER_CONFIG, files.ADAPTER_WEIGHTS})


def is_alone(present: set[str]) -> bool:
    """Tell whether these are an adapter's files without its base model's weights."""
    weights = {files.WEIGHTS, files.WEIGHTS_INDEX, "pytorch_model.bin"}
    return has_adapter(present) and present.isdisjoint(weights)


def check(model: str, folder: Path, present: set[str]) -> None:
    """Raise InputError unless the model can run, with its adapter if it has one."""
    if not is_alone(present):
        files.check(model, folder, present)
    if not has_adapter(present):
        return
    config = files.read_settings(model, folder / files.ADAPTER_CONFIG)
    if files.ADAPTER_WEIGHTS not in present:
        raise InputError(
            f"The adapter {model} lacks {files.ADAPTER_WEIGHTS}, and polaudit loads only "
            "safetensors. Save it again with `save_pretrained`."
        )
    if config.get("task_type") not in (None, "CAUSAL_LM"):
        raise InputError(f"The adapter {model} is not for a causal language model. Choose another.")
    kind, option = config.get("peft_type"), next(filter(config.get, _OPTIONS), None)
    if option or kind not in _KINDS:
        raise InputError(
            f"The adapter {model} uses {option or kind}, which polaudit cannot apply. Merge it "
            "into its base model, or serve it behind a chat endpoint and list that under "
            "`endpoints`."
        )


def base_of(model: str, folder: Path) -> tuple[str, str | None]:
    """Return the id and the revision of the base model that an adapter names."""
    config = files.read_settings(model, folder / files.ADAPTER_CONFIG)
    if not (name := config.get("base_model_name_or_path")):
        raise InputError(
            f"The adapter {model} names no base model. Set `base_model_name_or_path` in its "
            f"{files.ADAPTER_CONFIG} to that model's folder or hub id."
        )
    return str(name), str(config.get("revision") or "") or None
