"""Writes the scenes that the public test files lack. They are seeded, so every run writes the same."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path

import indoor_scenes
import media
import modelling
import outdoor_scenes
import props
import stage
import studio_scenes
from scenes import GENERATED, STAMP, Scene

BUILDERS: list[Callable[[stage.Stage], None]] = [
    studio_scenes.product,
    studio_scenes.glasses,
    studio_scenes.hair,
    indoor_scenes.windows,
    indoor_scenes.cafe,
    outdoor_scenes.city,
    outdoor_scenes.forest,
    outdoor_scenes.courtyard,
    media.juice,
    media.fog,
    media.cloud,
]


def provide(scene: Scene) -> Scene:
    """Writes a generated scene, unless the same code has already."""
    if scene.file.is_relative_to(GENERATED):
        build = next(builder for builder in BUILDERS if builder.__name__ == scene.name)
        sources = b"".join(
            Path(inspect.getfile(part)).read_bytes() for part in (build, props, stage, modelling)
        )
        stamp, digest = scene.file.with_name(STAMP), hashlib.sha256(sources).hexdigest()
        if not stamp.exists() or stamp.read_text() != digest:
            build(stage.Stage(scene.file.parent))
            stamp.write_text(digest)
    return scene
