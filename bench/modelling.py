"""Meshes and pictures for the generated scenes."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def unit(vectors: ArrayLike) -> Floats:
    array = np.asarray(vectors, dtype=np.float64)
    scaled: Floats = array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-30)
    return scaled


@dataclass(frozen=True)
class Mesh:
    points: Floats
    normals: Floats
    uvs: Floats
    triangles: NDArray[np.int64]

    def at(self, place: ArrayLike, turn: float = 0, scale: float = 1) -> "Mesh":
        """Scaled, turned about +Y by so many degrees, and moved."""
        c, s = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        matrix = np.array([[c, 0, -s], [0, 1, 0], [s, 0, c]])
        points = scale * self.points @ matrix + np.asarray(place)
        return replace(self, points=points, normals=self.normals @ matrix)

    def write(self, file: Path) -> None:
        faces = np.empty(len(self.triangles), dtype=[("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, self.triangles
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(self.points)}\n"
        header += "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz", "u", "v"))
        header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
        vertices = np.hstack([self.points, self.normals, self.uvs]).astype("<f4")
        file.write_bytes(header.encode() + vertices.tobytes() + faces.tobytes())


def read_asset(file: Path) -> Mesh:
    """One of the examples' PLY files, with its polygons as triangles, since Mitsuba reads no others."""
    header, _, body = file.read_bytes().partition(b"end_header\n")
    count = int(header.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(body, "<f4", 8 * count).reshape(-1, 8).astype(np.float64)
    triangles, at = [], 32 * count
    while at < len(body):
        corners = struct.unpack_from(f"<{body[at]}H", body, at + 1)
        triangles += [(corners[0], *corners[i : i + 2]) for i in range(1, len(corners) - 1)]
        at += 1 + 2 * len(corners)
    return Mesh(vertices[:, :3], vertices[:, 3:6], vertices[:, 6:], np.array(triangles))


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0, *(len(part.points) for part in parts[:-1])])
    return Mesh(
        np.vstack([part.points for part in parts]),
        np.vstack([part.normals for part in parts]),
        np.vstack([part.uvs for part in parts]),
        np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
    )


def cards(corners: ArrayLike, across: ArrayLike, up: ArrayLike) -> Mesh:
    """A parallelogram for each row, which faces across x up and spans the unit square of uv."""
    origin, a, b = (rows.reshape(-1, 1, 3) for rows in np.broadcast_arrays(corners, across, up))
    uv = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    points = origin + uv[:, :1] * a + uv[:, 1:] * b
    normals = np.broadcast_to(unit(np.cross(a, b)), points.shape)
    triangles = 4 * np.arange(len(points)).reshape(-1, 1, 1) + np.array([[0, 1, 2], [0, 2, 3]])
    uvs = np.tile(uv, (len(points), 1))
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uvs, triangles.reshape(-1, 3))


def box(low: Sequence[float], high: Sequence[float]) -> Mesh:
    """Its uvs are in metres."""
    start = np.array(low, dtype=np.float64)
    x, y, z = np.diag(np.array(high) - start)
    corners = start + np.array([0 * x, x, 0 * y, y, 0 * z, z])
    across, up = np.array([z, y, x, z, y, x]), np.array([y, z, z, x, x, y])
    mesh = cards(corners, across, up)
    flat = np.abs(mesh.normals) < 0.5
    return replace(mesh, uvs=mesh.points[flat].reshape(-1, 2))


def sheet(points: Floats, closed: bool = False) -> Mesh:
    """A surface through rows of points, which faces d/drow x d/dcolumn. Closed rows end at their start."""
    rows, columns, _ = points.shape
    along = np.gradient(points, axis=1)
    if closed:
        along[:, 0] = along[:, -1] = points[:, 1] - points[:, -2]
    normals = unit(np.cross(np.gradient(points, axis=0), along))
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    triangles = corner + np.array([[0, columns, 1], [1, columns, columns + 1]])
    uvs = np.moveaxis(np.indices((rows, columns)), 0, -1) / [rows - 1, columns - 1]
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles.reshape(-1, 3))


def lathe(profile: ArrayLike, sides: int = 32, rounding: int = 0) -> Mesh:
    """(radius, height) pairs about +Y, facing outwards where they rise. Each `rounding` cuts corners."""
    line = np.asarray(profile, dtype=np.float64)
    for _ in range(rounding):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[:1], cuts.reshape(-1, 2), line[-1:]])
    radius, height = np.maximum(line[:, :1], 1e-6), line[:, 1:]
    angle = 2 * np.pi * (np.arange(sides + 1) % sides) / sides
    points = np.broadcast_arrays(radius * np.cos(angle), height, radius * np.sin(angle))
    return sheet(np.stack(points, axis=-1), closed=True)


def ball(radius: float, sides: int = 32) -> Mesh:
    angle = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe(radius * np.stack([np.sin(angle), -np.cos(angle)], axis=-1), sides)


def rod(start: ArrayLike, end: ArrayLike, radius: float, end_radius: float | None = None) -> Mesh:
    """Open at both ends."""
    way = np.asarray(end) - np.asarray(start)
    side = unit(np.cross(way, [0.31, 0.05, 0.95]))
    frame = np.array([side, unit(way), np.cross(side, unit(way))])
    mesh = lathe([(radius, 0), (radius if end_radius is None else end_radius, np.linalg.norm(way))], 10)
    return replace(mesh, points=mesh.points @ frame + np.asarray(start), normals=mesh.normals @ frame)


def write_png(file: Path, codes: Floats) -> None:
    """Rows of RGB from 0 to 1, stored as they are."""
    height, width, _ = codes.shape
    rows = np.insert(np.round(255 * np.clip(codes, 0, 1)).astype(np.uint8).reshape(height, -1), 0, 0, axis=1)
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)]
    chunks += [b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    file.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
