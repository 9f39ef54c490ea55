"""A script for Blender. `-- MODULE` runs that module's `main`, without the compiled package around it."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

import bpy

_PARENT = "lambent_in_blender"

if __name__ == "__main__":
    sys.modules[_PARENT] = ModuleType(_PARENT)
    sys.modules[_PARENT].__path__ = [str(Path(__file__).absolute().parents[1])]
    oldest = importlib.import_module(f"{_PARENT}.blender").OLDEST_BLENDER
    if bpy.app.version < oldest:
        sys.exit(f"this is Blender {bpy.app.version_string}, and {oldest[0]}.{oldest[1]} or newer is needed")
    importlib.import_module(f"{_PARENT}.blender.{sys.argv[-1]}").main()
