"""`python -m tests.cli.scripted`: the real command line around the stand-in evaluator.

With HANG_AFTER=N in the environment, the evaluation after the Nth never ends.
"""

import os
import threading
from functools import partial

from kcopilot.cli import headless, main
from tests.agent.helpers import Rig

if __name__ == "__main__":
    gate = threading.Semaphore(int(os.environ.get("HANG_AFTER", 1000)))
    headless.Driver = partial(headless.Driver, evaluator=Rig(gate=gate))
    main()
