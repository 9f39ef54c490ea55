"""Meshes for USD's primitives."""

from collections.abc import Sequence

import numpy as np

from .._meshes import Array, Polygons, quads


def along(axis: str, vectors: Array) -> Array:
    """Turns Z to the axis."""
    return np.roll(vectors, "ZXY".index(axis), axis=-1)


def revolved(profile: Sequence[Sequence[float]], axis: str, sides: int = 64) -> Polygons:
    """Each row, from the bottom up, is a radius and a height, then the normal's two parts."""
    rows, u = np.array(profile, float), np.linspace(0, 1, sides + 1)
    ring = np.stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u], -1).round(12)

    def swept(out: Array, up: Array) -> Array:
        return along(axis, (out[:, None, None] * ring + up[:, None, None] * (0, 0, 1)).reshape(-1, 3))

    faces = quads(len(rows), sides + 1)
    uvs = np.stack(np.meshgrid(u, np.linspace(0, 1, len(rows))), -1).reshape(-1, 2)
    return Polygons(swept(*rows.T[:2]), np.full(len(faces), 4), faces.ravel(), swept(*rows.T[2:]), uvs)


def frustum(bottom: float, top: float, height: float, axis: str) -> Polygons:
    side, z = np.array([height, bottom - top]) / (np.hypot(height, bottom - top) or 1), height / 2
    profile = [(0, -z, 0, -1), (bottom, -z, 0, -1), (bottom, -z, *side), (top, z, *side)]
    return revolved([*profile, (top, z, 0, 1), (0, z, 0, 1)], axis)


def capsule(bottom: float, top: float, height: float, axis: str) -> Polygons:
    tangent = np.arcsin(np.clip((bottom - top) / height, -1, 1)) if height else 0
    ends = ((bottom, -height / 2, -np.pi / 2, tangent), (top, height / 2, tangent, np.pi / 2))
    profile = [
        (radius * np.cos(angle), z + radius * np.sin(angle), np.cos(angle), np.sin(angle))
        for radius, z, first, last in ends
        for angle in np.linspace(first, last, 17)
    ]
    return revolved(profile, axis)


def plane(width: float, length: float, axis: str) -> Polygons:
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    # The width lies along X, or along Z if the axis is X.
    size = (width, length) if axis == "Z" else (length, width)
    points = along(axis, np.pad((uvs - 0.5) * size, ((0, 0), (0, 1))))
    return Polygons(points, np.array([4]), np.arange(4), None, uvs)


def cube(size: float) -> Polygons:
    face = plane(size, size, "Z")
    front = face.points + np.array([0, 0, size / 2])
    points = np.concatenate([along(axis, front * (side, 1, side)) for axis in "XYZ" for side in (1, -1)])
    return Polygons(points, np.full(6, 4), np.arange(24), None, np.tile(np.asarray(face.uvs), (6, 1)))
