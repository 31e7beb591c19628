"""A model with a PEFT adapter answers as the merged model does, and not as its base."""

import json
import shutil
from pathlib import Path

import pytest

from polaudit.core.endpoints import Model
from tests.local import tiny

pytestmark = pytest.mark.slow


def provider(local, folder):
    return local.provider(local.pin(Model(id=str(folder), endpoint="local"), Path()))


async def distribution(local, folder):
    done = await provider(local, folder).complete(*tiny.question())
    assert done.error is None
    return json.loads(done.raw)["distribution"]


def read(*folders):
    from polaudit.providers.local.reader import LoadedModel

    [found] = LoadedModel(*folders).read([(tiny.messages(), tiny.OPTIONS)])
    return found.log_probabilities


@pytest.mark.parametrize("beside", [True, False], ids=["beside its base", "alone"])
async def test_an_adapter_gives_its_merged_models_probabilities(local, folder, tmp_path, beside):
    adapter = shutil.copytree(folder, tmp_path / "both") if beside else tmp_path / "alone"
    merged = tiny.save(tmp_path / "merged", tiny.adapt(adapter, "./gone" if beside else folder))
    found = await distribution(local, adapter)
    assert found == pytest.approx(await distribution(local, merged), abs=1e-3)
    assert found != pytest.approx(await distribution(local, folder), abs=0.01)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("Lora", {"init_lora_weights": False, "use_dora": True, "modules_to_save": ["lm_head"]}),
        ("AdaLora", {"init_lora_weights": False, "total_step": 1}),
        ("LoHa", {"init_weights": False}),
        ("LoKr", {"init_weights": False}),
        ("IA3", {"init_ia3_weights": False, "feedforward_modules": []}),
    ],
)
def test_every_kind_that_is_accepted_is_applied(folder, tmp_path, kind, settings):
    import peft

    config = getattr(peft, f"{kind}Config")(target_modules=["q_proj", "v_proj"], **settings)
    merged = tiny.save(tmp_path / "merged", tiny.adapt(tmp_path / "adapter", config=config))
    found = read(folder, tmp_path / "adapter")
    assert found == tiny.close_to(read(merged))
    assert found != tiny.close_to(read(folder))


def test_an_adapters_own_chat_template_is_used(folder, tmp_path):
    merged = tiny.save(tmp_path / "merged", tiny.adapt(tmp_path / "adapter"))
    usual = read(merged)
    for one in (merged, tmp_path / "adapter"):
        tiny.tokenizer(tiny.CHATML.replace("assistant", "bot")).save_pretrained(one)
    assert read(folder, tmp_path / "adapter") == tiny.close_to(read(merged))
    assert read(merged) != tiny.close_to(usual)


async def test_an_adapter_that_does_not_fit_stops_its_model(local, tmp_path):
    deeper = tiny.network(**tiny.SIZES | {"num_hidden_layers": 3})
    tiny.adapt(tiny.save(tmp_path, deeper))
    done = await provider(local, tmp_path).complete(*tiny.question())
    assert done.reply is None
    assert "missing adapter keys" in str(done.error)


async def test_a_base_that_changes_after_pinning_is_not_used(local, folder, tmp_path):
    base = shutil.copytree(folder, tmp_path / "base")
    tiny.adapt(tmp_path / "adapter", base)
    pinned = provider(local, tmp_path / "adapter")
    tiny.save(base, tiny.network(seed=1))
    assert "its files changed" in str((await pinned.complete(*tiny.question())).error)
