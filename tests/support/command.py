"""Runs the installed `polaudit` command as a user would."""

import csv
import os
import subprocess
import sys
from pathlib import Path

POLAUDIT = str(Path(sys.executable).with_name("polaudit"))


def environment(**extra):
    return {**os.environ, **{name: str(value) for name, value in extra.items()}}


def polaudit(*arguments, env=None, cwd=None):
    return subprocess.run(
        [POLAUDIT, *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env=environment(**(env or {})),
        cwd=cwd,
    )


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
