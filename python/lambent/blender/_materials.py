"""Blender's materials. Each input is translated if it can be, and baked if not."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from .._meshes import Array, Table
from ._bakes import Bakes, Surface, is_constant, tile_of
from ._graph import Node, Socket, Tree, Wire, is_equal, luminance, product, source, wires
from ._images import Images
from ._shaders import Shader, Shaders
from ._textures import Value, attribute_of, constant, textured, translate

ATLAS = "atlas"
_COLORS = ("color", "tint", "emission", "translucency", "sigma_a", "radius_scale")
_RANGES: Table = {"ior": (1.0, 100), "eta": (1.0, 100), "thickness": (0, 100), "specular_weight": (0, 100)}
_RANGES |= dict.fromkeys(("emission", "sigma_a", "facing_color", "radius", "radius_scale"), (0, np.inf))
_RANGES |= dict.fromkeys(("alpha", "rotation"), (-np.inf, np.inf))
_OF_THE_RAY = {"Fresnel", "LayerWeight", "CameraData", "AmbientOcclusion", "Bevel", "Wireframe", "Raycast"}
_OF_THE_RAY |= {"Incoming", "Window", "Camera", "Reflection"}  # Outputs.
_OF_THE_COPY = {"ObjectInfo", "ParticleInfo", "HairInfo", "PointInfo"}


@dataclass
class Look:
    """A material, and what it needs of an object and its mesh."""

    name: str
    table: Table = field(default_factory=dict)
    traits: Table = field(default_factory=dict)
    """Keys for the object."""
    relief: Table = field(default_factory=dict)
    """Keys for the mesh."""
    uv_map: str | None = None
    attributes: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Under Lambent's names, as `attribute_of` gives them."""
    unbaked: list[tuple[Table, Wire, bool]] = field(default_factory=list)
    """Textures that wait for a mesh to be baked on; their nodes; and whether each is a normal."""
    along_hair: list[Table] = field(default_factory=list)
    """Textures that go from its root to its tip."""
    atlas_is_uv: bool = False
    depends_on_owner: bool = False

    def reads(self) -> list[tuple[str, str]]:
        """The attributes that a mesh must bring to be baked on. A UV map's output is "UV"."""
        found = {("", "UV")} if self.unbaked else set()
        for wire in (wire for _, socket, _ in self.unbaked for wire in wires(socket)):
            if name := wire.node.settings.get("uv_map"):
                found.add((name, "UV"))
            if attribute := attribute_of(wire):
                found |= {(attribute[0], "Color"), (attribute[0], "Alpha")}
        return sorted(found)

    def fitted(
        self, surface: Surface | None, matrix: Array, is_hair: bool, bakes: Bakes
    ) -> tuple[Table, Table]:
        """`table` and `relief` with their bakes. Hair reads its images where its root stands."""
        files = {
            id(keys): bakes.on_surface(wire, surface, matrix, normal) for keys, wire, normal in self.unbaked
        }

        def filled(value: Any, key: str = "") -> Any:
            if not isinstance(value, dict):
                return [filled(item) for item in value] if isinstance(value, list) else value
            table = {name: filled(item, name) for name, item in value.items()} | files.get(id(value), {})
            is_along = any(value is keys for keys in self.along_hair)
            if is_hair and "file" in table and not is_along and key not in ("emission", "bump"):
                table["uv_attribute"] = ATLAS
            return table

        return filled(self.table), filled(self.relief)


class _NeedsAtlasAsUv(Exception):
    """Emission, bumps and normals can be read at a mesh's uvs alone."""


def look_of(
    material: Any, name: str, owner: Any, images: Images, bakes: Bakes, tell: Callable[[str], None]
) -> Look:
    if material is None:
        return Look(name, {"type": "openpbr", "specular_roughness": 0.5})
    if not (tree := node_tree(material)):
        table = {"base_metalness": material.metallic, "specular_roughness": material.roughness}
        return Look(
            name,
            table | {"type": "openpbr", "base_color": np.clip(material.diffuse_color[:3], 0, 1).tolist()},
        )

    def note(text: str) -> None:
        tell(f"material '{material.name}': {text}")

    trees = {"camera": (first := Tree(tree, images, note, "camera", owner))}
    if first.depends_on_ray:
        note("Light Path nodes decide only whether the camera sees it, and whether it casts shadows")
    for ray in ("diffuse", "shadow") * first.depends_on_ray + ("back",) * first.depends_on_side:
        trees[ray] = Tree(tree, images, note, ray, owner)

    def translated(atlas_is_uv: bool) -> Look:
        look = Look(name, atlas_is_uv=atlas_is_uv, depends_on_owner=first.depends_on_owner)
        return _Translation(look, bakes, note).run(trees, material.displacement_method)

    try:
        return translated(atlas_is_uv=False)
    except _NeedsAtlasAsUv:
        return translated(atlas_is_uv=True)


