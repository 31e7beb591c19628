"""What every real server in the tests needs: a port, a log, and a wait until it answers."""

import contextlib
import random
import signal
import socket
import subprocess
import time
from pathlib import Path

import httpx

_claims = []


def free_port():
    """A port below the range of outgoing connections, so it stays free over a restart.

    This process keeps the UDP port of that number, so no other worker is given the same one.
    """
    while True:
        address = ("127.0.0.1", random.SystemRandom().randrange(15_000, 32_000))
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            with socket.socket() as probe:
                claim.bind(address)
                probe.bind(address)
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return address[1]


def eventually(check, what, seconds=120):
    """Returns the first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.1)
    return value


def get(url, **options):
    # Plain HTTP: loading the system's certificates would cost more than the request.
    return httpx.get(url, verify=False, trust_env=False, timeout=30, **options)


def answers(url):
    """Whether a GET of the address gives 200."""
    try:
        return get(url).status_code == 200
    except httpx.TransportError:
        return False


def run_checked(*command, **options):
    """Runs a program that must succeed, and returns what it printed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Daemon:
    """A child process whose output goes to a file."""

    def __init__(self, command, log_file, env=None):
        self.command = [str(word) for word in command]
        self.log_file = Path(log_file)
        self.env = env
        self.process = None

    def start(self):
        assert not self.running, f"{self.log_file.stem} is already running"
        with self.log_file.open("ab") as log:
            self._log_start = log.tell()
            # Its own session keeps Ctrl-C from it, so that its owner decides the order of stops.
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                start_new_session=True,
            )

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def log(self):
        """What it has written since it was last started."""
        return self.log_file.read_bytes()[self._log_start :].decode(errors="replace")

    def wait_for(self, check, seconds=120):
        """Waits for `check()`, and shows the log if the process ends or the time runs out."""
        name = self.log_file.stem
        try:
            eventually(lambda: not self.running or check(), name, seconds)
        except TimeoutError as error:
            error.add_note(self.log()[-4000:])
            raise
        assert self.running, f"{name} exited with {self.process.returncode}:\n{self.log()[-4000:]}"

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def finish(self, seconds=180):
        """Waits for it to end by itself, and returns the exit status."""
        try:
            return self.process.wait(seconds)
        except subprocess.TimeoutExpired as error:
            error.add_note(self.log()[-4000:])
            raise

    def stop(self, seconds=60):
        """Sends SIGTERM and returns the exit status."""
        return self._end(signal.SIGTERM, seconds)

    def kill(self):
        return self._end(signal.SIGKILL, 60)

    def _end(self, how, seconds):
        if self.process is None:
            return None
        self.process.send_signal(how)
        return self.process.wait(seconds)
