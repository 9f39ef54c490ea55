"""UsdLux lights. `intensity` is a luminance, and one nit is a radiance of 1."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Usd, UsdLux, UsdShade

from .. import ibl
from .._meshes import Z_UP_TO_Y_UP, Array, Table
from ._reading import Reading, all_moves, lengths, rigid, scaling, world
from ._shapes import revolved

_AREA_SHAPES = {"RectLight": "rectangle", "DiskLight": "disc", "SphereLight": "sphere"}
_MAPPINGS = {"mirroredBall": "mirrorball", "angular": "angular", "cubeMapVerticalCross": "vertical-cross"}
_LIGHT_GROUPS = ("inputs:karma:light:lpetag", "inputs:ri:light:lightGroup", "primvars:arnold:aov")
_KEYED = ("intensity", "exposure", "color", "colorTemperature", "radius", "width", "height")
# With the values at which they do nothing.
_LEFT_OUT = {"diffuse": 1, "specular": 1, "shaping:focus": 0, "shadow:enable": True, "shadow:distance": -1}
_TUBE_SIDES = 64


class _Light:
    def __init__(self, reading: Reading, prim: Usd.Prim, after: Array) -> None:
        self.reading, self.prim, self.after = reading, prim, after
        self.kind: str = prim.GetTypeName()

    def attribute(self, name: str) -> Usd.Attribute:
        """Through any connection. Before USD 21.02 the names had no `inputs:`."""
        new, old = self.prim.GetAttribute(f"inputs:{name}"), self.prim.GetAttribute(name)
        if new and new.HasAuthoredConnections():
            sources = UsdShade.Input(new).GetValueProducingAttributes()
            new = next(filter(UsdShade.Input.IsInput, sources), new)
        return old if old and old.HasAuthoredValue() and not (new and new.HasAuthoredValue()) else new

    def get(self, name: str, time: float | None = None, otherwise: Any = None) -> Any:
        attribute = self.attribute(name)
        if not attribute:
            return otherwise
        value = self.reading.value(attribute) if time is None else attribute.Get(time)
        return otherwise if value is None else value

    def emission(self, time: float) -> tuple[list[float], float]:
        color = np.array(self.get("color", time))
        if self.get("enableColorTemperature"):
            color = color * UsdLux.BlackbodyTemperatureAsRgb(self.get("colorTemperature", time))
        intensity = self.get("intensity", time) * 2 ** self.get("exposure", time)
        if intensity < 0 or color.min() < 0:
            self.reading.warn(self.prim, "negative light is left out")
        return color.clip(0).tolist(), max(intensity, 0)

    def world(self, time: float) -> Array:
        return np.asarray(world(self.prim, time) @ self.after)

    def placed(self, time: float) -> Array:
        return rigid(self.world(time) @ self.reading.to_scene)

    def size(self, time: float) -> tuple[Array, float]:
        """Half its extent along each axis, and its area, in the stage's units."""
        scale = lengths(self.world(time))
        if self.kind == "RectLight":
            x, y = np.abs(scale[:2] * (self.get("width", time), self.get("height", time))) / 2
            return np.array([x, y, max(x, y)]), 4 * x * y
        x, y, z = scale * abs(self.get("radius", time))
        if self.kind == "DiskLight":
            return np.array([x, y, max(x, y)]), math.pi * x * y
        if self.kind == "CylinderLight":
            x = scale[0] * abs(self.get("length")) / 2
            around = math.pi * (3 * (y + z) - math.sqrt((3 * y + z) * (y + 3 * z)))  # Ramanujan's.
            return np.array([x, y, z]), 2 * x * around
        p = 1.6075  # Thomsen's area of an ellipsoid: exact for a sphere, and always within 1.1%.
        return np.array([x, y, z]), 4 * math.pi * (((x * y) ** p + (y * z) ** p + (z * x) ** p) / 3) ** (
            1 / p
        )

    def surface(self, time: float) -> Table:
        (color, intensity), (half, area) = self.emission(time), self.size(time)
        return {
            "matrix": scaling(*half * self.reading.metres) @ self.placed(time),
            "color": color,
            "intensity": float(intensity / area if self.get("normalize") and area > 0 else intensity),
        }

    def point(self, time: float) -> Table:
        """A sphere from afar: it shows a quarter of its area."""
        color, intensity = self.emission(time)
        shown = (1 if self.get("normalize") else self.size(time)[1]) / 4 * self.reading.metres**2
        return {"matrix": self.placed(time), "color": color, "intensity": float(intensity * shown)}

    def distant(self, time: float) -> Table:
        color, intensity = self.emission(time)
        if self.angle() > 0 and not self.get("normalize"):
            intensity *= math.pi * math.sin(math.radians(self.angle()) / 2) ** 2
        return {"matrix": self.placed(time), "color": color, "intensity": intensity}

    def angle(self) -> float:
        if self.get("angle") > 180:
            self.reading.warn(self.prim, "a distant light's angle is held to 180 degrees")
        return float(min(max(self.get("angle"), 0), 180))

    def dome(self, time: float) -> Table:
        color, intensity = self.emission(time)
        pole = self.reading.get(self.prim, "poleAxis", "Y")
        upright = Z_UP_TO_Y_UP.T if pole == "Z" or (pole == "scene" and self.reading.is_z_up) else np.eye(4)
        # USD's maps have +Z at the centre, as OpenEXR's do.
        matrix = scaling(-1, 1, -1) @ upright @ self.placed(time)
        matrix[3, :3] = 0
        return {"matrix": matrix, "color": color, "intensity": intensity}

    def dome_map(self) -> Table:
        asset, mapping = self.get("texture:file"), _MAPPINGS.get(self.get("texture:format"), "auto")
        if not asset or not asset.path:
            return {}

        def decode(file: Path) -> Array:
            return ibl.read(file, mapping=mapping)

        image = self.reading.image(self.prim, asset, decode)
        return image | {"mapping": mapping} if "file" in image else image

    def warn_of_the_rest(self) -> None:
        names = [name for name, idle in _LEFT_OUT.items() if self.get(name, None, idle) != idle]
        files = ["shaping:ies:file"] + (["texture:file"] if self.kind == "RectLight" else [])
        names += [name for name in files if getattr(self.get(name), "path", "")]
        if self.kind != "SphereLight" and self.get("shaping:cone:angle", None, 180) < 90:
            names.append("shaping:cone:angle")
        api = UsdLux.LightAPI(self.prim)
        for links in (api.GetLightLinkCollectionAPI(), api.GetShadowLinkCollectionAPI()):
            if links.GetExcludesRel().GetTargets() or not links.GetIncludeRootAttr().Get():
                names.append(f"collection:{links.GetName()}")
        if api.GetFiltersRel().GetTargets():
            names.append("light:filters")
        for name in names:
            self.reading.warn(self.prim, f"a light's '{name}' is left out")


