"""UsdPreviewSurface networks, as OpenPBR materials."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdShade

from .._foreign import texels
from .._meshes import Array, Table
from ._reading import Reading

# Each input's key and default.
_INPUTS = {
    "diffuseColor": ("base_color", 0.18),
    "emissiveColor": ("emission", 0),
    "metallic": ("base_metalness", 0),
    "roughness": ("specular_roughness", 0.5),
    "clearcoat": ("coat_weight", 0),
    "clearcoatRoughness": ("coat_roughness", 0.01),
    "ior": ("specular_ior", 1.5),
    "opacity": ("opacity", 1),
}
_CHANNELS = {"r": "red", "g": "green", "b": "blue", "a": "alpha"}
_WRAPS = {"clamp": "clamp", "black": "clamp", "mirror": "mirror"}


@dataclass
class Look:
    """A material, and what it needs of a mesh."""

    name: str
    uvs: str | None = None
    primvars: dict[str, Any] = field(default_factory=dict)
    """With the value for a mesh that lacks each."""


def attribute_name(primvar: str) -> str:
    return primvar.lower().replace(":", "_")


class Materials:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.looks: dict[Sdf.Path, Look | None] = {}

    def bound(self, prim: Usd.Prim) -> Look | None:
        binding = UsdShade.MaterialBindingAPI(prim)
        material = binding.ComputeBoundMaterial("full")[0] or binding.ComputeBoundMaterial("preview")[0]
        if not material:
            return None
        if material.GetPath() not in self.looks:
            self.looks[material.GetPath()] = self._translate(material)
        return self.looks[material.GetPath()]

    def displayed(self, color: Array | None, opacity: Array | None) -> Look:
        """For a prim without a material. None stands for a value that varies over it."""
        look, table = Look("display"), {"type": "diffuse"}
        for key, primvar, value in (("color", "displayColor", color), ("opacity", "displayOpacity", opacity)):
            keys: Any = {"type": "attribute", "attribute": attribute_name(primvar)}
            if value is None:
                look.primvars[primvar] = 1
                look.name += " varied"
            else:
                keys = value.clip(0, 1).squeeze().tolist()
                look.name += "".join(f" {number:.4g}" for number in value.flat)
            table[key] = keys
        self.reading.document["materials"][look.name] = table
        return look

    def _translate(self, material: UsdShade.Material) -> Look | None:
        surface = material.ComputeSurfaceSource()[0]
        if not surface or surface.GetShaderId() != "UsdPreviewSurface":
            self.reading.warn(material.GetPrim(), "a material with no UsdPreviewSurface shows displayColor")
            return None
        look = Look(str(material.GetPath()))
        self.reading.document["materials"][look.name] = _Network(self.reading, look).surface(surface)
        return look


class _Network:
    def __init__(self, reading: Reading, look: Look) -> None:
        self.reading, self.look = reading, look

    def source(self, shader: UsdShade.Shader, name: str) -> Usd.Attribute | None:
        """The output or the value that feeds an input, through any node graphs."""
        given = shader.GetInput(name)
        return next(iter(given.GetValueProducingAttributes()), None) if given else None

    def node(self, shader: UsdShade.Shader, name: str) -> UsdShade.Shader | None:
        source = self.source(shader, name)
        return UsdShade.Shader(source.GetPrim()) if source and UsdShade.Output.IsOutput(source) else None

    def constant(self, shader: UsdShade.Shader, name: str, default: Any) -> Any:
        source = self.source(shader, name)
        value = self.reading.value(source) if source and not self.node(shader, name) else None
        return default if value is None else value

    def surface(self, shader: UsdShade.Shader) -> Table:
        table = {key: self.input(shader, name, default) for name, (key, default) in _INPUTS.items()}
        for key, value in table.items():
            if not isinstance(value, dict):
                limits = {"emission": (0, None), "specular_ior": (1, None)}.get(key, (0, 1))
                table[key] = np.clip(value, *limits).tolist()
        table |= {"type": "openpbr", "coat_ior": 1.5, "coat_darkening": 0}
        if (threshold := self.constant(shader, "opacityThreshold", 0)) > 0:
            if isinstance(table["opacity"], dict):
                table["opacity"]["cutoff"] = threshold
            else:
                table["opacity"] = float(table["opacity"] >= threshold)
        if self.constant(shader, "useSpecularWorkflow", 0):
            facing = np.clip(self.constant(shader, "specularColor", (0, 0, 0)), 0, 0.99)
            if self.node(shader, "specularColor"):
                self.reading.warn(shader.GetPrim(), "a texture on 'specularColor' is left out")
            elif (most := float(facing.max())) > 0:
                table["specular_ior"] = (1 + math.sqrt(most)) / (1 - math.sqrt(most))
                table["specular_color"] = (facing / most).tolist()
            else:
                table["specular_weight"] = 0
            table["base_metalness"] = 0
        if isinstance(normal := self.input(shader, "normal", 0), dict) and "attribute" not in normal:
            table["normal_map"] = normal | {"color_space": "raw", "gain": None, "bias": None}
        if self.node(shader, "displacement") or self.constant(shader, "displacement", 0):
            self.reading.warn(shader.GetPrim(), "'displacement' is left out")
        return table

    def input(self, shader: UsdShade.Shader, name: str, default: Any) -> Any:
        node, source = self.node(shader, name), self.source(shader, name)
        if node is None or source is None:
            return self.constant(shader, name, default)
        kind = node.GetShaderId()
        if kind == "UsdUVTexture":
            return self.texture(node, source.GetBaseName(), name.endswith("Color"))
        if kind in ("UsdPrimvarReader_float", "UsdPrimvarReader_float3"):
            primvar, fallback = str(self.constant(node, "varname", "")), self.constant(node, "fallback", 0)
            if not primvar:
                return fallback
            self.look.primvars[primvar] = fallback
            return {"type": "attribute", "attribute": attribute_name(primvar)}
        self.reading.warn(node.GetPrim(), f"shaders of the kind '{kind}' are left out")
        return default

    def texture(self, node: UsdShade.Shader, output: str, is_color: bool) -> Any:
        part = list(_CHANNELS).index(output) if output in _CHANNELS else slice(3)
        gain = np.array(self.constant(node, "scale", (1, 1, 1, 1)), float)[part]
        bias = np.array(self.constant(node, "bias", (0, 0, 0, 0)), float)[part]
        table = self.image(node)
        if not table:
            value = np.array(self.constant(node, "fallback", (0, 0, 0, 1)))[part] * gain + bias
            return value.tolist() if is_color else float(np.mean(value))
        wraps = [self.constant(node, name, "repeat") for name in ("wrapS", "wrapT")]
        if "black" in wraps:
            self.reading.warn(node.GetPrim(), "the wrap mode 'black' is read as 'clamp'")
        if is_color and np.ptp(gain) > 0 and not np.any(bias):
            table["factor"], gain = gain.clip(0).tolist(), np.ones(1)
        elif np.ptp(gain) > 0 or np.ptp(bias) > 0:
            self.reading.warn(node.GetPrim(), "'scale' and 'bias' cannot differ between these channels")
        space = {"raw": "raw", "sRGB": "sRGB"}.get(self.constant(node, "sourceColorSpace", "auto"))
        return table | {
            "color_space": space or ("auto" if is_color else "raw"),
            "channel": _CHANNELS.get(output, "rgb"),
            "gain": float(np.mean(gain)),
            "bias": float(np.mean(bias)),
            "wrap": _WRAPS.get(wraps[0], "repeat"),
            "wrap_v": _WRAPS.get(wraps[1], "repeat"),
            "matrix": self.mapping(node)[:2].ravel().tolist(),
        }

    def image(self, node: UsdShade.Shader) -> Table:
        asset, source = self.constant(node, "file", None), self.source(node, "file")
        if not isinstance(asset, Sdf.AssetPath) or source is None or not asset.path:
            return {}
        if "<UDIM>" in asset.path:
            layer = source.GetPropertyStack(self.reading.time)[0].layer
            tiles = UsdShade.UdimUtils.ResolveUdimPath(asset.path, layer)
            asset = Sdf.AssetPath(asset.path, "" if tiles.endswith("]") else tiles)
        return self.reading.image(node.GetPrim(), asset, None if self.reading.folder else texels)

    def mapping(self, shader: UsdShade.Shader) -> Array:
        """From a mesh's uvs to those at which a texture is read, for column vectors."""
        matrix, node, seen = np.eye(3), self.node(shader, "st"), set()
        while node and node.GetShaderId() == "UsdTransform2d" and node.GetPath() not in seen:
            seen.add(node.GetPath())
            angle = math.radians(self.constant(node, "rotation", 0))
            (x, y), (u, v) = self.constant(node, "scale", (1, 1)), self.constant(node, "translation", (0, 0))
            cos, sin = math.cos(angle), math.sin(angle)
            matrix = matrix @ np.array([[cos * x, -sin * y, u], [sin * x, cos * y, v], [0, 0, 1]])
            node = self.node(node, "in")
        primvar = str(self.constant(node, "varname", "st")) if node else "st"
        self.look.uvs = self.look.uvs or primvar
        if primvar != self.look.uvs:
            self.reading.warn(shader.GetPrim(), "all of a material's textures are read at its first uv set")
        return matrix
