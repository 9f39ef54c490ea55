"""What all the translators share: the stage, its time and units, and the document that they fill."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Ar, Gf, Sdf, Usd, UsdGeom

from .._core import Error
from .._meshes import Z_UP_TO_Y_UP, Array, Table

# Matrices are USD's until they are written: they multiply row vectors.
_MOST_KEYFRAMES = 10_000


class Reading:
    def __init__(self, stage: Usd.Stage, frame: float | None, folder: Path | None) -> None:
        self.stage, self.folder = stage, folder
        self.fps: float = stage.GetFramesPerSecond()
        self.codes_per_frame: float = stage.GetTimeCodesPerSecond() / self.fps
        self.frame = max(stage.GetStartTimeCode() / self.codes_per_frame, 0) if frame is None else frame
        self.time: float = self.frame * self.codes_per_frame
        self.metres: float = UsdGeom.GetStageMetersPerUnit(stage)
        self.is_z_up: bool = UsdGeom.GetStageUpAxis(stage) == "Z"
        self.to_scene: Array = scaling(*[self.metres] * 3) @ (Z_UP_TO_Y_UP if self.is_z_up else np.eye(4))
        self.document: Table = {kind: {} for kind in ("cameras", "lights", "materials", "objects", "passes")}
        self.document["animation"] = {"fps": self.fps, "frame": self.frame}
        self.is_one_frame = False
        self.warnings: dict[str, str] = {}
        self.images: list[str] = []
        """Their files, which no output may replace."""
        self._unpacked: dict[tuple[str, Callable[[Path], Array]], Array] = {}
        self._copies: dict[str, Path] = {}

    def warn(self, prim: Usd.Prim, text: str) -> None:
        """Each text is kept once, with the first prim that raised it."""
        self.warnings.setdefault(text, f"{prim.GetPath()}: {text}")

    def value(self, attribute: Usd.Attribute) -> Any:
        """Of something that cannot be keyed."""
        if attribute.ValueMightBeTimeVarying():
            self.is_one_frame = True
            self.warn(attribute.GetPrim(), f"'{attribute.GetName()}' is read one frame at a time, unblurred")
        return attribute.Get(self.time)

    def get(self, prim: Usd.Prim, name: str, otherwise: Any = None) -> Any:
        attribute = prim.GetAttribute(name)
        value = self.value(attribute) if attribute else None
        return otherwise if value is None else value

    def array(self, prim: Usd.Prim, name: str, dtype: type = np.float32) -> Array:
        return np.asarray(self.get(prim, name, ()), dtype)

    def times(self, attributes: list[Usd.Attribute]) -> list[float]:
        """Each frame and each sample over the span in which any of these changes."""
        moving = [one for one in attributes if one and one.ValueMightBeTimeVarying()]
        samples = [time for one in moving for time in one.GetTimeSamples()]
        if any(not one.GetNumTimeSamples() for one in moving):  # A spline.
            samples += [self.stage.GetStartTimeCode(), self.stage.GetEndTimeCode()]
        if not samples or max(samples) <= 0:
            return []
        first, last = max(min(samples), 0) / self.codes_per_frame, max(samples) / self.codes_per_frame
        frames = np.arange(math.ceil(first), last, math.ceil((last - first + 1) / _MOST_KEYFRAMES))
        times = np.concatenate([np.maximum(samples, 0), frames * self.codes_per_frame])
        return [float(time) for time in np.unique(times.round(4))]

    def keyed(self, attributes: list[Usd.Attribute], keys_at: Callable[[float], Table]) -> Table:
        """The keys of a part, with keyframes if the attributes change. `matrix` is as USD has it."""
        table = keys_at(self.time)
        table["matrix"] = table["matrix"].T[:3].tolist()
        rows = []
        for time in self.times(attributes):
            keys = keys_at(time)
            rows.append({"time": time / self.codes_per_frame / self.fps, **split(keys.pop("matrix")), **keys})
        still = {key for key in rows[0] if all(row[key] == rows[0][key] for row in rows)} if rows else set()
        if rows and np.allclose([row["scale"] for row in rows], 1):
            still.add("scale")
        rows = [{key: value for key, value in row.items() if key not in still} for row in rows]
        return table | {"keyframes": rows} if len(rows) > 1 and len(rows[0]) > 1 else table

    def image(self, prim: Usd.Prim, asset: Sdf.AssetPath, decode: Callable[[Path], Array] | None) -> Table:
        """The `file` or `pixels` of an image, or nothing. A packed one is decoded, or else unpacked."""
        path = asset.resolvedPath
        if not path:
            self.warn(prim, f"cannot find the image '{asset.path}', so it is left out")
            return {}
        self.images.append(Ar.SplitPackageRelativePathOuter(path)[0])
        if not Ar.IsPackageRelativePath(path):
            return {"file": path}
        if decode is None:
            assert self.folder is not None
            if path not in self._copies:
                self._copies[path] = _unpack(path, self.folder, f"packed-{len(self._copies)}")
            return {"file": self._copies[path]}
        if (path, decode) not in self._unpacked:
            with tempfile.TemporaryDirectory() as folder:
                self._unpacked[path, decode] = decode(_unpack(path, Path(folder), "packed"))
        return {"pixels": self._unpacked[path, decode]}


def _unpack(path: str, folder: Path, stem: str) -> Path:
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(path))
    if not asset:
        raise Error(f"cannot read '{path}'; the package is damaged")
    file = folder / (stem + Path(path.rstrip("]")).suffix)
    file.write_bytes(asset.GetBuffer())
    return file


def scaling(x: float, y: float, z: float) -> Array:
    return np.diag([x, y, z, 1.0])


def world(prim: Usd.Prim, time: float) -> Array:
    return np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(prim))


def own_moves(prim: Usd.Prim) -> list[Usd.Attribute]:
    xformable = UsdGeom.Xformable(prim)
    return [op.GetAttr() for op in xformable.GetOrderedXformOps()] if xformable else []


def all_moves(prim: Usd.Prim) -> list[Usd.Attribute]:
    return own_moves(prim) + all_moves(prim.GetParent()) if prim else []


def lengths(matrix: Array) -> Array:
    return np.asarray(np.linalg.norm(matrix[:3, :3], axis=1))


def rigid(matrix: Array) -> Array:
    """Without scale, shear or mirroring. Z keeps its direction, and Y as far as it can."""
    q, r = np.linalg.qr(matrix[2::-1, :3].T)
    z, y, _ = (q * np.where(np.diag(r) < 0, -1, 1)).T
    result = matrix.copy()
    result[:3, :3] = np.cross(y, z), y, z
    return result


def split(matrix: Array) -> Table:
    turn = rigid(matrix)
    quaternion = Gf.Matrix4d(turn.tolist()).ExtractRotationQuat()
    return {
        "position": matrix[3, :3].tolist(),
        "quaternion": [*quaternion.imaginary, quaternion.real],
        "scale": (matrix[:3, :3] * turn[:3, :3]).sum(axis=1).round(12).tolist(),
    }


def children(prim: Usd.Prim) -> list[Usd.Prim]:
    """Also where an `over` or a `class` lies above, as one often does to hide an instancer's prototypes."""
    found = prim.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimIsLoaded))
    return [child for child in found if child.GetSpecifier() == Sdf.SpecifierDef]


