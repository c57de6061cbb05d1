"""A worker's main loop: one JSON request a line on stdin, events and one reply each on stdout."""

import os
import queue
import sys
import tempfile
import threading
import traceback
import warnings
from pathlib import Path
from typing import NoReturn

from .protocol import Json, TaskError, messages, send


def main() -> NoReturn:
    # Whatever a task prints must not land in the protocol.
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.dont_write_bytecode = True
    # Asking CUDA itself whether there is a GPU would make forking unsafe.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    warnings.simplefilter("ignore")

    from .service import Service

    service = Service(
        Path(tempfile.mkdtemp(prefix="kcopilot-")), lambda stage: send(replies, {"stage": stage})
    )
    inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        request = inbox.get()
        try:
            reply = {"result": getattr(service, request.pop("op"))(**request)}
        except TaskError as error:
            reply = {"task_error": error.args}
        except Exception:
            reply = {"worker_error": traceback.format_exc()}
        send(replies, reply)


def _listen(requests: int, inbox: "queue.SimpleQueue[Json]") -> NoReturn:
    """The client's hang-up ends the worker at once, whatever it is doing. The nursery then ends the rest."""
    try:
        for request in messages(requests):
            inbox.put(request)
    finally:
        os._exit(0)
