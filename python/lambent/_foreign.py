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

import numpy as np

from ._core import Error, read_image
from ._meshes import Array
from ._values import FilePath

# The module whose `read` takes each. src/cli/foreign.cpp has the same extensions.
_READERS = dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), "usd") | {".blend": "blender._file"}


@dataclass
class Imported:
    document: dict[str, Any]
    """As `Scene` takes it."""
    sources: list[str] = field(default_factory=list)
    """The files that were read, which no output may replace."""
    warnings: list[str] = field(default_factory=list)
    frames: Sequence[int] = ()
    """The first and the last of the file's animation, if it says."""
    is_one_frame: bool = False
    """Whether another frame takes reading the file again."""


def require(module: str, package: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        command = shlex.join([sys.executable, "-m", "pip", "install", package])
        raise Error(f"{purpose} need the package {package}; install it with: {command}")


def texels(file: Path) -> Array:
    """The values that a file stores, with colour apart from alpha: floats, or else bytes."""
    pixels = np.array(read_image(file))
    color, alpha = pixels[..., :3], pixels[..., 3:]
    np.divide(color, alpha, out=color, where=alpha > 0)
    if file.suffix.lower() in (".exr", ".hdr"):
        return pixels
    color[:] = np.where(color <= 0.0031308, color * 12.92, 1.055 * color.clip(0) ** (1 / 2.4) - 0.055)
    return np.asarray((pixels.clip(0, 1) * 255).round(), np.uint8)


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
    """FILE FOLDER CHOICES...: writes scene.toml and the rest of `Imported` in the folder, or else `error`."""
    from .scene import Scene

    file, folder, program = sys.argv[1], Path(sys.argv[2]), os.getppid()
    try:
        imported = read(file, sys.argv[3:], folder)
        Scene(imported.document).save(folder / "scene.toml")
        for name, items in (("sources", imported.sources), ("warnings", imported.warnings)):
            (folder / name).write_bytes(b"".join(os.fsencode(item) + b"\0" for item in items))
        (folder / "frames").write_text(":".join(map(str, imported.frames)))
        if imported.is_one_frame:
            (folder / "one_frame").touch()
    except (Error, OSError) as failure:
        # A part's location is the line of Python that made it, which means nothing to the user.
        (folder / "error").write_bytes(os.fsencode(str(failure).replace("<string>:1", file)))
        return 1
    finally:
        if os.getppid() != program:  # It was interrupted, and cannot tidy up.
            shutil.rmtree(folder, ignore_errors=True)
    return 0
