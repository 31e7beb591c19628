"""A real Prometheus on loopback, with the configuration and the rules of deploy/."""

import contextlib
import json
import re

import pytest
import yaml

from tests.support.daemons import Daemon, answers, eventually, free_port, get
from tests.support.needs import ROOT, program

CONFIGURATION = ROOT / "deploy" / "prometheus" / "prometheus.yml"
RULES = ROOT / "deploy" / "prometheus" / "alerts.yml"
DASHBOARD = ROOT / "deploy" / "grafana" / "dashboard.json"

GRAFANA_VARIABLES = {"$job": "polaudit", "$model": ".*", "$__rate_interval": "1m", "$__range": "1h"}


def promtool():
    return program("promtool", "apt-get install prometheus")


def rules():
    return [
        rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]
    ]


def dashboard_queries():
    """Each panel's and variable's query, as Grafana would send it."""
    dashboard = json.loads(DASHBOARD.read_text())
    queries = [
        target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])
    ]
    queries += [
        re.sub(r"label_values\((.*), (\w+)\)", r"count by (\2) (\1)", variable["query"])
        for variable in dashboard["templating"]["list"]
        if variable["type"] == "query"
    ]
    return [re.sub(r"\$\w+", lambda name: GRAFANA_VARIABLES[name[0]], query) for query in queries]


class Prometheus:
    def __init__(self, url):
        self.url = url

    def get(self, path, **parameters):
        reply = get(f"{self.url}/api/v1/{path}", params=parameters)
        assert reply.status_code == 200, f"{parameters}: {reply.text}"
        return reply.json()["data"]

    def query(self, expression):
        """Each sample's value, under its labels' values in the order of their names."""
        return {
            tuple(value for _, value in sorted(sample["metric"].items())): float(sample["value"][1])
            for sample in self.get("query", query=expression)["result"]
        }

    def wait_for(self, expression, expected):
        """Until the query gives `expected`, which may take a scrape or two."""
        with contextlib.suppress(TimeoutError):
            eventually(lambda: self.query(expression) == pytest.approx(expected), expression, 60)
            return
        assert self.query(expression) == pytest.approx(expected), expression


@contextlib.contextmanager
def prometheus(folder, targets):
    """Scrapes `targets`, pairs of service and address, in place of what DNS would find."""
    configuration = yaml.safe_load(CONFIGURATION.read_text())
    configuration["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    configuration["rule_files"] = [
        str(CONFIGURATION.with_name(name)) for name in configuration["rule_files"]
    ]
    (job,) = configuration["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [
        {"targets": [address], "labels": {"__meta_dns_name": name}} for name, address in targets
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(configuration))

    address = f"127.0.0.1:{free_port()}"
    daemon = Daemon(
        [
            program("prometheus", "apt-get install prometheus"),
            f"--config.file={folder / 'prometheus.yml'}",
            f"--storage.tsdb.path={folder / 'prometheus'}",
            f"--web.listen-address={address}",
        ],
        folder / "prometheus.log",
    )
    daemon.start()
    try:
        daemon.wait_for(lambda: answers(f"http://{address}/-/ready"))
        yield Prometheus(f"http://{address}")
    finally:
        daemon.kill()
