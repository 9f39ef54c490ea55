"""Whether processor time and peak memory grow in proportion to a scene, in each format."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from renderers import Lambent
from scenes import WORK, Scene

FACTOR = 10
# Sorting and cache misses add a little to FACTOR. A quadratic step would give its square.
MOST_GROWTH = 2.5 * FACTOR
RUNS = 2


@dataclass(frozen=True)
class Counts:
    """Small shapes that take the materials in turn, point lights above them, and one mesh below."""

    objects: int = 1
    lights: int = 1
    materials: int = 1
    triangles: int = 2

    def shapes(self) -> list[tuple[float, float, int]]:
        places = _spread(max(self.objects, self.materials))
        return [(x, z, i % self.materials) for i, (x, z) in enumerate(places)]

    def greys(self) -> list[float]:
        return [round(0.2 + 0.6 * i / self.materials, 7) for i in range(self.materials)]

    def mesh(self) -> tuple[list[list[float]], list[list[int]]]:
        side = round(math.sqrt(self.triangles / 2)) + 1
        z, x = np.indices((side, side)).reshape(2, -1) * (2 / (side - 1)) - 1
        corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
        faces = corners + np.array([[0, side, 1], [1, side, side + 1]])
        points = np.stack([x, 0.01 * np.sin(9 * x + 7 * z) - 0.02, z], axis=-1)
        return points.round(5).tolist(), faces.reshape(-1, 3).tolist()


USUAL = {"objects": 20_000, "lights": 10_000, "materials": 10_000, "triangles": 100_000}
RADIUS = 0.001


def _spread(count: int) -> list[list[float]]:
    places: list[list[float]] = np.random.default_rng(count).uniform(-1, 1, (count, 2)).round(5).tolist()
    return places


def _words(rows: Iterable[Iterable[float]], shift: int = 0) -> str:
    return "\n".join(" ".join(str(number + shift) for number in row) for row in rows)


def _native(counts: Counts, _: Path) -> Iterable[str]:
    yield "camera = { position = [0, 2, 3], look_at = [0, 0, 0] }"
    for i, (x, z) in enumerate(_spread(counts.lights)):
        yield f'lights.l{i} = {{ type = "point", position = [{x}, 1, {z}] }}'
    for i, grey in enumerate(counts.greys()):
        yield f'materials.m{i} = {{ type = "diffuse", color = {grey} }}'
    for i, (x, z, m) in enumerate(counts.shapes()):
        place = f"radius = {RADIUS}, position = [{x}, 0, {z}]"
        yield f'objects.o{i} = {{ shape = "sphere", {place}, material = "m{m}" }}'
    points, faces = counts.mesh()
    yield f"objects.floor = {{ vertices = {points}, faces = {faces} }}"


def _pbrt(counts: Counts, _: Path) -> Iterable[str]:
    yield 'LookAt 0 2 3 0 0 0 0 1 0 Camera "perspective" WorldBegin'
    for x, z in _spread(counts.lights):
        yield f'LightSource "point" "point3 from" [{x} 1 {z}]'
    for i, g in enumerate(counts.greys()):
        yield f'MakeNamedMaterial "m{i}" "string type" "diffuse" "rgb reflectance" [{g} {g} {g}]'
    for x, z, m in counts.shapes():
        sphere = f'Shape "sphere" "float radius" {RADIUS}'
        yield f'AttributeBegin NamedMaterial "m{m}" Translate {x} 0 {z} {sphere} AttributeEnd'
    points, faces = counts.mesh()
    yield f'Shape "trianglemesh" "point3 P" [{_words(points)}] "integer indices" [{_words(faces)}]'


def _obj_mesh(counts: Counts) -> Iterable[str]:
    points, faces = counts.mesh()
    yield from (f"v {x} {y} {z}" for x, y, z in points)
    yield from (f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces)


def _mitsuba(counts: Counts, file: Path) -> Iterable[str]:
    look = '<transform name="to_world"><lookat origin="0 2 3" target="0 0 0" up="0 1 0"/></transform>'
    yield f'<scene version="3.0.0"><sensor type="perspective">{look}</sensor>'
    for x, z in _spread(counts.lights):
        yield f'<emitter type="point"><point name="position" value="{x} 1 {z}"/></emitter>'
    for i, grey in enumerate(counts.greys()):
        yield f'<bsdf type="diffuse" id="m{i}"><rgb name="reflectance" value="{grey}"/></bsdf>'
    for x, z, m in counts.shapes():
        place = f'<point name="center" value="{x} 0 {z}"/><float name="radius" value="{RADIUS}"/>'
        yield f'<shape type="sphere">{place}<ref id="m{m}"/></shape>'
    file.with_name("floor.obj").write_text("\n".join(_obj_mesh(counts)))
    yield '<shape type="obj"><string name="filename" value="floor.obj"/></shape></scene>'


def _gltf(counts: Counts, file: Path) -> Iterable[str]:
    points, faces = counts.mesh()
    small = RADIUS * np.eye(3)
    arrays = [np.array(points, "<f4"), small.astype("<f4"), np.array(faces, "<u4").ravel()]
    file.with_suffix(".bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    primitives = [{"attributes": {"POSITION": 1}, "material": i} for i in range(counts.materials)]
    nodes: list[object] = [{"mesh": m, "translation": [x, 0, z]} for x, z, m in counts.shapes()]
    nodes += [
        {"translation": [x, 1, z], "extensions": {"KHR_lights_punctual": {"light": i}}}
        for i, (x, z) in enumerate(_spread(counts.lights))
    ]
    nodes.append({"mesh": counts.materials})
    kinds = [("VEC3", 5126), ("VEC3", 5126), ("SCALAR", 5125)]
    yield json.dumps(
        {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": file.with_suffix(".bin").name, "byteLength": ends[-1]}],
            "bufferViews": [
                {"buffer": 0, "byteOffset": end - array.nbytes, "byteLength": array.nbytes}
                for array, end in zip(arrays, ends, strict=True)
            ],
            "accessors": [
                {"bufferView": i, "count": len(arrays[i]), "type": kind, "componentType": component}
                for i, (kind, component) in enumerate(kinds)
            ],
            "materials": [
                {"pbrMetallicRoughness": {"baseColorFactor": [g, g, g, 1]}} for g in counts.greys()
            ],
            "meshes": [
                {"primitives": [one]} for one in [*primitives, {"attributes": {"POSITION": 0}, "indices": 2}]
            ],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}] * counts.lights}},
            "nodes": nodes,
            "scenes": [{"nodes": list(range(len(nodes)))}],
        }
    )


def _obj(counts: Counts, file: Path) -> Iterable[str]:
    """Its lights are glowing triangles."""
    library = "".join(f"newmtl m{i}\nKd {grey}\n" for i, grey in enumerate(counts.greys()))
    file.with_suffix(".mtl").write_text(library + "newmtl lamp\nKe 1\n")
    yield f"mtllib {file.stem}.mtl"
    yield from _obj_mesh(counts)
    parts = [(x, 0, z, f"m{m}") for x, z, m in counts.shapes()]
    parts += [(x, 1, z, "lamp") for x, z in _spread(counts.lights)]
    for i, (x, y, z, material) in enumerate(parts):
        yield f"o o{i}\nusemtl {material}\nv {x} {y} {z}"
        yield f"v {x + RADIUS:.5f} {y} {z}\nv {x} {y} {z + RADIUS:.5f}\nf -3 -2 -1"


def _ceng795(counts: Counts, _: Path) -> Iterable[str]:
    yield """<Scene><Cameras><Camera id="1" type="lookAt"><Position>0 2 3</Position>
      <GazePoint>0 0 0</GazePoint><Up>0 1 0</Up><FovY>40</FovY><NearDistance>1</NearDistance>
      <ImageResolution>16 16</ImageResolution><ImageName>a.png</ImageName></Camera></Cameras><Lights>"""
    for i, (x, z) in enumerate(_spread(counts.lights), 1):
        yield f'<PointLight id="{i}"><Position>{x} 1 {z}</Position><Intensity>1 1 1</Intensity></PointLight>'
    yield "</Lights><Materials>"
    for i, g in enumerate(counts.greys(), 1):
        yield f'<Material id="{i}"><DiffuseReflectance>{g} {g} {g}</DiffuseReflectance></Material>'
    (points, faces), shapes = counts.mesh(), counts.shapes()
    yield f"</Materials><VertexData>{_words([*points, *([x, 0, z] for x, z, _m in shapes)])}</VertexData>"
    yield f'<Objects><Mesh id="1"><Material>1</Material><Faces>{_words(faces, 1)}</Faces></Mesh>'
    for i, (_x, _z, m) in enumerate(shapes, 1):
        place = f"<Center>{len(points) + i}</Center><Radius>{RADIUS}</Radius>"
        yield f'<Sphere id="{i}"><Material>{m + 1}</Material>{place}</Sphere>'
    yield "</Objects></Scene>"


FORMATS: dict[str, tuple[str, Callable[[Counts, Path], Iterable[str]]]] = {
    "native": ("toml", _native),
    "pbrt": ("pbrt", _pbrt),
    "mitsuba": ("xml", _mitsuba),
    "gltf": ("gltf", _gltf),
    "obj": ("obj", _obj),
    "ceng795": ("xml", _ceng795),
}


def _cost(name: str, counts: Counts, lambent: Lambent) -> tuple[float, float]:
    """Processor seconds and peak megabytes, to a picture so small that the scene is all that counts."""
    extension, lines = FORMATS[name]
    file = WORK / f"scaling.{extension}"
    file.write_text("\n".join(lines(counts, file)) + "\n")
    runs = lambent.render(Scene(name, file, 16, 16), 1, range(RUNS))
    return min(run.processor_seconds for run in runs), min(run.peak_memory for run in runs) / 1e6


def report(names: Sequence[str], lambent: Lambent) -> bool:
    if unknown := [name for name in names if name not in FORMATS]:
        raise SystemExit(f"no format is called {unknown[0]}; use one of {', '.join(FORMATS)}")
    WORK.mkdir(parents=True, exist_ok=True)
    lambent = lambent.plus("--threads=1")  # Idle threads spin, which would count.
    print("\nProcessor time and peak memory beyond those of a scene of one of each")
    print(f"In brackets, the multiple of what 1/{FACTOR} as many take\n")
    print(f"| Format | {' | '.join(f'{FACTOR * usual:,} {kind}' for kind, usual in USUAL.items())} |")
    print("|---" * (len(USUAL) + 1) + "|")
    passed = True
    for name in names or FORMATS:
        print(f"  {name}", file=sys.stderr)
        idle, cells = np.array(_cost(name, Counts(), lambent)), []
        for kind, usual in USUAL.items():
            few, many = (
                np.array(_cost(name, replace(Counts(), **{kind: count}), lambent)) - idle
                for count in (usual, FACTOR * usual)
            )
            growth = many / np.maximum(few, [0.01, 1])
            passed &= bool(growth.max() < MOST_GROWTH)
            cells.append(f"{many[0]:.1f} s ({growth[0]:.0f}), {many[1]:.0f} MB ({growth[1]:.0f})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return passed
