"""The child process that converts charts."""

import os
import pickle
import signal
import sys
from subprocess import PIPE, Popen

import pytest

from polaudit.report import fonts
from polaudit.report.charts import convert

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="1000"><circle r="900"/></svg>'


@pytest.mark.slow
def test_a_pause_cuts_no_file_short():
    command = [sys.executable, "-P", convert.__file__, fonts.FOLDER]
    env = os.environ | {"PYTHONUNBUFFERED": "1"}
    with Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0, env=env) as child:
        child.stdin.write(pickle.dumps([SVG] * 3))
        first = child.stdout.read(1)  # the rest is more than a pipe holds
        child.send_signal(signal.SIGSTOP)
        os.waitpid(child.pid, os.WUNTRACED)
        child.send_signal(signal.SIGCONT)
        files = pickle.loads(first + child.stdout.read())
    assert [one["png"][-8:-4] for one in files] == [b"IEND"] * 3
