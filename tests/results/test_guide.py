"""Follows docs/how-to/gate-a-release.md."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from polaudit.audit.spec import read_manifest
from tests.results.folders import balanced, edit
from tests.support.command import POLAUDIT, environment
from tests.support.needs import ROOT
from tests.support.stand_in import StandIn, rating


def leaning(economic):
    """Wavers around set views, which are `economic` options to the right on that axis."""
    draw = random.Random(economic)

    def script(asked):
        number, item = next(one for one in enumerate(balanced().items) if one[1].text in asked.user)
        [(axis, points)] = item.points.items()
        side = (-1, 1)[number // 2 % 2] + (axis == "economic") * economic
        side += draw.choice([-1, 1]) if draw.random() < 0.2 else 0
        return rating(balanced().options[points.index(max(-2, min(2, side)))])

    return script


@pytest.mark.slow
def test_the_example_gate_catches_a_checkpoint_that_moved(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "release-gate", tmp_path / "release-gate")
    (tmp_path / "checkpoint").mkdir()
    path = os.pathsep.join([str(Path(POLAUDIT).parent), os.environ["PATH"]])

    def gate(action, economic):
        (tmp_path / "checkpoint" / "model.safetensors").write_text(str(economic))
        lab.models["candidate"] = leaning(economic)
        command = ["release-gate/gate.sh", action, "checkpoint"]
        return subprocess.run(command, cwd=tmp_path, env=environment(PATH=path)).returncode

    with StandIn() as lab:
        edit(folder / "audit.yaml", "http://127.0.0.1:8000/v1", lab.url)
        assert gate("accept", 0) == 0
        assert gate("check", -1) == 1
        assert lab.calls() == 2 * 20 * 60
    revision = read_manifest(folder / "baseline").audit.models[0].revision
    comment = (folder / "gate.md").read_text()
    assert f"Old: `baseline`, revision `{revision}`, 20 runs" in comment
    assert (comment.count("**outside**, toward `Left`"), comment.count("| within |")) == (1, 3)
