"""The first line that a site's interpreter reads. It must parse in any Python, to refuse an old one.

The second line is the launch: its settings, and a zip file of the supervisor and the worker.
"""

import sys

# `python -c` puts the current folder first, where any file could pass for a standard module.
sys.path[:] = [entry for entry in sys.path if entry]

import base64  # noqa: E402
import importlib  # noqa: E402
import io  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import shutil  # noqa: E402
import signal  # noqa: E402
import tempfile  # noqa: E402
import zipfile  # noqa: E402

if __name__ == "__main__":
    signal.alarm(300)  # The link may die while the launch is on its way.
    launch = json.loads(sys.stdin.readline())
    signal.alarm(0)
    if tuple(sys.version_info[:2]) < (3, 11):
        refusal = [
            sys.executable + " is Python " + sys.version.split()[0] + ", and the worker needs 3.11 or newer.",
            "Name a newer one that has torch and Triton with --python.",
        ]
        sys.stdout.write(launch["mark"] + json.dumps({"unusable": refusal}) + "\n")
        sys.exit()
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())
    folder = tempfile.mkdtemp(prefix="kcopilot-site-")
    try:
        zipfile.ZipFile(io.BytesIO(base64.b64decode(launch.pop("bundle")))).extractall(folder)
        sys.path[:0] = [folder, os.path.join(folder, "vendored")]
        importlib.import_module("kcopilot_far_end.supervisor").Supervisor(folder, **launch).run()
    except SystemExit:
        pass
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # Threads are still waiting on the pipes.
