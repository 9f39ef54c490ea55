"""A Mitsuba scene in the terms that Cycles and LuxCore share: PLY meshes, pictures and a JSON description.

It covers what the benchmark's scenes use. Mitsuba itself reads the meshes and pictures.
"""

import functools
import json
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

import mitsuba as mi
import mitsuba_xml
import numpy as np
import OpenEXR
from mitsuba_xml import Plugin
from modelling import Floats, Mesh, ball, box, cards, join, lathe, unit, write_png
from numpy.typing import NDArray
from scenes import Scene

Description = dict[str, Any]

BK7, AIR = 1.5046, 1.000277
"""Mitsuba's default indices."""


def _write_exr(file: Path, pixels: NDArray[np.floating]) -> None:
    OpenEXR.File({"compression": OpenEXR.NO_COMPRESSION}, {"RGB": np.ascontiguousarray(pixels)}).write(
        str(file)
    )


def _built_in(shape: Plugin) -> Mesh:
    if shape.kind == "sphere":
        return ball(shape.values["radius"], 48).at(shape.values["center"])
    if shape.kind == "disk":
        flat = lathe([(1, 0), (0, 0)], 64)
        return replace(flat, points=np.roll(flat.points, 1, axis=1), normals=np.roll(flat.normals, 1, axis=1))
    return box((-1, -1, -1), (1, 1, 1)) if shape.kind == "cube" else cards((-1, -1, 0), (2, 0, 0), (0, 2, 0))


def _read_mesh(kind: str, file: Path, flat: bool) -> Mesh:
    arrays = mi.traverse(mi.load_dict({"type": kind, "filename": str(file), "face_normals": flat}))
    points, normals, uvs = (
        np.array(arrays[f"vertex_{key}"]) for key in ("positions", "normals", "texcoords")
    )
    points, triangles = points.reshape(-1, 3), np.array(arrays["faces"], dtype=np.int64).reshape(-1, 3)
    uvs = uvs.reshape(-1, 2) if uvs.size else np.zeros((len(points), 2))
    if not flat:
        return Mesh(points, normals.reshape(-1, 3), uvs, triangles)
    a, b, c = np.moveaxis(points[triangles], 1, 0)
    corners, normals = triangles.ravel(), np.repeat(unit(np.cross(b - a, c - a)), 3, axis=0)
    return Mesh(points[corners], normals, uvs[corners], np.arange(corners.size).reshape(-1, 3))


def _placed(mesh: Mesh, matrix: Floats) -> Mesh:
    """Its triangles are wound to face as their normals do, since a peer's lamp lights that side."""
    linear = matrix[:3, :3]
    triangles = mesh.triangles if np.linalg.det(linear) > 0 else mesh.triangles[:, ::-1]
    normals = unit(mesh.normals @ np.linalg.inv(linear))
    return Mesh(mesh.points @ linear.T + matrix[:3, 3], normals, mesh.uvs, triangles)


@functools.cache
def _coat(alpha: float, ior: float) -> tuple[float, float]:
    """The mean transmittance of a plastic's coat from outside, and its reflectance from inside."""
    context, hit = mi.BSDFContext(), mi.SurfaceInteraction3f()
    context.component = 1  # The diffuse lobe.
    plastic = {"type": "roughplastic", "distribution": "ggx", "alpha": alpha, "int_ior": ior, "ext_ior": 1.0}
    roots = []
    for nonlinear in (False, True):
        bsdf, values = mi.load_dict(plastic | {"nonlinear": nonlinear, "diffuse_reflectance": 0.5}), []
        for cosine in np.sqrt(np.arange(0.5, 64) / 64):
            hit.wi = mi.Vector3f(np.sqrt(1 - cosine**2), 0, cosine)
            values.append(np.pi * bsdf.eval(context, hit, hit.wi)[0] / cosine)
        roots.append(np.sqrt(values).mean())
    # Each value is transmittance^2 x 0.5 / ior^2, over 1 - reflectance or over 1 - 0.5 reflectance.
    ratio = (roots[0] / roots[1]) ** 2
    reflectance = (ratio - 1) / (ratio - 0.5)
    return float(roots[0] * ior * np.sqrt(2 * (1 - reflectance))), float(reflectance)


