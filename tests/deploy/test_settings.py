"""The settings, and that the image, chart, compose file and docs agree with the services."""

import re
import sys
from pathlib import Path

import pytest
from prometheus_client.metrics import MetricWrapperBase

from polaudit.core.errors import InputError
from polaudit.runtime import metrics
from polaudit.runtime.kafka_clients import client_options
from polaudit.runtime.settings import Settings, read_settings
from tests.deploy.compose import compose_services
from tests.deploy.containers import DOCKERFILE
from tests.support.daemons import run_checked
from tests.support.kubernetes import EVERYTHING, OPERATORS, render
from tests.support.needs import ROOT
from tests.support.prometheus import rules

SETTINGS = sorted(f"POLAUDIT_{name.upper()}" for name in Settings.model_fields)


def first_cells(page, pattern):
    return sorted(re.findall(rf"^\| `({pattern})` \|", (ROOT / "docs" / page).read_text(), re.M))


def test_every_variable_given_to_a_service_is_a_setting(tmp_path):
    given = [
        compose_services(tmp_path)["api"]["environment"],
        render(OPERATORS, EVERYTHING),
        DOCKERFILE.read_text(),
    ]
    for source in given:
        names = set(re.findall(r"POLAUDIT_\w+", str(source)))
        assert names
        assert names <= set(SETTINGS)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"BOOTSTRAP_SERVERS": "PLAINTEXT://kafka:9092"}, "HOST:PORT"),
        ({"BOOTSTRAP_SERVERS": " , "}, "HOST:PORT"),
        ({"PREFIX": "my audits"}, "POLAUDIT_KAFKA_PREFIX"),
        ({"SECURITY_PROTOCOL": "SASL_PLAINTEXT"}, "POLAUDIT_KAFKA_USERNAME"),
        ({"SECURITY_PROTOCOL": "SSL", "CA_FILE": "absent.pem"}, "POLAUDIT_KAFKA_CA_FILE"),
        ({"CA_FILE": "ca.pem"}, "POLAUDIT_KAFKA_SECURITY_PROTOCOL"),
        ({"USERNAME": "polaudit"}, "POLAUDIT_KAFKA_SECURITY_PROTOCOL"),
    ],
)
def test_a_kafka_setting_that_cannot_work_is_refused_by_name(monkeypatch, settings, named):
    for name, value in ({"BOOTSTRAP_SERVERS": "kafka:9092"} | settings).items():
        monkeypatch.setenv(f"POLAUDIT_KAFKA_{name}", value)
    with pytest.raises(InputError, match=named):
        client_options(read_settings())


def test_brokers_are_listed_as_people_write_them():
    settings = Settings(kafka_bootstrap_servers="a.kafka:9092, b_2 [::1]:9093,")
    assert client_options(settings)["bootstrap_servers"] == ["a.kafka:9092", "b_2", "[::1]:9093"]


def test_the_docs_show_the_operators_values_as_they_are():
    values = OPERATORS.read_text().partition("\n")[2]
    assert values in (ROOT / "docs/how-to/deploy.md").read_text()


def test_the_docs_list_every_setting_once():
    assert first_cells("reference/settings.md", r"POLAUDIT_\w+") == SETTINGS


def test_the_docs_list_every_metric_and_alert_once():
    families = [
        family
        for metric in vars(metrics).values()
        if isinstance(metric, MetricWrapperBase)
        for family in metric.describe()
    ]
    assert first_cells("reference/monitoring.md", r"polaudit_\w+") == sorted(
        family.name + "_total" * (family.type == "counter") for family in families
    )
    assert first_cells("reference/monitoring.md", r"Polaudit\w+") == sorted(
        rule["alert"] for rule in rules() if "alert" in rule
    )


def test_the_dockerfile_passes_hadolint():
    assert run_checked(Path(sys.executable).with_name("hadolint"), DOCKERFILE) == ""
