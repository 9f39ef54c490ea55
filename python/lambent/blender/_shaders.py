"""Shader nodes as Lambent's materials, whose inputs are still sockets."""

import math as real
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from .._meshes import Table
from ._graph import Node, Socket, Wire, blend, is_equal, math, product, source, total

_MOST_LOBES = 8
_BLACK = {"type": "diffuse", "color": 0.0}
_PRINCIPLED = {
    "base_color": "Base Color",
    "base_metalness": "Metallic",
    "base_diffuse_roughness": "Diffuse Roughness",
    "specular_roughness": "Roughness",
    "specular_ior": "IOR",
    "normal": "Normal",
}
# Cycles takes this share of the radius for a mean free path. Its newer random walk takes the whole.
_FREE_PATH = 1 / (4 * real.pi)


@dataclass(frozen=True)
class Shader:
    """A `surface` of None is not there at all. Its keys `normal` and `coat_normal` are Blender's sockets."""

    surface: Table | None = field(default_factory=lambda: _BLACK)
    opacity: Socket = 1.0
    emission: Socket = 0.0
    is_holdout: bool = False


class Shaders:
    def __init__(self, note: Callable[[str], None], number: Callable[[Socket], object]) -> None:
        """`number` makes a constant of a socket."""
        self.note, self.number = note, number

    def read(self, socket: Socket) -> Shader:
        if not isinstance(socket, Wire):
            return Shader(emission=socket or 0.0)
        node, inputs = socket.node, socket.node.inputs
        if node.kind == "MixShader":
            return self.mix(inputs["Fac"], self.read(inputs["Shader"]), self.read(inputs["Shader_001"]))
        if node.kind == "AddShader":
            return self.add(self.read(inputs["Shader"]), self.read(inputs["Shader_001"]))
        if node.kind in ("Emission", "Background"):
            return Shader(emission=product(inputs["Color"], inputs["Strength"]))
        if node.kind == "BsdfPrincipled":
            emission = product(inputs["Emission Color"], inputs["Emission Strength"])
            return Shader(self.principled(node), inputs["Alpha"], emission)
        if node.kind == "BsdfTransparent" and is_equal(inputs["Color"], 1):
            return Shader(None)
        if node.kind == "Holdout":
            return Shader(is_holdout=True)
        if socket.output in ("BSDF", "BSSRDF"):
            return Shader(self.simple(node))
        return Shader(emission=socket)  # A colour in place of a shader.

    def simple(self, node: Node) -> Table:
        kind, inputs = node.kind, node.inputs
        color, roughness = inputs.get("Color", inputs.get("Base Color")), inputs.get("Roughness", 0.0)
        table: Table = {"normal": inputs.get("Normal")}
        layered = table | {"type": "openpbr", "base_color": color, "specular_weight": 0.0}
        if kind == "BsdfDiffuse" and not is_equal(roughness, 0):
            return layered | {"base_diffuse_roughness": roughness}
        if kind == "BsdfTranslucent":
            return table | _BLACK | {"translucency": color}
        if kind == "BsdfTransparent":
            return {"type": "dielectric", "thin": True, "ior": 1.0, "transmission_tint": color}
        if kind == "BsdfSheen":
            fuzz = {"fuzz_weight": 1.0, "fuzz_color": color, "fuzz_roughness": roughness}
            return layered | fuzz | {"base_color": 0.0}
        if kind == "SubsurfaceScattering":
            return layered | self.subsurface(node, 1.0, color, inputs["Scale"], inputs["Radius"])
        if kind == "BsdfHairPrincipled":
            return self.hair(node)
        if kind == "BsdfMetallic" and "Edge Tint" in inputs:
            metal = {"base_metalness": 1.0, "specular_weight": 1.0, "specular_color": inputs["Edge Tint"]}
            return layered | metal | {"specular_roughness": roughness}
        table |= {"roughness": roughness, "multiple_scattering": node.settings.get("distribution") != "GGX"}
        if node.settings.get("distribution") == "BECKMANN":
            table |= {"distribution": "beckmann", "multiple_scattering": False}
        if not is_equal(inputs.get("Anisotropy", 0.0), 0):
            self.note("anisotropy is left out, but for that of the Principled BSDF")
        if kind == "BsdfAnisotropic":
            return table | {"type": "conductor", "color": 1.0, "specular_tint": color}
        if kind == "BsdfMetallic":
            ior = {"eta": self.number(inputs["IOR"]), "k": self.number(inputs["Extinction"])}
            return table | {"type": "conductor", "complex_ior": ior}
        if kind in ("BsdfGlass", "BsdfRefraction"):
            tints = {"transmission_tint": color, "specular_tint": color if kind == "BsdfGlass" else 0.0}
            return table | tints | {"type": "dielectric", "ior": self.number(inputs["IOR"])}
        if kind != "BsdfDiffuse":
            self.note(f"the shader {kind.removeprefix('Bsdf')} is read as a diffuse one")
        return {"type": "diffuse", "color": color, "normal": inputs.get("Normal")}

    def principled(self, node: Node) -> Table:
        inputs = node.inputs
        table: Table = {key: inputs.get(name) for key, name in _PRINCIPLED.items()} | {"type": "openpbr"}
        level, tint = product(inputs["Specular IOR Level"], 2.0), inputs["Specular Tint"]
        # OpenPBR's weight would reach metal and glass, which Blender's level leaves alone.
        if is_equal(inputs["Metallic"], 0) and is_equal(inputs["Transmission Weight"], 0):
            table |= {"specular_weight": level, "specular_facing_color": tint}
        elif is_equal(inputs["Metallic"], 1):
            table["specular_color"] = tint
        else:
            table["specular_facing_color"] = product(blend(inputs["Transmission Weight"], level, 1.0), tint)
        if not is_equal(weight := inputs["Transmission Weight"], 0):
            table |= {"transmission_weight": weight, "transmission_color": _root(inputs["Base Color"])}
        if not is_equal(weight := inputs["Subsurface Weight"], 0):
            radius = inputs["Subsurface Scale"], inputs["Subsurface Radius"]
            table |= self.subsurface(node, weight, inputs["Base Color"], *radius)
        if not is_equal(weight := inputs["Coat Weight"], 0):
            table |= {
                "coat_weight": weight,
                "coat_color": inputs["Coat Tint"],
                "coat_ior": inputs["Coat IOR"],
            }
            table |= {"coat_roughness": inputs["Coat Roughness"], "coat_normal": inputs["Coat Normal"]}
            table |= {"coat_darkening": 0.0, "coat_wetting": 0.0}
        if not is_equal(weight := inputs["Sheen Weight"], 0):
            table |= {"fuzz_weight": weight, "fuzz_color": inputs["Sheen Tint"], "fuzz_darkening": 0.0}
            table["fuzz_roughness"] = inputs["Sheen Roughness"]
        if not is_equal(nanometres := inputs["Thin Film Thickness"], 0):
            table |= {"thin_film_weight": 1.0, "thin_film_thickness": product(nanometres, 1e-3)}
            table["thin_film_ior"] = inputs["Thin Film IOR"]
        if not is_equal(anisotropy := inputs["Anisotropic"], 0):
            self.note("anisotropy follows the UV map, whatever the tangent")
            table["specular_roughness_anisotropy"] = product(anisotropy, 0.9)
            table["specular_rotation"] = product(inputs["Anisotropic Rotation"], 360.0)
        if inputs.get("Thin Wall"):
            table["geometry_thin_walled"] = True
        if not is_equal(inputs.get("Transmission Dispersion Scale", 0.0), 0):
            self.note("dispersion is left out")
        return table

    def subsurface(self, node: Node, weight: Socket, color: Socket, scale: Socket, radius: Socket) -> Table:
        method = node.settings.get("subsurface_method") or node.settings["falloff"]
        known = bpy.types.ShaderNodeBsdfPrincipled.bl_rna.properties["subsurface_method"]
        is_whole = method == "RANDOM_WALK" and "RANDOM_WALK_LEGACY" in known.enum_items
        return {
            "subsurface_weight": weight,
            "subsurface_color": color,
            "subsurface_radius": self.number(product(scale, 1.0 if is_whole else _FREE_PATH)),
            "subsurface_radius_scale": self.number(radius),
        }

    def hair(self, node: Node) -> Table:
        inputs, roughness = node.inputs, node.inputs["Roughness"]
        table = {"type": "hair", "fibre": "tube", "eta": self.number(inputs["IOR"]), "beta_m": roughness}
        table |= {"beta_n": inputs.get("Radial Roughness", roughness)}
        table["alpha"] = product(inputs["Offset"], real.degrees(1))
        if node.settings["parametrization"] == "COLOR":
            return table | {"color": inputs["Color"]}
        if node.settings["parametrization"] == "ABSORPTION":
            return table | {"sigma_a": inputs["Absorption Coefficient"]}
        # Cycles' own scale of melanin, and its absorption by each pigment.
        share, red = (float(np.mean(self.number(inputs[name]))) for name in ("Melanin", "Melanin Redness"))  # type: ignore[call-overload]
        pigments = (1 - red) * np.array([0.506, 0.841, 1.653]) + red * np.array([0.343, 0.733, 1.924])
        return table | {"sigma_a": (-real.log(max(1 - share, 1e-4)) * pigments).tolist()}

    def mix(self, share: Socket, a: Shader, b: Shader) -> Shader:
        if isinstance(share, float) and not 0 < share < 1:
            return b if share >= 1 else a
        if a.surface is None and b.surface is None:
            return Shader(None, emission=blend(share, a.emission, b.emission))
        if a.surface is None and b.surface and (pane := _as_pane(share, b.surface)):
            return Shader(pane)
        opacities = [0.0 if one.surface is None else one.opacity for one in (a, b)]
        opacity = blend(share, *opacities)
        if a.surface is None or b.surface is None:
            return replace(b if a.surface is None else a, opacity=opacity)
        if a.is_holdout or b.is_holdout:
            self.note("a holdout that is mixed with another shader is black")
        if (coat := _as_coat(share, a.surface, b.surface)) is not None:
            return Shader(coat, opacity, a.emission)
        if opacities[0] != opacities[1]:
            share = math("DIVIDE", product(share, b.opacity), opacity)
        emission = blend(share, a.emission, b.emission)
        return Shader(self.mixed(share, a.surface, b.surface), opacity, emission)

    def mixed(self, share: Socket, a: Table, b: Table) -> Table:
        if a == b:
            return a
        if _lobes(a) + _lobes(b) <= _MOST_LOBES:
            return {"type": "mix", "parts": [a, b], "amount": share}
        self.note(f"a mix of over {_MOST_LOBES} lobes keeps only one of its shaders")
        return b if isinstance(share, float) and share > 0.5 else a

    def add(self, a: Shader, b: Shader) -> Shader:
        emission = total(a.emission, b.emission)
        if a.surface is _BLACK or b.surface is _BLACK:
            return replace(b if a.surface is _BLACK else a, emission=emission)
        if a.surface is None or b.surface is None:
            self.note("a transparent shader that is added to another is left out")
            return replace(b if a.surface is None else a, emission=emission)
        if a.surface["type"] == b.surface["type"] == "diffuse":
            sums = {key: total(*(one.get(key, 0.0) for one in (a.surface, b.surface))) for key in _SUMMED}
            return Shader(a.surface | sums, emission=emission)
        self.note("shaders that are added are mixed half and half")
        return Shader(self.mixed(0.5, a.surface, b.surface), emission=emission)

    def medium(self, socket: Socket) -> Table:
        """The keys of an even volume."""
        if not isinstance(socket, Wire):
            return {}
        kind, inputs = socket.node.kind, socket.node.inputs

        def value(name: str, otherwise: float = 0) -> np.ndarray:
            return np.broadcast_to(np.asarray(self.number(inputs.get(name, otherwise)), float), 3)

        if kind in ("AddShader", "MixShader"):
            shares = (1 - value("Fac"), value("Fac")) if kind == "MixShader" else (1, 1)
            a, b = self.medium(inputs["Shader"]), self.medium(inputs["Shader_001"])
            sums = {
                key: np.add(*(s * np.array(one.get(key, 0)) for s, one in zip(shares, (a, b), strict=True)))
                for key in _MEDIUM
            }
            return a | b | {key: one.tolist() for key, one in sums.items()}
        color, density = value("Color"), value("Density")
        keys = {
            "VolumeAbsorption": {"absorption": (1 - color) * density},
            "VolumeScatter": {"scattering": color * density},
            "Emission": {"glow": color * value("Strength")},
            "VolumePrincipled": {
                "scattering": color * density,
                "absorption": (1 - color).clip(0) * (1 - np.sqrt(value("Absorption Color"))) * density,
                "glow": value("Emission Color") * value("Emission Strength"),
            },
            "VolumeCoefficients": {
                key: value(f"{name} Coefficients")
                for key, name in zip(_MEDIUM, ("Absorption", "Scatter", "Emission"), strict=True)
            },
        }.get(kind, {})
        table: Table = {key: one.clip(0).tolist() for key, one in keys.items()}
        return table | ({"scatter_anisotropy": value("Anisotropy")[0]} if "scattering" in table else {})


