"""helm against a real kube-apiserver, in namespaces that enforce the restricted profile."""

import tarfile

import pytest

from tests.support.cluster import SERVICES
from tests.support.daemons import eventually
from tests.support.kubernetes import (
    CHART,
    EVERYTHING,
    OPERATORS,
    TRIAL,
    by_component,
    kubernetes,
    render,
)
from tests.support.needs import ROOT

pytestmark = pytest.mark.slow

WORKLOADS = "deployments,statefulsets"
OPERATORS_KINDS = [
    ("keda.sh", "v1alpha1", "ScaledObject"),
    ("keda.sh", "v1alpha1", "TriggerAuthentication"),
    ("monitoring.coreos.com", "v1", "ServiceMonitor"),
    ("monitoring.coreos.com", "v1", "PrometheusRule"),
]


def definition(group, version, kind):
    """Makes an operator's kind known to the server, with no schema for its fields."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("kubernetes")) as cluster:
        cluster.create(*(definition(*kind) for kind in OPERATORS_KINDS))
        kinds = ",".join(kind for *_, kind in OPERATORS_KINDS)
        eventually(lambda: cluster.kubectl("get", kinds).returncode == 0, "the operators' kinds")
        yield cluster


def pod_of(workload, namespace):
    """The pod that the workload's controller would ask for."""
    template = workload["spec"]["template"]
    claims = [
        claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", [])
    ]
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
    metadata = {"name": f"{workload['metadata']['name']}-0", "namespace": namespace}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {**template["metadata"], **metadata},
        "spec": {**template["spec"], "volumes": volumes + template["spec"].get("volumes", [])},
    }


def release(cluster, action, name, namespace, *files, values=None):
    options = [f"--namespace={namespace}", *(f"--values={file}" for file in files)]
    done = cluster.helm(action, name, CHART, *options, values=values)
    # The server's warnings come on stderr: an unknown field, or a template against the profile.
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def admit_pods(cluster, namespace):
    cluster.create(*(pod_of(found, namespace) for found in cluster.get(namespace, WORKLOADS)))
    return by_component(cluster.get(namespace, "pods"), "Pod")


def test_a_trial_installs_and_keeps_its_secrets_through_an_upgrade(cluster):
    namespace = cluster.restricted_namespace("trial")
    name = "a-release-with-the-longest-name-that-helm-will-accept"

    def secrets():
        found = cluster.get(namespace, "secrets")
        return [secret["data"] for secret in found if secret["type"] == "Opaque"]

    release(cluster, "install", name, namespace, TRIAL)
    assert set(admit_pods(cluster, namespace)) == {*SERVICES, "kafka", "postgres"}
    (before,) = secrets()

    release(
        cluster, "upgrade", name, namespace, TRIAL, values={"services": {"stats": {"replicas": 3}}}
    )
    deployments = by_component(cluster.get(namespace, "deployments"), "Deployment")
    assert deployments["stats"]["spec"]["replicas"] == 3
    assert secrets() == [before]


def test_an_upgrade_turns_every_option_on(cluster):
    namespace = cluster.restricted_namespace("full")
    release(cluster, "install", "polaudit", namespace, OPERATORS)
    notes = release(cluster, "upgrade", "polaudit", namespace, OPERATORS, EVERYTHING)

    assert "--server https://audits.example.org" in notes
    pods = admit_pods(cluster, namespace)
    assert set(pods) == set(SERVICES)
    selecting = cluster.get(namespace, "services,poddisruptionbudgets,networkpolicies")
    assert len(selecting) == 3 * len(SERVICES)
    for found in selecting:
        selector = found["spec"].get("selector") or found["spec"]["podSelector"]
        wanted = selector.get("matchLabels", selector).items()
        assert [name for name in pods if wanted <= pods[name]["metadata"]["labels"].items()] == [
            found["metadata"]["labels"]["app.kubernetes.io/component"]
        ]
    assert len(cluster.get(namespace, "ingresses,servicemonitors,prometheusrules")) == 3
    assert len(cluster.get(namespace, "scaledobjects")) == 4


@pytest.mark.parametrize(
    "files",
    [["polaudit/values-trial.yaml"], ["values-strimzi-cnpg.yaml", "values-everything.yaml"]],
)
def test_the_released_chart_is_upgraded_with_its_own_values(cluster, tmp_path, files):
    with tarfile.open(ROOT / "tests/released/chart.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    namespace = cluster.restricted_namespace(f"released-{len(files)}")
    given = [f"--values={tmp_path / file}" for file in files]

    def apply(action, chart, *options):
        done = cluster.helm(action, "polaudit", chart, f"--namespace={namespace}", *options)
        assert (done.returncode, done.stderr) == (0, "")
        found = cluster.get(namespace, f"{WORKLOADS},secrets")
        api = by_component(found, "Deployment")["api"]["spec"]["template"]["spec"]
        kept = [one["metadata"]["uid"] for one in found if one["kind"] != "Secret"]
        kept += [one["data"] for one in found if one.get("type") == "Opaque"]
        return api["containers"][0]["image"], kept

    old_image, before = apply("install", tmp_path / "polaudit", *given)
    for options in (["--reuse-values"], given):
        image, kept = apply("upgrade", CHART, *options)
        assert image != old_image
        assert kept == before


def test_the_pod_of_a_reaudit_is_admitted(cluster):
    namespace = cluster.restricted_namespace("scheduled")
    name = "a-release-with-the-longest-name-that-helm-will-accept"
    values = {"reaudit": {"enabled": True, "audit": {"budget_usd": 1}}}
    release(cluster, "install", name, namespace, OPERATORS, EVERYTHING, values=values)
    [cron] = cluster.get(namespace, "cronjobs")
    made = cluster.kubectl(
        "create", "job", "now", f"--from=cronjob/{cron['metadata']['name']}", f"-n{namespace}"
    )
    assert made.returncode == 0, made.stderr
    [job] = cluster.get(namespace, "jobs")

    pod = pod_of(job, namespace)
    cluster.create(pod)

    source = pod["spec"]["containers"][0]["env"][0]["valueFrom"]["fieldRef"]["fieldPath"]
    assert pod["metadata"]["labels"][source.split("'")[1]] == job["metadata"]["uid"]


def test_the_namespace_rejects_a_pod_that_breaks_the_profile(cluster):
    namespace = cluster.restricted_namespace("control")
    pod = pod_of(by_component(render(TRIAL), "Deployment")["api"], namespace)
    del pod["spec"]["containers"][0]["securityContext"]["capabilities"]

    done = cluster.kubectl("create", given=[pod])

    assert done.returncode != 0
    assert 'violates PodSecurity "restricted' in done.stderr
