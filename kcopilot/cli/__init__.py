"""The command line."""

import gc
import signal
import sys


def main() -> None:
    """The `kcopilot` script. Every known failure becomes a message and an exit status here."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Exit by unwinding, as Ctrl-C does, so that workers are stopped. What nohup ignores stays ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    # Imports make many objects and little garbage: collecting as often as usual slows every start.
    gc.set_threshold(50_000)
    try:
        from kcopilot.cli.app import execute

        sys.exit(execute(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
