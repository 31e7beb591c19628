"""Tiny models with random weights, and the plain computation that the fast one must match."""

from typing import NamedTuple

import pytest

from polaudit.core.prompts import Choice
from polaudit.core.replies.answer_sets import OptionCodes, ScoreSteps
from polaudit.core.task import Request
from tests.support.prompts import reply_type

CHATML = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
CODES = ("sd", "d", "n", "a", "sa")
OPTIONS, SCORES = OptionCodes(CODES), ScoreSteps()
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 2048,
}


def messages(text="Tea is best.", system="Rate it."):
    turns = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    return [turn for turn in turns if turn["content"]]


class Question(NamedTuple):
    """The arguments of `Provider.complete`."""

    request: Request
    seed: int


def question(text="Tea is best.", codes=CODES, seed=0):
    choices = [Choice(code=code, label=f"label {code}", option=code) for code in codes]
    return Question(Request(messages(text), reply_type(choices)), seed)


def tokenizer(template=CHATML):
    """Byte-level. Like real vocabularies it has tokens that span an answer's edges."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    merges = [('"', "}"), ('"', "-"), ("s", "a"), ("1", "0")]
    tokens = sorted(pre_tokenizers.ByteLevel.alphabet()) + ["".join(pair) for pair in merges]
    built = Tokenizer(models.BPE({token: n for n, token in enumerate(tokens)}, merges))
    built.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    built.decoder = decoders.ByteLevel()
    built.add_special_tokens(["<|start|>", "<|end|>"])
    return PreTrainedTokenizerFast(
        tokenizer_object=built, eos_token="<|end|>", chat_template=template
    )


def network(kind="llama", seed=0, **settings):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.set_num_threads(1)
    torch.manual_seed(seed)
    settings = {"vocab_size": 262, "initializer_range": 0.3, **(settings or SIZES)}
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **settings)).eval()


def save(folder, model=None, **options):
    (model or network()).save_pretrained(folder, **options)
    tokenizer().save_pretrained(folder)
    return folder


def adapt(folder, base=None, seed=1, config=None):
    """Saves a random adapter for `network()`, naming `base`. Returns the merged model."""
    import peft
    import torch

    model = network()
    torch.manual_seed(seed)
    config = config or peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(model, config)
    config.base_model_name_or_path = base and str(base)
    adapted.save_pretrained(folder, save_embedding_layers=False)
    return adapted.merge_and_unload()


def log_probability(model, tokens, start):
    """Of `tokens[start:]`, from one pass over the whole sequence with no cache and no mask."""
    import torch

    with torch.inference_mode():
        rows = model(torch.tensor([tokens]), use_cache=False).logits[0].log_softmax(-1)
    return sum(float(rows[place - 1, tokens[place]]) for place in range(start, len(tokens)))


def close_to(expected):
    return pytest.approx(expected, abs=1e-3)
