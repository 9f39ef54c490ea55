"""Meshes as arrays, for the readers of USD and Blender. Blender loads this without the package."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Table: TypeAlias = dict[str, Any]

# For row vectors.
Z_UP_TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_SIDES_OF_A_CURVE = 6
# The tube gets the circle's perimeter, and so its mean width (Cauchy's formula).
_RADIUS_OF_A_WIDTH = math.pi / (2 * _SIDES_OF_A_CURVE * math.sin(math.pi / _SIDES_OF_A_CURVE))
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


def quads(rows: int, columns: int) -> Array:
    grid = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], -1).reshape(-1, 4)


def weld(corners: Array, points: int, values: list[Array]) -> tuple[Array, Array, Array]:
    """A vertex for each point, and one more for each other set of values that the corners there have.

    Returns a corner for each vertex, the vertex of each corner, and the first of each point or -1.
    """
    chosen = np.full(points, -1, np.int32)
    chosen[corners] = np.arange(len(corners), dtype=np.int32)
    used = chosen >= 0
    vertex_of_point = np.where(used, np.cumsum(used, dtype=np.int32) - 1, -1)
    sources, vertices, model = chosen[used], vertex_of_point.take(corners), chosen.take(corners)
    differs = np.zeros(len(corners), bool)
    for rows in values:
        for column in (rows != rows.take(model, axis=0)).T:
            differs |= column
    # Only the corners at seams are sorted.
    rest = np.flatnonzero(differs)
    if len(rest):
        keys = np.column_stack([corners[rest], *(rows[rest] for rows in values)]).astype(np.float64)
        as_bytes = keys.view(f"V{keys[0].nbytes}").ravel()
        _, first, numbers = np.unique(as_bytes, return_index=True, return_inverse=True)
        vertices[rest] = len(sources) + numbers
        sources = np.concatenate([sources, rest[first]])
    return sources, vertices, vertex_of_point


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
    points = spines[:, :, None] + normals * widths[:, :, None] * _RADIUS_OF_A_WIDTH
    corners = quads(samples, len(v)).ravel() + np.arange(curves)[:, None] * samples * len(v)
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, samples), v, indexing="ij"), -1).reshape(-1, 2)
    counts = np.full(corners.size // 4, 4)
    return Polygons(
        points.reshape(-1, 3), counts, corners.ravel(), normals.reshape(-1, 3), np.tile(uvs, (curves, 1))
    )


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))
