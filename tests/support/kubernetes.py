"""A real kube-apiserver on etcd, on loopback. It admits and stores objects; no pod runs."""

import contextlib
import json
import secrets
import subprocess

import yaml

from tests.support.daemons import Daemon, free_port, run_checked
from tests.support.needs import ROOT, program

CHART = ROOT / "charts" / "polaudit"
TRIAL = CHART / "values-trial.yaml"
OPERATORS = ROOT / "deploy" / "kubernetes" / "values-strimzi-cnpg.yaml"
EVERYTHING = ROOT / "tests" / "deploy" / "values-everything.yaml"


def _tool(name):
    return program(name, "make cluster-tools")


def helm(*arguments, values=None):
    """Runs helm. `values` comes after any values file in the arguments."""
    return subprocess.run(
        [_tool("helm"), *map(str, arguments), *(["--values", "-"] if values else [])],
        input=json.dumps(values),
        capture_output=True,
        text=True,
    )


def render(*files, values=None):
    """The chart's objects for the release `polaudit` in the namespace `audits`."""
    options = [f"--values={file}" for file in files]
    done = helm("template", "polaudit", CHART, "--namespace=audits", *options, values=values)
    assert done.returncode == 0, done.stderr
    return [one for one in yaml.safe_load_all(done.stdout) if one]


def by_component(objects, *kinds):
    return {
        one["metadata"]["labels"]["app.kubernetes.io/component"]: one
        for one in objects
        if one["kind"] in kinds
    }


class Kubernetes:
    def __init__(self, kubeconfig):
        self._option = f"--kubeconfig={kubeconfig}"
        self._cache = f"--cache-dir={kubeconfig.parent / 'cache'}"

    def kubectl(self, *arguments, given=()):
        """Runs kubectl, with the objects `given` as its file."""
        return subprocess.run(
            [_tool("kubectl"), self._option, self._cache, *arguments, *["-f-"] * bool(given)],
            input=yaml.safe_dump_all(given),
            capture_output=True,
            text=True,
        )

    def helm(self, *arguments, values=None):
        return helm(self._option, *arguments, values=values)

    def create(self, *objects):
        done = self.kubectl("create", given=objects)
        assert done.returncode == 0, done.stderr

    def get(self, namespace, kinds):
        done = self.kubectl("get", kinds, f"--namespace={namespace}", "--output=json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["items"]

    def restricted_namespace(self, name):
        labels = {
            f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ["enforce", "warn"]
        }
        self.create(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}},
            # A controller would make this, and none runs here.
            {
                "apiVersion": "v1",
                "kind": "ServiceAccount",
                "metadata": {"name": "default", "namespace": name},
            },
        )
        return name


@contextlib.contextmanager
def kubernetes(folder):
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = Daemon(
        [
            _tool("etcd"),
            f"--data-dir={folder / 'etcd'}",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        ],
        folder / "etcd.log",
    )

    port, token, key = free_port(), secrets.token_hex(16), folder / "accounts.key"
    run_checked(program("openssl", "apt-get install openssl"), "genrsa", "-out", key, 2048)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    server = Daemon(
        [
            _tool("kube-apiserver"),
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            f"--cert-dir={folder}",
            f"--token-auth-file={folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--service-account-issuer=https://127.0.0.1:{port}",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--endpoint-reconciler-type=none",
        ],
        folder / "kube-apiserver.log",
    )
    cluster = Kubernetes(_write_kubeconfig(folder, port, token))

    with contextlib.ExitStack() as stack:
        for daemon in [etcd, server]:
            daemon.start()
            stack.callback(daemon.kill)
        server.wait_for(lambda: "Serving securely" in server.log())
        server.wait_for(lambda: cluster.kubectl("get", "--raw=/readyz").returncode == 0)
        yield cluster


def _write_kubeconfig(folder, port, token):
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    path = folder / "kubeconfig"
    path.touch(mode=0o600)
    path.write_text(yaml.safe_dump(config))
    return path
