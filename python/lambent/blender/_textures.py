"""The nodes that Lambent's textures can stand for: an image or an attribute, scaled and shifted."""

from dataclasses import dataclass, field, replace

import numpy as np
from mathutils import Euler, Matrix

from .._meshes import Array, Table
from ._graph import Node, Socket, Wire, is_equal, luminance, source
from ._images import color_space

_WRAPS = {"REPEAT": "repeat", "EXTEND": "clamp", "MIRROR": "mirror"}
_CHANNELS = ("Red", "Green", "Blue")
# Attribute nodes can read these, which only Cycles knows.
_NOT_STORED = ("position", "normal", "generated", "pointiness")


@dataclass(frozen=True)
class Value:
    """texture x gain + bias, or the bias alone. Each is one number or three."""

    bias: Array
    gain: Array = field(default_factory=lambda: np.zeros(1))
    texture: Table | None = None
    uv_map: str | None = None
    """The one that the texture is read at. "" is the mesh's own choice."""
    attribute: tuple[str, str] | None = None
    """The name and the output of the attribute that it is."""

    def mapped(self, gain: Array | float, bias: Array | float) -> "Value":
        return replace(self, gain=self.gain * gain, bias=self.bias * gain + bias)

    def keys(self) -> Table | None:
        """Of its texture, if the scene format can say it."""
        assert self.texture is not None
        if not self.bias.any() and self.gain.min() >= 0:
            return self.texture | {"factor": self.gain.squeeze().tolist()}
        if np.ptp(self.gain) == np.ptp(self.bias) == 0 and self.bias.min() >= 0:
            return self.texture | {"gain": float(self.gain[0]), "bias": float(self.bias[0])}
        return None


def constant(value: object) -> Value:
    return Value(np.array(value, float, ndmin=1))


def textured(texture: Table, uv_map: str | None, attribute: tuple[str, str] | None = None) -> Value:
    return Value(np.zeros(1), np.ones(1), texture, uv_map, attribute)


def mapping(vector: Socket) -> tuple[Socket, Array]:
    """What feeds a chain of Mapping nodes, and their matrix."""
    matrix = np.eye(4)
    while node := source(vector, "Mapping"):
        place, turn, scale = (node.inputs.get(name, [0, 0, 0]) for name in ("Location", "Rotation", "Scale"))
        kind = node.settings["vector_type"]
        if kind == "NORMAL" or any(isinstance(one, Wire) for one in (place, turn, scale)):
            break
        step = np.array(Matrix.LocRotScale(place, Euler(turn), scale))
        matrix = matrix @ (np.linalg.pinv(step) if kind == "TEXTURE" else step)
        vector = node.inputs["Vector"]
    return vector, matrix


def uv_mapping(vector: Socket) -> tuple[str, Array] | None:
    """The UV map that a vector is made from, and the 2 x 3 matrix that makes it."""
    start, matrix = mapping(vector)
    if node := source(start, "UVMap"):
        name = node.settings["uv_map"]
    elif vector is None or (
        isinstance(start, Wire) and (start.node.kind, start.output) == ("TexCoord", "UV")
    ):
        name = ""
    else:
        return None
    return name, matrix[:2, [0, 1, 3]]


def image_keys(node: Node) -> Table | None:
    """All but its mapping."""
    image, wrap = node.settings["image"], _WRAPS.get(node.settings["extension"])
    if node.settings["projection"] != "FLAT" or not wrap or not (space := color_space(image["space"])):
        return None
    is_sharp = node.settings["interpolation"] == "Closest"
    return {
        "file": image["file"],
        "color_space": space,
        "wrap": wrap,
        "filter": "nearest" if is_sharp else None,
    }


