"""Runs in Blender's Python. Takes a job as JSON, and saves what it measured; see blender.py."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import blender_scene
import bpy
import numpy as np
from cycles_worker import set_up


class Idle(bpy.types.RenderEngine):  # type: ignore[misc]
    """What a render costs Blender itself."""

    bl_idname = bl_label = "IDLE"

    def render(self, depsgraph: Any) -> None:
        self.end_result(self.begin_result(0, 0, 1, 1))


def _render(job: dict[str, Any], engine: str, spp: int, seed: int) -> dict[str, Any]:
    scene, marks = bpy.context.scene, []
    set_up(scene, len(os.sched_getaffinity(0)))
    scene.render.resolution_x, scene.render.resolution_y = job["width"], job["height"]
    scene.render.engine, scene.render.use_persistent_data, scene.lambent.filter = engine, False, "box"
    for settings in (scene.cycles, scene.lambent):
        settings.samples, settings.seed = spp, seed
    bpy.app.handlers.render_stats[:] = [lambda status, *_: marks.append((time.perf_counter(), status))]
    began = time.perf_counter()
    bpy.ops.render.render()
    seconds = time.perf_counter() - began
    exported = next((at - began for at, status in marks if "Preparing" in status), 0)
    file = str(Path(job["result"]).with_suffix(".exr"))
    bpy.data.images["Render Result"].save_render(file)
    image = bpy.data.images.load(file)
    pixels = np.empty((job["height"], job["width"], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return {"image": pixels[::-1, :, :3], "seconds": seconds, "exported": exported}


def main() -> None:
    job = json.loads(sys.argv[1])
    if "sky" in job:
        bpy.ops.extensions.package_install_files(filepath=job["extension"], repo="user_default")
        blender_scene.make(Path(job["sky"]))
        bpy.ops.wm.save_as_mainfile(filepath=job["blend"], compress=False)
        return
    bpy.ops.preferences.addon_enable(module="bl_ext.user_default.lambent")
    bpy.utils.register_class(Idle)
    bpy.ops.wm.open_mainfile(filepath=job["blend"])
    runs = [_render(job, *one) for one in job["renders"]]
    columns: dict[str, Any] = {key: [run[key] for run in runs] for key in runs[0]}
    np.savez(job["result"], **columns)


if __name__ == "__main__":
    main()
