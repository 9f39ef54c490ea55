"""Meshes, primitives, curves and points, with their primvars. All work is on whole arrays."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pxr import Usd, UsdGeom, UsdLux

from .._meshes import Array, Polygons, Table, curve_weights, tubes, weld
from . import _shapes
from ._materials import Look, Materials, attribute_name
from ._reading import Reading, children

_GREY = 0.5
# A mesh gets a level of subdivision for each of these counts of corners that it does not pass.
_LEVELS = (400_000, 40_000, 2_000)


class Primvar(NamedTuple):
    values: Array
    interpolation: str


def add_geometry(reading: Reading, materials: Materials, prim: Usd.Prim, name: str) -> None:
    """Gives the group of that name its shape, or shapes below it."""
    objects = reading.document["objects"]
    parts = list(_Geometry(reading, materials, prim).parts())
    if len(parts) == 1 and "radius" not in parts[0][1] and not children(prim):
        objects[name] |= {"shape": None} | parts[0][1]
    else:
        objects.update({f"{name}/{part}": table | {"parent": name} for part, table in parts})
    if prim.HasAPI(UsdLux.LightAPI):
        reading.warn(prim, "a mesh light gives only the emission of its material")
    if prim.HasAttribute("primvars:skel:jointIndices") or prim.HasAttribute("skel:blendShapes"):
        reading.warn(prim, "skinned meshes and blend shapes keep their rest pose")


class _Geometry:
    def __init__(self, reading: Reading, materials: Materials, prim: Usd.Prim) -> None:
        self.reading, self.materials, self.prim = reading, materials, prim

    def get(self, name: str, otherwise: Any = None) -> Any:
        return self.reading.get(self.prim, name, otherwise)

    def integers(self, name: str) -> Array:
        return self.reading.array(self.prim, name, np.int32)

    def warn(self, text: str) -> None:
        self.reading.warn(self.prim, text)

    def primvar(self, name: str) -> Primvar | None:
        """As rows. `normals` and `widths` may also be plain attributes."""
        primvar = UsdGeom.PrimvarsAPI(self.prim).FindPrimvarWithInheritance(name)
        if primvar and primvar.HasAuthoredValue():
            attribute = primvar.GetAttr()
            values = self.reading.value(attribute)
            values = primvar.ComputeFlattened(self.reading.time) if primvar.IsIndexed() else values
            interpolation = primvar.GetInterpolation()
        elif name in ("normals", "widths") and (attribute := self.prim.GetAttribute(name)):
            values, interpolation = self.get(name), attribute.GetMetadata("interpolation") or "vertex"
        else:
            return None
        rows = np.asarray(values)
        if rows.dtype.kind not in "biuf" or not rows.size:
            return None
        count = len(rows) if attribute.GetTypeName().isArray else 1
        rows = np.nan_to_num(rows.astype(np.float32, copy=False).reshape(count, -1), posinf=0, neginf=0)
        return Primvar(rows, "constant" if count == 1 else interpolation)

    def look(self, prim: Usd.Prim) -> Look:
        def constant(name: str, default: float) -> Array | None:
            values, interpolation = self.primvar(name) or Primvar(np.array([[default]]), "constant")
            return values[0] if interpolation == "constant" else None

        return self.materials.bound(prim) or self.materials.displayed(
            constant("displayColor", _GREY), constant("displayOpacity", 1)
        )

    def attributes(self, look: Look) -> dict[str, Primvar]:
        found = {}
        for name, fallback in look.primvars.items():
            values, interpolation = self.primvar(name) or Primvar(np.array(fallback, ndmin=2), "constant")
            columns = [0, 1, 2] if values.shape[1] >= 3 else [0, 0, 0]
            found[attribute_name(name)] = Primvar(values[:, columns].clip(0), interpolation)
        return found

    def parts(self) -> Iterator[tuple[str, Table]]:
        kind, axis, height = self.prim.GetTypeName(), self.get("axis", "Z"), self.get("height", 0)
        radius = self.get("radius", 0)
        ends = self.get("radiusBottom", radius), self.get("radiusTop", radius)
        if not np.isfinite(self.reading.array(self.prim, "points")).all():
            self.warn("a shape with points that are not finite is left out")
        elif self.prim.IsA(UsdGeom.Mesh):
            yield from self.mesh()
        elif kind == "BasisCurves":
            yield from self.curves()
        elif kind == "Points":
            yield from self.points()
        elif kind == "Sphere" and not (look := self.look(self.prim)).primvars:
            if radius > 0:
                yield "(shape)", {"shape": "sphere", "radius": radius, "material": look.name}
        elif kind in ("Sphere", "Capsule", "Capsule_1"):
            yield self.primitive(_shapes.capsule(*ends, height, axis))
        elif kind in ("Cylinder", "Cylinder_1", "Cone"):
            yield self.primitive(_shapes.frustum(ends[0], 0 if kind == "Cone" else ends[1], height, axis))
        elif kind == "Cube":
            yield self.primitive(_shapes.cube(self.get("size")))
        elif kind == "Plane":
            yield self.primitive(_shapes.plane(self.get("width"), self.get("length"), axis))
        else:
            self.warn(f"prims of the type {kind} are left out")

    def primitive(self, shape: Polygons) -> tuple[str, Table]:
        look = self.look(self.prim)
        attributes = {
            name: values.mean(0, keepdims=True) for name, (values, _) in self.attributes(look).items()
        }
        return "(shape)", _table(shape, look, attributes)

    def points(self) -> Iterator[tuple[str, Table]]:
        centres, look = self.reading.array(self.prim, "points"), self.look(self.prim)
        widths = (self.primvar("widths") or Primvar(np.ones((1, 1)), "constant")).values
        if len(widths) not in (1, len(centres)):
            self.warn("points whose arrays do not agree are left out")
        elif len(centres):
            rows = np.hstack([centres, 0 * centres, np.broadcast_to(widths / 2, (len(centres), 1))])
            shape = {"shape": "sphere", "material": look.name}
            if look.primvars:
                self.warn("points share the mean of each primvar")
                shape = self.primitive(_shapes.capsule(1, 1, 0, "Z"))[1]
            if (rows[:, 6] > 0).any():
                yield "(points)", shape | {"copies": rows[rows[:, 6] > 0]}

    def curves(self) -> Iterator[tuple[str, Table]]:
        counts, look = self.integers("curveVertexCounts"), self.look(self.prim)
        basis = "linear" if self.get("type") == "linear" else self.get("basis")
        points = Primvar(self.reading.array(self.prim, "points"), "vertex")
        if counts.sum() != len(points.values) or (counts < 0).any():
            self.warn("curves whose arrays do not agree are left out")
            return
        if self.primvar("normals"):
            self.warn("ribbons become tubes")
        widths = self.primvar("widths") or Primvar(np.ones((1, 1)), "constant")
        weights = {n: curve_weights(n, basis, self.get("wrap")) for n in np.unique(counts).tolist()}
        spans = np.zeros_like(counts)
        for count, pair in weights.items():
            spans[counts == count] = pair[1].shape[1] if pair else 0

        def sampled(primvar: Primvar, chosen: Array, pair: tuple[Array, Array]) -> Array:
            values, interpolation = primvar
            sizes, matrix = (counts, pair[0]) if interpolation == "vertex" else (spans, pair[1])
            if interpolation == "uniform" and len(values) == len(counts):
                return np.repeat(values[chosen, None], len(matrix), axis=1)
            if interpolation != "constant" and len(values) == sizes.sum():
                rows = (np.cumsum(sizes) - sizes)[chosen, None] + np.arange(matrix.shape[1])
                return np.asarray(matrix.astype(np.float32) @ values[rows])
            if interpolation != "constant":
                self.warn("a curve's primvar of the wrong length is read as its first value")
            return np.tile(values[0], (len(chosen), len(matrix), 1))

        attributes, uvs = self.attributes(look), self.primvar(look.uvs) if look.uvs else None
        for count, pair in weights.items():
            if pair is None:
                self.warn("curves with too few points are left out")
                continue
            chosen = np.flatnonzero(counts == count)
            shape = tubes(sampled(points, chosen, pair), sampled(widths, chosen, pair))
            around = len(shape.points) // (len(chosen) * len(pair[0]))
            spread = {
                name: np.repeat(sampled(one, chosen, pair), around, 1).reshape(len(shape.points), -1)
                for name, one in (attributes | ({"": uvs} if uvs else {})).items()
            }
            shape.uvs = spread.pop("")[:, :2] if uvs else shape.uvs
            yield f"({count} points)", _table(shape, look, {key: one.clip(0) for key, one in spread.items()})

    def mesh(self) -> Iterator[tuple[str, Table]]:
        points = self.reading.array(self.prim, "points")
        counts, corners = self.integers("faceVertexCounts"), self.integers("faceVertexIndices")
        if not len(corners):
            return
        if (
            counts.sum() != len(corners)
            or min(counts.min(), corners.min()) < 0
            or corners.max() >= len(points)
        ):
            self.warn("a mesh whose faces do not agree with its points is left out")
            return
        mesh, faces = Polygons(points, counts, corners), np.arange(len(counts))
        left = (counts >= 3) & ~np.isin(faces, self.integers("holeIndices"))
        parts = []
        for subset in children(self.prim):
            if subset.IsA(UsdGeom.Subset) and self.reading.get(subset, "familyName") == "materialBind":
                chosen = left & np.isin(faces, self.reading.array(subset, "indices", np.int32))
                parts.append((subset.GetName(), subset, chosen))
                left = left & ~chosen
        parts = [part for part in [*parts, ("(shape)", self.prim, left)] if part[2].any()]
        scheme = self.get("subdivisionScheme")
        is_smooth = scheme in ("catmullClark", "loop")
        if scheme == "loop":
            self.warn("Loop surfaces are subdivided by Catmull-Clark's rules")
        if is_smooth and len(self.integers("cornerIndices")):
            self.warn("'cornerIndices' is left out")
        for name, prim, chosen in parts:
            yield name, self.part_of(mesh, chosen, self.look(prim), is_smooth)

    def part_of(self, mesh: Polygons, own: Array, look: Look, is_smooth: bool) -> Table:
        levels = sum(len(mesh.corners) <= most for most in _LEVELS) if is_smooth else 0
        chosen = _with_neighbours(mesh, own) if levels else own
        counts, kept = mesh.counts[chosen], np.flatnonzero(np.repeat(chosen, mesh.counts))
        starts = np.cumsum(counts) - counts
        if self.get("orientation") == "leftHanded":
            kept = kept[np.repeat(2 * starts + counts - 1, counts) - np.arange(len(kept))]
        corners = mesh.corners[kept]
        lookups = {
            "constant": (1, np.zeros_like(corners)),
            "uniform": (len(chosen), np.repeat(np.flatnonzero(chosen), counts)),
            "faceVarying": (len(mesh.corners), kept),
        }
        # Attributes have no capitals, so these two cannot clash with them.
        wanted = {"N": None if is_smooth else self.primvar("normals"), "UV": self.primvar(look.uvs or "st")}
        at_corners = {}
        for name, primvar in (wanted | self.attributes(look)).items():
            if primvar is not None:
                needed, lookup = lookups.get(primvar.interpolation, (len(mesh.points), corners))
                if len(primvar.values) >= needed and primvar.values.shape[1] >= (2 if name == "UV" else 3):
                    at_corners[name] = primvar.values[lookup]
                else:
                    self.warn("a primvar of the wrong length is left out")
        if (chosen != own).any():
            at_corners["subdivision_hole"] = np.repeat(~own[chosen], counts)[:, None].astype(np.float32)
        sources, faces, vertex_of_point = weld(corners, len(mesh.points), list(at_corners.values()))
        values = {name: rows[sources] for name, rows in at_corners.items()}
        normals, uvs = values.pop("N", None), values.pop("UV", None)
        part = Polygons(mesh.points[corners[sources]], counts, faces, normals, uvs)
        table = _table(part if levels else _as_triangles(part), look, values)
        if levels:
            return table | {"subdivisions": levels, "creases": self.creases(counts, corners, vertex_of_point)}
        if is_smooth:
            self.warn(f"a surface of over {_LEVELS[0]} corners is shaded smoothly, but not subdivided")
        return table | {"smooth": is_smooth or normals is not None}

    def creases(self, counts: Array, corners: Array, vertex_of_point: Array) -> Array | None:
        chain, lengths = self.integers("creaseIndices"), self.integers("creaseLengths")
        sharpness = self.reading.array(self.prim, "creaseSharpnesses")
        if not len(chain):
            return None
        fits = lengths.sum() == len(chain) and lengths.min() > 1
        if fits and len(sharpness) == len(lengths):
            sharpness = np.repeat(sharpness, lengths - 1)
        fits = fits and len(sharpness) == len(chain) - len(lengths)
        if not fits or chain.min() < 0 or chain.max() >= len(vertex_of_point):
            self.warn("creases whose arrays do not agree are left out")
            return None
        first = np.delete(np.arange(len(chain)), np.cumsum(lengths) - 1)
        ends = chain[first[:, None] + (0, 1)]
        # A part may have both ends of a crease, but not the edge between them.
        starts = np.cumsum(counts) - counts
        following = np.roll(corners, -1)
        following[starts + counts - 1] = corners[starts]
        sides = np.sort(np.column_stack([corners, following]))
        is_side = np.isin(np.sort(ends) @ (1 << 32, 1), sides @ (1 << 32, 1))
        rows = np.column_stack([vertex_of_point[ends], sharpness.clip(0, 10)])[is_side]
        return rows if len(rows) else None


def _with_neighbours(mesh: Polygons, chosen: Array) -> Array:
    """A face's limit surface depends on just the faces that share a point with it."""
    is_used = np.zeros(len(mesh.points), bool)
    is_used[mesh.corners[np.repeat(chosen, mesh.counts)]] = True
    touching = np.repeat(np.arange(len(chosen)), mesh.counts)[is_used[mesh.corners]]
    return np.asarray(np.isin(np.arange(len(chosen)), touching) & (mesh.counts >= 3))


