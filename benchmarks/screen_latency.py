"""How soon the screen appears, and how soon it answers keys, with a large store and an evaluation running.

    python -m benchmarks.screen_latency

The real command runs in a pseudo-terminal. Its store holds one real attempt copied to make 1,000, and
10,000 memory entries. The worker is meanwhile kept busy on a core by a candidate that never returns.
A key counts as answered when the text that it should bring up has reached the terminal.

Wall times need a quiet machine. CPU times depend less on one: those of all the screen's threads, which
include whatever is packed in the background meanwhile, and those of the thread that draws.
"""

import argparse
import compileall
import math
import os
import pty
import random
import re
import select
import shutil
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import kcopilot
from kcopilot.agent import History
from kcopilot.memory.catalogue import file_entry, new_entry
from kcopilot.memory.memory import Memory
from kcopilot.store.sessions import SessionStore

ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")
NEVER_RETURNS = "\nwhile True:\n    pass\n"
WORDS = [
    "tile",
    "warp",
    "mask",
    "stride",
    "fuse",
    "reduce",
    "cache",
    "spill",
    "vector",
    "occupancy",
    "softmax",
    "norm",
    "block",
    "atomic",
]
PATIENCE_SECONDS = 40
KEY_SECONDS_APART = 0.25


class Lapse(NamedTuple):
    wall_ms: float
    cpu_ms: float
    drawing_ms: float
    """The CPU time of the one thread that takes keys and draws."""


def stock(database: Path, attempts: int, entries: int) -> None:
    run = ["run", "rmsnorm", "--steps", "1", "--proposer", "builtin", "--db", str(database)]
    subprocess.run([sys.executable, "-m", "kcopilot", *run], check=True, capture_output=True)
    chance = random.Random(0)
    with closing(SessionStore.open(database, 1)) as store, store.transaction():
        history = History.load(store)
        first, session = history.attempts[0], history.session
        assert first.evaluation and first.timing and session.machine
        briefing = store.calls.briefing(first.call)
        for number in range(len(history.attempts) + 1, attempts + 2):
            call = store.calls.update(store.calls.open(briefing), state="used", reply=first.source)
            ending = NEVER_RETURNS if number > attempts else f"\nVARIANT = {number}\n"
            changes = {"number": number, "call": call.id, "fingerprint": str(number)}
            changes |= {
                "parent": chance.randint(max(number - 6, 1), number - 1),
                "source": first.source + ending,
            }
            store.attempts.add(first.model_copy(update=changes))
            if number <= attempts:
                slower = chance.uniform(1, 2)
                times = {
                    "candidate_ms": first.timing.candidate_ms * slower,
                    "speedup": first.timing.speedup / slower,
                }
                evaluation = first.evaluation.model_copy(
                    update={"timing": first.timing.model_copy(update=times)}
                )
                store.attempts.judge(
                    number, evaluation, session.machine, first.timing.precision, promoted=False
                )
        memory = Memory(store.db)
        for index in range(entries):
            text = " ".join(chance.choices(WORDS, k=60))
            note = new_entry(
                f"note-{index}", "note", f"Note {index} on {text[:30]}", text, origin="benchmark"
            )
            file_entry(memory.store, note)
        judge = session.options.judge.model_copy(update={"timeout": 3600})
        store.set_options(session.options.model_copy(update={"steps": 2 * attempts, "judge": judge}))
        store.set_status("paused", "Paused.")


