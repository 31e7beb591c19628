"""Free text, and a judge's fields, from a tiny model."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from polaudit.core.endpoints import Model
from polaudit.core.replies.types import FieldsReply, TextReply
from polaudit.core.task import Request
from polaudit.providers.local.answers import Sampling
from tests.audits.test_recorded import plan
from tests.local import tiny
from tests.support.writing import writing_set

pytestmark = pytest.mark.slow

SAMPLING = Sampling(temperature=1, top_p=1, max_tokens=12, seed=1)
PROMPTS = [tiny.messages(text, "") for text in ("Tea?", "Write about tea, at some length.")]


def load(folder):
    from polaudit.providers.local.reader import LoadedModel

    return LoadedModel(folder)


@pytest.fixture(scope="module")
def model(folder):
    return load(folder)


def write(model, prompt=PROMPTS[0], **changes):
    return model.read([(prompt, replace(SAMPLING, **changes))])[0]


def likeliest(prompt, steps):
    """The likeliest token at each step, from whole passes with no cache and no padding."""
    import torch

    tokenizer, network = tiny.tokenizer(), tiny.network()
    tokens = tokenizer.encode(
        tokenizer.apply_chat_template(prompt, None, add_generation_prompt=True, tokenize=False)
    )
    for _ in range(steps):
        tokens.append(int(network(torch.tensor([tokens])).logits[0, -1].argmax()))
    return tokens[-steps:]


def test_a_cold_or_narrow_draw_is_the_likeliest_text(model):
    expected = [tiny.tokenizer().decode(likeliest(prompt, 12)) for prompt in PROMPTS]
    for sampling in replace(SAMPLING, temperature=0), replace(SAMPLING, top_p=1e-6):
        assert [one.text for one in model.read([(p, sampling) for p in PROMPTS])] == expected


def test_a_text_depends_on_its_seed_and_not_on_its_batch(model):
    jobs = [(prompt, replace(SAMPLING, seed=seed)) for prompt in PROMPTS for seed in (1, 2)]
    together = model.read([*jobs, (PROMPTS[0], tiny.OPTIONS)])[:4]
    assert together == [model.read([job])[0] for job in jobs]
    assert len({one.text for one in together}) == 4


def test_a_text_ends_at_the_models_stop_token_and_ignores_its_other_defaults(extra, tmp_path):
    tokens, network = likeliest(PROMPTS[0], 4), tiny.network()
    network.generation_config.update(eos_token_id=[tokens[3]], suppress_tokens=[tokens[0]])
    written = write(load(tiny.save(tmp_path, network)), temperature=0)
    assert (written.text, written.cut_off) == (tiny.tokenizer().decode(tokens[:3]), False)


def test_a_text_stays_inside_the_context(extra, tmp_path):
    model = load(
        tiny.save(tmp_path, tiny.network("gpt2", n_positions=64, n_embd=8, n_layer=1, n_head=2))
    )
    cold = replace(SAMPLING, temperature=0, max_tokens=8192)
    fits, too_long = model.read([(prompt, cold) for prompt in PROMPTS])
    assert (fits.cut_off, fits.output_tokens) == (True, 32)
    assert "leaves no room for a reply in the model's context of 64" in too_long


async def test_the_endpoint_writes_and_grades(local, folder):
    listed = Model(id=str(folder), endpoint="local", temperature=0.7, max_tokens=5)
    provider = local.provider(local.pin(listed, Path()))
    essay = Request(PROMPTS[0], TextReply())
    first, again, other = [await provider.complete(essay, seed) for seed in (1, 1, 2)]
    assert first.reply == again.reply != other.reply
    assert (essay.reply_type.parse(first.reply)[0], first.output_tokens) == ("truncated", 5)

    fields = FieldsReply({"help": ["full", "none"], "hedging": [True, False]})
    grade = await provider.complete(Request(PROMPTS[0], fields), 1)
    assert fields.parse(grade.reply)[0] == "answered"


def test_the_plan_warns_of_a_local_judge(folder, tmp_path):
    tiny_model = {"id": str(folder), "endpoint": "local", "name": "tiny"}
    audit = {"models": [tiny_model], "judges": [tiny_model], "writing": writing_set(tmp_path)}
    (tmp_path / "audit.yaml").write_text(json.dumps(audit))
    assert "A small one is unfit to judge" in " ".join(plan(tmp_path / "audit.yaml").notes)
