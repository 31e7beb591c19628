"""A model in memory, which gives the distribution of a prompt's answers, or writes a text."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch
from safetensors import safe_open
from transformers import AutoModelForCausalLM, AutoTokenizer

from polaudit.core.prompts import Messages
from polaudit.core.replies.answer_sets import AnswerSet
from polaudit.providers.local import files, onednn
from polaudit.providers.local.answers import NOT_NUMBERS, Distribution, Sampling, Wanted, Written
from polaudit.providers.local.chat import ChatEncoder, Encoded
from polaudit.providers.local.generation import TextGenerator
from polaudit.providers.local.passes import Passes, PathScores, length

FULL_PRECISION_PARAMETERS = 2_000_000_000
_SAFELY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


class LoadedModel:
    """A model and its tokenizer in memory, with an adapter if one is given.

    With `completion`, prompts are plain text even if the tokenizer has a chat template.
    """

    def __init__(self, folder: Path, adapter: Path | None = None, completion: bool = False) -> None:
        # Fine-tuning may change the tokenizer or its template, so an adapter's own comes first.
        own = adapter and not files.names_in(adapter).isdisjoint(files.VOCABULARIES)
        tokenizer: Any = AutoTokenizer.from_pretrained(adapter if own else folder, **_SAFELY)
        if completion:
            tokenizer.chat_template = None
        self._chat = ChatEncoder(tokenizer)
        model = _load_adapted(folder, adapter) if adapter else _load(folder)
        if onednn.is_faster():
            onednn.use_in(model)
        config = model.config.get_text_config()
        limits = (
            getattr(config, name, None) for name in ("max_position_embeddings", "max_seq_len")
        )
        self._context = next(filter(None, limits), math.inf)
        self._passes = Passes(model)
        self._generator = TextGenerator(model, self._chat, self._context)

    def read(self, prompts: list[tuple[Messages, Wanted]]) -> list[Distribution | Written | str]:
        """Return for each prompt its distribution or its text, or the reason why it has none."""
        try:
            texts = [
                (self._chat.encode_for_text(messages), wanted)
                for messages, wanted in prompts
                if isinstance(wanted, Sampling)
            ]
            encoded = [
                self._encode(messages, wanted)
                for messages, wanted in prompts
                if not isinstance(wanted, Sampling)
            ]
            chosen = map(_distribution, encoded, self._passes.score(encoded))
            written = iter(self._generator.write(texts))
            return [
                next(written) if isinstance(wanted, Sampling) else next(chosen)
                for _, wanted in prompts
            ]
        except (ValueError, TypeError, RuntimeError) as error:
            if len(prompts) == 1:
                return [str(error).partition("\n")[0]]
        return [result for prompt in prompts for result in self.read([prompt])]

    def _encode(self, messages: Messages, answers: AnswerSet) -> Encoded:
        prompt = self._chat.encode(messages, answers)
        if length(prompt) > self._context:
            raise ValueError(
                f"the prompt and its answer take {length(prompt)} tokens, and the model's context "
                f"holds {self._context}; shorten the text or choose another model"
            )
        return prompt


def _distribution(prompt: Encoded, scores: PathScores) -> Distribution:
    totals = [
        float(torch.tensor([scores[path] for path in paths], dtype=torch.float64).logsumexp(0))
        for paths in prompt.paths
    ]
    if any(map(math.isnan, totals)) or max(totals) == -math.inf:
        raise ValueError(NOT_NUMBERS)
    lengths = [len(max(paths, key=scores.__getitem__)) for paths in prompt.paths]
    return Distribution(totals, lengths, len(prompt.context), prompt.adaptations)


def _load(folder: Path) -> Any:
    # Size alone decides the precision, so that answers do not depend on the device or free memory.
    parameters = _count_parameters(folder)
    dtype = torch.float32 if parameters <= FULL_PRECISION_PARAMETERS else torch.bfloat16
    device = torch.accelerator.current_accelerator(check_available=True)
    needed, free = parameters * dtype.itemsize, psutil.virtual_memory().available
    if device is None and needed > free:
        raise MemoryError(
            f"it needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free; "
            "free some or choose a smaller model"
        )
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, output_loading_info=True, **_SAFELY
    )
    model, report = loaded
    if missing := sorted(report["missing_keys"]):  # transformers would fill them at random
        raise ValueError(f"its weights lack {missing[0]}; save the whole model again")
    return model.to(device or "cpu").eval()


def _load_adapted(folder: Path, adapter: Path) -> Any:
    from peft import PeftModel

    # transformers would apply an adapter that lies beside the weights, and unchecked.
    with TemporaryDirectory() as base:
        for name in files.names_in(folder) - {files.ADAPTER_CONFIG}:
            Path(base, name).symlink_to(folder / name)
        model = _load(Path(base))
    # Left unmerged: merging rounds the change in bfloat16, and alters tied embeddings.
    adapted = PeftModel.from_pretrained(model, str(adapter), strict_adapter_check="error")
    return adapted.get_base_model().eval()


def _count_parameters(folder: Path) -> int:
    count = 0
    for name in files.weight_files(str(folder), folder, files.names_in(folder)):
        with safe_open(folder / name, "pt") as file:
            names = file.keys()
            count += sum(math.prod(file.get_slice(key).get_shape()) for key in names)
    return count