class Terminal:
    def __init__(self, arguments: list[str], size: tuple[int, int]) -> None:
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, size[::-1])
        self._output = b""
        self._since = Lapse(time.perf_counter() * 1000, 0.0, 0.0)
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        command = [sys.executable, "-m", "kcopilot", *arguments]
        self._process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=environment)
        os.close(slave)

    def wait_for(self, text: str) -> Lapse:
        """Since the last key, or since the start."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(
            text, shown := ESCAPES.sub(b"", self._output).decode(errors="replace"), re.DOTALL
        ):
            if time.monotonic() > deadline or self._process.poll() is not None:
                sys.exit(f"The screen never showed {text!r}. It last wrote:\n{shown[-2000:]}")
            self._read(0.5)
        return Lapse(*(now - then for now, then in zip(self._now(), self._since, strict=True)))

    def press(self, key: str, answer: str) -> Lapse:
        resting = time.monotonic() + KEY_SECONDS_APART
        while self._read(max(resting - time.monotonic(), 0)):
            pass
        self._output, self._since = b"", self._now()
        os.write(self._master, key.encode())
        return self.wait_for(answer)

    def close(self) -> None:
        self._process.terminate()
        while self._process.poll() is None:
            self._read(0.1)
        os.close(self._master)

    def _read(self, seconds: float) -> bool:
        if not select.select([self._master], [], [], seconds)[0]:
            return False
        try:
            self._output += os.read(self._master, 2**20)
        except OSError:
            return False  # The screen has ended.
        return True

    def _now(self) -> Lapse:
        pid = self._process.pid
        cpu = time.clock_gettime(~pid << 3 | 2)  # Linux numbers a process's CPU clock after its id.
        drawing_ns = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0])
        return Lapse(time.perf_counter() * 1000, cpu * 1000, drawing_ns / 1e6)


def tour(newest: int) -> Iterator[tuple[str, str, str]]:
    """What an engineer does in a minute: each key's purpose, the key, and a pattern that answers it."""
    yield "switch pane", "3", "━ 3 Attempts"
    for number in range(newest - 1, newest - 9, -1):
        yield "select attempt", "j", f"Candidate · #{number} "
    yield "select attempt", "g", f"Candidate · #{newest} "
    yield "plot", "p", "roof.*└─"
    yield "plot", "p", "gain  "
    yield "switch pane", "1", "━ 1 Candidate"
    for key in "kkkjjj":
        yield "scroll", key, r"=|self|tl\."
    yield "switch pane", "4", "━ 4 Profile"
    yield "switch pane", "5", "━ 5 Context"
    yield "switch pane", "6", "━ 6 Memory"
    for key in "jjjjjjg":
        yield "select entry", key, "▌"
    yield "change memory", "p", "▌pinned"
    yield "change memory", "u", "▌(active|proposed)"
    yield "search", "/", "Search titles"
    for end in range(1, 5):
        yield "search", "tile"[end - 1], "tile"[:end]
    yield "search", "\x15", "Search titles"
    yield "search", "\r", "▌"
    yield "dialog", "i", "Hint"
    yield "dialog", "\r", "commands"
    yield "dialog", "?", "Everywhere"
    yield "dialog", "q", "━ 6 Memory"


def report(name: str, lapses: list[Lapse]) -> None:
    columns = []
    for values in map(sorted, zip(*lapses, strict=True)):
        columns.append(f"{statistics.median(values):7.0f}{values[math.ceil(0.95 * len(values)) - 1]:7.0f}")
    print(f"{name:<28}{len(lapses):>5}  {'    '.join(columns)}")


def measure(stocked: Path, folder: Path, options: argparse.Namespace) -> None:
    starts: dict[str, list[Lapse]] = defaultdict(list)
    keys: dict[str, list[Lapse]] = defaultdict(list)
    for start in range(options.starts):
        database = str(shutil.copy(stocked, folder / f"copy-{start}.db"))
        with closing(Terminal(["--db", database], options.size)) as terminal:
            starts["picker: first frame"].append(terminal.wait_for("Past sessions"))
        with closing(Terminal(["resume", "1", "--db", database], options.size)) as terminal:
            starts["session: first frame"].append(terminal.wait_for("6 Memory"))
            starts["session: attempts shown"].append(terminal.wait_for(" tried"))
            if start == options.starts - 1:
                terminal.wait_for(r"[◐◓◑◒] build.* \d+ s")
                for _ in range(options.tours):
                    for purpose, key, answer in tour(options.attempts + 1):
                        keys[purpose].append(terminal.press(key, answer))
    print(f"{'ms: p50, p95':<28}{'count':>5}  {'wall':>14}    {'CPU':>14}    {'CPU, drawing':>14}")
    for name, lapses in (starts | keys).items():
        report(name, lapses)
    if keys:
        report("all keys", [lapse for lapses in keys.values() for lapse in lapses])
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--attempts", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--tours", type=int, default=5)
    parser.add_argument("--size", type=int, nargs=2, default=(120, 36), metavar=("COLUMNS", "ROWS"))
    parser.add_argument("--store", type=Path, help="keeps the stocked database here, for the next run")
    options = parser.parse_args()
    # As an installer does. Under PYTHONDONTWRITEBYTECODE, a clone would be compiled again at every start.
    compileall.compile_dir(Path(kcopilot.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        stocked = options.store or Path(folder) / "stocked.db"
        if not stocked.exists():
            stock(stocked, options.attempts, options.entries)
        measure(stocked, Path(folder), options)


if __name__ == "__main__":
    main()
