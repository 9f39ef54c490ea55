"""Shader node trees as plain data, without groups, reroutes or muted nodes."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import bpy
import numpy as np

from .._meshes import Table
from ._images import Images


@dataclass(eq=False)
class Node:
    kind: str
    """Its type's name, less "ShaderNode"."""
    inputs: dict[str, Socket] = field(default_factory=dict)
    """By identifier. An input with no link and no value of its own is None."""
    settings: Table = field(default_factory=dict)


class Wire(NamedTuple):
    node: Node
    output: str


Socket: TypeAlias = Wire | float | list[float] | None

# The outputs of a Light Path node that are 1, for each ray that a tree is read for.
_RAYS = {
    "camera": {"Is Camera Ray"},
    "back": {"Is Camera Ray"},  # One that meets a surface from behind.
    "diffuse": {"Is Diffuse Ray", "Is Reflection Ray", "Ray Depth", "Diffuse Depth"},
    "shadow": {"Is Shadow Ray", "Ray Depth"},
}


def source(socket: Socket, *kinds: str) -> Node | None:
    """The node that feeds it, if that is of one of these kinds."""
    return socket.node if isinstance(socket, Wire) and socket.node.kind in kinds else None


def wires(socket: Socket) -> Iterator[Wire]:
    """All that feed it, each once, and after those that feed that."""
    seen: set[Wire] = set()

    def visit(wire: Socket) -> Iterator[Wire]:
        if isinstance(wire, Wire) and wire not in seen:
            seen.add(wire)
            for given in wire.node.inputs.values():
                yield from visit(given)
            yield wire

    return visit(socket)


def listed(socket: Wire) -> Table:
    """For JSON. A wire is a table with the number of its node."""
    numbers = {node: i for i, node in enumerate(dict.fromkeys(wire.node for wire in wires(socket)))}

    def plain(given: Socket) -> Any:
        return {"node": numbers[given.node], "output": given.output} if isinstance(given, Wire) else given

    nodes = [
        {"kind": one.kind, "settings": one.settings, "inputs": {k: plain(v) for k, v in one.inputs.items()}}
        for one in numbers
    ]
    return {"nodes": nodes, "result": plain(socket)}


def uv() -> Wire:
    return Wire(Node("TexCoord"), "UV")


def luminance(color: Any) -> float:
    return float(np.dot(color, (0.2126, 0.7152, 0.0722))) if np.ndim(color) else float(color)


class Tree:
    """`outputs` are the inputs of its output node, as one kind of ray sees them on one object."""

    def __init__(
        self, tree: Any, images: Images, note: Callable[[str], None], ray: str = "camera", owner: Any = None
    ) -> None:
        self.images, self.note, self.ray, self.owner = images, note, ray, owner
        self.depends_on_ray = self.depends_on_side = self.depends_on_owner = False
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self._links: dict[Any, dict[Any, Any]] = {}
        output = tree.get_output_node("CYCLES")
        inputs = output.inputs if output else ()
        self.outputs = {one.identifier: self._read(one, ()) for one in inputs}

    def _read(self, socket: Any, groups: tuple[Any, ...]) -> Socket:
        tree = socket.id_data
        if tree not in self._links:
            links = (link for link in tree.links if link.is_valid and not link.is_muted)
            self._links[tree] = {link.to_socket: link.from_socket for link in links}
        giver = self._links[tree].get(socket)
        given = None if giver is None else self._follow(giver, groups)
        if giver is None or given is None:
            return None if socket.hide_value and socket.type == "VECTOR" else _value(socket)
        if socket.type != "VALUE" or giver.type not in ("RGBA", "VECTOR"):
            return given
        # A group's or a reroute's socket converts too, and that must outlast it.
        if not isinstance(given, Wire):
            return luminance(given) if giver.type == "RGBA" else float(np.mean(given))
        if giver.type == "RGBA":
            return Wire(Node("RGBToBW", {"Color": given}), "Val")
        mean = Node("VectorMath", {"Vector": given, "Vector_001": [1 / 3] * 3}, {"operation": "DOT_PRODUCT"})
        return Wire(mean, "Value")

    def _follow(self, output: Any, groups: tuple[Any, ...]) -> Socket:
        node, name = output.node, output.identifier
        if node.mute or node.type == "REROUTE":
            ways = [link.from_socket for link in node.internal_links if link.to_socket == output]
            ways = list(node.inputs) if node.type == "REROUTE" else [one for one in ways if one.is_linked]
            return self._read(ways[0], groups) if ways else None
        if node.type == "GROUP_INPUT":
            return self._named(groups[-1].inputs, name, groups[:-1]) if groups else None
        if hasattr(node, "node_tree"):
            inside = node.node_tree.nodes if node.node_tree else ()
            ends = [one for one in inside if one.type == "GROUP_OUTPUT" and one.is_active_output]
            return self._named(ends[0].inputs, name, (*groups, node)) if ends else None
        kind = node.bl_idname.removeprefix("ShaderNode")
        if kind in ("RGB", "Value"):
            return _value(output)
        if kind == "LightPath":
            self.depends_on_ray = True
            return float(name in _RAYS[self.ray])
        if (kind, name) == ("NewGeometry", "Backfacing"):
            self.depends_on_side = True
            return float(self.ray == "back")
        if kind == "ObjectInfo" and self.owner and (known := _of_object(self.owner, name)) is not None:
            self.depends_on_owner = True
            return known
        if kind == "HairInfo" and name == "Intercept":
            return Wire(Node("SeparateXYZ", {"Vector": uv()}, {"label": "Intercept"}), "X")
        if kind == "Script" or not node.bl_idname.startswith("ShaderNode"):
            self.note(f"the node '{node.name}' is left out")
            return None
        key = (*groups, node)
        if key not in self._nodes:
            inputs = {one.identifier: self._read(one, groups) for one in node.inputs if one.enabled}
            self._nodes[key] = Node(kind, inputs, self._settings(node))
        made = self._nodes[key]
        if kind in ("TexImage", "TexEnvironment") and made.settings["image"] is None:
            return 1.0 if name == "Alpha" else [1.0, 0.0, 1.0]
        if kind == "TexImage" and name == "Alpha" and made.settings["image"]["alpha"] == "NONE":
            return 1.0
        return Wire(made, name)

    def _named(self, sockets: Any, identifier: str, groups: tuple[Any, ...]) -> Socket:
        return next((self._read(one, groups) for one in sockets if one.identifier == identifier), None)

    def _settings(self, node: Any) -> Table:
        settings: Table = {name: _plain(getattr(node, name)) for name in _own_properties(node.bl_rna)}
        if hasattr(node, "image"):
            settings["image"] = node.image and self.images.describe(node.image, node.image_user)
        if getattr(node, "object", None):
            settings["object"] = np.array(node.object.matrix_world).tolist()
        if ramp := getattr(node, "color_ramp", None):
            settings["color_ramp"] = {name: getattr(ramp, name) for name in _own_properties(ramp.bl_rna)}
            settings["stops"] = [(stop.position, list(stop.color)) for stop in ramp.elements]
        if curves := getattr(node, "mapping", None):
            settings["mapping"] = {
                name: _plain(getattr(curves, name)) for name in _own_properties(curves.bl_rna)
            }
            settings["curves"] = [
                [(*point.location, point.handle_type) for point in curve.points] for curve in curves.curves
            ]
        return settings


