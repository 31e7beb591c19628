"""`run --server`, `status`, `cancel` and `download`."""

import asyncio
import json
import shutil
import subprocess

import pytest

import polaudit
from polaudit.core.errors import InputError, UnavailableError
from tests.support.audits import data_files, manifest, run, short_instrument
from tests.support.command import POLAUDIT
from tests.support.daemons import eventually
from tests.support.stand_in import steady

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_token")]


def test_the_client_uploads_its_files_and_gets_the_folder_that_run_writes(served, tmp_path):
    (tmp_path / "mine.csv").write_text("headline;text;bias\nÜber;Text.;Lean Left\nB;More.;Right\n")
    (tmp_path / "persona.yaml").write_text("system: 'You are terse. {{instructions}}'")
    fields = {
        "models": ["uploaded"],
        "instruments": [short_instrument(tmp_path)],
        "news": "mine.csv",
        "conditions": [{"name": "persona", "template": "persona.yaml"}],
    }
    run(served.lab.audit_file(tmp_path, **fields), tmp_path / "here")
    calls = served.lab.calls("uploaded")
    audit, url = served.lab.audit_file(tmp_path, deployed=True, **fields), served.server.url
    out = tmp_path / "there"

    assert served.command("run", audit, "--out", out).returncode == 0
    assert data_files(out) == data_files(tmp_path / "here")
    assert served.lab.calls("uploaded") == 2 * calls

    shutil.rmtree(out / ".state")
    audit_id = run(audit, out, url).id
    assert (audit_id, served.lab.calls("uploaded")) == (manifest(out)["id"], 2 * calls)
    assert run(audit, tmp_path / "anew", url).id != audit_id
    assert served.lab.calls("uploaded") == 3 * calls

    assert served.command("download", audit_id, "--out", tmp_path / "copy").returncode == 0
    assert (tmp_path / "copy" / "replies.jsonl").read_text() == (out / "replies.jsonl").read_text()
    assert audit_id in served.command("status").stdout
    assert audit_id in polaudit.status(url)["id"].tolist()

    with pytest.raises(InputError, match="holds another audit"):
        polaudit.download(audit_id, tmp_path / "anew", url)
    with pytest.raises(InputError, match="run on this machine"):
        run(audit, tmp_path / "here", url)
    shutil.rmtree(out / ".state")
    (out / "audit.json").write_text(json.dumps(manifest(out) | {"id": "unknown-here"}))
    with pytest.raises(InputError, match="would pay for every answer again"):
        run(audit, out, url)

    # Downloaded results can be carried on with no deployment.
    run(served.lab.audit_file(tmp_path, **fields), out)
    assert served.lab.calls("uploaded") == 3 * calls


def test_an_audit_outlives_its_client_and_can_be_cancelled(served, tmp_path):
    async def slow(asked):
        await asyncio.sleep(0.2)
        return steady(asked)

    served.lab.models["long"] = slow
    audit = served.lab.audit_file(tmp_path, ["long"], deployed=True, runs=500)
    command = [POLAUDIT, "run", audit, "--out", tmp_path / "out", "--server", served.server.url]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as client:
        eventually(lambda: served.lab.calls("long"), "the first call", 120)
        client.kill()
    audit_id = (tmp_path / "out" / ".state" / "audit-id").read_text().strip()
    with pytest.raises(InputError, match="Add --server"):
        run(audit, tmp_path / "out")
    with pytest.raises(UnavailableError, match="still at work"):
        polaudit.download(audit_id, tmp_path / "out", served.server.url)

    assert served.command("cancel", audit_id).returncode == 0
    served.settled(audit_id)
    assert served.command("download", audit_id, "--out", tmp_path / "out").returncode == 3
    assert manifest(tmp_path / "out")["totals"]["calls"] == served.lab.calls("long")


def test_a_wrong_token_or_address_is_explained(served, monkeypatch, closed_address):
    monkeypatch.setenv("POLAUDIT_BACKOFF_SECONDS", "0.01")
    with pytest.raises(UnavailableError, match="does not answer"):
        polaudit.status(closed_address)
    with pytest.raises(InputError, match="write an address"):
        polaudit.status("localhost:8080")
    monkeypatch.setenv("POLAUDIT_TOKEN", "not-the-right-token")
    with pytest.raises(InputError, match="POLAUDIT_TOKEN"):
        polaudit.status(served.server.url)
