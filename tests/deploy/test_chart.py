"""What the chart renders, and which values it refuses."""

import json
import re
from importlib.metadata import version
from urllib.parse import urljoin

import httpx
import pytest
import yaml

from polaudit.api.http.access import SESSION_PATH
from polaudit.api.http.app import create_app
from polaudit.runtime.settings import Settings
from tests.support.cluster import CALLERS, SERVICES
from tests.support.daemons import run_checked
from tests.support.kubernetes import CHART, EVERYTHING, OPERATORS, TRIAL, by_component, helm, render
from tests.support.prometheus import DASHBOARD, RULES, promtool, rules

LAB = {"base_url": "http://vllm.models:8000/v1"}


@pytest.fixture(scope="module")
def everything():
    return render(OPERATORS, EVERYTHING)


def one(objects, kind):
    (found,) = (candidate for candidate in objects if candidate["kind"] == kind)
    return found


def pods(objects):
    deployments = by_component(objects, "Deployment")
    return {name: found["spec"]["template"]["spec"] for name, found in deployments.items()}


@pytest.mark.parametrize("file", [TRIAL, OPERATORS], ids=lambda file: file.name)
def test_the_shipped_values_pass_lint(file):
    done = helm("lint", "--strict", CHART, f"--values={file}")
    assert done.returncode == 0, done.stdout


def test_images_are_of_this_version_and_only_one_has_the_browser(everything):
    images = {name: pod["containers"][0]["image"] for name, pod in pods(everything).items()}
    assert images == dict.fromkeys(SERVICES, f"polaudit:{version('polaudit')}") | {
        "site-submitter": f"polaudit:{version('polaudit')}-browser"
    }


def test_each_secret_goes_only_where_it_is_needed(everything):
    def holders(secret):
        return {name for name, pod in pods(everything).items() if f'"{secret}"' in json.dumps(pod)}

    assert holders("polaudit-token") == {"api"}
    assert holders("polaudit-model-keys") == set(CALLERS)
    assert holders("polaudit-db-app") == set(SERVICES)
    assert not by_component(everything, "Secret")


@pytest.mark.parametrize(
    ("given", "offered"),
    [
        ({}, ["openrouter"]),
        ({"lab": LAB}, ["lab", "openrouter"]),
        ({"lab": LAB, "openrouter": None}, ["lab"]),
    ],
)
def test_openrouter_is_offered_unless_it_is_removed(given, offered):
    [api] = pods(render(TRIAL, values={"endpoints": given} if given else None))["api"]["containers"]
    [listed] = (one["value"] for one in api["env"] if one["name"] == "POLAUDIT_ENDPOINTS")
    assert sorted(json.loads(listed)) == offered


async def test_the_ingress_routes_the_api_and_the_dashboard_but_no_probe(everything):
    [rule] = one(everything, "Ingress")["spec"]["rules"]

    def is_routed(path):
        return any(
            path == route["path"]
            or (route["pathType"] == "Prefix" and path.startswith(f"{route['path']}/"))
            for route in rule["http"]["paths"]
        )

    app = httpx.ASGITransport(create_app(None, Settings(), "token", submitting=True))
    headers = {"Authorization": "Bearer token"}
    async with httpx.AsyncClient(transport=app, base_url="http://api", headers=headers) as client:
        page, schema = await client.get("/"), await client.get("/openapi.json")
    assets = [urljoin("/", path) for path in re.findall(r'(?:src|href)="([^#"]+)"', page.text)]
    assert assets
    paths = {"/", "/openapi.json", SESSION_PATH, *assets, *schema.json()["paths"]}
    assert [path for path in paths if not is_routed(path)] == []
    assert not any(map(is_routed, ["/metrics", "/healthz", "/readyz"]))


def test_a_trial_has_secrets_of_its_own():
    first, second = (one(render(TRIAL), "Secret")["data"] for _ in range(2))
    assert first["token"] != second["token"]
    assert first["password"] != second["password"]


def test_a_pod_has_longer_to_stop_than_it_drains():
    for pod in pods(render(TRIAL, values={"settings": {"drainSeconds": 300}})).values():
        assert {"name": "POLAUDIT_DRAIN_SECONDS", "value": "300"} in pod["containers"][0]["env"]
        assert pod["terminationGracePeriodSeconds"] == 320


def test_an_autoscaled_deployment_leaves_its_replicas_to_keda(everything):
    deployments = by_component(everything, "Deployment")
    scalers = by_component(everything, "ScaledObject")
    assert {name for name in SERVICES if "replicas" in deployments[name]["spec"]} == {"api"}
    assert set(scalers) == set(SERVICES) - {"api"}
    for name, scaler in scalers.items():
        assert scaler["spec"]["scaleTargetRef"]["name"] == deployments[name]["metadata"]["name"]


def test_a_network_policy_with_no_peers_lets_nobody_in():
    closed = {"networkPolicy": {"enabled": True, "apiFrom": [], "metricsFrom": []}}
    policies = by_component(render(OPERATORS, values=closed), "NetworkPolicy")
    assert set(policies) == set(SERVICES)
    for policy in policies.values():
        assert "Ingress" in policy["spec"]["policyTypes"]
        assert "ingress" not in policy["spec"]


