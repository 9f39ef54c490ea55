"""Makes a .blend file, or renders one. Takes the job as JSON, then a seed per line; see cycles_peer.py."""

import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import cycles_scene
import numpy as np


def _peak_memory() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _convert(job: dict[str, Any]) -> None:
    source, blend = Path(job["source"]), Path(job["blend"])
    os.chdir(source.parent)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if source.suffix == ".xml":
        cycles_scene.from_mitsuba(source, blend.with_suffix(".vdb"), job.get("copies"))
    else:
        cycles_scene.from_gltf(source, **job["stage"])
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=False)


def _set_up(scene: Any, job: dict[str, Any]) -> None:
    """Unbiased, with a box filter."""
    film, cycles = scene.render, scene.cycles
    film.engine, film.use_persistent_data = "CYCLES", True
    film.resolution_x, film.resolution_y, film.resolution_percentage = job["width"], job["height"], 100
    film.image_settings.file_format, film.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type = "BOX"
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    for kind in ("max", "diffuse", "glossy", "transmission", "volume", "transparent_max"):
        setattr(cycles, f"{kind}_bounces", 63)


def _render(scene: Any, spp: int, seed: int) -> float:
    scene.cycles.samples, scene.cycles.seed = spp, seed
    scene.update_tag()  # Or the kept data would keep the old settings too.
    began = time.perf_counter()
    bpy.ops.render.render()
    return time.perf_counter() - began


def main() -> None:
    job = json.loads(sys.argv[1])
    if "source" in job:
        _convert(job)
        return
    idle_memory, began = _peak_memory(), time.perf_counter()
    bpy.ops.wm.open_mainfile(filepath=job["blend"])
    scene = bpy.context.scene
    _set_up(scene, job)
    # The first render builds what the others keep.
    _render(scene, 1, 1000)
    first_image = time.perf_counter() - began
    picture = str(Path(job["result"]).with_suffix(".exr"))
    for line in sys.stdin:
        seconds = _render(scene, job["spp"], int(line)) if job["spp"] > 1 else 0
        memory = _peak_memory()
        bpy.data.images["Render Result"].save_render(picture)
        image = bpy.data.images.load(picture)
        pixels = np.array(image.pixels, dtype=np.float32).reshape(job["height"], job["width"], 4)
        bpy.data.images.remove(image)
        np.savez(
            job["result"],
            image=pixels[::-1, :, :3],
            seconds=seconds,
            start_seconds=first_image,
            peak_memory=memory,
            first_image_seconds=first_image,
            idle_memory=idle_memory,
        )
        print("rendered", flush=True)


if __name__ == "__main__":
    main()
