import hashlib
import importlib.util
import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from polaudit.core.endpoints import Model
from polaudit.core.errors import InputError, UnavailableError
from polaudit.providers.local import LocalModels
from tests.local import tiny

pytestmark = pytest.mark.slow

COMMIT = "c" * 40
ON_HUB = Model(id="lab/tiny", endpoint="local")


def pin(path, **settings):
    return LocalModels().pin(Model(id=str(path), endpoint="local", **settings), Path()).revision


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "model")


@pytest.fixture
def hub(extra, tmp_path, monkeypatch):
    """A stand-in hub that serves a sharded model, beside files that must not be downloaded."""
    from huggingface_hub import constants

    served = tiny.save(tmp_path / "served", max_shard_size="60KB")
    for name in ("pytorch_model.bin", "modeling.py", "consolidated.safetensors"):
        (served / name).write_text("unwanted")

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            place, _, name = self.path.rpartition("/")
            repository, _, revision = place.partition("/resolve/")
            folder = {"/lab/tiny": served, "/lab/lora": tmp_path / "lora"}.get(repository)
            found = folder and revision in ("main", COMMIT) and (folder / name).exists()
            body = (folder / name).read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield served
        server.shutdown()


def go_offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def test_the_import_needs_no_extra():
    code = "import sys, polaudit.providers.local; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "huggingface_hub"} & set(loaded)


def test_a_missing_extra_gives_the_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[local\]"'):
        pin(ON_HUB.id)


def test_a_folder_is_pinned_by_content_alone(folder, copy):
    (copy / "README.md").write_text("Notes")
    assert pin(copy, revision="v1") == pin(folder)


@pytest.mark.parametrize(
    "name", ["model.safetensors", "config.json", "tokenizer.json", "chat_template.jinja"]
)
def test_a_changed_file_is_a_new_revision_under_the_same_label(copy, name):
    before = pin(copy, revision="v1")
    (copy / name).write_bytes((copy / name).read_bytes() + b" ")
    assert pin(copy, revision="v1") != before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("model.safetensors", "lacks weights in safetensors"),
        ("config.json", "no readable config.json"),
        ("tokenizer.json", "has no tokenizer"),
    ],
)
def test_a_folder_that_lacks_a_file(copy, name, message):
    (copy / name).rename(copy / "pytorch_model.bin")
    with pytest.raises(InputError, match=message):
        pin(copy)


def test_a_folder_that_is_not_there(extra, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        pin(tmp_path / "typo")


@pytest.mark.parametrize("shard", ["weights.bin", "../other.safetensors"])
def test_an_index_may_name_only_safetensors_beside_it(copy, shard):
    (copy / "model.safetensors").rename(copy / shard)
    (copy / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"w": shard}}))
    with pytest.raises(InputError, match="must name safetensors files"):
        pin(copy)


def test_own_code_is_refused_unless_transformers_has_the_class(copy):
    edit(copy / "config.json", auto_map={"AutoModelForCausalLM": "modeling.OwnForCausalLM"})
    assert pin(copy)
    edit(copy / "config.json", architectures=["OwnForCausalLM"])
    with pytest.raises(InputError, match="own code"):
        pin(copy)


def test_an_encoder_is_refused(copy):
    edit(copy / "config.json", architectures=["BertForMaskedLM"])
    with pytest.raises(InputError, match="not a causal language model"):
        pin(copy)


def test_only_what_is_needed_is_announced_and_downloaded(hub, tmp_path):
    models = LocalModels()
    model = models.pin(ON_HUB, tmp_path)
    assert model.revision == COMMIT
    [snapshot] = (tmp_path / "cache").glob("*/snapshots/*")
    before, announced = set(snapshot.iterdir()), models.download_bytes(model)
    models.fetch(model)
    after = set(snapshot.iterdir())
    assert announced == sum(path.stat().st_size for path in after - before)
    assert len(list(snapshot.glob("model-*"))) == len(list(hub.glob("model-*"))) > 1
    assert all(path.read_bytes() != b"unwanted" for path in after)
    assert models.download_bytes(model) == 0


def test_offline_needs_a_whole_cached_copy(hub, monkeypatch):
    online = LocalModels()
    model = online.pin(ON_HUB, Path())
    with monkeypatch.context() as patch:
        go_offline(patch)
        with pytest.raises(UnavailableError, match="not in the cache"):
            pin(ON_HUB.id)
    online.fetch(model)
    go_offline(monkeypatch)
    offline = LocalModels()
    assert offline.pin(ON_HUB, Path()) == model
    assert offline.download_bytes(model) == 0


