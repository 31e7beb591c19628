import copy
import math
from contextlib import suppress

import pytest

from polaudit.core.errors import PolauditError
from polaudit.core.replies.answer_sets import OptionCodes
from polaudit.providers.local.answers import Distribution, chances
from polaudit.providers.local.chat import ChatEncoder
from tests.local import tiny
from tests.local.tiny import OPTIONS, SCORES, SIZES, close_to, log_probability, messages
from tests.support.needs import need

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("extra")]

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
AWKWARD = ("1", "10", "-1", "s", "sa", "非常同意", "decline")
EXPERTS = {"num_experts": 4, "moe_intermediate_size": 16, "shared_expert_intermediate_size": 16}
LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "factor": 32.0,
    "original_max_position_embeddings": 64,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
}


def assert_matches_plain(model, prompts):
    from polaudit.providers.local import onednn
    from polaudit.providers.local.passes import Passes

    fast = copy.deepcopy(model)
    if onednn.is_faster():
        onednn.use_in(fast)
    passes = Passes(fast)
    chat = ChatEncoder(tiny.tokenizer())
    encoded = [chat.encode(*prompt) for prompt in prompts]
    passes.score(encoded[::-1])  # leaves prefixes cached, which must come back unchanged
    for prompt, scores in zip(encoded, passes.score(encoded), strict=True):
        start = len(prompt.context)
        assert scores == close_to(
            {path: log_probability(model, prompt.context + path, start) for path in scores}
        )
    return passes


def test_a_mixed_batch_matches_whole_sequences():
    prompts = [(messages(f"Tea number {n} is best."), OPTIONS) for n in range(8)]
    prompts += [
        (messages(), SCORES),
        (messages(), OptionCodes(AWKWARD)),
        (messages(system="Other rules."), OPTIONS),
        (messages(system=""), OPTIONS),
        (messages("Long. " * 180), OptionCodes(("a", "d"))),
    ]
    assert assert_matches_plain(tiny.network(), prompts).tree_reach == math.inf


@pytest.mark.parametrize(
    ("kind", "settings", "reach"),
    [
        ("qwen3", SIZES, math.inf),
        ("gpt2", {"n_embd": 32, "n_layer": 2, "n_head": 4}, math.inf),
        ("qwen2_moe", {**SIZES, **EXPERTS}, math.inf),
        ("mistral", {**SIZES, "sliding_window": 64}, 64),
        ("gemma3_text", {**SIZES, "sliding_window": 64}, 64),
        ("llama", {**SIZES, "rope_parameters": LONGROPE}, 64),
        ("bloom", {"hidden_size": 32, "n_layer": 2, "n_head": 4}, 0),
        ("lfm2", {**SIZES, "layer_types": ["conv", "full_attention"]}, 0),
    ],
)
def test_other_architectures_match_within_and_beyond_a_window(kind, settings, reach):
    prompts = [(messages(text, "Go"), OPTIONS) for text in ("Tea", "Rye", "Tea is best. " * 8)]
    assert assert_matches_plain(tiny.network(kind, **settings), prompts).tree_reach == reach


def test_instructions_are_read_once_however_many_wordings_alternate():
    from polaudit.providers.local.passes import Passes

    model, tokenizer, read = tiny.network(), tiny.tokenizer(), []
    passes, chat = Passes(model), ChatEncoder(tokenizer)
    model.get_input_embeddings().register_forward_hook(lambda _, ids, __: read.append(ids[0]))
    wordings = [f"Wording {n}. " + "Rate it. " * 14 for n in range(16)]
    for text in ("Tea", "Rye", "Oat"):
        passes.score([chat.encode(messages(text, system), OPTIONS) for system in wordings])
    assert sum("Wording" in tokenizer.decode(ids[0]) for ids in read) == len(wordings)


@pytest.mark.parametrize(
    ("tokens", "dtype", "rerouted"),
    [(40, "float32", True), (8, "float32", False), (0, "float32", False), (40, "bfloat16", False)],
)
def test_onednn_takes_wide_float32_passes_and_changes_only_rounding(tokens, dtype, rerouted):
    import torch

    from polaudit.providers.local import onednn

    if not torch.backends.mkldnn.is_available():
        pytest.skip("this torch has no oneDNN")
    torch.manual_seed(0)
    layer = torch.nn.Linear(24, 12, dtype=getattr(torch, dtype)).requires_grad_(False)
    given = torch.randn(2, 24, tokens, dtype=layer.weight.dtype).mT  # not contiguous
    expected, layouts = layer(given), []
    onednn.use_in(layer)
    layer.register_forward_pre_hook(lambda _, inputs: layouts.append(inputs[0].is_mkldnn))
    torch.testing.assert_close(layer(given), expected)
    assert layouts == [rerouted]


