"""The render engine: final renders here, and the viewport in `_viewport`."""

import json
import struct
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .._meshes import Array, Table
from ._export import Exporter
from ._link import Failure
from ._passes import Pass, passes_of
from ._renderer import Renderer, request_for
from ._viewport import Viewport

_SECONDS_BETWEEN_LOOKS = 0.05
_FAR = 1e10  # Blender's depth where nothing is hit.
_shelf: list[tuple[Any, Exporter]] = []


class _Cancelled(Exception):
    pass


class LambentEngine(bpy.types.RenderEngine):  # type: ignore[misc]
    bl_idname = "LAMBENT"
    bl_label = "Lambent"
    bl_use_eevee_viewport = True  # For the material preview.
    bl_use_shading_nodes_custom = False

    def update_render_passes(self, scene: Any = None, layer: Any = None) -> None:
        self.register_pass(scene, layer, "Combined", 4, "RGBA", "COLOR")
        for one in passes_of(layer)[1]:
            self.register_pass(scene, layer, one.name, len(one.channels), one.channels, one.socket)

    def render(self, depsgraph: Any) -> None:
        try:
            _Frame(self, depsgraph).render()
        except _Cancelled:
            pass
        except Failure as failure:
            self.error_set(str(failure))
            self.report({"ERROR"}, f"Lambent: {failure}")  # Or an animation would go on, with black frames.

    def view_update(self, context: Any, depsgraph: Any) -> None:
        self._view().update(context, depsgraph)

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        self._view().draw(context, depsgraph)

    def _view(self) -> Viewport:
        if "viewport" not in self.__dict__:
            self.viewport = Viewport(self)
        return self.viewport


class _Frame:
    def __init__(self, engine: Any, depsgraph: Any) -> None:
        self.engine, self.depsgraph, self.layer = engine, depsgraph, depsgraph.view_layer
        self.passes = passes_of(self.layer)[1]

    def pause(self, doing: str) -> None:
        if self.engine.test_break():
            raise _Cancelled
        self.engine.update_stats("", doing)

    def render(self) -> None:
        renderer, began = Renderer(), time.perf_counter()
        try:
            document, meshes = self.export()
            renderer.start(request_for(document, self.layer), meshes)
            del meshes
            self.pause(f"Exported in {time.perf_counter() - began:.2f} s")
            self.follow(renderer, document)
        except BaseException:
            renderer.child.close()  # Loading and denoising cannot be stopped more gently.
            raise
        renderer.release()

    def export(self) -> tuple[Table, Table]:
        """Bakes are kept from one render to the next."""
        if not _shelf:
            folder = tempfile.TemporaryDirectory(prefix="lambent-", dir=bpy.app.tempdir or None)
            _shelf.append((folder, Exporter(Path(folder.name))))
        exporter = _shelf[0][1]
        exporter.pause = exporter.bakes.pause = self.pause
        try:
            return exporter.still(self.engine, self.depsgraph), exporter.meshes
        finally:
            for note in exporter.notes:
                self.warn(note)
            exporter.forget()

    def warn(self, text: str) -> None:
        self.engine.report({"WARNING"}, f"Lambent: {text}")

    def follow(self, renderer: Renderer, document: Table) -> None:
        engine, film = self.engine, document["film"]
        left, top, right, bottom = film.get("crop", [0, 0, *film["resolution"]])
        result = engine.begin_result(
            0, 0, right - left, bottom - top, layer=self.layer.name, view=engine.active_view_get()
        )
        targets, doing = result.layers[0].passes, "Preparing"
        try:
            while True:
                self.pause(doing)
                for message in renderer.news(_SECONDS_BETWEEN_LOOKS):
                    if "warning" in message:
                        self.warn(message["warning"])
                    if "progress" in message:
                        engine.update_progress(message["progress"])
                    if "image" in message:
                        _fill(targets["Combined"], message["image"])
                        doing = f"Sample {message['samples']} of {document['render']['spp']}"
                        engine.update_result(result)
                    if "passes" in message:
                        return self.finish(targets, message)
        finally:
            engine.end_result(result)  # A cancelled render keeps its picture so far.

    def finish(self, targets: Any, message: Table) -> None:
        for one in self.passes:
            _fill(targets[one.name], _values(one, message))
        whole = self.engine.get_result()
        for name, ids in message["ids"].items():
            title = f"{self.layer.name}.{name}"
            manifest = {part: struct.pack(">f", number).hex() for part, number in ids.items()}
            fields = {"name": title, "hash": "MurmurHash3_32", "conversion": "uint32_to_float32"}
            for key, text in (fields | {"manifest": json.dumps(manifest)}).items():
                whole.stamp_data_add_field(f"cryptomatte/{zlib.crc32(title.encode()) >> 4:07x}/{key}", text)
        whole.stamp_data_add_field(f"lambent.{self.layer.name}.samples", str(message["samples"]))


def _values(one: Pass, message: Table) -> Array:
    if one.layer not in message["passes"]:  # The scene has no shadow catcher, or no light of that group.
        return np.full((*message["image"].shape[:2], 3), one.layer == "catcher_shadow", np.float32)
    values: Array = message["passes"][one.layer]
    return np.where(values == 0, np.float32(_FAR), values) if one.channels == "Z" else values


def _fill(target: Any, values: Array) -> None:
    target.rect.foreach_set(np.ascontiguousarray(values[::-1], np.float32).ravel())


def register() -> None:
    bpy.utils.register_class(LambentEngine)


def unregister() -> None:
    bpy.utils.unregister_class(LambentEngine)
    while _shelf:
        _shelf.pop()[0].cleanup()
