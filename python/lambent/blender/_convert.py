"""The process of Blender's that exports a .blend file."""

import math
import os
from pathlib import Path
from typing import Any

import bpy

from .._meshes import Z_UP_TO_Y_UP, Table
from . import _properties
from ._export import Exporter
from ._link import Failure, Link


def _choose(kind: str, name: str, offered: list[Any]) -> Any:
    for number, one in enumerate(offered, 1):
        if name in (one.name, str(number)):
            return one
    raise Failure(f"there is no {kind} '{name}'; it has {', '.join(one.name for one in offered) or 'none'}")


def _convert(request: Table) -> Table:
    _properties.register()
    bpy.ops.wm.open_mainfile(filepath=request["file"], load_ui=False, use_scripts=False)
    scene = bpy.context.scene
    if "scene" in request:
        scene = _choose("scene", request["scene"], list(bpy.data.scenes))
    layer = next((one for one in scene.view_layers if one.use), scene.view_layers[0])
    frame = float(request.get("frame", max(scene.frame_current, 0)))
    scene.frame_set(math.floor(frame), subframe=frame % 1)
    # An unknown name may be that of an overlay's camera.
    if (named := scene.objects.get(request.get("camera", ""))) and named.type == "CAMERA":
        scene.timeline_markers.clear()
        scene.camera = named
    has_camera = scene.camera is not None
    if not has_camera:  # Blender will not render without one.
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    exporter = Exporter(Path(request["folder"]), Z_UP_TO_Y_UP.T)
    outcome: list[Table | Exception] = []

    # Only a render engine is given the scene with the modifiers and visibility that renders have.
    class Reader(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname = bl_label = "LAMBENT_READER"

        def render(self, depsgraph: Any) -> None:
            try:
                outcome.append(exporter.still(self, depsgraph))
            except Exception as failure:
                outcome.append(failure)

    bpy.utils.register_class(Reader)
    # The compositor can write files, and Freestyle can run scripts.
    render = scene.render
    render.use_compositing = render.use_sequencer = render.use_freestyle = render.use_multiview = False
    render.engine = Reader.bl_idname
    bpy.ops.render.render(scene=scene.name, layer=layer.name)
    if isinstance(document := outcome[0], Exception):
        raise document
    document["objects"] |= exporter.meshes
    camera = document.pop("camera")
    if has_camera:
        document["cameras"] = {scene.camera.name: camera}
    document["animation"] = {"fps": render.fps / render.fps_base, "frame": frame}
    document["color"].setdefault("exposure", scene.view_settings.exposure)
    notes = list(exporter.notes)
    if bpy.app.autoexec_fail:
        notes.append(f"the file's scripts and Python drivers are not run ({bpy.app.autoexec_fail_message})")
    if not render.film_transparent and any(one.get("shadow_catcher") for one in document["objects"].values()):
        notes.append("a shadow catcher makes the film transparent, and what it catches goes to layers")
    if sum(one.use for one in scene.view_layers) > 1:
        notes.append(f"of the view layers, only '{layer.name}' is rendered")
    sources = [bpy.path.abspath(library.filepath) for library in bpy.data.libraries]
    sources += sorted(exporter.images.sources)
    span = [max(scene.frame_start, 0), max(scene.frame_end, 0)]
    return {"document": document, "warnings": notes, "sources": sources, "frames": span}


def main() -> None:
    link = Link.to_parent()
    try:
        link.send(_convert(link.receive()))
    except (Failure, RuntimeError) as failure:
        link.send({"error": str(failure).removeprefix("Error: ").strip()})
    os._exit(0)
