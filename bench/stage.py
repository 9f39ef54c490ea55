"""Writes a generated scene into a folder of its own, as Mitsuba XML, which Lambent reads too."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import OpenEXR
from modelling import Floats, Mesh, join, read_asset, unit, write_png

ASSETS = Path(__file__).resolve().parent.parent / "examples" / "assets"

Color = float | tuple[float, float, float] | str
"""A string is the name of a picture."""


def asset(name: str) -> Mesh:
    return read_asset(ASSETS / f"{name}.ply")


def _numbers(values: float | Iterable[float]) -> str:
    return ", ".join(f"{value:.6g}" for value in (values if isinstance(values, Iterable) else [values]))


def _color(name: str, color: Color, extra: str = "") -> str:
    if isinstance(color, str):
        return (
            f'<texture type="bitmap" name="{name}"><string name="filename" value="{color}"/>{extra}</texture>'
        )
    return f'<rgb name="{name}" value="{_numbers(color)}"/>'


def _two_sided(kind: str, inside: str) -> str:
    return f'<bsdf type="twosided"><bsdf type="{kind}">{inside}</bsdf></bsdf>'


def _ggx(alpha: float) -> str:
    return f'<string name="distribution" value="ggx"/><float name="alpha" value="{alpha}"/>'


def matte(color: Color) -> str:
    return _two_sided("diffuse", _color("reflectance", color))


def plastic(color: Color, alpha: float) -> str:
    return _two_sided("roughplastic", _ggx(alpha) + _color("diffuse_reflectance", color))


def brass(alpha: float) -> str:
    return _two_sided(
        "roughconductor", _ggx(alpha) + _color("eta", (0.44, 0.53, 1.09)) + _color("k", (3.7, 2.77, 1.83))
    )


def steel(alpha: float) -> str:
    return _two_sided(
        "roughconductor", _ggx(alpha) + _color("eta", (2.9, 2.9, 2.6)) + _color("k", (3.1, 2.9, 2.8))
    )


def glass(ior: float = 1.5) -> str:
    indices = f'<float name="int_ior" value="{ior}"/><float name="ext_ior" value="1"/>'
    return f'<bsdf type="dielectric">{indices}</bsdf>'


def cut_out(material: str, opacity: str) -> str:
    mask = _color("opacity", opacity, '<boolean name="raw" value="true"/>')
    return f'<bsdf type="mask">{mask}{material}</bsdf>'


def lamp(radiance: Iterable[float]) -> str:
    return f'{matte(0)}<emitter type="area"><rgb name="radiance" value="{_numbers(radiance)}"/></emitter>'


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.parts: list[str] = []
        self._meshes: dict[str, list[Mesh]] = {}
        self._files = 0
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, material: str, *meshes: Mesh) -> None:
        """All that has one material becomes one mesh."""
        self._meshes.setdefault(material, []).extend(meshes)

    def scatter(self, model: dict[str, Mesh], places: Floats, turns: Floats, scales: Floats) -> None:
        """Instances of a model, which has a mesh for each material."""
        name = f"model{self._files}"
        shapes = "".join(self._shape(material, mesh) for material, mesh in model.items())
        self.parts.append(f'<shape type="shapegroup" id="{name}">{shapes}</shape>')
        for place, turn, scale in zip(places, turns, scales, strict=True):
            steps = f'<scale value="{scale:.3f}"/><rotate y="1" angle="{turn:.1f}"/>'
            steps += f'<translate value="{_numbers(place)}"/>'
            self.parts.append(
                f'<shape type="instance"><ref id="{name}"/>'
                f'<transform name="to_world">{steps}</transform></shape>'
            )

    def copy(self, file: Path) -> str:
        return Path(shutil.copyfile(file, self.folder / file.name)).name

    def picture(self, name: str, codes: Floats) -> str:
        write_png(self.folder / f"{name}.png", codes)
        return f"{name}.png"

    def even_sky(self, radiance: Color) -> None:
        self.parts.append(f'<emitter type="constant">{_color("radiance", radiance)}</emitter>')

    def sky(self, file: str, scale: float = 1, turn: float = 0) -> None:
        self.parts.append(
            f'<emitter type="envmap"><string name="filename" value="{file}"/>'
            f'<float name="scale" value="{scale}"/>'
            f'<transform name="to_world"><rotate y="1" angle="{turn}"/></transform></emitter>'
        )

    def daylight(self, to_sun: Sequence[float], scale: float) -> None:
        """A map of a clear sky, whose sun is a degree wide and gives five sixths of the light."""
        down, around = (np.indices((512, 1024)) + 0.5) * np.pi / 512
        ways = np.stack(
            [np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)], axis=-1
        )
        height, nearness = ways[..., 1:2], (ways @ unit(to_sun))[..., None]
        haze = np.exp(-4 * np.abs(height))
        sky = (haze * [0.42, 0.46, 0.5] + (1 - haze) * [0.11, 0.2, 0.42]) * (1 + np.exp(8 * (nearness - 1)))
        disc = nearness > np.cos(np.radians(0.5))
        solid_angle = (disc[..., 0] * np.sin(down)).sum() * (np.pi / 512) ** 2
        pixels = np.where(height > 0, sky, [0.2, 0.19, 0.15]) + disc * np.array([5, 4.5, 3.7]) / solid_angle
        header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
        OpenEXR.File(header, {"RGB": pixels.astype(np.float32)}).write(str(self.folder / "sky.exr"))
        self.sky("sky.exr", scale)

    def _shape(self, material: str, mesh: Mesh) -> str:
        self._files += 1
        mesh.write(self.folder / f"mesh{self._files}.ply")
        return f'<shape type="ply"><string name="filename" value="mesh{self._files}.ply"/>{material}</shape>'

    def shoot(self, eye: Sequence[float], target: Sequence[float], fov: float) -> None:
        shapes = [self._shape(material, join(meshes)) for material, meshes in self._meshes.items()]
        body = "\n  ".join([*shapes, *self.parts])
        (self.folder / "scene.xml").write_text(f"""<scene version="3.0.0">
  <integrator type="path"><integer name="max_depth" value="65"/></integrator>
  <sensor type="perspective">
    <float name="fov" value="{fov}"/>
    <transform name="to_world">
      <lookat origin="{_numbers(eye)}" target="{_numbers(target)}" up="0, 1, 0"/>
    </transform>
    <film type="hdrfilm"><integer name="width" value="1280"/><integer name="height" value="720"/></film>
  </sensor>
  {body}
</scene>
""")
