"""Formats that optional packages read. The `lambent` program runs `main` to have one converted."""

import importlib
import importlib.util
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._core import Error
from ._values import FilePath

# The module whose `read` takes each. src/cli/foreign.cpp has the same extensions.
_READERS = dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), "usd")


@dataclass
class Imported:
    document: dict[str, Any]
    """As `Scene` takes it."""
    sources: list[str] = field(default_factory=list)
    """The files that were read, which no output may replace."""
    warnings: list[str] = field(default_factory=list)


def require(module: str, package: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        command = shlex.join([sys.executable, "-m", "pip", "install", package])
        raise Error(f"{purpose} need the package {package}; install it with: {command}")


def is_foreign(file: FilePath) -> bool:
    return Path(file).suffix.lower() in _READERS


def read(file: FilePath, choices: Sequence[str], folder: Path | None = None) -> Imported:
    """`choices` are KEY=VALUE. Images that are packed in the file go to `folder`, or else become arrays."""
    if not Path(file).is_file():
        raise Error(f"cannot read '{file}': there is no such file")
    reader = importlib.import_module(f".{_READERS[Path(file).suffix.lower()]}", __package__)
    imported: Imported = reader.read(file, choices, folder)
    return imported


def main() -> int:
    """FILE FOLDER CHOICES...: writes scene.toml, `sources` and `warnings` in the folder, or else `error`."""
    from .scene import Scene

    file, folder, program = sys.argv[1], Path(sys.argv[2]), os.getppid()
    try:
        imported = read(file, sys.argv[3:], folder)
        Scene(imported.document).save(folder / "scene.toml")
        for name, items in (("sources", imported.sources), ("warnings", imported.warnings)):
            (folder / name).write_bytes(b"".join(os.fsencode(item) + b"\0" for item in items))
    except (Error, OSError) as failure:
        # A part's location is the line of Python that made it, which means nothing to the user.
        (folder / "error").write_bytes(os.fsencode(str(failure).replace("<string>:1", file)))
        return 1
    finally:
        if os.getppid() != program:  # It was interrupted, and cannot tidy up.
            shutil.rmtree(folder, ignore_errors=True)
    return 0
