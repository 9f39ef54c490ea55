"""The scenes that are measured: from the public test files beside the checkout, and generated ones."""

import functools
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus" / "mitsuba"
MAPS = CORPUS.parent / "hdri"
WORK = ROOT / "build" / "bench"
CACHE = Path(os.environ.get("LAMBENT_BENCH_CACHE", WORK / "cache")).resolve()
"""What is costly to make and holds for any build. Checkouts may share it."""
GENERATED = CACHE / "scenes"
STAMP = "stamp"
"""The file in which a generated scene notes what code wrote it."""


@dataclass(frozen=True)
class Scene:
    name: str
    file: Path
    width: int
    height: int

    def reduced(self, factor: int) -> "Scene":
        return Scene(self.name, self.file, self.width // factor, self.height // factor)

    def cache(self) -> Path:
        """A folder for what holds as long as the scene's files and its size stay the same."""
        folder = CACHE / f"{self.name}-{self.width}x{self.height}-{_digest(self.file.parent):08x}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder


@functools.cache
def _digest(folder: Path) -> int:
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and file.name != STAMP)
    return functools.reduce(lambda digest, file: zlib.crc32(file.read_bytes(), digest), files, 0)


def _scene(folder: str, width: int, height: int, old_syntax: bool = False) -> Scene:
    if old_syntax:
        return Scene(f"{folder}-0.6", CORPUS / folder / "scene_v0.6.xml", width, height)
    return Scene(folder, CORPUS / folder / "scene.xml", width, height)


def _generated(name: str, width: int = 1280, height: int = 720) -> Scene:
    """Written by generate.py."""
    return Scene(name, GENERATED / name / "scene.xml", width, height)


JUICE, FOG, CLOUD = _generated("juice", 512, 384), _generated("fog", 512, 384), _generated("cloud", 1024, 768)
MEDIA = [JUICE, FOG, CLOUD]
STAIRCASE = _scene("staircase", 720, 1280)

# At their authors' resolutions.
TUNED = [
    _scene("cornell-box", 1024, 1024),
    _scene("veach-mis", 1280, 720),
    _scene("veach-bidir", 1024, 1024),
    STAIRCASE,
    _scene("living-room", 1280, 720),
    *map(_generated, ("product", "windows", "city", "forest", "glasses", "hair")),
    CLOUD,
]
HELD_OUT = [_scene("staircase2", 1024, 1024), _generated("cafe"), _generated("courtyard")]
"""Never rendered to steer a change, so that they show whether a gain carries over to other scenes."""
TIMED = [*TUNED, *HELD_OUT]
ALL = [
    *TIMED,
    _scene("staircase2", 1024, 1024, old_syntax=True),
    _scene("cornell-box", 1024, 1024, old_syntax=True),
    JUICE,
    FOG,
]