def is_shown(reading: Reading, prim: Usd.Prim) -> bool:
    is_stand_in = reading.get(prim, "purpose") in ("guide", "proxy")
    return not is_stand_in and reading.get(prim, "visibility") != "invisible"


def instances(reading: Reading, prim: Usd.Prim) -> list[tuple[Usd.Prim, Array]]:
    """A point instancer's prototypes, each with the matrices that act after its own transform."""
    instancer = UsdGeom.PointInstancer(prim)
    for name in ("positions", "orientations", "scales"):
        reading.get(prim, name)  # For the warning, if they change.
    colors = UsdGeom.PrimvarsAPI(prim).GetPrimvar("displayColor")
    if colors and colors.GetInterpolation() != "constant":
        reading.warn(prim, "a 'displayColor' for each instance is left out")
    which = reading.array(prim, "protoIndices", np.int32)
    matrices = np.asarray(
        instancer.ComputeInstanceTransformsAtTime(
            reading.time, reading.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
    ).reshape(-1, 4, 4)
    if len(matrices) != len(which):
        reading.warn(prim, "a point instancer whose arrays do not agree is left out")
        return []
    shown = np.array(instancer.ComputeMaskAtTime(reading.time) or True)
    prototypes = map(reading.stage.GetPrimAtPath, instancer.GetPrototypesRel().GetForwardedTargets())
    found = [(prototype, matrices[shown & (which == i)]) for i, prototype in enumerate(prototypes)]
    if not all(prototype for prototype, _ in found):
        reading.warn(prim, "the instances of a missing prototype are left out")
    return [(prototype, placed) for prototype, placed in found if prototype and len(placed)]
