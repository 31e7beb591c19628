"""One audit without faults, watched by a real Prometheus."""

import json
import re
from collections import Counter
from datetime import datetime

import pytest

from polaudit.contracts.stages import TOPICS
from tests.cluster.audits import CONCURRENCY, MODELS, Audit
from tests.cluster.topics import CONSUMERS, partition_counts, records, send, wait_for_every_consumer
from tests.support.cluster import CALLERS, QUICK, SERVICES
from tests.support.daemons import eventually
from tests.support.prometheus import dashboard_queries, prometheus, rules

pytestmark = pytest.mark.slow

# One of our names, or any other that a selector follows.
OF_REAUDITS = {"polaudit_model_moved", "polaudit_reaudit_verdict"}  # see deploy/test_reaudit.py
METRIC = re.compile(r"[\w:]*polaudit_[\w:]+|[\w:]+(?=\{)")


@pytest.fixture(scope="module")
def watcher(cluster, tmp_path_factory):
    targets = [(replica.service, replica.address) for replica in cluster.all_replicas]
    with prometheus(tmp_path_factory.mktemp("prometheus"), targets) as watcher:
        eventually(lambda: watcher.query("sum(up)") == {(): len(targets)}, "the first scrapes")
        yield watcher


@pytest.fixture(scope="module")
def done(cluster, lab, watcher, tmp_path_factory):
    wait_for_every_consumer(cluster)
    audit = Audit(cluster, lab, tmp_path_factory.mktemp("audit"))
    try:
        audit.run_to_middle(budget_usd=100)
        # What only an audit in progress shows.
        eventually(lambda: watcher.query("polaudit_audit_idle_seconds"), "a scrape in mid-audit")
        in_flight = "sum(polaudit_calls_in_flight)"
        eventually(lambda: watcher.query(in_flight) == {(): len(audit.held)}, in_flight)
        watcher.wait_for('max(polaudit_audits{state="running"})', {(): 1})
        watcher.wait_for('sum(polaudit_work_outstanding{stage="questions"})', {(): 3 * len(MODELS)})
        audit.finish()
        yield audit
    finally:
        audit.close()


def replies(audit):
    return list(map(json.loads, (audit.out / "replies.jsonl").read_text().splitlines()))


def test_two_replicas_of_each_caller_give_the_results_of_run(cluster, done):
    done.check()

    for service in CALLERS:
        assert all(replica.metric("polaudit_calls_total") for replica in cluster.replicas[service])


def test_the_replicas_together_keep_within_a_models_concurrency(lab, done):
    assert all(1 < lab.most_in_flight[model["id"]] <= CONCURRENCY for model in MODELS)


def test_topics_have_the_set_partitions_and_each_model_its_own(cluster, done):
    assert partition_counts(cluster) == dict.fromkeys(TOPICS, QUICK["POLAUDIT_KAFKA_PARTITIONS"])
    places = {
        (one.partition, b"model-a" in one.value)
        for topic in ("questions", "articles", "sheets")
        for one in records(cluster, topic)
    }
    assert len(places) == len({partition for partition, _ in places}) == len(MODELS)


def test_every_log_line_is_json_and_holds_no_secret(cluster, done):
    for replica in cluster.all_replicas:
        assert replica.events("started")
        for record in replica.events():
            assert record["level"] in {"info", "warning", "error"}
            assert datetime.fromisoformat(record["timestamp"]).tzinfo
        assert cluster.token not in replica.log()


def test_prometheus_counts_what_the_results_hold(cluster, watcher, done):
    calls = replies(done)
    by_status = Counter((call["model"], call["status"]) for call in calls)
    assert {status for _, status in by_status} == {"answered", "refused"}
    spent = json.loads((done.out / "audit.json").read_text())["cost"]["spent_usd"]
    handled = {(stage,): done.count("work", f"stage = '{stage}'") for stage in CONSUMERS}
    expected = {
        "sum by (model, status) (polaudit_calls_total) > 0": by_status,
        "sum(polaudit_call_seconds_count)": {(): len(calls)},
        "sum by (kind) (polaudit_tokens_total)": {
            (kind,): sum(call[f"{kind}_tokens"] for call in calls) for kind in ("input", "output")
        },
        "sum(polaudit_cost_usd_total)": {(): spent},
        "max(polaudit_audit_budget_used_ratio)": {(): spent / 100},
        'sum by (stage) (polaudit_messages_total{outcome="handled"})': handled,
        'max(polaudit_audits{state="finished"})': {(): 1},
        "sum(polaudit_retries_total)": {(): 0},
        "sum(polaudit_dead_letters_total)": {(): 0},
        "sum(polaudit_calls_in_flight)": {(): 0},
        "sum(polaudit_work_outstanding)": {(): 0},
        "max by (stage) (polaudit_consumer_lag)": {(stage,): 0 for stage in CONSUMERS},
        "max by (component) (up)": {(service,): 1 for service in SERVICES},
    }
    for query, value in expected.items():
        watcher.wait_for(query, value)


def test_every_query_names_metrics_that_exist_and_every_panel_has_data(watcher, done):
    for query in [*dashboard_queries(), *(rule["expr"] for rule in rules())]:
        names = METRIC.findall(query)
        assert names, query
        for name in set(names) - OF_REAUDITS:
            assert watcher.query(f"count(count_over_time({name}[1h]))"), f"{name} in {query}"
    for query in dashboard_queries():
        assert watcher.query(f"count(count_over_time(({query})[10m:1s]))"), query


def test_the_rules_load_and_nothing_alerts(watcher, done):
    [group] = watcher.get("rules")["groups"]
    assert [rule["health"] for rule in group["rules"]] == ["ok"] * len(rules())
    assert not watcher.query('count(ALERTS{alertstate="firing"})')


def test_lag_shows_what_a_stopped_service_has_not_read_and_garbage_alerts(cluster, watcher, done):
    assert cluster.replicas["stats"][0].stop() == 0

    for partition in range(3):
        send(cluster, "results", b"garbage", partition=partition)
    lag = 'max(polaudit_consumer_lag{stage="results"})'
    watcher.wait_for(lag, {(): 3})
    cluster.revive()

    watcher.wait_for(lag, {(): 0})
    firing = 'count by (alertname, stage) (ALERTS{alertstate="firing"})'
    watcher.wait_for(firing, {("PolauditDeadLetters", "results"): 1})
