"""Meshes, hair and points, as arrays."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from .._meshes import Array, Table, curve_weights, tubes, weld
from ._bakes import Bakes, Surface
from ._materials import ATLAS, Look

_MOST_POINTS_TO_SMOOTH = 100_000
_HAIR_RADIUS = 0.005  # Blender's, for curves that have none.
_FIELDS = {"FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4), "FLOAT_VECTOR": ("vector", 3)}
_FIELDS |= {"FLOAT2": ("vector", 2), "FLOAT": ("value", 1), "INT": ("value", 1), "BOOLEAN": ("value", 1)}


@dataclass
class Part:
    """What has one material."""

    slot: int
    keys: Table
    moved: Callable[[Array], Array] | None = None
    """Its vertices, given the points of its source at another time."""
    surface: Surface | None = None
    is_hair: bool = False


@dataclass
class Strands:
    points: Array
    radii: Array
    counts: Array
    slots: Array
    roots: Array = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    """The uv on the scalp of each."""
    is_straight: bool = False


def read(items: Any, name: str, width: int = 1, dtype: type = np.float32) -> Array:
    array: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(name, array)
    return array.reshape(-1, width) if width > 1 else array


def points_of(data: Any) -> Array:
    found = data.attributes.get("position")
    return read(found.data, "vector", 3) if found else np.zeros((0, 3), np.float32)


def _numbers(data: Any, name: str, count: int, otherwise: float, dtype: type = np.float32) -> Array:
    found = data.attributes.get(name)
    return read(found.data, "value", 1, dtype) if found else np.full(count, otherwise, dtype)


def _colors(attribute: Any) -> Array:
    """As RGBA."""
    name, width = _FIELDS[attribute.data_type]
    values = read(attribute.data, name, width).reshape(-1, width)
    colors = np.tile(np.array([0, 0, 0, 1], np.float32), (len(values), 1))
    colors[:, : width if width > 1 else 3] = values
    return colors


class _Mesh:
    """Everything is by corner."""

    def __init__(self, mesh: Any, note: Callable[[str], None]) -> None:
        self.mesh, self.note = mesh, note
        self.points = points_of(mesh)
        self.corners = read(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)
        self.triangles = read(mesh.loop_triangles, "loops", 3, np.int32)
        self.has_split_normals = mesh.normals_domain == "CORNER"
        self.normals: Array | None = None
        if mesh.normals_domain != "FACE":
            self.normals = read(
                mesh.corner_normals if self.has_split_normals else mesh.vertex_normals, "vector", 3
            )

    def slots(self) -> Array:
        """Of each triangle."""
        of_faces = _numbers(self.mesh, "material_index", len(self.mesh.polygons), 0, np.int32)
        return of_faces.take(read(self.mesh.loop_triangle_polygons, "value", 1, np.int32))

    def values(self, name: str, output: str) -> Array:
        if output == "UV":
            layers = self.mesh.uv_layers
            layer = layers.get(name) or next((one for one in layers if one.active_render), None)
            return read(layer.uv, "vector", 2) if layer else np.zeros((len(self.corners), 2), np.float32)
        found = self.mesh.attributes.get(name or self.mesh.color_attributes.default_color_name or "")
        if not found or found.data_type not in _FIELDS or found.domain == "EDGE":
            self.note(f"the mesh '{self.mesh.name}' has no attribute '{name or 'Color'}' for its material")
            return np.zeros((len(self.corners), 3), np.float32)
        colors = _colors(found)[:, [3, 3, 3] if output == "Alpha" else [0, 1, 2]]
        if found.domain == "FACE":
            return np.repeat(colors, read(self.mesh.polygons, "loop_total", 1, np.int32), axis=0)
        return colors.take(self.corners, axis=0) if found.domain == "POINT" else colors

    def surface(self, loops: Array, look: Look) -> Surface:
        used, faces = np.unique(self.corners[loops], return_inverse=True)
        values = {key: self.values(*key)[loops] for key in look.reads()}
        arrays: Table = {"vertices": self.points[used], "faces": faces.astype(np.int32).reshape(-1, 3)}
        if self.normals is not None:
            arrays["normals"] = self.normals[loops if self.has_split_normals else self.corners[loops]]
        space = [list(self.mesh.texspace_location), list(self.mesh.texspace_size)]
        digest = hashlib.sha1(repr((space, list(values))).encode())
        for array in (*arrays.values(), *values.values()):
            digest.update(np.ascontiguousarray(array).data)
        arrays["uv_maps"] = {name: rows for (name, output), rows in values.items() if output == "UV"}
        arrays["colors"] = {
            name: np.hstack([rows, values[name, "Alpha"][:, :1]])
            for (name, output), rows in values.items()
            if output == "Color"
        }
        return Surface(arrays | {"space": space}, digest.hexdigest())

    def part(self, slot: int, triangles: Array, look: Look, bakes: Bakes) -> Part:
        # Blender's own corners are half as many as those of the triangles, unless an atlas parts them.
        loops: Any = slice(None)
        faces, surface = triangles, None
        if look.unbaked or len(triangles) < len(self.triangles):
            loops, faces = triangles.ravel(), np.arange(triangles.size, dtype=np.int32).reshape(-1, 3)
        values = {name: self.values(*key)[loops].clip(0) for name, key in look.attributes.items()}
        if look.uv_map is not None:
            values["UV"] = self.values(look.uv_map, "UV")[loops]
        if look.unbaked:
            surface = self.surface(loops, look)
            atlas = bakes.atlas(surface)
            values |= {"UV": atlas} if look.atlas_is_uv else {ATLAS: np.pad(atlas, ((0, 0), (0, 1))).clip(0)}
        if self.normals is not None and self.has_split_normals:
            values["N"] = self.normals[loops]
        corners = self.corners[loops]
        sources, vertices, _ = weld(corners, len(self.points), list(values.values()))
        points = corners.take(sources)
        values = {name: rows.take(sources, axis=0) for name, rows in values.items()}
        if self.normals is not None and not self.has_split_normals:
            values["N"] = self.normals.take(points, axis=0)
        keys: Table = {"vertices": self.points.take(points, axis=0), "faces": vertices.take(faces)}
        keys |= {"normals": values.pop("N", None), "uvs": values.pop("UV", None), "attributes": values}
        return Part(slot, keys, lambda moved: moved.take(points, axis=0), surface)


def mesh_parts(mesh: Any, looks: list[Look], bakes: Bakes, note: Callable[[str], None]) -> Iterator[Part]:
    if not mesh.polygons:
        return
    source = _Mesh(mesh, note)
    slots = source.slots().clip(0, len(looks) - 1) if len(looks) > 1 else np.zeros(1, int)
    used = np.flatnonzero(np.bincount(slots)).tolist()
    for slot in used:
        triangles = source.triangles[slots == slot] if len(used) > 1 else source.triangles
        yield source.part(slot, triangles, looks[slot], bakes)


def point_parts(cloud: Any) -> Iterator[Part]:
    centres = points_of(cloud)
    radii = _numbers(cloud, "radius", len(centres), 0.01)
    if (radii > 0).any():
        yield Part(
            0, {"shape": "sphere", "copies": np.column_stack([centres, 0 * centres, radii])[radii > 0]}
        )


def curve_strands(curves: Any) -> Strands:
    points, count = points_of(curves), len(curves.curves)
    counts = np.diff(read(curves.curve_offset_data, "value", 1, np.int32)) if count else np.zeros(0, int)
    radii = _numbers(curves, "radius", len(points), _HAIR_RADIUS)
    strands = Strands(points, radii, counts, _numbers(curves, "material_index", count, 0, np.int32))
    if len(radii) != len(points):
        strands.radii = np.repeat(radii, counts)
    if (roots := curves.attributes.get("surface_uv_coordinate")) and roots.domain == "CURVE":
        strands.roots = read(roots.data, "vector", 2)
    return strands


def particle_strands(owner: Any, system: Any, is_render: bool) -> Strands:
    """In the object's space. Blender gives the paths of particle hair only point by point."""
    settings, parents, children = system.settings, len(system.particles), len(system.child_particles)
    steps = 2 ** (settings.render_step if is_render else settings.display_step) + 1
    first = parents if children and not settings.use_parent_particles else 0
    numbers = range(first, parents + children)
    paths = (system.co_hair(owner, particle_no=one, step=step) for one in numbers for step in range(steps))
    points = np.fromiter(chain.from_iterable(paths), np.float32).reshape(len(numbers), steps, 3)
    for step in range(1, steps):  # The steps that a short hair lacks are zeros.
        points[:, step] = np.where(
            points[:, step].any(-1, keepdims=True), points[:, step], points[:, step - 1]
        )
    points = points[points.any(axis=(1, 2))]
    back = np.linalg.pinv(np.array(owner.matrix_world)).astype(np.float32)
    power = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-4)
    taper = (
        np.linspace(1, 0, steps) ** power * (settings.root_radius - settings.tip_radius) + settings.tip_radius
    )
    taper[-1] *= not settings.use_close_tip
    return Strands(
        points.reshape(-1, 3) @ back[:3, :3].T + back[:3, 3],
        np.tile(taper * settings.radius_scale / 2, len(points)).astype(np.float32),
        np.full(len(points), steps),
        np.full(len(points), settings.material - 1),
        is_straight=True,
    )


