"""`python -m lambent` is the `lambent` program."""

import os
import sys
from pathlib import Path

program = Path(__file__).parent / "bin/lambent"
os.environ.setdefault("LAMBENT_PYTHON", sys.executable)  # For --cluster.
os.execv(program, ["lambent", *sys.argv[1:]])