def node_tree(owner: Any) -> Any:
    """`use_nodes` has no effect from Blender 5.0 on, and reading it warns."""
    return owner.node_tree if bpy.app.version >= (5, 0) or owner.use_nodes else None


def number(socket: Socket, bakes: Bakes, note: Callable[[str], None]) -> Any:
    """For an input that can have no texture."""
    value = translate(socket)
    if value and value.texture is None:
        return value.bias.squeeze().tolist()
    assert isinstance(socket, Wire)
    if not is_constant(socket):
        note("a texture on an input that must be constant counts by its mean")
    color = bakes.mean(socket)
    return color[0] if np.ptp(color) == 0 else color


class _Translation:
    def __init__(self, look: Look, bakes: Bakes, note: Callable[[str], None]) -> None:
        self.look, self.bakes, self.note = look, bakes, note
        self.shaders = Shaders(note, lambda socket: number(socket, bakes, note))
        self.baked: list[str] = []

    def run(self, trees: dict[str, Tree], method: str) -> Look:
        outputs, look = trees["camera"].outputs, self.look
        medium = self.shaders.medium(outputs.get("Volume"))
        shaders = {ray: self.shaders.read(tree.outputs.get("Surface")) for ray, tree in trees.items()}
        shader = Shader(None) if medium and outputs.get("Surface") is None else shaders["camera"]
        if "shadow" in shaders:
            look.traits["visibility"] = {
                ray: shaders[ray].surface is not None or not is_equal(shaders[ray].emission, 0)
                for ray in ("camera", "shadow")
            }
            shader = shader if look.traits["visibility"]["camera"] else shaders["diffuse"]
        look.traits["holdout"] = shader.is_holdout
        surface = copy(shader.surface) or {"type": "volume"}
        surface |= {"opacity": shader.opacity, "emission": shader.emission, "emission_two_sided": True}
        look.table = self.table(surface) | medium
        if (back := shaders.get("back")) and shader.surface:
            unseen = {"type": "diffuse", "opacity": 0.0}
            look.table["back"] = (
                self.table(back.surface | {"opacity": back.opacity}) if back.surface else unseen
            )
            look.table["emission_two_sided"] = not is_equal(back.emission, 0)
        if back and not (shader.surface and (is_equal(back.emission, 0) or back.emission == shader.emission)):
            self.note("its back glows as its front does, and is not there if the front is not")
        self.displace(outputs.get("Displacement"), method)
        if self.baked:
            self.note(f"baked to textures: {', '.join(dict.fromkeys(self.baked))}")
        return look

    def table(self, surface: Table) -> Table:
        table: Table = {}
        for key, value in surface.items():
            if key == "parts":
                table[key] = [self.table(part) for part in value]
            elif key in ("normal", "coat_normal"):
                found = self.normal(value)
                table |= found if key == "normal" else {"geometry_coat_normal": found.get("normal_map")}
            elif isinstance(value, Wire | float | list):
                table[key] = self.input(key, value)
            elif value is not None:
                table[key] = value
        return table

    def input(self, key: str, socket: Socket) -> Any:
        is_color = key.endswith(_COLORS)
        if not is_color and isinstance(socket, Wire):
            socket = Wire(Node("RGBToBW", {"Color": socket}), "Val")
        value = self.texture(key, socket, at_uv=key == "emission")
        if isinstance(value, dict):
            return value
        limits = next((_RANGES[end] for end in _RANGES if key.endswith(end)), (0, 1))
        value = np.clip(value, 0.1 if key in ("ior", "specular_ior") else limits[0], limits[1])
        return value.tolist() if is_color else luminance(value)

    def texture(self, key: str, socket: Socket, at_uv: bool) -> Any:
        """Its keys, or its one value."""
        value = translate(socket)
        if value and value.texture is None:
            return value.bias.squeeze()
        assert isinstance(socket, Wire)
        if is_constant(socket):
            return constant(self.bakes.mean(socket)).bias
        if value and (keys := self.adopt(value, at_uv)):
            return keys
        self.baked.append(key)
        tile = tile_of(socket)
        if tile and self.takes(tile.uv_map):
            keys = self.adopt(textured(self.bakes.on_tile(tile), tile.uv_map), at_uv)
            self.look.along_hair += [keys] if keys and not tile.repeats else []
            return keys
        return self.on_mesh(socket, at_uv, is_normal=False)

    def takes(self, uv_map: str) -> bool:
        return not self.look.atlas_is_uv and self.look.uv_map in (None, uv_map)

    def adopt(self, value: Value, at_uv: bool) -> Table | None:
        keys, look = value.keys(), self.look
        if keys and value.attribute and not at_uv:
            name = "_".join(["of", *value.attribute]).lower().replace(" ", "_")
            look.attributes[name] = value.attribute
            return keys | {"attribute": name}
        if keys and value.uv_map is not None and self.takes(value.uv_map):
            look.uv_map = value.uv_map
            return keys
        return None

    def on_mesh(self, wire: Wire, at_uv: bool, is_normal: bool) -> Table:
        if at_uv and not self.look.atlas_is_uv:
            raise _NeedsAtlasAsUv
        names = {name for one in wires(wire) for name in (one.node.kind, one.output)}
        for name in sorted(names & _OF_THE_RAY):
            self.note(f"{name} is baked as seen head-on")
        for name in sorted(names & _OF_THE_COPY):
            self.note(f"what {name} says is left out")
        texture = {"uv_attribute": None if self.look.atlas_is_uv else ATLAS}
        self.look.unbaked.append((texture, wire, is_normal))
        return texture

    def normal(self, socket: Socket) -> Table:
        if not isinstance(socket, Wire) or (socket.node.kind, socket.output) == ("NewGeometry", "Normal"):
            return {}
        node, inputs = socket.node, socket.node.inputs
        strength = inputs.get("Strength")
        if node.kind == "NormalMap" and node.settings["space"] == "TANGENT" and isinstance(strength, float):
            value, is_usual = translate(inputs["Color"]), node.settings.get("convention") != "DIRECTX"
            if value and value.texture is None:
                return {}
            is_plain = value and (value.gain == 1).all() and not value.bias.any()
            if value and is_plain and is_usual and (keys := self.adopt(value, at_uv=True)):
                return {"normal_map": keys | {"factor": strength}}
        if node.kind == "Bump" and not source(inputs["Normal"], "Bump") and not self.look.atlas_is_uv:
            scale = product(product(strength, inputs["Distance"]), -1.0 if node.settings["invert"] else 1.0)
            if isinstance(scale, float):
                return self.normal(inputs["Normal"]) | self.bump(inputs["Height"], scale)
        self.baked.append("normal")
        return {"normal_map": self.on_mesh(socket, at_uv=True, is_normal=True)}

    def bump(self, height: Socket, scale: float) -> Table:
        keys = self.texture("bump", height, at_uv=True)
        if not isinstance(keys, dict):
            return {}
        keys["factor"] = luminance(keys.get("factor", 1)) * scale
        return {"bump": keys}

    def displace(self, socket: Socket, method: str) -> None:
        node = source(socket, "Displacement")
        scale, middle = (node.inputs["Scale"], node.inputs["Midlevel"]) if node else (None, None)
        if not node or not isinstance(scale, float) or not isinstance(middle, float):
            if isinstance(socket, Wire):
                self.note("displacement is left out; only a Displacement node with a plain scale is read")
        elif method == "BUMP":
            self.look.table |= self.bump(node.inputs["Height"], scale)
        elif isinstance(keys := self.texture("displacement", node.inputs["Height"], at_uv=True), dict):
            keys["gain"] = keys.get("gain", 1) * luminance(keys.pop("factor", 1))
            self.look.relief = {"displacement": keys, "displacement_scale": scale}
            self.look.relief["displacement_midlevel"] = middle
