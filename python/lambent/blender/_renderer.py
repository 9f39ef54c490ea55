"""Blender's side of the renderer's process."""

import itertools
import json
import os
from pathlib import Path
from typing import Any

import bpy

from .._meshes import Table
from . import HOME
from ._link import Child, Failure

_ADD_ON = __name__.rsplit(".", 2)[0]
_START = "import sys; sys.path[:0] = sys.argv[1:]; from lambent.blender._server import main; main()"
_idle: list[Child] = []
_jobs = itertools.count()


class LambentPreferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = _ADD_ON
    __annotations__ = {
        "python": bpy.props.StringProperty(
            name="Python",
            description="One that has the package lambent. If empty, the one that wrote this extension",
            subtype="FILE_PATH",
            update=lambda _, context: _idle.clear(),
        )
    }

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "python")


def _start() -> Child:
    add_on = bpy.context.preferences.addons.get(_ADD_ON)
    named = (add_on and bpy.path.abspath(add_on.preferences.python)) or os.environ.get("LAMBENT_PYTHON")
    python, *folders = [named] if named else json.loads(Path(__file__).with_name(HOME).read_text())
    advice = "name a Python that has the package lambent in the add-on's preferences"
    return Child("Lambent", [python, "-P", "-c", _START, *folders], advice)


class Renderer:
    """It starts at once, so that it gets ready while the scene is exported."""

    def __init__(self) -> None:
        self.child = _idle.pop() if _idle else _start()
        if not self.child.is_alive():
            self.child = _start()
        self.job = -1
        self._sent: set[str] = set()
        self._is_new = True

    def start(self, request: Table, meshes: Table) -> None:
        """Ends any render, and starts another. A mesh's name stands for its contents, which cross once."""
        self.job = next(_jobs)
        fresh = {name: None if name in self._sent else mesh for name, mesh in meshes.items()}
        self.child.send(request | {"job": self.job, "meshes": fresh, "forget": self._is_new})
        self._sent, self._is_new = set(meshes), False

    def news(self, within: float = 0) -> list[Table]:
        """What has come about the last render. Raises Failure if that failed."""
        messages = []
        try:
            while self.child.has_message(within):
                messages.append(self.child.receive())
                within = 0
        except Failure:
            self.forget()
            raise
        return [message for message in messages if message.get("job", self.job) == self.job]

    def forget(self) -> None:
        """The next render sends every mesh, and reads every image file again."""
        self._sent, self._is_new = set(), True

    def release(self) -> None:
        """Frees its scene, and leaves the process for the next render. It must have finished."""
        self.child.send({"forget": True})
        _idle[:] = [self.child]


def request_for(document: Table, layer: Any) -> Table:
    """What shadow catchers caught goes into the beauty, unless the view layer takes it as passes."""
    has_catcher = any(one.get("shadow_catcher") for one in document["objects"].values())
    wants_shadows = has_catcher and not (layer and layer.lambent.use_catcher)
    needs_plate = wants_shadows and not document["film"]["transparent"]
    return {"document": document, "wants_shadows": wants_shadows, "needs_plate": needs_plate}


def ask(question: Table) -> Table:
    """About light path expressions. Raises Failure with the renderer's objection."""
    renderer = Renderer()
    try:
        renderer.child.send(question)
        while "warning" in (answer := renderer.child.receive()):
            pass
        return answer
    finally:
        if renderer.child.is_alive():
            renderer.release()


def register() -> None:
    bpy.utils.register_class(LambentPreferences)


def unregister() -> None:
    bpy.utils.unregister_class(LambentPreferences)
    _idle.clear()