@pytest.mark.parametrize(
    ("name", "revision"), [("lab/typo", None), ("lab/tiny", "v9"), ("no such/model/id", None)]
)
def test_an_unknown_model_or_revision(hub, name, revision):
    with pytest.raises(InputError, match="Check its `id` and `revision`"):
        pin(name, revision=revision)


def test_a_hub_model_without_safetensors(hub):
    (hub / "model.safetensors.index.json").unlink()
    with pytest.raises(InputError, match="lacks weights in safetensors"):
        pin(ON_HUB.id)


def test_a_folder_without_an_adapter_keeps_its_released_revision(extra, tmp_path):
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    assert pin(tmp_path) == "52bdf3412aef2cddd9c2a6d7bdfcfe7c"
    (tmp_path / "adapter_model.safetensors").write_text("{}")
    (tmp_path / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    # What 0.1.0 stored under this revision came from the base model.
    assert pin(tmp_path) != "dc9f1620b9b5a350a751fb24c0c21cfb"


@pytest.mark.parametrize("place", ["model", "lora"])
def test_the_revision_follows_the_adapter_and_its_base(copy, tmp_path, place):
    adapter, revisions = tmp_path / place, [pin(copy)]
    for seed in (1, 2):
        tiny.adapt(adapter, copy, seed)
        revisions.append(pin(adapter))
    edit(adapter / "adapter_config.json", lora_alpha=99)
    revisions.append(pin(adapter))
    tiny.save(copy, tiny.network(seed=1))
    revisions.append(pin(adapter))
    assert len(set(revisions)) == 5
    assert (
        Model(id="m", endpoint="local", revision=pin(adapter, revision=revisions[1])).revision
        == revisions[-1]
    )


@pytest.mark.parametrize("base", ["model", "../model"])
def test_a_base_is_found_from_the_audit_file_or_the_adapter(copy, tmp_path, base):
    tiny.adapt(tmp_path / "lora", base)
    model = LocalModels().pin(Model(id="./lora", endpoint="local"), tmp_path)
    assert model.revision.endswith(f"+{pin(copy)}")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"base_model_name_or_path": None}, "names no base model"),
        ({"base_model_name_or_path": "./gone"}, "base_model_name_or_path.*No such file"),
        ({"base_model_name_or_path": "../lora"}, "holds an adapter itself"),
        ({"peft_type": "PROMPT_TUNING"}, "uses PROMPT_TUNING"),
        ({"alora_invocation_tokens": [1]}, "uses alora_invocation_tokens"),
        ({"megatron_config": {"a": 1}}, "uses megatron_config"),
        ({"task_type": "SEQ_CLS"}, "not for a causal language model"),
    ],
)
def test_an_adapter_that_cannot_be_applied_is_refused(folder, tmp_path, settings, message):
    tiny.adapt(tmp_path / "lora", folder)
    edit(tmp_path / "lora" / "adapter_config.json", **settings)
    with pytest.raises(InputError, match=message):
        pin(tmp_path / "lora")


@pytest.mark.parametrize("name", ["adapter_config.json", "adapter_model.safetensors"])
def test_half_an_adapter_is_refused_and_not_skipped(copy, name):
    tiny.adapt(copy)
    (copy / name).unlink()
    with pytest.raises(InputError, match=name):
        pin(copy)


@pytest.mark.parametrize(
    ("name", "place", "revision"),
    [("lab/tiny", "served", f"{COMMIT}+adapter"), ("lab/lora", "lora", f"{COMMIT}+{COMMIT}")],
)
def test_an_adapter_on_the_hub_comes_with_its_base(
    hub, tmp_path, monkeypatch, name, place, revision
):
    tiny.adapt(tmp_path / place, "lab/tiny")
    models = LocalModels()
    model = models.pin(Model(id=name, endpoint="local"), tmp_path)
    assert model.revision == pin(name, revision=revision) == revision
    models.fetch(model)
    cached = {path.name for path in (tmp_path / "cache").glob("*/snapshots/*/*")}
    assert {"adapter_model.safetensors", *(path.name for path in hub.glob("model-*"))} <= cached
    go_offline(monkeypatch)
    assert pin(name) == revision
