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
            known = place in (f"/lab/tiny/resolve/{revision}" for revision in ("main", COMMIT))
            found = known and (served / name).exists()
            body = (served / name).read_bytes() if found else b""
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