def translate(socket: Socket) -> Value | None:
    """None if it takes baking."""
    if not isinstance(socket, Wire):
        return constant(socket or 0)
    (node, output), inputs = socket, socket.node.inputs
    if node.kind == "TexImage":
        keys, where = image_keys(node), uv_mapping(inputs["Vector"])
        if not keys or not where:
            return None
        keys |= {"matrix": where[1].ravel().tolist(), "channel": "alpha" if output == "Alpha" else None}
        return textured(keys, where[0])
    if node.kind == "TexChecker" and output == "Color":
        return _checker(node)
    if name := attribute_of(socket):
        return textured({"type": "attribute"}, None, name)
    if node.kind == "RGBToBW":
        value = translate(inputs["Color"])
        if value and value.texture is None:
            return constant(luminance(value.bias.squeeze()))
        return value if value and np.ptp(value.gain) == np.ptp(value.bias) == 0 else None
    if node.kind == "SeparateColor" and node.settings["mode"] == "RGB":
        return _channel(translate(inputs["Color"]), output)
    if node.kind == "Invert":
        value, share = translate(inputs["Color"]), inputs["Fac"]
        return value.mapped(1 - 2 * share, share) if value and isinstance(share, float) else None
    if node.kind == "Math":
        result = _arithmetic(node.settings["operation"], *map(translate, list(inputs.values())[:2]))
        return _clamped(result) if node.settings.get("use_clamp") else result
    if node.kind == "Mix" and node.settings["data_type"] in ("RGBA", "FLOAT"):
        result = _mix(node)
        return _clamped(result) if node.settings.get("clamp_result") else result
    return None


def attribute_of(wire: Wire) -> tuple[str, str] | None:
    """The mesh's attribute that it reads, and "Color" or "Alpha". "" is the mesh's own colours."""
    kind, settings = wire.node.kind, wire.node.settings
    if kind == "VertexColor":
        return settings["layer_name"], wire.output
    is_stored = kind == "Attribute" and settings["attribute_name"] not in ("", *_NOT_STORED)
    if is_stored and settings["attribute_type"] == "GEOMETRY":
        return settings["attribute_name"], "Alpha" if wire.output == "Alpha" else "Color"
    return None


def _checker(node: Node) -> Value | None:
    vector, *rest = (node.inputs[name] for name in ("Vector", "Scale", "Color1", "Color2"))
    where = uv_mapping(vector) if vector else None
    if not where or any(isinstance(one, Wire) for one in rest) or mapping(vector)[1][2, [0, 1, 3]].any():
        return None
    matrix = where[1] * np.asarray(rest[0]) / 2
    return textured({"type": "checker", "colors": rest[:0:-1], "matrix": matrix.ravel().tolist()}, where[0])


def _channel(value: Value | None, name: str) -> Value | None:
    if value is None:
        return None
    gain, bias = (np.broadcast_to(part, 3)[[_CHANNELS.index(name)]] for part in (value.gain, value.bias))
    texture = value.texture and value.texture | {"channel": value.texture.get("channel") or name.lower()}
    return replace(value, gain=gain, bias=bias, texture=texture)


def _arithmetic(operation: str, a: Value | None, b: Value | None = None) -> Value | None:
    if a is None or b is None or (a.texture and b.texture):
        return None
    if operation == "SUBTRACT":
        return _arithmetic("ADD", a, b.mapped(-1, 0))
    if operation == "DIVIDE" and b.texture is None and b.bias.all():
        return a.mapped(1 / b.bias, 0)
    a, b = (b, a) if b.texture else (a, b)
    return {"ADD": a.mapped(1, b.bias), "MULTIPLY": a.mapped(b.bias, 0)}.get(operation)


def _mix(node: Node) -> Value | None:
    is_color = node.settings["data_type"] == "RGBA"
    names = ("Factor_Float", *(f"{side}_{'Color' if is_color else 'Float'}" for side in "AB"))
    operation = node.settings["blend_type"] if is_color else "MIX"
    if is_equal(node.inputs[names[0]], 0):
        return translate(node.inputs[names[1]])
    share, a, b = (translate(node.inputs[name]) for name in names)
    share = _clamped(share)
    if not (share and a and b):
        return None
    end = b if operation == "MIX" else _arithmetic(operation, a, b)
    if end is None or (share.texture and (a.texture or end.texture or not _is_grey(share))):
        return None
    if share.texture:
        return share.mapped(end.bias - a.bias, a.bias)
    # Both ends are in terms of the one texture.
    t, varied = share.bias, end if end.texture else a
    if a.texture and end.texture and a.texture != end.texture:
        return None
    return replace(varied, gain=a.gain * (1 - t) + end.gain * t, bias=a.bias * (1 - t) + end.bias * t)


def _is_grey(value: Value) -> bool:
    return value.texture is not None and bool(value.texture.get("channel"))


def _clamped(value: Value | None) -> Value | None:
    """A texture is taken to lie between 0 and 1."""
    if value is None or value.texture is None:
        return value and constant(value.bias.clip(0, 1))
    ends = np.concatenate([value.bias, value.bias + value.gain])
    return value if ends.min() >= 0 and ends.max() <= 1 else None
