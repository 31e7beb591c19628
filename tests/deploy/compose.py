"""The compose file as docker-compose resolves it."""

import json
import subprocess

from tests.support.needs import ROOT, program

SECRETS = {
    "POLAUDIT_TOKEN": "a-token-for-these-tests",
    "POSTGRES_PASSWORD": "p@ss/word:#1",  # would break an address that held it
    "GRAFANA_PASSWORD": "for-grafana",
}


def compose_config(folder, **variables):
    """Runs `docker-compose config` on a copy of .env.example with the variables filled in."""
    filled = "".join(f"{name}='{value}'\n" for name, value in variables.items())
    (folder / ".env").write_text((ROOT / ".env.example").read_text() + filled)
    return subprocess.run(
        [
            program("docker-compose", "make cluster-tools"),
            *["--file", ROOT / "docker-compose.yml", "--project-directory", folder],
            *["config", "--format", "json"],
        ],
        capture_output=True,
        text=True,
        env={"HOME": str(folder)},
    )


def compose_services(folder, **variables):
    done = compose_config(folder, **{**SECRETS, **variables})
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]
