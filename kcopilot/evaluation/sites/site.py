"""One place where a worker can run: a GPU, or a machine that has none."""

from typing import Any

from kcopilot.core.errors import SiteLostError
from kcopilot.evaluation.connection import Connection, OnStage
from kcopilot.evaluation.sites.link import Link
from kcopilot.evaluation.sites.routes import Route
from kcopilot.evaluation.sites.task_files import TaskFiles, find_task_files


class Site:
    def __init__(self, name: str, route: Route, device: str | None = None, *, has_gpu: bool) -> None:
        """`device` is the worker's CUDA_VISIBLE_DEVICES. None leaves that as the machine has it."""
        self.name, self.route, self.device, self.has_gpu = name, route, device, has_gpu
        self._equipment: str | None = None

    def __repr__(self) -> str:
        return f"Site({self.name!r})"

    def connect(self) -> Connection:
        """Returns at once; the first request starts the worker."""
        latest: _Visit | None = None

        def visit() -> _Visit:
            nonlocal latest
            latest = _Visit(self, latest)
            return latest

        return Connection(self.name, visit)

    def require_unchanged(self, machine: dict[str, Any]) -> None:
        """A rented box can come back under the same name with another card."""
        gpu = machine["gpu"]["name"] if machine["source"] == "measured" else "no GPU"
        found = f"{gpu}, torch {machine['torch']} and Triton {machine['triton']}"
        self._equipment = self._equipment or found
        if found != self._equipment:
            raise SiteLostError(
                f"There is now {found} on {self.name}, where there was {self._equipment}.",
                "Their times cannot be compared. Start kcopilot again and resume, to go on with the new one.",
            )


class _Visit(Link):
    """A link that brings the task's files along, and checks what it finds."""

    def __init__(self, site: Site, earlier: "_Visit | None") -> None:
        super().__init__(site.name, site.route, site.device, earlier.far_end if earlier else None)
        self._site = site
        # The same files after a reconnection, so that an edit made meanwhile does not change the reference.
        self._sent: dict[tuple[str, str | None], TaskFiles] = earlier._sent if earlier else {}

    def request(self, op: str, on_stage: OnStage = None, **arguments: Any) -> Any:
        if "task" in arguments and self.route.is_far:
            arguments["task"] = self._mirrored(arguments["task"])
        reply = super().request(op, on_stage, **arguments)
        if op == "open":
            self._site.require_unchanged(reply["machine"])
        return reply

    def _mirrored(self, task: dict[str, Any]) -> dict[str, Any]:
        key = (task["source"], task["path"])
        if key not in self._sent:
            self._sent[key] = find_task_files(*key)
        found = self._sent[key]
        root = super().request("mirror", files=found.encoded())
        return task | {"source": found.source, "path": task["path"] and root + task["path"]}
