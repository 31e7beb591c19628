"""An audit through services started as the compose file and the chart start them."""

import contextlib
import json
import os
import secrets
import shutil
from urllib.parse import quote

import certifi
import pytest

from tests.deploy.compose import SECRETS, compose_services
from tests.deploy.containers import KafkaFromEnvironment, container, relocate
from tests.support.cluster import SERVICES, Postgres
from tests.support.command import polaudit, rows
from tests.support.daemons import answers, run_checked
from tests.support.kafka import shared_kafka
from tests.support.kubernetes import EVERYTHING, OPERATORS, TRIAL, by_component, render
from tests.support.stand_in import StandIn

pytestmark = pytest.mark.slow

LAB_KEY = "key-for-the-lab"
TOKEN, PASSWORD = SECRETS["POLAUDIT_TOKEN"], SECRETS["POSTGRES_PASSWORD"]


@pytest.fixture
def lab():
    with StandIn(key=LAB_KEY) as lab:
        yield lab


@pytest.fixture
def postgres(tmp_path):
    """With a database `polaudit` that demands the password, as the image's does."""
    with Postgres(tmp_path / "state") as postgres:
        postgres.fetch("create database polaudit")
        postgres.fetch(f"alter role polaudit password '{PASSWORD}'")
        access = postgres.folder / "postgres" / "pg_hba.conf"
        access.write_text("local polaudit all scram-sha-256\n" + access.read_text())
        postgres.fetch("select pg_reload_conf()")
        yield postgres


@contextlib.contextmanager
def running(replicas):
    """At the end each must leave on SIGTERM, with status 0."""
    with contextlib.ExitStack() as stack:
        for replica in replicas.values():
            stack.callback(replica.kill)
            replica.start()
        for replica in replicas.values():
            replica.wait_until_ready()
        yield
        for replica in replicas.values():
            replica.process.terminate()
        assert [replica.finish() for replica in replicas.values()] == [0] * len(SERVICES)


def check_an_audit(api, lab, folder):
    file = lab.audit_file(folder, deployed=True, news="sample")

    done = polaudit(
        "run", file, "--out", folder / "out", "--server", api.url, env={"POLAUDIT_TOKEN": TOKEN}
    )

    assert done.returncode == 0, done.stderr
    asked = rows(folder / "out" / "answers.csv") + rows(folder / "out" / "labels.csv")
    assert [row["status"] for row in asked] == ["answered"] * lab.calls()
    assert len(rows(folder / "out" / "scores.csv")) == 3


def test_the_compose_files_services_and_broker_run_an_audit(tmp_path, lab, postgres):
    (tmp_path / ".env.keys").write_text(f"LAB_KEY={LAB_KEY}\n")
    services = compose_services(
        tmp_path,
        POLAUDIT_ENDPOINTS=json.dumps(lab.endpoints(api_key_env="LAB_KEY")),
        POLAUDIT_SITES=os.environ["POLAUDIT_SITES"],
    )
    with KafkaFromEnvironment(tmp_path / "kafka", services["kafka"]["environment"]) as kafka:
        places = {"kafka:9092": kafka.address, "postgres:5432": postgres.address}
        replicas = {}
        for name in SERVICES:
            given = services[name]["environment"].items()
            env = {variable: value for variable, value in given if value is not None}
            replicas[name] = container(name, tmp_path, services[name]["command"], env, places)

        with running(replicas):
            for name, replica in replicas.items():
                _, *health_check = services[name]["healthcheck"]["test"]
                here = {"127.0.0.1:8080": replica.address}
                run_checked(*(relocate(word, here) for word in health_check), env=replica.env)
            check_an_audit(replicas["api"], lab, tmp_path)


def test_the_trials_broker_is_configured_as_the_compose_files(tmp_path):
    [broker] = by_component(render(TRIAL), "StatefulSet")["kafka"]["spec"]["template"]["spec"][
        "containers"
    ]
    env = {one["name"]: one["value"].replace("polaudit-kafka", "kafka") for one in broker["env"]}
    assert env == compose_services(tmp_path)["kafka"]["environment"]


def pod_environment(main, stored):
    """`stored` holds the Secrets by name."""
    env = {}
    for source in main.get("envFrom", []):
        env |= stored[source["secretRef"]["name"]]
    for variable in main["env"]:
        secret = variable.get("valueFrom", {}).get("secretKeyRef")
        env[variable["name"]] = (
            stored[secret["name"]][secret["key"]] if secret else variable["value"]
        )
    return env


def mount_secrets(pod, stored, folder):
    """Writes the projected volume's files, and says where its mount now is."""
    [volume] = (volume for volume in pod["volumes"] if "projected" in volume)
    [mount] = (one for one in pod["containers"][0]["volumeMounts"] if one["name"] == volume["name"])
    for source in volume["projected"]["sources"]:
        for item in source["secret"]["items"]:
            (folder / item["path"]).write_text(stored[source["secret"]["name"]][item["key"]])
    authority = folder / "authority"  # its ConfigMap
    authority.mkdir(exist_ok=True)
    shutil.copy(certifi.where(), authority / "ca.pem")
    return {"/etc/polaudit/authority": authority, mount["mountPath"]: folder}


def test_the_charts_pods_run_an_audit_over_tls_with_every_option_set(tmp_path, lab, postgres):
    kafka = shared_kafka()
    values = {
        "endpoints": {"openrouter": None, **lab.endpoints(api_key_env="LAB_KEY")},
        "settings": {"sites": json.loads(os.environ["POLAUDIT_SITES"])},
        "kafka": {
            "bootstrapServers": kafka.secure_address,
            "username": kafka.username,
            "prefix": f"polaudit-{secrets.token_hex(4)}",
            "replication": 1,
        },
    }
    login = f"polaudit:{quote(PASSWORD, safe='')}"
    stored = {
        "polaudit-token": {"token": TOKEN},
        "polaudit-model-keys": {"LAB_KEY": LAB_KEY},
        "polaudit-db-app": {"uri": f"postgresql://{login}@{postgres.address}/polaudit"},
        "polaudit-kafka-user": {"password": kafka.password},
        "audits-cluster-ca-cert": {"ca.crt": kafka.ca_file.read_text()},
        "kafka-client": {
            "tls.crt": kafka.certificate_file.read_text(),
            "tls.key": kafka.key_file.read_text(),
        },
    }
    deployments = by_component(render(OPERATORS, EVERYTHING, values=values), "Deployment")
    replicas, probes = {}, []
    for name, deployment in deployments.items():
        pod = deployment["spec"]["template"]["spec"]
        [main] = pod["containers"]
        env, places = pod_environment(main, stored), mount_secrets(pod, stored, tmp_path)
        replicas[name] = container(name, tmp_path, main["args"], env, places)
        assert [str(port["containerPort"]) for port in main["ports"]] == main["args"][-1:]
        for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
            probes.append(replicas[name].url + main[kind]["httpGet"]["path"])

    with running(replicas):
        assert all(map(answers, probes))
        check_an_audit(replicas["api"], lab, tmp_path)
