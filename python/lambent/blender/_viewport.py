"""The rendered viewport. Each change ends the render, and starts one that shows a coarse draft first."""

import contextlib
import tempfile
import weakref
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .._meshes import Array, Table
from . import _views
from ._export import Exporter
from ._link import Failure
from ._renderer import Renderer, request_for

_PIXELS_OF_A_DRAFT = 40_000
_SECONDS_BETWEEN_LOOKS = 0.02


class Viewport:
    def __init__(self, engine: Any) -> None:
        self.engine = weakref.proxy(engine)
        self.folder = tempfile.TemporaryDirectory(prefix="lambent-", dir=bpy.app.tempdir or None)
        self.exporter = Exporter(Path(self.folder.name))
        self.renderer: Renderer | None = None
        self.document: Table | None = None
        self.view: Table | None = None
        self.image: Array | None = None
        self.texture: Any = None
        self.is_drafting = False
        self.told: set[str] = set()
        alive = weakref.ref(self)
        bpy.app.timers.register(lambda: (viewport := alive()) and viewport.look())

    def update(self, context: Any, depsgraph: Any) -> None:
        if self.document and not depsgraph.updates and not context.space_data.local_view:
            return
        try:
            if not (self.renderer and self.renderer.child.is_alive()):
                self.renderer, self.is_drafting = Renderer(), False
            if depsgraph.id_type_updated("IMAGE"):
                self.exporter.images.forget()
                self.renderer.forget()
            self.exporter.forget_changed(depsgraph)
            self.document = self.exporter.scene(depsgraph, view=context.space_data) | {"passes": {}}
            self.view = None
        except Failure as failure:
            self.fail(failure)
        for note in self.exporter.notes:
            self.tell(note)

    def draw(self, context: Any, depsgraph: Any) -> None:
        self.follow(context, depsgraph)
        if self.image is None:
            return
        import gpu  # There is none without a display.
        from gpu_extras.presets import draw_texture_2d

        if self.texture is None:
            height, width, _ = self.image.shape
            pixels = gpu.types.Buffer("FLOAT", self.image.size, self.image[::-1].ravel())
            self.texture = gpu.types.GPUTexture((width, height), format="RGBA16F", data=pixels)
        gpu.state.blend_set("ALPHA_PREMULT")
        self.engine.bind_display_space_shader(depsgraph.scene)
        draw_texture_2d(self.texture, (0, 0), context.region.width, context.region.height)
        self.engine.unbind_display_space_shader()
        gpu.state.blend_set("NONE")

    def follow(self, context: Any, depsgraph: Any) -> None:
        """Starts a render if the view or the scene has changed, once the last draft has come."""
        if not self.document or not self.renderer or self.is_drafting:
            return
        region, eye = context.region, context.region_data
        pixel = self.engine.get_preview_pixel_size(depsgraph.scene)
        size = [max(side // pixel, 1) for side in (region.width, region.height)]
        keys = _views.lens(np.array(eye.window_matrix), region.width, region.height)
        if eye.view_perspective == "CAMERA" and (camera := context.space_data.camera):
            keys = _views.through(camera.evaluated_get(depsgraph), keys, self.tell)
        camera_keys = _views.place(keys, np.linalg.inv(eye.view_matrix))
        view = {"camera": camera_keys, "film": self.document["film"] | {"resolution": size}}
        if view == self.view:
            return
        shrink = min((_PIXELS_OF_A_DRAFT / (size[0] * size[1])) ** 0.5, 1)
        draft = [max(round(side * shrink), 1) for side in size]
        try:
            self.renderer.start(
                request_for(self.document | view, None) | {"draft": draft}, self.exporter.meshes
            )
            self.view, self.is_drafting = view, True
        except Failure as failure:
            self.fail(failure)

    def look(self) -> float | None:
        """Takes what the renderer has sent. Returns the seconds until it should again."""
        with contextlib.suppress(ReferenceError):  # Blender has freed the engine.
            try:
                messages = self.renderer.news() if self.renderer and self.document else []
            except Failure as failure:
                self.fail(failure)
                messages = []
            for message in messages:
                if "warning" in message:
                    self.tell(message["warning"])
                if "image" in message:
                    self.image, self.texture, self.is_drafting = message["image"], None, False
                    self.engine.update_stats(
                        "", "Done" if "passes" in message else f"Sample {message['samples']}"
                    )
                    self.engine.tag_redraw()
            return _SECONDS_BETWEEN_LOOKS
        return None

    def fail(self, failure: Failure) -> None:
        self.document, self.is_drafting = None, False
        self.engine.update_stats("Error", str(failure))
        self.tell(str(failure))

    def tell(self, text: str) -> None:
        if text not in self.told:
            self.told.add(text)
            print(f"Lambent: {text}")  # A viewport's engine has nowhere to report to.
