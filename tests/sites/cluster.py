"""A real Ray cluster in a network namespace that has only loopback."""

import importlib.util
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.sites.helpers import eventually

ADDRESS = "127.0.0.1:6379"
CLIENT_PORT = 10001
CLIENT_ADDRESS = f"ray://127.0.0.1:{CLIENT_PORT}"
# With process numbers of its own, a node dies whole, as a machine does.
_AS_A_MACHINE = ["unshare", "--pid", "--uts", "--fork", "--mount-proc", "--kill-child"]
_SMALL = ["--object-store-memory", str(80 * 2**20), "--block", "--disable-usage-stats"]


def what_is_missing():
    if importlib.util.find_spec("ray") is None:
        return "needs the ray extra"
    if not all(map(shutil.which, ("ip", "unshare", "nsenter", "hostname"))):
        return "needs ip, unshare, nsenter and hostname"
    if subprocess.run([*_AS_A_MACHINE, "--net", "true"], capture_output=True).returncode:
        return "needs root, to make a network namespace"
    return None


class Cluster:
    def __init__(self, python):
        """The nodes run under `python`."""
        self._python = python
        self.folder = Path(tempfile.mkdtemp(prefix="ray"))  # Short, for the paths of its sockets.
        self._nodes = []
        self._network = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "ip link set lo up && ip -brief link && echo && exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert [line.split()[0] for line in iter(self._network.stdout.readline, "\n")] == ["lo"]
        self.environment = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_CLIENT_SERVER_CHECK_CHANNEL_TIMEOUT_S": "60",  # For a busy machine.
            # The ray:// server forks for each client, and gRPC's fork handlers can hang that child.
            "GRPC_ENABLE_FORK_SUPPORT": "0",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }

    def inside(self, *command):
        return ["nsenter", f"--net=/proc/{self._network.pid}/ns/net", *map(str, command)]

    def start_head(self, *flags):
        port = f"--ray-client-server-port={CLIENT_PORT}"
        head = self._start("--head", "--include-dashboard=false", f"--temp-dir={self.folder}", port, *flags)
        # Ray says that it has started before its ray:// server listens.
        assert eventually(lambda: self._accepts(CLIENT_PORT)), "The ray:// server did not come up."
        return head

    def start_node(self, *flags):
        return self._start(f"--address={ADDRESS}", *flags)

    def close(self):
        for process in (*self._nodes, self._network):
            process.kill()
            process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _accepts(self, port):
        knock = f"import socket; socket.create_connection(('127.0.0.1', {port})).close()"
        return subprocess.run(self.inside(sys.executable, "-Sc", knock), capture_output=True).returncode == 0

    def _start(self, *flags):
        number = len(self._nodes) + 1
        log = self.folder / f"node{number}.log"
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        start = [self._python, "-m", "ray.scripts.scripts", "start", f"--node-ip-address=127.0.0.{number}"]
        named = ["sh", "-c", f'hostname node{number} && exec "$@"', "sh"]
        with log.open("w") as output:
            node = subprocess.Popen(
                self.inside(*_AS_A_MACHINE, *named, *start, *_SMALL, *flags),
                cwd=self.folder,
                env=environment | self.environment | {"TMPDIR": str(self.folder), "PYTHONUNBUFFERED": "1"},
                stdout=output,
                stderr=output,
            )
        self._nodes.append(node)
        settled = eventually(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert settled and node.poll() is None, log.read_text()
        return node