class _Translator:
    def __init__(self, source: Path, folder: Path) -> None:
        self.source, self.folder, self.count = source, folder, 0
        self.material = functools.cache(self._material)

    def _new_file(self, suffix: str) -> Path:
        self.count += 1
        return self.folder / f"{self.count}{suffix}"

    def _pixels(self, picture: Plugin) -> Floats:
        bitmap = mi.Bitmap(str(self.source / picture.values["filename"]))
        if picture.values.get("raw"):
            bitmap.set_srgb_gamma(False)
        linear = bitmap.convert(mi.Bitmap.PixelFormat.RGB, mi.Struct.Type.Float32, False)
        return np.asarray(np.maximum(np.nan_to_num(np.array(linear), posinf=0), 0))

    def _input(self, value: Plugin | list[float]) -> Floats:
        return self._pixels(value) if isinstance(value, Plugin) else np.array(value)

    def _stored(self, color: Floats) -> list[float] | str:
        """A picture is written as an sRGB .png and as a linear .exr, with v upwards."""
        if color.ndim == 1:
            return [float(part) for part in color]
        stem, rows = self._new_file(""), color[::-1]
        codes = np.where(rows < 0.0031308, 12.92 * rows, 1.055 * rows ** (1 / 2.4) - 0.055)
        write_png(stem.with_suffix(".png"), codes)
        _write_exr(stem.with_suffix(".exr"), rows.astype(np.float16))
        return str(stem)

    def _material(self, bsdf: Plugin) -> Description:
        values = bsdf.values
        ior, alpha = values.get("int_ior", BK7) / values.get("ext_ior", AIR), values.get("alpha", 0)
        match bsdf.kind:
            case "twosided":
                return self.material(bsdf.all("bsdf")[0])
            case "mask":
                opacity = self._input(values["opacity"]) @ np.outer([0.2127, 0.7152, 0.0722], np.ones(3))
                return self.material(bsdf.all("bsdf")[0]) | {"opacity": self._stored(opacity)}
            case "diffuse":
                return {
                    "kind": "matte",
                    "color": self._stored(self._input(values.get("reflectance", [0.5] * 3))),
                }
            case "roughplastic":
                # The peers' coats dim the base once. Mitsuba's also keeps light in, to be coloured again.
                ior = values.get("int_ior", 1.49) / values.get("ext_ior", AIR)
                through, back = _coat(alpha, ior)
                base = self._input(values["diffuse_reflectance"])
                color = base * through / ior**2 / (1 - back * (base if values.get("nonlinear") else 1))
                return {
                    "kind": "plastic",
                    "color": self._stored(color),
                    "alpha": alpha,
                    "ior": ior,
                    "through": through,
                }
            case "conductor" | "roughconductor":
                tint = values.get("specular_reflectance", [1])[0]
                return {"kind": "metal", "alpha": alpha, "tint": tint} | {
                    key: values.get(key) for key in ("eta", "k", "distribution")
                }
            case "principled":
                color = self._stored(self._input(values["base_color"]))
                return {"kind": "principled", "color": color} | {
                    key: values[key] for key in ("metallic", "roughness")
                }
            case "dielectric":
                return {"kind": "glass", "ior": ior}
            case "hair":
                return {"kind": "hair", "ior": ior, "absorption": values["sigma_a"]}
        raise SystemExit(f"the BSDF '{bsdf.kind}' cannot be translated")

    def _mesh(self, shape: Plugin) -> Mesh:
        if "filename" not in shape.values:
            return _placed(_built_in(shape), shape.to_world())
        file, flat = self.source / shape.values["filename"], shape.values.get("face_normals", False)
        return _placed(_read_mesh(shape.kind, file, flat), shape.to_world())

    def _file(self, shapes: list[Plugin], material: Description) -> str:
        first, has_pictures = shapes[0], "opacity" in material or isinstance(material.get("color"), str)
        is_ready = first.kind in ("ply", "linearcurve") and "to_world" not in first.values
        if len(shapes) == 1 and is_ready and not has_pictures:
            return str(self.source / first.values["filename"])
        file = self._new_file(".ply")
        join(map(self._mesh, shapes)).write(file)
        # Neither peer knows the coordinates as u and v.
        file.write_bytes(file.read_bytes().replace(b" u\nproperty float v\n", b" s\nproperty float t\n", 1))
        return str(file)

    def parts(self, parent: Plugin) -> list[Description]:
        """One for each lamp, and one for all the other shapes of a material."""
        groups: dict[Plugin, list[Plugin]] = {}
        for shape in parent.all("shape"):
            if shape.kind not in ("shapegroup", "instance") and shape.all("bsdf")[0].kind != "null":
                groups.setdefault(shape if shape.all("emitter") else shape.all("bsdf")[0], []).append(shape)
        parts = []
        for shapes in groups.values():
            material = self.material(shapes[0].all("bsdf")[0])
            part = {"file": self._file(shapes, material), "material": material}
            for emitter in shapes[0].all("emitter"):
                part["radiance"] = emitter.values["radiance"]
                if shapes[0].kind == "sphere":
                    part["sphere"] = {key: shapes[0].values[key] for key in ("center", "radius")}
            parts.append(part)
        return parts

    def light(self, emitter: Plugin) -> Description:
        if emitter.kind != "envmap":
            return {"kind": emitter.kind} | emitter.values
        file = self._new_file(".exr")
        _write_exr(file, (self._pixels(emitter) * emitter.values.get("scale", 1)).astype(np.float32))
        return {"kind": "envmap", "file": str(file), "matrix": emitter.to_world().tolist()}

    def cloud(self, medium: Plugin) -> Description:
        """Its densities are indexed by z, y and x, and its matrix places the unit cube."""
        grid, file, bounds = medium.values["sigma_t"], self._new_file(".npy"), self._new_file(".ply")
        data = (self.source / grid.values["filename"]).read_bytes()
        np.save(file, np.frombuffer(data, "<f4", offset=48).reshape(struct.unpack_from("<3i", data, 8)[::-1]))
        _placed(box((0, 0, 0), (1, 1, 1)), grid.to_world()).write(bounds)
        files = {"file": str(file), "bounds": str(bounds), "matrix": grid.to_world().tolist()}
        return (
            files | {key: medium.values[key] for key in ("scale", "albedo")} | medium.all("phase")[0].values
        )


def translate(scene: Scene, folder: Path) -> Path:
    """Writes into `folder`, and returns the description's file."""
    mi.set_variant("scalar_rgb")
    folder.mkdir(parents=True, exist_ok=True)
    root, translator = mitsuba_xml.read(scene.file), _Translator(scene.file.parent, folder)
    sensor, instances = (
        root.all("sensor")[0],
        [shape for shape in root.all("shape") if shape.kind == "instance"],
    )
    description = {
        "max_depth": int(root.all("integrator")[0].values["max_depth"]),
        "camera": {"matrix": sensor.to_world().tolist(), "fov": sensor.values["fov"]},
        "parts": translator.parts(root),
        "models": [
            {
                "parts": translator.parts(group),
                "places": [copy.to_world().tolist() for copy in instances if group in copy.children],
            }
            for group in root.all("shape")
            if group.kind == "shapegroup"
        ],
        "lights": [translator.light(emitter) for emitter in root.all("emitter")],
        "clouds": [translator.cloud(medium) for medium in root.all("medium")],
    }
    file = folder / "description.json"
    file.write_text(json.dumps(description))
    return file