_SUMMED = ("color", "translucency")
_MEDIUM = ("absorption", "scattering", "glow")


def _root(color: Socket) -> Socket:
    """Blender's glass has its base colour after two crossings."""
    if isinstance(color, Wire):
        return Wire(Node("Gamma", {"Color": color, "Gamma": 0.5}), "Color")
    return np.sqrt(np.maximum(np.asarray(color), 0)).tolist()  # type: ignore[no-any-return]


def _reflection(share: Socket, top: Table) -> Table | None:
    """OpenPBR's keys for a glossy shader that a Fresnel node mixes in."""
    node = source(share, "Fresnel", "LayerWeight")
    if not node or top["type"] != "conductor" or "specular_tint" not in top:
        return None
    ior = node.inputs.get("IOR", node.inputs.get("Blend"))
    if not isinstance(share, Wire) or share.output == "Facing" or not isinstance(ior, float):
        return None
    return {
        "type": "openpbr",
        "specular_color": top["specular_tint"],
        "specular_roughness": top["roughness"],
        "specular_ior": ior if node.kind == "Fresnel" else 1 / max(1 - ior, 0.01),
    }


def _as_coat(share: Socket, base: Table, top: Table) -> Table | None:
    keys = _reflection(share, top) if base["type"] == "diffuse" else None
    return keys and keys | {"base_color": base["color"], "normal": base.get("normal")}


def _as_pane(share: Socket, top: Table) -> Table | None:
    """Over a transparent shader. It is smooth, as roughness would blur what is seen through it."""
    keys = _reflection(share, top)
    return keys and keys | {
        "transmission_weight": 1.0,
        "geometry_thin_walled": True,
        "specular_roughness": 0.0,
    }


def _lobes(table: Table) -> int:
    if table["type"] == "mix":
        return sum(map(_lobes, table["parts"]))
    if table["type"] != "openpbr":
        return {"diffuse": 1 + ("translucency" in table), "conductor": 1, "hair": 4}.get(table["type"], 2)
    layers = ("base_metalness", "transmission_weight", "subsurface_weight", "coat_weight", "fuzz_weight")
    return 2 + sum(not is_equal(table.get(key, 0.0), 0) for key in layers)
