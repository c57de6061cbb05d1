"""A real sshd on loopback, behind a cable that a test can cut."""

import contextlib
import os
import shlex
import shutil
import socket
import subprocess
import threading
import uuid

from tests.sites.helpers import eventually, processes_with, unused_port, write_files, write_program

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
SSH = shutil.which("ssh")


class Cable:
    """Forwards a port on loopback to another."""

    def __init__(self, target):
        self._target = target
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        self._sockets, self._frozen = [], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Both ends are told."""
        for end in list(self._sockets):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def freeze(self):
        """Neither end is told, as when a laptop changes networks. New connections work."""
        self._frozen.update(self._sockets)

    def reset(self):
        """Only the client is told."""
        self.freeze()
        for near in self._sockets[::2]:
            with contextlib.suppress(OSError):
                near.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self.cut()
        for end in (self._server, *self._sockets):
            end.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._server.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._target))
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                if source not in self._frozen:
                    sink.sendall(data)
            if source not in self._frozen:
                sink.shutdown(socket.SHUT_WR)


class Box:
    """With `folder/bin` first on the PATH, ssh knows the hosts box, jumped, stranger, keyless and closed."""

    def __init__(self, folder):
        self.folder, self.marker = folder, uuid.uuid4().hex
        for key in ("host", "user", "other"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "tmp").mkdir()
        port = unused_port()
        self.cable = Cable(port)
        login = write_program(
            folder / "login",
            f"""export HOME={folder} TMPDIR={folder}/tmp TORCH_BOX={self.marker} HF_TOKEN=the-boxs-own-secret
            cd
            echo 'Welcome!'; echo '{{"result": "from the shell"}}'; printf 'no line break'; echo noise >&2
            exec sh -c "$SSH_ORIGINAL_COMMAND" """,
        )
        files = {
            "json.py": "raise SystemExit('a file in the home folder was taken for a standard module')",
            "known_hosts": f"known {(folder / 'host.pub').read_text()}",
            "sshd_config": f"""ListenAddress 127.0.0.1:{port}
                HostKey {folder}/host
                AuthorizedKeysFile {folder}/user.pub
                PidFile none
                StrictModes no
                UseDNS no
                PermitOpen 127.0.0.1:{port}
                AcceptEnv *
                ForceCommand {login}""",
            "ssh_config": f"""Host jumped
                    ProxyJump box
                    Port {port}
                Host stranger
                    HostKeyAlias unknown
                Host keyless
                    IdentityFile {folder}/other
                    ControlMaster auto
                    ControlPath {folder}/master
                Host closed
                    Port {unused_port()}
                Host * !keyless
                    IdentityFile {folder}/user
                Host *
                    HostName 127.0.0.1
                    Port {self.cable.port}
                    HostKeyAlias known
                    IdentitiesOnly yes
                    IdentityAgent none
                    UserKnownHostsFile {folder}/known_hosts
                    SendEnv ANTHROPIC_*
                    RequestTTY force""",
        }
        write_files(folder, files)
        write_program(folder / "bin" / "ssh", f'exec {shlex.quote(SSH)} -F {folder}/ssh_config "$@"')
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self._sshd = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "sshd.log"])
        log = folder / "sshd.log"
        assert eventually(lambda: log.exists() and "listening" in log.read_text())

    def is_clean(self):
        return not processes_with(self.marker) and not list((self.folder / "tmp").glob("kcopilot-*"))

    def close(self):
        self.cable.close()
        self._sshd.terminate()
        self._sshd.wait()
