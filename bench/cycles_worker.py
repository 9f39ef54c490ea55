"""Renders a .blend file with Cycles; see worker.py."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from worker import Message, Render, Times, clocks, serve


def set_up(scene: Any, threads: int) -> None:
    """Unbiased, with a box filter."""
    film, cycles = scene.render, scene.cycles
    film.engine, film.use_persistent_data, film.resolution_percentage = "CYCLES", True, 100
    film.threads_mode, film.threads = "FIXED", threads
    film.image_settings.file_format, film.image_settings.color_depth = "OPEN_EXR", "32"
    film.image_settings.exr_codec = "NONE"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type = "BOX"
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    scene.cycles_curves.shape = "THICK_LINEAR"


def _result(file: Path, width: int, height: int) -> Any:
    bpy.data.images["Render Result"].save_render(str(file))
    image, pixels = bpy.data.images.load(str(file)), np.empty((height, width, 4), dtype=np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1, :, :3]


def _load(job: Message) -> Render:
    bpy.ops.wm.open_mainfile(filepath=job["file"])
    scene = bpy.context.scene
    set_up(scene, job["threads"])
    sampling: list[Times] = []

    def note(status: str) -> None:
        if sampling or "Sample " in status:
            sampling.append(clocks())

    bpy.app.handlers.render_stats.append(note)

    def render(request: Message) -> Any:
        """Timed by its status line, so that Blender's work before the first sample is not counted."""
        size = scene.render.resolution_x, scene.render.resolution_y = request["width"], request["height"]
        for key, value in (request["options"] | {"samples": request["spp"], "seed": request["seed"]}).items():
            setattr(scene.cycles, key, value)
        scene.update_tag()  # Or the kept data would keep the old settings too.
        sampling.clear()
        bpy.ops.render.render()
        image = _result(Path(job["result"]).with_suffix(".exr"), *size)
        return image, request["spp"], sampling[-1] - sampling[0]

    return render


if __name__ == "__main__":
    serve(_load)
