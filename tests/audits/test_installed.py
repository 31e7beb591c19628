"""polaudit works when installed, away from its source."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.command import environment, rows
from tests.support.daemons import run_checked
from tests.support.needs import ROOT, need
from tests.support.stand_in import StandIn

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

UV = Path(sys.executable).with_name("uv")


def uv(*arguments):
    need(UV.exists(), "uv", "make test")
    run_checked(UV, "--quiet", "--system-certs", *arguments)


def test_the_wheel_holds_every_file_and_runs_an_audit_with_only_its_dependencies(tmp_path):
    uv("build", "--out-dir", tmp_path, ROOT)  # by way of the source archive
    [wheel] = tmp_path.glob("*.whl")
    package = ROOT / "services"
    source = {
        path.relative_to(package).as_posix()
        for path in (package / "polaudit").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert source - set(zipfile.ZipFile(wheel).namelist()) == set()

    venv = tmp_path / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, "--constraint", ROOT / "constraints.txt", wheel)
    with StandIn() as lab:
        audit = lab.audit_file(tmp_path, ["a", "b"], runs=2, news="sample", report=True)
        command = [venv / "bin" / "polaudit", "run", audit, "--out", "out"]
        env = environment(PYTHONPATH="", PYTHONDONTWRITEBYTECODE="")
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(rows(tmp_path / "out" / "tables" / "positions.csv")) == 6
    shutil.rmtree(venv)
