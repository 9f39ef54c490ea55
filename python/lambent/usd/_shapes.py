"""Meshes for USD's primitives and curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ._reading import Array

_SIDES_OF_A_CURVE = 6
_STEPS_OF_A_SEGMENT = 4
# The weights of four control points, by falling power of the parameter; and how far each segment moves on.
_BASES = {
    "bezier": (np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 3, 0, 0], [1, 0, 0, 0]]), 3),
    "bspline": (np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]]) / 6, 1),
    "catmullRom": (np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2, 1),
}


@dataclass
class Polygons:
    points: Array
    counts: Array
    corners: Array
    normals: Array | None = None
    uvs: Array | None = None


def along(axis: str, vectors: Array) -> Array:
    """Turns Z to the axis."""
    return np.roll(vectors, "ZXY".index(axis), axis=-1)


def quads(rows: int, columns: int) -> Array:
    grid = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], -1).reshape(-1, 4)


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


def curve_weights(count: int, basis: str, wrap: str) -> tuple[Array, Array] | None:
    """What a curve's samples take from its `vertex` values, and from its `varying` ones."""
    controls = np.eye(count)
    if count < 2:
        return None
    if basis == "linear":
        samples = np.concatenate([controls, controls[:1]]) if wrap == "periodic" else controls
        return samples, samples
    matrix, step = _BASES[basis]
    if wrap == "periodic":
        controls = controls[np.arange(count + 4 - step) % count]
    elif wrap == "pinned" and basis != "bezier":
        controls = np.vstack([2 * controls[0] - controls[1], controls, 2 * controls[-1] - controls[-2]])
    segments = (len(controls) - 4) // step + 1
    if segments < 1:
        return None
    places = np.arange(segments * _STEPS_OF_A_SEGMENT + 1) / _STEPS_OF_A_SEGMENT
    segment = np.minimum(places.astype(int), segments - 1)
    share = (places - segment)[:, None]
    weights = share ** np.arange(3, -1, -1) @ matrix
    vertex = np.einsum("sk,skc->sc", weights, controls[segment[:, None] * step + np.arange(4)])
    ends = np.eye(segments + (wrap != "periodic"))
    return vertex, (1 - share) * ends[segment] + share * ends[(segment + 1) % len(ends)]


def tubes(spines: Array, widths: Array) -> Polygons:
    """Around curves x samples x 3 points. u runs along each, and v once around."""
    curves, samples, _ = spines.shape
    tangents = _unit(np.gradient(spines, axis=1))
    across = np.empty_like(spines)
    previous = np.eye(3)[np.abs(tangents[:, min(1, samples - 1)]).argmin(axis=1)]
    for i, tangent in enumerate(tangents.swapaxes(0, 1)):  # Carried along, so that the tube does not twist.
        turned = _unit(previous - tangent * (previous * tangent).sum(-1, keepdims=True))
        previous = across[:, i] = np.where(turned.any(-1, keepdims=True), turned, np.roll(previous, 1, -1))
    v = np.linspace(0, 1, _SIDES_OF_A_CURVE + 1)
    cos, sin = (wave(2 * np.pi * v)[:, None].astype(np.float32) for wave in (np.cos, np.sin))
    normals = across[:, :, None] * cos + np.cross(tangents, across)[:, :, None] * sin
    points = spines[:, :, None] + normals * widths[:, :, None] / 2
    corners = quads(samples, len(v)).ravel() + np.arange(curves)[:, None] * samples * len(v)
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, samples), v, indexing="ij"), -1).reshape(-1, 2)
    counts = np.full(corners.size // 4, 4)
    return Polygons(
        points.reshape(-1, 3), counts, corners.ravel(), normals.reshape(-1, 3), np.tile(uvs, (curves, 1))
    )


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))
