"""The real command in a pseudo-terminal, with the real evaluator."""

import base64
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from kcopilot.agent import View, list_sessions

ROOT = Path(__file__).parents[2]
LEAVES_ALTERNATE_SCREEN = b"\x1b[?1049l"


class Terminal:
    def __init__(self, *arguments):
        self.master, self.slave = pty.openpty()
        termios.tcsetwinsize(self.slave, (36, 120))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        command = [sys.executable, "-m", "kcopilot", *map(str, arguments)]
        self.process = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"TERM": "xterm"}, **streams)

    def until(self, condition):
        deadline = time.monotonic() + 300
        while not (value := condition()):
            assert time.monotonic() < deadline, self.output[-2000:]
            self._read(0.05)
        return value

    def sees(self, text):
        self.until(lambda: text.encode() in self.output or self.process.poll() is not None)
        assert text.encode() in self.output, self.output[-2000:]

    def workers(self):
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for children in threads for pid in children.read_text().split()]

    def hang_up(self):
        os.close(self.master)
        self.master = None
        self.process.send_signal(signal.SIGHUP)

    def status(self):
        self.until(lambda: self.process.poll() is not None)
        while self._read(0):
            pass
        return self.process.returncode

    def is_restored(self):
        return LEAVES_ALTERNATE_SCREEN in self.output and termios.tcgetattr(self.slave) == self.modes

    def close(self):
        self.process.kill()
        self.process.wait()
        for descriptor in filter(None, (self.master, self.slave)):
            os.close(descriptor)

    def _read(self, seconds):
        ready, _, _ = select.select([self.master] if self.master else [], [], [], seconds)
        self.output += os.read(self.master, 2**16) if ready else b""
        return bool(ready)


@pytest.fixture
def terminal(db):
    made = []

    def start(*arguments):
        made.append(Terminal(*arguments, "--db", db))
        return made[-1]

    yield start
    for each in made:
        each.close()


def gone(pids):
    return not any(Path(f"/proc/{pid}").exists() for pid in pids)


def test_one_key_reaches_a_verified_kernel_and_q_leaves_nothing_behind(terminal, db):
    screen = terminal("--steps", 1)
    screen.sees("Past sessions")
    os.write(screen.master, b"\r")
    screen.sees("FINISHED")
    workers = screen.workers()
    assert "libtorch" not in Path(f"/proc/{screen.process.pid}/maps").read_text()
    os.write(screen.master, b"q")
    assert screen.status() == 0
    assert screen.is_restored() and workers and gone(workers)
    assert b"kcopilot resume 1 --db" in screen.output
    with View(db, 1) as view:
        assert "@triton.jit" in view.history().best.source


def test_no_color_sends_no_colour(terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    screen = terminal()
    screen.sees("None yet")
    codes = {int(code) for run in re.findall(rb"\x1b\[([\d;]+)m", screen.output) for code in run.split(b";")}
    assert codes <= {0, 1, 2, 3, 7, 39, 49}


@pytest.mark.parametrize("number", [signal.SIGTERM, pytest.param(signal.SIGHUP, marks=pytest.mark.slow)])
def test_a_signal_stops_the_worker_and_leaves_the_session_resumable(terminal, db, number):
    screen = terminal("softmax")
    screen.sees("starting the worker")
    workers = screen.until(screen.workers)
    if number == signal.SIGHUP:
        screen.hang_up()
        screen.status()
    else:
        # The kernel sends this with a hang-up, and it must not start the screen a second time.
        screen.process.send_signal(signal.SIGCONT)
        screen.process.send_signal(number)
        assert screen.status() == 128 + number and screen.is_restored()
        assert screen.output.count(b"\x1b[?1049h") == 1
    assert gone(workers)
    with View(db, 1) as view:
        assert view.history().session.status == "paused"


@pytest.mark.slow
def test_a_task_without_a_model_gets_one_message_and_status_2(terminal, db, tmp_path):
    task = tmp_path / "empty.py"
    task.write_text("import torch\n")
    screen = terminal(task)
    assert screen.status() == 2 and screen.is_restored()
    afterwards = screen.output.rpartition(LEAVES_ALTERNATE_SCREEN)[2]
    assert afterwards.count(b"Error:") == 1 and b"Model" in afterwards and b"Traceback" not in afterwards
    assert list_sessions(db) == []


def test_a_foreign_database_is_refused_before_the_screen_opens(terminal, db):
    db.write_text("Not a database, but somebody's notes.")
    screen = terminal()
    assert screen.status() == 2
    assert b"cannot be used" in screen.output and LEAVES_ALTERNATE_SCREEN not in screen.output


@pytest.mark.slow
def test_an_editor_gets_the_terminal_and_its_flood_of_output_is_outlived(terminal, db, editor):
    flood = r"print('[/x] \\x1b[2J' * 5_000_000); raise ValueError('flooded')"
    editor(f'stty -a | grep -q " icanon" && kill -INT $PPID && echo "{flood}" >> "$1"')
    screen = terminal("softmax", "--steps", 1, "--no-sweep")
    screen.sees("FINISHED")
    os.write(screen.master, b"e")
    screen.sees("flooded")
    os.write(screen.master, b"Y")
    screen.sees("clipboard")
    workers = screen.workers()
    os.write(screen.master, b"q")
    assert screen.status() == 0 and screen.is_restored() and gone(workers)
    assert b"[/x] \x1b[2J" not in screen.output
    with View(db, 1) as view:
        history = view.history()
    assert history.latest.proposer == "engineer" and history.latest.failed
    assert b"\x1b]52;c;" + base64.b64encode(history.best.source.encode()) in screen.output
