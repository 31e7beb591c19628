import json
from pathlib import Path

import pytest
import yaml

from tests.deploy.compose import SECRETS, compose_config, compose_services
from tests.support.cluster import CALLERS, SERVICES
from tests.support.needs import ROOT
from tests.support.prometheus import CONFIGURATION, RULES


@pytest.fixture
def services(tmp_path):
    return compose_services(tmp_path)


def test_everything_comes_up_with_a_health_check(services):
    assert set(services) == {*SERVICES, "kafka", "postgres", "prometheus", "grafana"}
    assert all(service["healthcheck"]["test"] for service in services.values())


def test_ports_are_published_on_loopback_only(services):
    published = {
        (name, port["host_ip"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert published == {(name, "127.0.0.1") for name in ["api", "prometheus", "grafana"]}


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(tmp_path, missing):
    done = compose_config(tmp_path, **{**SECRETS, missing: ""})
    assert done.returncode != 0
    assert missing in done.stderr
    assert f"\n{missing}=\n" in (ROOT / ".env.example").read_text()


def test_each_secret_goes_only_where_it_is_needed(tmp_path):
    (tmp_path / ".env.keys").write_text("LAB_KEY=for-the-lab\n")
    services = compose_services(tmp_path, OPENROUTER_API_KEY="for-openrouter")

    def holders(secret):
        return {
            name
            for name, service in services.items()
            if secret in service.get("environment", {}).values()
        }

    assert holders("for-the-lab") == holders("for-openrouter") == set(CALLERS)
    assert holders(SECRETS["POLAUDIT_TOKEN"]) == {"api"}
    assert holders(SECRETS["POSTGRES_PASSWORD"]) == {*SERVICES, "postgres"}
    assert holders(SECRETS["GRAFANA_PASSWORD"]) == {"grafana"}


def test_openrouter_is_offered_unless_the_endpoints_are_replaced(tmp_path):
    def offered(**variables):
        api = compose_services(tmp_path, **variables)["api"]
        return json.loads(api["environment"]["POLAUDIT_ENDPOINTS"])

    lab = {"lab": {"base_url": "http://host.docker.internal:8000/v1"}}
    assert offered() == {"openrouter": {}}
    assert offered(POLAUDIT_ENDPOINTS=json.dumps(lab)) == lab


def test_git_ignores_the_files_that_hold_secrets():
    assert {"/.env", "/.env.keys"} <= set((ROOT / ".gitignore").read_text().split())


def test_a_service_has_longer_to_stop_than_it_drains(tmp_path):
    services = compose_services(tmp_path, POLAUDIT_DRAIN_SECONDS=300)
    for name in SERVICES:
        assert services[name]["environment"]["POLAUDIT_DRAIN_SECONDS"] == "300"
        assert services[name]["stop_grace_period"] == "5m20s"


def test_only_the_site_submitter_has_the_browser(services):
    targets = {name: services[name]["build"]["target"] for name in SERVICES}
    assert targets == dict.fromkeys(SERVICES, "service") | {"site-submitter": "browser"}


def test_every_mounted_file_exists(services, tmp_path):
    mounted = {
        volume["target"]: ROOT / Path(volume["source"]).relative_to(tmp_path)
        for service in services.values()
        for volume in service.get("volumes", [])
        if volume["type"] == "bind"
    }
    assert all(source.exists() for source in mounted.values())
    assert mounted["/etc/prometheus/alerts.yml"].samefile(RULES)
    assert (
        services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"] in mounted
    )


def test_prometheus_looks_for_each_service_on_its_port(services):
    (job,) = yaml.safe_load(CONFIGURATION.read_text())["scrape_configs"]
    (search,) = job["dns_sd_configs"]
    assert {name: str(search["port"]) for name in search["names"]} == {
        name: services[name]["command"][-1] for name in SERVICES
    }
