"""The `lambent` command of a wheel. It is outside the package, so that it starts without importing that."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = __file__.rpartition(os.sep)[0] + "/lambent/bin/lambent"
    os.environ.setdefault("LAMBENT_PYTHON", sys.executable)  # For --cluster.
    os.execv(program, ["lambent", *sys.argv[1:]])