def _of_object(owner: Any, output: str) -> Socket:
    known: dict[str, Socket] = {
        "Color": list(owner.color)[:3],
        "Alpha": owner.color[3],
        "Location": list(owner.matrix_world.translation),
        "Object Index": float(owner.pass_index),
        "Random": random.Random(owner.name).random(),
    }
    return known.get(output)


@cache
def _own_properties(kind: Any) -> list[str]:
    common = bpy.types.ShaderNode.bl_rna.properties
    return [
        one.identifier
        for one in kind.properties
        if one.identifier not in common and not one.is_readonly and one.type not in ("POINTER", "COLLECTION")
    ]


def _plain(value: Any) -> Any:
    return value if isinstance(value, str | float | int) else list(value)


def _value(socket: Any) -> Socket:
    if socket.type in ("VALUE", "INT", "BOOLEAN"):
        return float(socket.default_value)
    return list(socket.default_value)[:3] if socket.type in ("RGBA", "VECTOR") else None


def _combined(operation: str, a: Socket, b: Socket, factor: Socket = 1.0) -> Wire:
    inputs = {"Factor_Float": factor, "A_Color": a, "B_Color": b}
    return Wire(Node("Mix", inputs, {"data_type": "RGBA", "blend_type": operation}), "Result_Color")


def is_equal(socket: Socket, number: float) -> bool:
    return not isinstance(socket, Wire) and bool(np.all(np.asarray(socket) == number))


def product(a: Socket, b: Socket) -> Socket:
    if is_equal(a, 0) or is_equal(b, 1):
        return a
    if is_equal(b, 0) or is_equal(a, 1):
        return b
    if isinstance(a, Wire) or isinstance(b, Wire):
        return _combined("MULTIPLY", a, b)
    return np.multiply(np.asarray(a), np.asarray(b)).tolist()  # type: ignore[no-any-return]


def total(a: Socket, b: Socket) -> Socket:
    if is_equal(a, 0) or is_equal(b, 0):
        return b if is_equal(a, 0) else a
    if isinstance(a, Wire) or isinstance(b, Wire):
        return _combined("ADD", a, b)
    return np.add(np.asarray(a), np.asarray(b)).tolist()  # type: ignore[no-any-return]


def blend(share: Socket, a: Socket, b: Socket) -> Socket:
    """`share` is that of b."""
    if a == b:
        return a
    if isinstance(share, float):
        share = min(max(share, 0), 1)
        return total(product(a, 1.0 - share), product(b, 1.0 * share))
    return _combined("MIX", a, b, share)


def math(operation: str, a: Socket, b: Socket) -> Wire:
    return Wire(Node("Math", {"Value": a, "Value_001": b}, {"operation": operation}), "Value")
