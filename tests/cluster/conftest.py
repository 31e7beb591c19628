import json

import pytest

from tests.cluster.audits import Audit, paired_cluster
from tests.support.stand_in import StandIn


@pytest.fixture(scope="module")
def lab():
    with StandIn() as lab:
        yield lab


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, lab):
    with paired_cluster(tmp_path_factory.mktemp("cluster"), lab) as cluster:
        yield cluster


@pytest.fixture
def design():
    return Audit


@pytest.fixture
def audit(cluster, lab, design, tmp_path):
    """Afterwards no service may have ended or let an exception escape, whatever the fault was."""
    cluster.revive()
    earlier = {replica: len(replica.log_file.read_text()) for replica in cluster.all_replicas}
    audit = design(cluster, lab, tmp_path)
    yield audit
    audit.close()
    print(cluster.logs())  # shown when the test fails
    for replica in cluster.all_replicas:
        assert replica.running, replica.service
        for line in replica.log_file.read_text()[earlier.get(replica, 0) :].splitlines():
            record = json.loads(line)
            assert "exception" not in record or record["event"] == "handler_failed", record


def pytest_itemcollected(item):
    """Each wait has a deadline of its own, and on a busy machine they add up."""
    item.add_marker(pytest.mark.timeout(900))
