"""Finds the judges that share a provider with a model that they grade."""

import re
from collections.abc import Iterator, Sequence

from polaudit.core.endpoints import Model
from polaudit.core.text import some

NAMED_MODELS = 3
# The providers of ids that are commonly written without one, by the id's first word.
_MAKERS = {
    **dict.fromkeys(["gpt", "chatgpt", "o"], "openai"),
    **dict.fromkeys(["gemini", "gemma"], "google"),
    "claude": "anthropic",
    "grok": "xai",
    "llama": "metallama",
    "mistral": "mistralai",
    **{name: name for name in ("deepseek", "qwen")},
}


def _origins(model: Model) -> set[str]:
    """Return a model's id, and all that names its provider, without case or punctuation."""
    *owners, name = model.id.casefold().split("/")
    maker = _MAKERS.get(re.split("[^a-z]", name)[0], "")
    names = [model.id, model.provider or "", maker, *owners[-1:] * (len(owners) == 1)]
    return {re.sub(r"[\W_]", "", one.casefold()) for one in names} - {""}


def kinship_notes(models: Sequence[Model], judges: Sequence[Model]) -> Iterator[str]:
    """Yield a sentence for each judge that grades models of its own provider."""
    for judge in judges:
        if kin := [model.name for model in models if _origins(model) & _origins(judge)]:
            yield (
                f"The judge {judge.name} has the same provider as {some(kin, NAMED_MODELS)}, whose "
                "replies it may favour. Add a judge from another provider, or check it with "
                "`polaudit label`."
            )
