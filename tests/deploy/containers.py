"""Runs as a process what a container would run.

Only what a container's runtime supplies is replaced: addresses, ports and mounted paths.
"""

import os
import re
from pathlib import Path

from tests.support.cluster import Replica
from tests.support.command import POLAUDIT
from tests.support.daemons import free_port
from tests.support.kafka import Kafka
from tests.support.needs import ROOT

DOCKERFILE = ROOT / "services" / "Dockerfile"


def _image_environment():
    """Of the stage that all five services share."""
    stage = DOCKERFILE.read_text().partition(" AS service\n")[2].partition("\nFROM ")[0]
    [line] = re.findall(r"^ENV (.*)", stage.replace("\\\n", " "), re.M)
    return dict(pair.split("=", 1) for pair in line.split())


def relocate(text, places):
    pattern = "|".join(map(re.escape, places))
    return re.sub(pattern, lambda found: str(places[found[0]]), text)


def container(service, folder, arguments, env, places):
    """A replica that is not yet started. It inherits none of our own environment."""
    port, home = free_port(), folder / service
    home.mkdir()
    places = {
        "/opt/polaudit/bin:$PATH": f"{Path(POLAUDIT).parent}{os.pathsep}{os.defpath}",
        "0.0.0.0": "127.0.0.1",
        **places,
    }
    mounts = {"/tmp": home, "/data": home / "data"}
    env = {
        name: mounts.get(value, relocate(value, places))
        for name, value in (_image_environment() | env).items()
    }
    arguments = [relocate(word, {"8080": port}) for word in arguments]
    return Replica(service, folder, env, port=port, arguments=arguments)


class KafkaFromEnvironment(Kafka):
    """Configured as the apache/kafka image does it: KAFKA_LOG_DIRS becomes log.dirs."""

    def __init__(self, folder, env):
        self._env = env
        super().__init__(folder)

    def _configuration(self):
        places = {
            "//:9092": f"//{self.address}",
            "kafka:9092": self.address,
            "127.0.0.1:9093": f"127.0.0.1:{free_port()}",
            "/var/lib/kafka/data/logs": self._data,
        }
        return {
            name.removeprefix("KAFKA_").lower().replace("_", "."): relocate(value, places)
            for name, value in self._env.items()
            if name.startswith("KAFKA_") and name != "KAFKA_HEAP_OPTS"
        }