def _as_triangles(mesh: Polygons) -> Polygons:
    """Mixed polygons as fans, which fit one array; unless some polygon is too concave for a fan."""
    if np.ptp(mesh.counts) == 0:
        return mesh
    sizes = mesh.counts - 2
    firsts = np.cumsum(sizes) - sizes
    apex = np.repeat(np.cumsum(mesh.counts) - mesh.counts, sizes)
    second = apex + np.arange(sizes.sum()) - np.repeat(firsts, sizes) + 1
    triangles = mesh.corners[np.stack([apex, second, second + 1], -1)]
    a, b, c = mesh.points[triangles.T]
    areas = np.cross(b - a, c - a)
    if ((areas * np.repeat(np.add.reduceat(areas, firsts), sizes, axis=0)).sum(axis=1) < 0).any():
        return mesh
    return Polygons(mesh.points, np.full(len(triangles), 3), triangles.ravel(), mesh.normals, mesh.uvs)


def _table(mesh: Polygons, look: Look, attributes: dict[str, Array]) -> Table:
    faces: Any
    if np.ptp(mesh.counts) == 0:
        faces = mesh.corners.reshape(len(mesh.counts), -1)
    else:
        faces = np.split(mesh.corners, np.cumsum(mesh.counts)[:-1])
    return {
        "vertices": mesh.points,
        "faces": faces,
        "normals": None if mesh.normals is None else mesh.normals[:, :3],
        "uvs": None if mesh.uvs is None else mesh.uvs[:, :2],
        "attributes": {name: np.broadcast_to(rows, mesh.points.shape) for name, rows in attributes.items()},
        "material": look.name,
    }
