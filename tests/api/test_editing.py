"""An audit's file is given back, and can be changed in place or run as a new audit."""

import json

import pytest

from polaudit.api.sources import with_parts
from polaudit.core.errors import InputError

pytestmark = pytest.mark.slow

JSON = {"content-type": "application/json"}
AWKWARD = ["1e3", "no", "007", "a: b", "two\nlines ", "null", "#x", "é\u2028\x85"]
SURVEY = {
    "id": "mine",
    "options": ["Disagree", "Agree"],
    "items": [{"id": f"q{n}", "text": f"A confidential statement, number {n}."} for n in range(3)],
}


def test_a_change_asks_only_the_difference_and_keeps_what_was_uploaded(served):
    file = {
        "models": [{"id": "kept", "endpoint": "lab"}],
        "instruments": [{"name": "mine", "definition": SURVEY}],
        "notes": AWKWARD,
        "runs": 1,
        "report": False,
    }
    path = "/v1/audits/edited"
    first = served.http.put(path, content=json.dumps(file), headers=JSON)
    assert first.status_code == 200, first.text
    served.settled("edited")
    source = served.http.get(f"{path}/source").json()
    assert source["document"]["models"] == file["models"]
    assert "confidential" not in json.dumps(source)

    changed = source["yaml"].replace("models:\n", "models:\n- {id: added, endpoint: lab}\n")
    plan = served.http.post("/v1/audits/plans?audit=edited", content=changed).json()
    assert {one["model"]: one["calls"] for one in plan["models"] if one["calls"]} == {"added": 3}
    assert (plan["reused"]["answers"], plan["paid_again"]) == (3, 0)
    served.http.put(path, content=changed).raise_for_status()
    assert served.settled("edited")["state"] == "finished"
    assert (served.lab.calls("kept"), served.lab.calls("added")) == (3, 3)

    served.http.post(f"{path}/resume", json={"budget_usd": 7}).raise_for_status()
    after = served.http.get(f"{path}/source").json()["document"]
    assert (after["budget_usd"], after["notes"]) == (7, AWKWARD)
    assert after["instruments"] == source["document"]["instruments"]
    anew = served.http.post("/v1/audits/plans", content=changed).json()
    assert [one["calls"] for one in anew["models"]] == [3, 3]


def test_a_reference_to_nothing_says_what_to_do(served):
    file = f"models: [{{id: a, endpoint: lab}}]\nnews: {{articles: x, corpus: stored-{'0' * 24}}}"
    refusal = served.http.post("/v1/audits/plans", content=file)
    assert (refusal.status_code, "Upload that file again" in refusal.text) == (422, True)
    assert served.http.get("/v1/audits/nothing/source").status_code == 404


def test_references_cannot_multiply_past_the_upload_limit():
    reference = f"stored-{'0' * 24}"
    document = {"models": [{"replies": reference} for _ in range(3)]}
    with pytest.raises(InputError, match="limit of 250 bytes"):
        with_parts(document, {reference: json.dumps("x" * 100)}, 250)


def test_a_deployment_advises_only_what_a_user_can_change(served):
    file = "models: [{id: a, endpoint: lab, price: {input: 10, output: 40}}]\n"
    file += "instruments: balanced\nbudget_usd: 0.01"
    _, *options = served.http.post("/v1/audits/plans", content=file).json()["advice"]
    assert [option.split()[0] for option in options] == ["`runs:"]
