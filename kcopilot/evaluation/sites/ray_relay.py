"""What ssh is to a host, for the nodes of a Ray cluster: it joins sockets to interpreters there.

It is a program because Ray takes over its driver's signals and output, and exits it when the cluster fails.
As `__main__`, the actor's class also travels by value, so that nodes need no kcopilot.
"""

import collections
import contextlib
import io
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

_CHUNK = 2**20
_MOST_CALLS = 256
_GPU_WAIT_SECONDS = 60.0
_CLOSING_SECONDS = 5.0


class Host:
    """The actor of one site. It holds the GPU in Ray's books, and Ray sets its CUDA_VISIBLE_DEVICES."""

    def __init__(self) -> None:
        self._processes: dict[int, Any] = {}

    def start(self, python: str | None, boot: str) -> int | str:
        """The interpreter's number, or why it did not start."""
        command = [os.path.expanduser(python or sys.executable), "-c", boot]
        try:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            return f"{command[0]} did not start the worker: {error.strerror}."
        self._processes[process.pid] = process
        return process.pid

    def write(self, number: int, data: bytes) -> None:
        """No data stands for the end of the input."""
        with contextlib.suppress(OSError, KeyError):
            pipe = self._processes[number].stdin
            pipe.write(data)
            pipe.flush()
            if not data:
                pipe.close()

    def read(self, number: int) -> bytes:
        data = os.read(self._processes[number].stdout.fileno(), _CHUNK)
        if not data:
            self._processes.pop(number).wait()
        return data


class Relay:
    def __init__(self, mark: str, boot: str) -> None:
        self._mark, self._boot = mark, boot
        self._lock = threading.Lock()
        self._hosts: dict[tuple[str, int | None], Any] = {}
        self._users: collections.Counter[tuple[str, int | None]] = collections.Counter()

    def serve(self, client: socket.socket) -> None:
        """The first line names a site. An empty job asks for the nodes."""
        stream = client.makefile("rb")
        try:
            job = json.loads(stream.readline())
            last = self._join(client, stream, **job) if job else {"result": list(_living_nodes().values())}
        except Exception as error:
            last = {"down": [_reason(error), "Check the cluster with `ray status`."]}
        with contextlib.suppress(OSError):
            if last is not None:
                client.sendall(f"\n{self._mark}{json.dumps(last)}\n".encode())
            client.shutdown(socket.SHUT_RDWR)

    def _join(
        self, client: socket.socket, stream: io.BufferedReader, node: str, gpu: int | None, python: str | None
    ) -> dict[str, Any] | None:
        if node not in _living_nodes():
            return {
                "gone": [f"Node {node[:6]} has left the Ray cluster.", "Resume on the nodes that remain."]
            }
        with self._host(node, gpu) as host:
            starting = host.start.remote(python, self._boot)
            if not ray.wait([starting], timeout=_GPU_WAIT_SECONDS)[0]:
                # Should it still start, it gives up by itself when no launch arrives.
                raise TimeoutError(f"Ray had no room on node {node[:6]}; other jobs may hold its GPUs.")
            number = ray.get(starting)
            if isinstance(number, str):
                return {"unusable": [number, "Give --python a path that every node has."]}
            threading.Thread(target=_send_input, args=(stream, host, number), daemon=True).start()
            while data := ray.get(host.read.remote(number)):
                with contextlib.suppress(OSError):
                    client.sendall(data)
        return None

    @contextlib.contextmanager
    def _host(self, node: str, gpu: int | None) -> Iterator[Any]:
        """The workers of one site share its actor. The last to leave gives the GPU back."""
        site = (node, gpu)
        with self._lock:
            if not self._users[site]:
                actor: Any = ray.remote(Host)
                self._hosts[site] = actor.options(
                    num_cpus=0,
                    num_gpus=int(gpu is not None),
                    max_concurrency=_MOST_CALLS,  # Each worker always has a read waiting.
                    scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
                ).remote()
            self._users[site] += 1
            host = self._hosts[site]
        try:
            yield host
        finally:
            with self._lock:
                self._users[site] -= 1
                if not self._users[site]:
                    ray.kill(self._hosts.pop(site))


def _send_input(stream: io.BufferedReader, host: Any, number: int) -> None:
    with contextlib.suppress(Exception):  # The reading side reports an actor that is gone.
        with contextlib.suppress(ConnectionResetError):
            while data := stream.read1(_CHUNK):
                ray.get(host.write.remote(number, data))
        ray.get(host.write.remote(number, b""))


def _living_nodes() -> dict[str, dict[str, Any]]:
    return {
        node["NodeID"]: {
            "id": node["NodeID"],
            "host": node["NodeManagerHostname"],
            "gpus": int(node["Resources"].get("GPU", 0)),
            "cpus": node["Resources"].get("CPU", 0),
        }
        for node in ray.nodes()
        if node["Alive"]
    }


def _reason(error: Exception) -> str:
    """Some of Ray's errors begin with their cause, and others end a traceback with it."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[-1] if "Traceback" in str(error) else lines[0]


def _leave_with_the_client(jobs: list[threading.Thread]) -> None:
    """The workers get a moment to clean up after themselves. Ray itself may be stuck."""
    os.read(0, 1)
    threading.Timer(_CLOSING_SECONDS, os._exit, [0]).start()
    for job in jobs:
        job.join()
    ray.shutdown()
    os._exit(0)


def main(address: str, door: socket.socket, mark: str, boot: str) -> None:
    os.dup2(2, 1)
    jobs: list[threading.Thread] = []
    threading.Thread(target=_leave_with_the_client, args=(jobs,), daemon=True).start()
    ray.init(address=address, log_to_driver=False, logging_level="error")
    relay = Relay(mark, boot)
    while True:
        job = threading.Thread(target=relay.serve, args=(door.accept()[0],))
        job.start()
        jobs[:] = [*filter(threading.Thread.is_alive, jobs), job]


if __name__ == "__main__":
    door = socket.socket(fileno=int(sys.argv[2]))
    try:
        main(sys.argv[1], door, *sys.argv[3:])
    except Exception as error:
        print(f"\n{_reason(error)}", file=sys.stderr, flush=True)  # The last line is what the user is told.
    os._exit(0)
