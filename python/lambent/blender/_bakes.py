"""Cycles bakes what cannot be translated. A second Blender does it, so the user's data stay as they are."""

import hashlib
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np

from .._meshes import Array, Table
from ._graph import Node, Socket, Wire, listed, uv, wires
from ._images import working_space
from ._link import Child, Failure, start_blender
from ._textures import uv_mapping

# Their outputs depend on their inputs alone.
_POINTWISE = {
    *(
        "Blackbody",
        "BrightContrast",
        "Clamp",
        "CombineColor",
        "CombineXYZ",
        "FloatCurve",
        "Gamma",
        "HueSaturation",
    ),
    *("Invert", "MapRange", "Mapping", "Math", "Mix", "MixRGB", "RGBCurve", "RGBToBW", "SeparateColor"),
    *("SeparateXYZ", "ValToRGB", "VectorCurve", "VectorMath", "VectorRotate", "Wavelength"),
}
_OF_THE_WORLD = {"NewGeometry", "ObjectInfo", "VectorTransform"}


@dataclass
class Tile:
    """Nodes whose result is an image that repeats, as theirs do."""

    wire: Wire
    uv_map: str
    matrix: Array
    repeats: bool


@dataclass
class Surface:
    arrays: Table
    """What the baker makes a mesh of."""
    digest: str


def is_constant(socket: Socket) -> bool:
    return all(wire.node.kind in _POINTWISE for wire in wires(socket))


def tile_of(socket: Wire) -> Tile | None:
    """If all that varies in it is images that are mapped alike, or the way along a hair."""
    places: list[tuple[str, Array] | None] = []
    copies: dict[Node, Node] = {}

    def unmapped(given: Socket) -> Socket:
        if not isinstance(given, Wire):
            return given
        node = given.node
        if node not in copies:
            inputs: dict[str, Socket] = {"Vector": uv()}
            if node.kind == "TexImage":
                settings = node.settings
                is_plain = (settings["projection"], settings["extension"]) == ("FLAT", "REPEAT")
                is_whole = "<UDIM>" not in settings["image"]["file"]
                places.append(uv_mapping(node.inputs["Vector"]) if is_plain and is_whole else None)
            elif node.settings.get("label") == "Intercept":
                places.append(uv_mapping(None))
            elif node.kind in _POINTWISE:
                inputs = {name: unmapped(one) for name, one in node.inputs.items()}
            else:
                places.append(None)
            copies[node] = replace(node, inputs=inputs)
        return Wire(copies[node], given.output)

    wire, first = unmapped(socket), places[0]
    if not first or not all(one and one[0] == first[0] and (one[1] == first[1]).all() for one in places):
        return None
    assert isinstance(wire, Wire)
    return Tile(wire, *first, repeats=any(node.kind == "TexImage" for node in copies))


class Bakes:
    """Each result is kept, by all that it was made from."""

    def __init__(self, folder: Path, pause: Callable[[str], None]) -> None:
        self.folder, self.pause, self.size = folder, pause, 1024
        self.keeps_texels = True
        """Whether a tile grows to a whole multiple of its largest image."""
        self._baker: Child | None = None
        self._done: dict[str, Table] = {}

    def mean(self, wire: Wire) -> list[float]:
        """Over the unit square."""
        return list(self._ask({"task": "tile", "size": 1 if is_constant(wire) else 32}, wire)["mean"])

    def on_tile(self, tile: Tile) -> Table:
        keys = _texture(
            self._ask({"task": "tile", "size": self.size, "keeps_texels": self.keeps_texels}, tile.wire)
        )
        return keys | {"matrix": tile.matrix.ravel().tolist(), "wrap": "repeat" if tile.repeats else "clamp"}

    def atlas(self, surface: Surface) -> Array:
        """A uv for each corner, such that no triangles overlap."""
        return np.asarray(self._ask({"task": "atlas", "size": self.size}, None, surface)["uvs"])

    def on_surface(self, wire: Wire, surface: Surface | None, matrix: Array, is_normal: bool) -> Table:
        """The unit square stands in for hair and points, which have no surface to bake on."""
        if surface is None:
            return _texture(self._ask({"task": "tile", "size": self.size}, wire))
        nodes = {one.node for one in wires(wire)}
        is_placed = any(node.kind in _OF_THE_WORLD or "object" in node.settings for node in nodes)
        sized = np.diag([*np.linalg.norm(matrix[:3, :3], axis=0).round(4), 1])
        matrix = matrix if is_placed else sized if is_normal else np.eye(4)
        task = {"task": "normal" if is_normal else "surface", "size": self.size, "matrix": matrix.tolist()}
        return _texture(self._ask(task, wire, surface))

    def world(self, wire: Wire) -> Table:
        """The `file` of a latitude-longitude map, and the `suns` that were taken out of it."""
        return self._ask({"task": "world", "size": self.size}, wire)

    def _ask(self, task: Table, wire: Wire | None, surface: Surface | None = None) -> Table:
        task |= {"space": working_space(), "mesh": surface and surface.digest, "tree": wire and listed(wire)}
        key = hashlib.sha1(json.dumps(task).encode()).hexdigest()
        if key not in self._done:
            baker = self._baker or start_blender(bpy.app.binary_path or sys.executable, "_baker")
            self._baker = None  # One that fails or is interrupted is not used again.
            baker.send(task | {"file": str(self.folder / f"{key}.exr"), "arrays": surface and surface.arrays})
            while not baker.has_message(0.1):
                self.pause("Baking")
            try:
                self._done[key] = baker.receive()
            except Failure as failure:
                raise Failure(f"cannot bake a node tree: {failure}") from None
            self._baker = baker
        return self._done[key]


def _texture(answer: Table) -> Table:
    return {"file": answer["file"], "color_space": "raw", "wrap": "clamp"}
