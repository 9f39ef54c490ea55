"""`python -m lambent.blender ZIP` writes the add-on as an extension of Blender's."""

import argparse
import json
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from .. import __version__
from . import HOME, OLDEST_BLENDER

_MANIFEST = f"""schema_version = "1.0.0"
id = "lambent"
name = "Lambent"
version = "{__version__}"
tagline = "A render engine with light path expressions"
maintainer = "The Lambent project"
type = "add-on"
tags = ["Render"]
license = ["SPDX:Apache-2.0"]
blender_version_min = "{".".join(map(str, OLDEST_BLENDER))}"

[permissions]
files = "Starts the renderer, and writes baked textures for it"
"""


def write_extension(file: Path) -> None:
    """It renders with this Python and this package, unless its user names others."""
    package = Path(__file__).absolute().parents[1]
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as extension:
        extension.writestr("blender_manifest.toml", _MANIFEST)
        extension.writestr("__init__.py", "from .blender import register, unregister\n")
        extension.writestr(f"blender/{HOME}", json.dumps([sys.executable, str(package.parent)]))
        for source in [package / "_meshes.py", *sorted(package.glob("blender/*.py"))]:
            extension.write(source, source.relative_to(package))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m lambent.blender", description="Writes Blender's add-on.")
    parser.add_argument("file", metavar="ZIP", type=Path)
    file = parser.parse_args().file
    if file.suffix.lower() != ".zip":
        parser.error(f"cannot write '{file}': the name of an extension ends in .zip")
    try:
        write_extension(file)
    except OSError as failure:
        parser.exit(1, f"cannot write '{file}': {failure.strerror}\n")
    print(f"wrote {file}; drop it on Blender's window, or use Install from Disk in its preferences")
