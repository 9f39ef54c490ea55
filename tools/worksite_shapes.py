"""Flat-shaded solids with vertex colours, from which tools/worksite_assets.py builds its machines."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from example_assets import Array, Outline, unit
from numpy.typing import ArrayLike

type Point = Sequence[float] | Array


@dataclass(frozen=True)
class Solid:
    points: Array
    faces: list[list[int]]
    colors: Array  # sRGB from 0 to 255, for each point.

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Solid":
        return replace(self, points=self.points + np.array([x, y, z]))

    def turned(self, degrees: float, axis: int = 2) -> "Solid":
        a, b = (axis + 1) % 3, (axis + 2) % 3
        points = self.points.copy()
        points[:, [a, b]] = turn(self.points[:, [a, b]], degrees)
        return replace(self, points=points)

    def mirrored(self) -> "Solid":
        return replace(self, points=self.points * [1, 1, -1], faces=[face[::-1] for face in self.faces])


def turn(points: ArrayLike, degrees: float) -> Array:
    """Anticlockwise, in the plane."""
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(np.asarray(points) @ np.array([[c, s], [-s, c]]))


def rgb(color: str) -> Array:
    return np.array(list(bytes.fromhex(color)), dtype=np.float64)


def both_sides(*solids: Solid) -> list[Solid]:
    return [*solids, *(solid.mirrored() for solid in solids)]


def loft(rings: ArrayLike, color: str) -> Solid:
    """Joins loops of equally many points."""
    points = np.asarray(rings, dtype=np.float64)
    count, sides, _ = points.shape
    faces = [
        [r * sides + i, r * sides + (i + 1) % sides, (r + 1) * sides + (i + 1) % sides, (r + 1) * sides + i]
        for r, i in np.ndindex(count - 1, sides)
    ]
    faces += [list(range(sides))[::-1], list(range((count - 1) * sides, count * sides))]
    return Solid(points.reshape(-1, 3), faces, np.tile(rgb(color), (count * sides, 1)))


def inset(outline: ArrayLike, by: float) -> Array:
    """Of a loop that runs anticlockwise."""
    points = np.asarray(outline, dtype=np.float64)
    ahead = turn(unit(np.roll(points, -1, axis=0) - points), 90)
    mitre = unit(ahead + np.roll(ahead, 1, axis=0))
    return np.asarray(points + mitre * by / np.maximum(np.sum(mitre * ahead, axis=1, keepdims=True), 0.5))


def slab(outline: Outline | Array, near: float, far: float, color: str, bevel: float = 0) -> Solid:
    """An anticlockwise outline in X and Y, from one Z to a greater one."""
    steps = (
        [(bevel, near), (0, near + bevel), (0, far - bevel), (bevel, far)] if bevel else [(0, near), (0, far)]
    )
    return loft([np.pad(inset(outline, by), ((0, 0), (0, 1)), constant_values=z) for by, z in steps], color)


def box(low: Point, high: Point, color: str, bevel: float = 0) -> Solid:
    (x0, y0, z0), (x1, y1, z1), b = low, high, bevel
    outline = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    if bevel:
        outline = [(x0 + b, y0), (x1 - b, y0), (x1, y0 + b), (x1, y1 - b)]
        outline += [(x1 - b, y1), (x0 + b, y1), (x0, y1 - b), (x0, y0 + b)]
    return slab(outline, z0, z1, color, bevel)


def spindle(start: Point, axis: Point, profile: Outline, color: str, sides: int = 16) -> Solid:
    """Turns (radius, distance along the axis) about the axis."""
    along = unit(np.asarray(axis, dtype=np.float64))
    x = unit(np.cross([0, 1, 0] if abs(along[1]) < 0.9 else [1, 0, 0], along))
    angle = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    ring = x * np.cos(angle) + np.cross(along, x) * np.sin(angle)
    return loft([np.asarray(start) + along * distance + ring * radius for radius, distance in profile], color)


def pipe(start: Point, end: Point, radius: float, color: str, sides: int = 12) -> Solid:
    axis = np.subtract(end, start)
    return spindle(start, axis, [(radius, 0), (radius, float(np.linalg.norm(axis)))], color, sides)


def rail(points: Sequence[Point], radius: float, color: str, sides: int = 6) -> list[Solid]:
    return [pipe(points[i], points[i + 1], radius, color, sides) for i in range(len(points) - 1)]


def pin(at: Point, radius: float, half_width: float, color: str) -> Solid:
    return pipe((at[0], at[1], -half_width), (at[0], at[1], half_width), radius, color)


def plate(path: Outline | Array, thickness: float, half_width: float, color: str) -> Solid:
    """A sheet that is bent along a line in X and Y, and is thick to the right of that line."""
    points = np.asarray(path, dtype=np.float64)
    outer = points + turn(unit(np.gradient(points, axis=0)), -90) * thickness
    sections = [
        [(*a, -half_width), (*a, half_width), (*b, half_width), (*b, -half_width)]
        for a, b in zip(points, outer, strict=True)
    ]
    return loft(sections, color)


def write_solids(file: Path, solids: Iterable[Solid], uvs: Array | None = None) -> None:
    """The attribute `tint` is the linear colour times 255."""
    parts = list(solids)
    points = np.concatenate([part.points for part in parts])
    firsts = np.cumsum([0, *(len(part.points) for part in parts)])
    faces = [
        [first + i for i in face] for part, first in zip(parts, firsts, strict=False) for face in part.faces
    ]
    vertices = np.zeros(len(points), dtype=[("point", "<f4", 3), ("uv", "<f4", 2), ("tint", "u1", 3)])
    vertices["point"] = points
    # A slanted projection gives every wall, floor and roof some area of the texture, with no seam.
    vertices["uv"] = points @ np.array([[1, -0.3], [0.15, 1], [0.7, 0.6]]) if uvs is None else uvs
    vertices["tint"] = np.rint(
        255 * (np.clip(np.concatenate([part.colors for part in parts]) / 255, 0, 1)) ** 2.2
    )
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(points)}",
        *(f"property float {key}" for key in "xyzuv"),
        *(f"property uchar tint_{key}" for key in "rgb"),
        f"element face {len(faces)}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    body = b"".join(struct.pack(f"<B{len(face)}H", len(face), *face) for face in faces)
    file.write_bytes("\n".join(header).encode() + vertices.tobytes() + body)