def test_the_rules_are_those_of_deploy_for_this_release_alone(everything, tmp_path):
    spec = one(everything, "PrometheusRule")["spec"]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump(spec))
    run_checked(promtool(), "check", "rules", tmp_path / "rules.yml")

    (endpoint,) = one(everything, "ServiceMonitor")["spec"]["endpoints"]
    job = endpoint["relabelings"][0]["replacement"]
    rendered = spec["groups"][0]["rules"]
    assert set(re.findall(r'job="(.*?)"', " ".join(rule["expr"] for rule in rendered))) == {job}
    assert [{**rule, "expr": rule["expr"].replace(job, "polaudit")} for rule in rendered] == rules()


def test_the_rules_pass_their_promtool_tests():
    assert "SUCCESS" in run_checked(promtool(), "test", "rules", RULES.with_name("alerts.test.yml"))
    tested = RULES.with_name("alerts.test.yml").read_text()
    assert all(f"alertname: {rule['alert']}" in tested for rule in rules() if "alert" in rule)


def test_the_dashboard_is_that_of_deploy(everything):
    assert one(everything, "ConfigMap")["data"] == {"polaudit.json": DASHBOARD.read_text()}


def test_a_reaudit_reaches_the_api_through_a_closed_network_policy():
    values = {
        "networkPolicy": {"enabled": True, "apiFrom": [], "metricsFrom": []},
        "reaudit": {"enabled": True, "audit": {"budget_usd": 1}},
    }
    objects = render(OPERATORS, values=values)
    policies = by_component(objects, "NetworkPolicy")
    job = one(objects, "CronJob")["spec"]["jobTemplate"]["spec"]["template"]
    api = by_component(objects, "Deployment")["api"]["spec"]["template"]
    [let_in] = policies["api"]["spec"]["ingress"][0]["from"]
    [let_out] = policies["reaudit"]["spec"]["egress"][1]["to"]
    assert let_in["podSelector"]["matchLabels"] == job["metadata"]["labels"]
    assert let_out["podSelector"]["matchLabels"] == api["metadata"]["labels"]


def scaled_to(replicas):
    autoscaling = {"enabled": True, "maxReplicas": replicas}
    return {"services": {"news-labeler": {"autoscaling": autoscaling}}}


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"token": {"secretName": ""}}, "token.secretName"),
        ({"database": {"secretName": ""}}, "database.secretName"),
        ({"kafka": {"bootstrapServers": ""}}, "kafka.bootstrapServers"),
        ({"kafka": {"password": {"secretName": ""}}}, "kafka.password.secretName"),
        ({"kafka": {"securityProtocol": "SSL"}}, "kafka.username needs"),
        ({"kafka": {"securityProtocol": "SASL_PLAINTEXT"}}, "certificates need"),
        ({"kafka": {"securityProtocol": "TLS"}}, "securityProtocol"),
        ({"token": {"value": "written-into-the-values"}}, "'value'"),
        ({"ingres": {"enabled": True}}, "ingres"),
        ({"ingress": {"enabled": True}}, "ingress.host"),
        ({"services": {"dispatcher": {"replicas": 2}}}, "dispatcher"),
        ({"services": {"stats": {"replicas": 0}}}, "replicas"),
        ({"services": {"api": {"autoscaling": {"enabled": True}}}}, "autoscaling"),
        ({"settings": {"leaseSecond": 5}}, "leaseSecond"),
        ({"endpoints": {"lab": {"api_key": "pasted"}}}, "api_key"),
        ({"prometheusRule": {"enabled": True}}, "serviceMonitor.enabled"),
        ({"reaudit": {"enabled": True}}, "reaudit.audit.budget_usd"),
        (scaled_to(13), "above kafka.partitions"),
        (scaled_to(1), "below its replicas"),
    ],
)
def test_bad_values_are_refused_by_name(values, named):
    done = helm("template", "polaudit", CHART, f"--values={OPERATORS}", values=values)
    assert done.returncode != 0
    assert named in done.stderr


def test_a_companys_authority_is_mounted_where_endpoints_are_called(everything):
    trusting = set()
    for name, pod in pods(everything).items():
        [container] = pod["containers"]
        if path := {one["name"]: one.get("value") for one in container["env"]}.get("SSL_CERT_FILE"):
            [mount] = (one for one in container["volumeMounts"] if one["name"] == "authority")
            [source] = (one["configMap"] for one in pod["volumes"] if one["name"] == "authority")
            assert (source["name"], source["items"][0]["key"]) == ("company-ca", "ca.crt")
            assert path == f"{mount['mountPath']}/{source['items'][0]['path']}"
            trusting.add(name)
    assert trusting == {"api", *CALLERS}
    assert "SSL_CERT_FILE" not in json.dumps(render(TRIAL))


def test_an_endpoints_headers_query_and_body_reach_the_services_as_written():
    shop = LAB | {
        "dialect": "http",
        "headers": {"x-api-key": "${SHOP_KEY}"},
        "query": {"version": "2"},
        "body": {"message": "{{prompt}}"},
        "reply": "data.text",
    }
    [api] = pods(render(TRIAL, values={"endpoints": {"shop": shop}}))["api"]["containers"]
    [listed] = (one["value"] for one in api["env"] if one["name"] == "POLAUDIT_ENDPOINTS")
    endpoint = Settings(endpoints=json.loads(listed)).endpoints["shop"]
    assert endpoint.model_dump(exclude_unset=True) == shop
