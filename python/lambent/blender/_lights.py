"""Lamps and the world, as strong as Cycles makes them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from .._meshes import Array, Table
from ._bakes import Bakes
from ._graph import Node, Socket, Tree, Wire, source, wires
from ._images import Images, color_space
from ._materials import node_tree, number
from ._shaders import Shaders
from ._textures import mapping, translate

# The axes of Lambent's maps, as columns in Blender's space.
_MAP = np.array([[0, 0, -1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])
# Cycles fades a spot by smoothstep. A straight fade between these shares stays within 0.04 of that.
_FADE = (0.09, 0.91)
# Lambent aims at the near wall of a true sphere, and at all of an ellipsoid.
_NOT_QUITE_ROUND = np.array([1.005, 1, 0.995])


@dataclass
class Lamps:
    images: Images
    bakes: Bakes
    tell: Callable[[str], None]

    def emission(self, socket: Socket, note: Callable[[str], None]) -> Socket:
        return Shaders(note, lambda given: number(given, self.bakes, note)).read(socket).emission

    def lamp(self, light: Any, matrix: Array) -> Table | None:
        """A light, or else an object if it has a `material`. None if it gives no light."""

        def note(text: str) -> None:
            self.tell(f"light '{light.name}': {text}")

        if light.type == "AREA" and getattr(getattr(light, "cycles", None), "is_portal", False):
            return None  # It only tells Cycles where the world shows.
        color, profile = self.power(light, note)
        if color.min() < 0:
            note("negative light is left out")
        if not color.max() > 0:
            return None
        color, per_area = color.clip(0), getattr(light, "normalize", True)
        scale = np.linalg.norm(matrix[:3, :3], axis=0)
        if not scale.all():
            return None
        rigid = matrix @ np.diag([*1 / scale, 1])
        if light.type == "SUN":
            color = color if per_area or not light.angle else color * math.pi * math.sin(light.angle / 2) ** 2
            keys = {"type": "directional", "angular_diameter": math.degrees(light.angle), "matrix": rigid}
            return keys | {"color": color.tolist(), "visibility": {"camera": False}}
        if light.type == "AREA":
            if light.spread < math.pi - 1e-3:
                note("its spread is left out")
            is_round = light.shape in ("DISK", "ELLIPSE")
            x, y = light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
            area = x * y * scale[0] * scale[1] * (math.pi / 4 if is_round else 1)
            if not area > 0:
                return None
            placed = matrix @ np.diag([x / 2, y / 2, 1, 1])
            return _body(
                "disc" if is_round else "rectangle", placed, color / math.pi / (area if per_area else 1)
            )
        radius = light.shadow_soft_size
        area = 4 * math.pi * radius**2 or 4
        intensity = color / (4 * math.pi) * (1 if per_area else area)
        if light.type == "POINT" and radius > 0 and not profile:
            # Both sides glow, or what lies within would be black. From outside, both walls are seen.
            ball = _body(
                "sphere", rigid @ np.diag([*radius * _NOT_QUITE_ROUND, 1]), intensity / (area / 4) / 2
            )
            ball["material"]["emission_two_sided"] = True
            return ball
        if radius > 0:
            note("its radius is left out, so its shadows are sharp")
        keys = {"type": "point", "color": intensity.tolist(), "matrix": rigid, **profile}
        if light.type == "SPOT":
            if not math.isclose(scale[0], scale[1], rel_tol=1e-3):
                note("its cone is round")
            edge, widening = math.cos(light.spot_size / 2), math.sqrt(scale[0] * scale[1]) / scale[2]
            angles = np.arccos(edge + (1 - edge) * light.spot_blend * np.array(_FADE))
            outer, inner = np.degrees(np.arctan2(np.sin(angles) * widening, np.cos(angles))).tolist()
            keys |= {"type": "spot", "outer_angle": outer, "inner_angle": inner, "falloff_exponent": 1}
        return keys

    def power(self, light: Any, note: Callable[[str], None]) -> tuple[Array, Table]:
        """With the keys of its IES profile."""
        color = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0)
        if getattr(light, "use_temperature", False):
            color = color * light.temperature_color
        if not (tree := node_tree(light)):
            return color, {}
        emission, profile = self.emission(Tree(tree, self.images, note).outputs.get("Surface"), note), {}
        for node in [wire.node for wire in wires(emission) if wire.node.kind == "TexIES"]:
            file = Path(bpy.path.abspath(node.settings["filepath"], library=light.library))
            if node.settings["mode"] == "EXTERNAL" and file.is_file() and light.type in ("POINT", "SPOT"):
                self.images.sources.add(str(file))
                # Cycles takes a candela for 4 pi / 177.83 watts.
                profile = {"ies": str(file), "ies_normalize": False, "intensity": 4 * math.pi / 177.83}
            else:
                note("an IES profile is left out, unless it is an external file on a point or a spot")
            # What is left of the node passes its strength on.
            node.kind, node.inputs, node.settings = (
                "Invert",
                {"Fac": 0.0, "Color": node.inputs["Strength"]},
                {},
            )
        return color * number(emission, self.bakes, note), profile

    def world(self, world: Any) -> list[Table]:
        def note(text: str) -> None:
            self.tell(f"world '{world.name}': {text}")

        if not world or not (nodes := node_tree(world)):
            return [{"type": "environment", "color": list(world.color)}] if world else []
        tree = Tree(nodes, self.images, note)
        if tree.outputs.get("Volume"):
            note("its volume is left out; fill a large box with it")
        lights = self.sky(tree, note)
        if tree.depends_on_ray:
            unseen = dict.fromkeys(("diffuse", "specular", "transmission"), False)
            lights = [light | {"visibility": unseen} for light in lights]
            others = self.sky(Tree(nodes, self.images, note, "diffuse"), note)
            lights += [light | {"visibility": {"camera": False}} for light in others]
        return lights

    def sky(self, tree: Tree, note: Callable[[str], None]) -> list[Table]:
        emission = self.emission(tree.outputs.get("Surface"), note)
        color, factor = emission, np.ones(3)
        while (node := source(color, "Mix")) and node.settings["blend_type"] == "MULTIPLY":
            by = translate(node.inputs.get("B_Color"))
            if node.inputs["Factor_Float"] != 1 or not by or by.texture or node.settings.get("clamp_result"):
                break
            color, factor = node.inputs["A_Color"], factor * by.bias.clip(0)
        keys: Table = {"type": "environment", "color": factor.tolist(), "matrix": _MAP}
        if (value := translate(color)) and value.texture is None:
            return [keys | {"color": (factor * value.bias.clip(0)).tolist()}]
        if (node := source(color, "TexEnvironment")) and (found := _map(node)):
            return [keys | found]
        assert isinstance(color, Wire)
        note("baked to a map")
        baked = self.bakes.world(color)
        suns = [
            {
                "type": "directional",
                "matrix": _aimed(sun["direction"]),
                "color": (factor * sun["color"]).tolist(),
                "angular_diameter": math.degrees(sun["angle"]),
            }
            for sun in baked["suns"]
        ]
        return [keys | {"file": baked["file"], "color_space": "raw", "mapping": "latlong"}, *suns]


def _body(shape: str, matrix: Array, radiance: Array) -> Table:
    """Cycles' lamps show in mirrors but block nothing, as a glowing object with no surface does."""
    material = {"type": "volume", "emission": radiance.tolist()}
    return {"shape": shape, "matrix": matrix, "flip_normals": shape != "sphere", "material": material}


def _map(node: Node) -> Table | None:
    """If it is a latitude-longitude image that is at most turned."""
    image, (start, matrix) = node.settings["image"], mapping(node.inputs["Vector"])
    is_direction = node.inputs["Vector"] is None or (
        isinstance(start, Wire) and start.node.kind == "TexCoord" and start.output == "Generated"
    )
    space, is_turn = color_space(image["space"]), np.allclose(matrix.T @ matrix, np.eye(4), atol=1e-5)
    if not (is_direction and is_turn and space and node.settings["projection"] == "EQUIRECTANGULAR"):
        return None
    return {"file": image["file"], "color_space": space, "mapping": "latlong", "matrix": matrix.T @ _MAP}


def _aimed(direction: list[float]) -> Array:
    return np.array(Vector(direction).to_track_quat("-Z", "Y").to_matrix().to_4x4())
