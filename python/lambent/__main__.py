"""The `lambent` command of an installed package."""

import os
import sys
from pathlib import Path

program = Path(__file__).parent / "bin/lambent"
os.execv(program, ["lambent", *sys.argv[1:]])
