"""All that the judge sets up once for a task, and uses for every candidate."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import torch

from .calibration import Calibration
from .child import Child
from .describe import Outline
from .locking import stepping_aside
from .nursery import Nursery
from .nvml import Card
from .outputs import SPOT_CHECK
from .protocol import Json, TaskError
from .reference import Reference
from .sharing import Arena
from .shrink import shrink
from .stopwatch import Stopwatch
from .weights import manifest
from .workloads import different_models

# Where a float64 copy of the reference stops being quick.
CALIBRATION_ELEMENTS, CALIBRATION_FLOPS = 2**25, 2**36
# Three CUDA contexts with their cache-flushing buffers, the window, and room to compare a chunk.
GPU_OVERHEAD_BYTES = 3 * 2**30


def comfortable_bytes(sketches: list[Outline]) -> int:
    """An estimate of the GPU memory that judging holds when nothing forces it to be frugal."""
    # The judge, the runner and the baseline each cache about two intermediates, of four bytes an element.
    cached = sum(3 * 2 * 4 * sketch.largest_tensor for sketch in sketches)
    return 4 * sum(sketch.bytes_moved for sketch in sketches) + cached + 2 * GPU_OVERHEAD_BYTES


class Bench:
    def __init__(
        self,
        sketch: Outline,
        options: Json,
        gpu: Json,
        card: Card | None,
        nursery: Nursery,
        scratch: Path,
        sibling: "Bench | None" = None,
    ) -> None:
        """`sketch` is the task at the sizes that are run here. `sibling` is another workload's bench."""
        self.sketch, self.gpu, self.card, self._nursery = sketch, gpu, card, nursery
        self.uuid = card.uuid if card else None
        self.device = torch.device("cuda" if card else "cpu")
        self.short_of_memory = card is not None and self._check_memory()
        if card:
            self.stopwatch: Stopwatch = sibling.stopwatch if sibling else Stopwatch(sketch.task.spec.backward)
        self.reference: Reference = Reference(sketch.task.spec, self.device)
        inputs = self.reference.task.inputs(0)
        largest = max(8 * SPOT_CHECK, *(tensor.nbytes for tensor in sketch.outputs + sketch.weights))
        self.arena = Arena.create(inputs, largest, self.device, scratch)
        self.arena.publish(inputs)
        del inputs
        self.weights: Json = manifest(self.reference.model, self.reference.former_constants)
        if sibling:
            if self.weights != sibling.weights:
                raise different_models("The workloads")
            self.reference.share_weights(sibling.reference)
        self.changes_inputs = self.reference.changes_inputs()
        self.calibration = Calibration(
            self.reference, self._small_reference(), sketch, options["atol"], options["rtol"]
        )
        self.free_cache()

    def start_runner(self, others: Sequence["Bench"] = ()) -> Child:
        """Its first reply says that it is ready. It can switch to the `others`, which count from 1."""
        runner = Child(self._nursery)
        runner.post(
            "attach",
            workloads=[
                {"task": dataclasses.asdict(bench.sketch.task.spec), "arena": bench.arena.ticket}
                for bench in (self, *others)
            ],
            gpu=self.gpu,
            uuid=self.uuid,
            libraries=sorted({call["name"] for call in self.sketch.costs.calls if call["flops"]}),
        )
        return runner

    def free_cache(self) -> None:
        if self.card:
            torch.cuda.empty_cache()

    def _small_reference(self) -> Reference:
        def excess(sketch: Outline) -> float:
            return max(sketch.largest_tensor / CALIBRATION_ELEMENTS, sketch.flops / CALIBRATION_FLOPS)

        with stepping_aside():
            small = shrink(self.sketch, excess)
        return self.reference if small is self.sketch else Reference(small.task.spec, self.device)

    def _check_memory(self) -> bool:
        """Refuses a task that cannot fit. True when it fits only if memory is handed back after each step."""
        free = torch.cuda.mem_get_info()[0]
        needed = 2 * self.sketch.bytes_moved + GPU_OVERHEAD_BYTES
        if free < needed:
            raise TaskError(
                f"Checking this task needs about {needed / 2**30:.1f} GiB of GPU memory (two copies of its "
                f"inputs, weights and outputs), and {free / 2**30:.1f} GiB are free.",
                "Make it smaller with --set NAME=VALUE, or free the GPU.",
            )
        return bool(free < 2 * needed)