def strand_parts(strands: Strands, looks: list[Look]) -> Iterator[Part]:
    slots = strands.slots.clip(0, len(looks) - 1)
    for slot in np.unique(slots[strands.counts > 1]).tolist():
        yield _tubes(strands, slot, (slots == slot) & (strands.counts > 1), looks[slot])


def _tubes(strands: Strands, slot: int, chosen: Array, look: Look) -> Part:
    is_straight = strands.is_straight or len(strands.points) > _MOST_POINTS_TO_SMOOTH
    starts, groups = np.cumsum(strands.counts) - strands.counts, []
    for count in np.unique(strands.counts[chosen]).tolist():
        pair = curve_weights(count, "linear" if is_straight else "catmullRom", "pinned")
        assert pair is not None
        members = np.flatnonzero(chosen & (strands.counts == count))
        groups.append((members, starts[members, None] + np.arange(count), pair[0].astype(np.float32)))

    def shapes(points: Array) -> list[Any]:
        widths = 2 * strands.radii[:, None]
        return [
            tubes(weights @ points[rows], (weights @ widths[rows]).clip(0)) for _, rows, weights in groups
        ]

    def joined(arrays: Iterator[Array], dtype: type = np.float32) -> Array:
        return np.concatenate(list(arrays), dtype=dtype)

    made = shapes(strands.points)
    sizes = np.array([len(one.points) for one in made])
    corners = (one.corners + start for one, start in zip(made, np.cumsum(sizes) - sizes, strict=True))
    keys: Table = {
        "vertices": joined(one.points for one in made),
        "faces": joined(corners, np.int32).reshape(-1, 4),
    }
    keys |= {"normals": joined(one.normals for one in made), "uvs": joined(one.uvs for one in made)}
    if len(strands.roots) and (look.unbaked or look.uv_map is not None):
        roots = np.pad(strands.roots, ((0, 0), (0, 1))).clip(0)
        each = (
            np.repeat(roots[group[0]], size // len(group[0]), axis=0)
            for group, size in zip(groups, sizes, strict=True)
        )
        keys["attributes"] = {ATLAS: joined(each)}
    return Part(slot, keys, lambda moved: joined(one.points for one in shapes(moved)), is_hair=True)
