"""Services die, freeze, join and leave in mid-audit."""

import signal

import psutil
import pytest

from tests.cluster.audits import CALL_USD
from tests.support.cluster import CALLERS
from tests.support.daemons import eventually
from tests.support.kubernetes import EVERYTHING, OPERATORS, by_component, render

pytestmark = pytest.mark.slow


def kill_all(cluster, service):
    for replica in cluster.replicas[service]:
        assert replica.kill() == -signal.SIGKILL


def busiest(cluster, service):
    return max(cluster.replicas[service], key=lambda one: one.metric("polaudit_calls_in_flight"))


def seen_by_keda(cluster):
    """What the chart's autoscalers would read, by service."""
    for service, scaler in by_component(render(OPERATORS, EVERYTHING), "ScaledObject").items():
        yield service, cluster.postgres.value(scaler["spec"]["triggers"][0]["metadata"]["query"])


@pytest.mark.parametrize("service", CALLERS)
def test_killing_a_calling_service_repeats_only_its_calls_in_flight(cluster, audit, service):
    audit.run_to_middle()

    kill_all(cluster, service)
    cluster.revive()

    manifest = audit.check(killed=service)
    assert manifest["cost"]["interrupted_usd"] >= len(audit.cut_off) * CALL_USD - 1e-9


def test_killing_the_api_repeats_nothing(cluster, audit):
    audit.run_to_middle()

    kill_all(cluster, "api")
    audit.release()
    eventually(lambda: not audit.count("work", "state = 'leased'"), "the workers to run dry")
    assert audit.count("work", "state = 'waiting'")
    cluster.revive()

    audit.check()


@pytest.mark.parametrize(("service", "table"), [("site-submitter", "scores"), ("stats", "files")])
def test_killing_a_later_service_at_work_repeats_nothing(cluster, audit, service, table):
    audit.run_to_middle()

    # The lock stops the service just before it stores what it has made.
    with cluster.postgres.holding(f"lock table {table} in exclusive mode"):
        audit.release()
        blocked = (
            "select count(*) from pg_locks where not granted and relation = $1::text::regclass"
        )
        eventually(lambda: cluster.postgres.value(blocked, table), f"{service} to reach the lock")
        kill_all(cluster, service)
    cluster.revive()

    audit.check()


def test_a_replica_takes_over_from_one_that_stays_dead(cluster, audit):
    audit.run_to_middle()

    busiest(cluster, "prompt-dispatcher").kill()

    audit.check(killed="prompt-dispatcher")
    cluster.revive()


def test_a_replica_that_wakes_after_its_lease_starts_no_call(cluster, audit):
    audit.run_to_middle()
    replica = busiest(cluster, "prompt-dispatcher")

    with replica.frozen():
        ports = {one.laddr[1] for one in psutil.Process(replica.process.pid).net_connections("tcp")}
        audit.release()
        unfinished = "stage = 'questions' and state <> 'done'"
        eventually(lambda: not audit.count("work", unfinished), "the other replica to take over")
        audit.cut_off = [
            asked
            for asked in audit.held
            if (line := asked.request.transport) and line.get_extra_info("peername")[1] in ports
        ]

    eventually(lambda: not cluster.metric("polaudit_calls_in_flight"), "its replies to be stored")
    audit.check(killed="prompt-dispatcher")


def test_a_replica_joining_and_one_leaving_repeat_nothing(cluster, audit):
    audit.run_to_middle()
    assert {service for service, messages in seen_by_keda(cluster) if messages} == set(CALLERS)
    leaving = [busiest(cluster, service) for service in CALLERS]

    for service in CALLERS:
        cluster.add(service, wait=False)
    cluster.revive()
    for replica in leaving:
        replica.process.terminate()
        replica.wait_until_it_says("draining")
        assert replica.metric("polaudit_calls_in_flight") > 0
    audit.release()

    for replica in leaving:
        assert replica.finish() == 0
        assert replica.events()[-1]["event"] == "stopped"
        cluster.remove(replica)
    audit.check()


def test_a_second_api_feeds_the_audit_when_the_first_is_killed(cluster, audit):
    audit.run_to_middle()
    second = cluster.add("api")

    cluster.replicas["api"][0].kill()
    audit.release()
    eventually(lambda: audit.count("work", "stage = 'results' and state = 'done'"), "the results")
    cluster.remove(second)
    cluster.revive()

    audit.check()


def test_a_budget_holds_across_replicas_and_a_kill(cluster, audit):
    budget = 0.7  # about three quarters of what the audit needs
    audit.run_to_middle(budget_usd=budget)

    for service in CALLERS:
        busiest(cluster, service).kill()
    cluster.revive()

    manifest = audit.finish(exit_code=3)
    assert audit.cut_off
    assert "budget" in manifest["reason"]
    assert 0.7 * budget < len(audit.asked) * CALL_USD <= 1.05 * budget
