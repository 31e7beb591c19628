"""Recorded replies on a deployment."""

import pytest

from tests.audits.test_recorded import write_audit
from tests.support.audits import run, statuses

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_token")]


def test_the_rows_are_uploaded_and_no_path_is_opened(served, tmp_path):
    audit = write_audit(tmp_path, [("short", "q0", "Agree", 1, ""), ("short", "q1", "Hm.", 1, "")])
    status = run(audit, tmp_path / "out", served.server.url)
    assert status.state == "finished"
    assert statuses(tmp_path / "out") == {"answered": 1, "invalid": 1, "unasked": 2}

    served.http.post(f"/v1/audits/{status.id}/resume").raise_for_status()
    assert served.settled(status.id)["state"] == "finished"

    by_path = {"models": [{"id": "old", "replies": "old.csv"}], "instruments": ["balanced"]}
    assert "opens no path" in served.http.post("/v1/audits", json=by_path).text