def add_light(reading: Reading, prim: Usd.Prim, name: str, after: Array) -> None:
    light = _Light(reading, prim, after)
    groups = (reading.get(prim, key) for key in _LIGHT_GROUPS)
    table: Table = {"light_group": next(filter(None, groups), prim.GetName())}
    if light.kind == "DistantLight":
        table, keys_at = table | {"type": "directional", "angular_diameter": light.angle()}, light.distant
    elif light.kind in ("DomeLight", "DomeLight_1"):
        table, keys_at = table | {"type": "environment"} | light.dome_map(), light.dome
    elif light.kind == "SphereLight" and (cone := light.get("shaping:cone:angle", None, 180)) < 180:
        reading.warn(prim, "a sphere light with a cone becomes a spot light, whose shadows are sharp")
        inner = cone * (1 - min(max(light.get("shaping:cone:softness", None, 0), 0), 1))
        table, keys_at = table | {"type": "spot", "outer_angle": cone, "inner_angle": inner}, light.point
    elif light.kind == "SphereLight" and light.size(reading.time)[1] == 0:
        table, keys_at = table | {"type": "point"}, light.point
    elif light.kind in (*_AREA_SHAPES, "CylinderLight") and light.size(reading.time)[1] > 0:
        table |= {"type": "area", "shape": _AREA_SHAPES.get(light.kind), "visibility": {"camera": False}}
        keys_at = light.surface
    else:
        reading.warn(prim, f"a {light.kind or 'light'} without a shape that can shine is left out")
        return
    light.warn_of_the_rest()
    table |= reading.keyed([*all_moves(prim), *map(light.attribute, _KEYED)], keys_at)
    if light.kind == "CylinderLight":
        reading.document["objects"][f"{name} (light)"] = _as_tube(light, table)
    else:
        reading.document["lights"][name] = table


def _as_tube(light: _Light, table: Table) -> Table:
    """An emissive mesh without ends, along X."""
    if table.pop("keyframes", None):
        light.reading.warn(light.prim, "a cylinder light does not move or change")
    tube = revolved([(1, -1, 1, 0), (1, 1, 1, 0)], "X", _TUBE_SIDES)
    glow = {"emission": table.pop("color"), "emission_intensity": table.pop("intensity")}
    return table | {
        "type": None,
        "vertices": tube.points,
        "faces": tube.corners.reshape(-1, 4),
        "material": {"type": "diffuse", "color": 0, **glow},
    }
