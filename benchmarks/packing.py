"""Times `Memory.pack` against a large memory: `python benchmarks/packing.py [ENTRIES ...]`.

The entries are synthetic but hard on the index. Their words follow Zipf's law over the vocabulary of the
shipped notes and skills, with a long tail of invented identifiers, and every one of them holds the
commonest words of the queries. Each pack is for another task, state or error, and is followed by a
write, as in a session.
"""

import argparse
import itertools
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from kcopilot.analysis.diagnosis import STATES
from kcopilot.core.facts import Diagnosis, Role
from kcopilot.core.hardware import TARGETS
from kcopilot.core.memory import Entry, Evidence, Scope, Situation
from kcopilot.core.task import Graph, Machine, Node, Task, TaskSpec
from kcopilot.memory.catalogue import file_entry, new_entry
from kcopilot.memory.details import Details
from kcopilot.memory.memory import Memory
from kcopilot.store.database import open_database

TARGETS_MS = {10_000: 50, 100_000: 250}
BUDGET = 16_000
PACKS = 60
PINS = 5
LEARNED_SKILLS = 50
IN_EVERY_ENTRY = "kernel block memory error softmax sum tl.load tl.store tl.arange"
KINDS = {"doc": 80, "insight": 12, "kernel": 5, "note": 3}
STATUSES = {"active": 90, "proposed": 7, "rejected": 3}
OPERATORS = re.findall(r"\w+", "softmax sum mean amax exp div mul add gelu tanh addmm convolution rsqrt var")
ROLES: list[Role] = ["generator", "planner", "optimiser", "diagnoser", "repairer"]


class Corpus:
    def __init__(self, shipped: list[Entry]) -> None:
        self.random = random.Random(0)
        self.skills = [entry for entry in shipped if entry.kind == "skill"]
        self.errors = [fragment for entry in shipped for fragment in Details.of(entry).errors]
        counts = Counter(word for entry in shipped for word in re.findall(r"[A-Za-z][\w.]*\w", entry.text))
        self._words = [word for word, _ in counts.most_common()]
        self._words += [f"{self.random.choice(self._words)}_{number:x}" for number in range(50_000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=count))

    def entries(self, count: int) -> Iterator[Entry]:
        draw = self.random
        for number in range(count):
            [kind] = ["skill"] if number < LEARNED_SKILLS else draw.choices(list(KINDS), KINDS.values())
            [status] = draw.choices(list(STATUSES), STATUSES.values())
            lines = [IN_EVERY_ENTRY, *(self.words(15) for _ in range(draw.randint(2, 20)))]
            learned = kind in ("insight", "kernel")
            details = Details(
                operators=draw.sample(OPERATORS, 3) if learned else [],
                states=[draw.choice(list(STATES))] if learned else [],
                favours=[draw.choice(self.skills).id] if learned else [],
                errors=[self.words(6)] if draw.random() < 0.02 else [],
            )
            scope = Scope(language=draw.choice([None, "triton", "cuda"]))
            fields = {"origin": "benchmark", "status": status, "scope": scope, "details": details}
            yield new_entry(f"entry-{number}", kind, self.words(6), "\n".join(lines), **fields)

    def request(self, role: Role) -> tuple[Situation, list[Evidence], str | None]:
        draw = self.random
        kernel = "\n".join(skill.text.partition("```")[2] for skill in draw.sample(self.skills, 4))
        evidence = [
            Evidence(name="task", text=self.words(200)),
            Evidence(name="kernel", text=kernel),
            Evidence(name="history", text="\n".join(self.words(20) for _ in range(40)), form="lines"),
        ]
        error = None
        if role in ("diagnoser", "repairer"):
            error = f"error: {draw.choice(self.errors)}\n    block = tl.load(x + tl.arange(0, N))\n    ^"
            log = "\n".join([error, *(f"  {self.words(12)}" for _ in range(300))])
            evidence.append(Evidence(name="errors", text=log, form="log"))
        nodes = [Node(name=name, op=f"aten.{name}.default") for name in ["sum", *draw.sample(OPERATORS, 4)]]
        graph = Graph(nodes=nodes, output=None)
        situation = Situation(
            session=1,
            task=Task(name="task", source=evidence[0].text),
            spec=TaskSpec(inputs=[], outputs=[], graph=graph, bytes_moved=1, flops=0, arithmetic="fp32"),
            machine=Machine(source="measured", gpu=TARGETS["H100"], torch="2.11.0", triton="3.6.0"),
            language="triton",
            diagnosis=Diagnosis(state=draw.choice(list(STATES)), summary="", facts={"own_kernels": 1}),
            error=error,
        )
        return situation, evidence, draw.choice(self.skills).id if role == "optimiser" else None


def render(texts: dict[str, str], entries: list[Entry]) -> str:
    return "\n\n".join(
        [*(f"## {entry.title} [{entry.id}]\n{entry.text}" for entry in entries), *texts.values()]
    )


def fill(path: Path, size: int) -> Corpus:
    with closing(open_database(path)) as db:
        memory = Memory(db)
        memory.sync()
        shipped = memory.entries()
        corpus = Corpus(shipped)
        with memory.store.transaction():
            for entry in corpus.entries(size - len(shipped)):
                file_entry(memory.store, entry)
        memory.act_on_all("pin", [entry.id for entry in shipped[:PINS]])
    return corpus


def time_packs(path: Path, corpus: Corpus) -> tuple[list[float], list[float]]:
    """Milliseconds of wall and CPU time for each pack. The first, which imports NumPy, is left out."""
    wall, cpu = [], []
    with closing(open_database(path)) as db:
        memory = Memory(db)
        for role in itertools.islice(itertools.cycle(ROLES), PACKS + 1):
            situation, evidence, skill = corpus.request(role)
            started, used = time.perf_counter(), time.process_time()
            packed = memory.pack(situation, role, evidence, BUDGET, render, skill=skill)
            wall.append(1000 * (time.perf_counter() - started))
            cpu.append(1000 * (time.process_time() - used))
            assert packed.tokens <= BUDGET and len(packed.decisions) > 2 * PINS
            memory.mark_shown(packed)
    return wall[1:], cpu[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="ENTRIES", type=int, nargs="*", default=list(TARGETS_MS))
    print("entries  wall median  wall p95  CPU median  CPU p95  target (ms)")
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "memory.db"
            times = time_packs(path, fill(path, size))
        figures = [(statistics.median(each), statistics.quantiles(each, n=20)[-1]) for each in times]
        cells = "".join(f"{median:12.1f}{p95:10.1f}" for median, p95 in figures)
        print(f"{size:7}{cells}  {TARGETS_MS.get(size, '-'):>6}", flush=True)


if __name__ == "__main__":
    main()
