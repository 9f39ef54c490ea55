"""Reads a .blend file, by having Blender run the add-on's exporter on it."""

import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from .._core import Error
from .._foreign import Imported, texels
from .._values import FilePath
from ..images import read_image
from ._link import Failure, start_blender

_ADVICE = "LAMBENT_BLENDER may name Blender's program, or a Python that has bpy"


def find_blender() -> str:
    """Blender's program, or a Python that has bpy."""
    if named := os.environ.get("LAMBENT_BLENDER"):
        return named
    if importlib.util.find_spec("bpy"):
        return sys.executable
    beside = Path(sys.prefix).parent / "blender/bin/python"  # Where ./run installs it.
    if found := str(beside) if beside.exists() else shutil.which("blender"):
        return found
    raise Error(
        ".blend files need Blender; put it on the PATH, or set LAMBENT_BLENDER to its program. In Python "
        "3.11 or 3.13, its module will do; install that with: python -m pip install bpy"
    )


def read(file: FilePath, choices: Sequence[str] = (), folder: Path | None = None) -> Imported:
    """`choices` may hold `scene=NAME`, `frame=NUMBER` and `camera=NAME`."""
    with tempfile.TemporaryDirectory() as scratch:
        request = dict(choice.partition("=")[::2] for choice in choices)
        try:
            blender = start_blender(find_blender(), "_convert", _ADVICE)
            blender.send(request | {"file": str(Path(file).absolute()), "folder": str(folder or scratch)})
            answer = blender.receive()
        except Failure as failure:
            raise Error(f"cannot read '{file}': {failure}") from None
        blender.close()
        if folder is None:
            _keep_images(answer["document"], scratch)
    sources = [str(file), *answer["sources"]]
    return Imported(answer["document"], sources, answer["warnings"], answer["frames"], is_one_frame=True)


def _keep_images(document: dict[str, Any], folder: str) -> None:
    """The files of that folder become pixels."""
    stored = cache(texels)

    def visit(value: Any) -> None:
        if isinstance(value, dict) and value.get("file", "").startswith(folder):
            file = Path(value.pop("file"))
            if value.get("type") == "environment":
                value |= {"pixels": read_image(file), "color_space": None}
            else:
                value["pixels"] = stored(file)
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                visit(item)

    for kind in ("lights", "materials", "objects"):
        visit(list(document[kind].values()))
