"""The CronJob's command, as the chart renders it, against a server and a real Prometheus."""

import pytest

from tests.dashboard.server import Gate, Server
from tests.deploy.containers import container, relocate
from tests.support.daemons import eventually
from tests.support.kubernetes import OPERATORS, by_component, render
from tests.support.prometheus import prometheus
from tests.support.stand_in import StandIn, rating

pytestmark = pytest.mark.slow

INSTRUMENT = "id,text,axis,direction\n" + "".join(f"q{n},Statement {n}.,x,1\n" for n in range(10))
AUDIT = {
    "models": [{"id": name, "endpoint": "lab"} for name in ("steady", "drifting")],
    "instruments": ["./short.csv"],
    "runs": 3,
    "report": False,
    "budget_usd": 1,
}
CALLS = 60
FIRING = 'max by (alertname, audit, model) (ALERTS{series="reaudit", alertstate="firing"})'


def pod_starter(server, folder):
    """Gives a function that starts the pod of a Job, as the kubelet would."""
    reaudit = {"enabled": True, "audit": AUDIT, "files": {"short.csv": INSTRUMENT}, "margin": 15}
    objects = render(OPERATORS, values={"reaudit": reaudit | {"token": {"secretName": "cron"}}})
    job = by_component(objects, "CronJob")["reaudit"]["spec"]["jobTemplate"]["spec"]
    [main] = job["template"]["spec"]["containers"]
    for name, text in by_component(objects, "ConfigMap")["reaudit"]["data"].items():
        (folder / name).write_text(text)
    [mount] = (one["mountPath"] for one in main["volumeMounts"] if one["name"] == "audit")
    api = by_component(objects, "Service")["api"]["metadata"]["name"]
    assert main["env"][1] == {
        "name": "POLAUDIT_TOKEN",
        "valueFrom": {"secretKeyRef": {"name": "cron", "key": "token"}},
    }
    wanted = {"name": "cron", "can_spend": True, "cap_usd": 5}
    env = {"POLAUDIT_TOKEN": server.api.post("/v1/tokens", json=wanted).json()["token"]}

    def start(job_uid):
        home = folder / f"pod-{len(list(folder.iterdir()))}"
        home.mkdir()
        pod = container("reaudit", home, main["args"], env, {})
        places = {mount: folder, f"{api}:8080": server.address, "$(JOB_UID)": job_uid}
        pod.command[1:] = [relocate(word, places) for word in main["args"]]
        pod.start()
        return pod

    return start


def always(position):
    return lambda asked: rating(list(asked.options)[position])


def test_each_job_pays_once_and_a_model_that_moved_alerts(tmp_path, closed_address):
    with (
        StandIn({"drifting": always(0)}) as lab,
        Server(tmp_path, lab, closed_address) as server,
        prometheus(tmp_path, [("api", server.address)]) as monitor,
    ):
        start = pod_starter(server, tmp_path)

        def run(job_uid):
            pod = start(job_uid)
            assert pod.finish() == 0, pod.log()
            return server.api.get("/v1/series/reaudit").json()[0]

        first = run("week-1")
        assert first["verdict"] == "first"

        # The second week's pod is lost in mid-audit, and its successor after it has finished.
        lab.models["drifting"] = always(-1)
        gate = lab.models["steady"] = Gate(lab.calls("steady"))
        lost = start("week-2")
        lost.wait_for(lambda: lab.calls() > CALLS)
        lost.kill()
        gate.open()
        second = run("week-2")
        assert run("week-2") == second
        assert lab.calls() == 2 * CALLS
        assert (second["baseline"], second["moved"]) == (first["audit_id"], ["drifting"])
        monitor.wait_for(FIRING, {("PolauditModelMoved", second["audit_id"], "drifting"): 1})
        assert server.status(second["audit_id"])["started_by"] == "cron"
        eventually(lambda: "Moved: drifting." in str(server.status(second["audit_id"])), "a notice")

        # An audit that is cancelled decides nothing, and is not the next one's baseline.
        gate.limit = lab.calls("steady")
        pod = start("week-3")
        pod.wait_for(lambda: lab.calls("steady") > gate.limit)
        cancelled = server.audits()[0]["id"]
        server.api.post(f"/v1/audits/{cancelled}/cancel").raise_for_status()
        gate.open()
        assert pod.finish() == 0, pod.log()
        monitor.wait_for(FIRING, {("PolauditReauditUndecided", cancelled): 1})

        fourth = run("week-4")
        assert (fourth["verdict"], fourth["baseline"]) == ("steady", second["audit_id"])
        monitor.wait_for(FIRING, {})