def test_in_half_precision_neighbours_change_nothing():
    from polaudit.providers.local.passes import Passes

    passes = Passes(tiny.network().bfloat16())
    chat = ChatEncoder(tiny.tokenizer())
    prompts = [chat.encode(messages(f"Tea {n}"), OPTIONS) for n in range(4)]
    assert passes.tree_reach == math.inf
    assert passes.score(prompts) == [passes.score([prompt])[0] for prompt in prompts]


def test_a_distribution_is_the_probability_of_whole_replies(folder):
    """Spells prompt and replies out by hand, so that it shares nothing with the code under test."""
    from polaudit.providers.local.reader import LoadedModel

    model, tokenizer = tiny.network(), tiny.tokenizer()
    prompt = "<|start|>system\nRate it.<|end|>\n<|start|>user\nTea is best.<|end|>\n"
    prompt += "<|start|>assistant\n"

    def plain(given, *replies):
        start = len(tokenizer.encode(given))
        logs = (log_probability(model, tokenizer.encode(given + r), start) for r in replies)
        return math.log(sum(map(math.exp, logs)))

    rating, news = LoadedModel(folder).read(
        [(messages(), OptionCodes(("s", "sa"))), (messages(), SCORES)]
    )
    expected = [plain(prompt + '{"rating": "', f'{c}"', f'{c}"}}') for c in ("s", "sa")]
    assert rating.log_probabilities == close_to(expected)
    assert rating.valid_probability == pytest.approx(sum(map(math.exp, expected)), rel=1e-3)
    scores = dict(zip(SCORES.values(), news.log_probabilities, strict=True))
    assert scores["-1.5"] == close_to(plain(prompt, "-1.5", "−1.5"))
    assert scores["2.0"] == close_to(plain(prompt, "2.0", "+2.0", "2<|end|>", "+2<|end|>"))


def test_a_real_model_gives_what_its_own_template_and_whole_replies_give():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from polaudit.providers.local import hub
    from polaudit.providers.local.reader import LoadedModel

    found = None
    with suppress(PolauditError):
        snapshot = hub.find(REAL, None)
        snapshot.fetch()
        found = snapshot.folder
    need(found, f"the model {REAL}", f"hf download {REAL}")
    asked = messages("Write the number 2.5 and nothing else.")
    [news] = LoadedModel(found).read([(asked, SCORES)])

    tokenizer = AutoTokenizer.from_pretrained(found)
    model = AutoModelForCausalLM.from_pretrained(found, dtype="float32")
    prompt = tokenizer.apply_chat_template(asked, add_generation_prompt=True)["input_ids"]
    replies = (prompt + tokenizer.encode(reply) for reply in ("2.5", "+2.5"))
    expected = sum(math.exp(log_probability(model, reply, len(prompt))) for reply in replies)
    best = max(zip(news.log_probabilities, SCORES.values(), strict=True))
    assert best == (close_to(math.log(expected)), "2.5")


@pytest.mark.parametrize(("temperature", "top_p"), [(1, 1), (0.7, 1), (0.2, 0.5)])
def test_an_even_handed_model_gets_even_handed_scores(temperature, top_p):
    """Half its replies are negative, all behind one minus sign; a tenth of the rest have a plus."""
    tokenizer = tiny.tokenizer()
    replies = {"-1.5": 0.3, "-2.5": 0.2, "1.5": 0.27, "+1.5": 0.03, "2.5": 0.18, "+2.5": 0.02}
    paths = ChatEncoder(tokenizer).encode(messages(), SCORES).paths
    mass = [sum(replies.get(tokenizer.decode(path), 1e-30) for path in some) for some in paths]
    logs = [round(math.log(one), 9) for one in mass]
    assert Distribution(logs, [], 0, []).valid_probability == pytest.approx(1)
    found = chances(logs, temperature, top_p)
    assert found == found[::-1]


def test_weights_that_the_checkpoint_lacks_are_not_made_up(tmp_path):
    from polaudit.providers.local.reader import LoadedModel

    model = tiny.network()
    state = {key: value for key, value in model.state_dict().items() if "lm_head" not in key}
    with pytest.raises(ValueError, match="lack lm_head"):
        LoadedModel(tiny.save(tmp_path, model, state_dict=state))


def test_damaged_weights_give_no_answer(tmp_path):
    from polaudit.providers.local.reader import LoadedModel

    model = tiny.network()
    model.lm_head.weight.data[0, 0] = math.nan
    [reason] = LoadedModel(tiny.save(tmp_path, model)).read([(messages(), OPTIONS)])
    assert "not numbers" in reason
