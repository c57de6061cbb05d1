"""The command line."""

import signal
import sys


def main() -> None:
    """The `kcopilot` script. Every known failure becomes a message and an exit status here."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Exit by unwinding, as Ctrl-C does, so that workers are stopped. What nohup ignores stays ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        from kcopilot.cli.app import execute

        sys.exit(execute(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
