"""Time to first image, and peak memory, beside Mitsuba 3 and Cycles. Each reads the format that suits it."""

import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np
from media import SKY, SUN
from numpy.typing import NDArray
from peers import Cycles, Mitsuba
from renderers import Lambent, Renderer, Run
from scenes import STAIRCASE, WORK, Scene

TRIANGLES, INSTANCES = 10_000_000, 1_000_000
SMALL_STAIRCASE = STAIRCASE.reduced(4)  # As the efficiency benchmark has it.
RUNS = 3
# A peer that takes longer than this is run once.
PATIENCE = 8.0
GREY = '<bsdf type="diffuse"><rgb name="reflectance" value="0.5"/></bsdf>'


@dataclass(frozen=True)
class Case:
    ours: Scene
    mitsuba: Scene
    cycles: Scene
    copies: Path | None = None


def _write_grid(file: Path, points: NDArray[np.float64]) -> None:
    """A binary PLY of rows of points, with their normals."""
    rows, columns, _ = points.shape
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    corner = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    faces = np.empty(2 * corner.size, dtype=[("count", "u1"), ("corners", "<i4", 3)])
    faces["count"] = 3
    faces["corners"] = (corner + np.array([[0, columns, 1], [1, columns, columns + 1]])).reshape(-1, 3)
    properties = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    with file.open("wb") as stream:
        stream.write(
            f"ply\nformat binary_little_endian 1.0\nelement vertex {rows * columns}\n{properties}".encode()
        )
        stream.write(
            f"element face {faces.size}\nproperty list uchar int vertex_indices\nend_header\n".encode()
        )
        np.concatenate([points, normals], axis=-1).astype("<f4").tofile(stream)
        faces.tofile(stream)


def _scene(name: str, shapes: str) -> Scene:
    scene = Scene(name, WORK / f"{name}.xml", 640, 360)
    scene.file.write_text(f"""<scene version="3.0.0">
  <integrator type="path"><integer name="max_depth" value="65"/></integrator>
  <sensor type="perspective">
    <float name="fov" value="45"/>
    <transform name="to_world"><lookat origin="0, 1.2, 2" target="0, 0, 0" up="0, 1, 0"/></transform>
    <sampler type="independent"><integer name="sample_count" value="1"/></sampler>
    <film type="hdrfilm">
      <integer name="width" value="{scene.width}"/><integer name="height" value="{scene.height}"/>
      <rfilter type="box"/>
    </film>
  </sensor>
  {SKY}{SUN}{shapes}
</scene>""")
    return scene


def _ply(name: str) -> str:
    return f'<shape type="ply"><string name="filename" value="{name}"/>{GREY}</shape>'


def _terrain(share: float) -> Case:
    side = round(math.sqrt(share * TRIANGLES / 2)) + 1
    z, x = np.indices((side, side)) * (2 / (side - 1)) - 1
    y = sum(np.sin(k * x + k) * np.cos(1.3 * k * z) * 0.3 / k for k in (3, 11, 47, 190))
    _write_grid(WORK / "terrain.ply", np.stack([x, y, z], axis=-1))
    scene = _scene("terrain", _ply("terrain.ply"))
    return Case(scene, scene, scene)


def _write_copies_as_gltf(file: Path, mesh: Path, places: NDArray[np.float32]) -> None:
    """With EXT_mesh_gpu_instancing. `mesh` is a PLY of _write_grid."""
    header, _, body = mesh.read_bytes().partition(b"end_header\n")
    count = int(header.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(body, "<f4", 6 * count).reshape(-1, 6)
    corners = np.frombuffer(body, [("count", "u1"), ("corners", "<u4", 3)], offset=24 * count)["corners"]
    arrays = [vertices[:, :3], vertices[:, 3:], corners.ravel(), places]
    file.with_suffix(".bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["EXT_mesh_gpu_instancing"],
        "buffers": [{"uri": file.with_suffix(".bin").name, "byteLength": ends[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": end - array.nbytes, "byteLength": array.nbytes}
            for array, end in zip(arrays, ends, strict=True)
        ],
        "accessors": [
            {"bufferView": i, "count": len(array)}
            | (
                {"type": "VEC3", "componentType": 5126}
                if array.ndim == 2
                else {"type": "SCALAR", "componentType": 5125}
            )
            for i, array in enumerate(arrays)
        ],
        "meshes": [{"primitives": [primitive]}],
        "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 3}}}}],
        "scenes": [{"nodes": [0]}],
    }
    file.write_text(json.dumps(document))


def _pebbles(share: float) -> Case:
    count = round(share * INSTANCES)
    around, down = np.meshgrid(np.linspace(0, -2 * np.pi, 33), np.linspace(0.05, np.pi - 0.05, 17))
    ball = np.stack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], axis=-1)
    _write_grid(WORK / "pebble.ply", ball * 1.5 / math.sqrt(count))
    places = (np.random.default_rng(1).uniform(-1, 1, (count, 3)) * [1, 0.05, 1]).astype(np.float32)
    np.save(WORK / "pebbles.npy", places)
    _write_copies_as_gltf(WORK / "pebbles.gltf", WORK / "pebble.ply", places)
    place_at = '<transform name="to_world"><translate value="{:.6f} {:.6f} {:.6f}"/></transform>'
    copy = f'<shape type="instance"><ref id="p"/>{place_at}</shape>\n'
    copies = "".join(copy.format(*place) for place in places.tolist())
    theirs = _scene("pebbles", f'<shape type="shapegroup" id="p">{_ply("pebble.ply")}</shape>{copies}')
    return Case(
        replace(theirs, file=WORK / "pebbles.gltf"),
        theirs,
        _scene("pebble", _ply("pebble.ply")),
        WORK / "pebbles.npy",
    )


CASES: dict[str, Callable[[float], Case]] = {
    "terrain": _terrain,
    "pebbles": _pebbles,
    "staircase": lambda _: Case(SMALL_STAIRCASE, SMALL_STAIRCASE, SMALL_STAIRCASE),
}


def _typical(sides: Sequence[tuple[Renderer, Scene]]) -> list[Run]:
    """The renderers take turns, and each run is a new process."""
    runs: list[list[Run]] = [[] for _ in sides]
    for _ in range(RUNS):
        for (renderer, scene), own in zip(sides, runs, strict=True):
            if not own or own[0].first_image_seconds < PATIENCE:
                own.extend(renderer.render(scene, 1, [0]))
    return [
        replace(own[0], first_image_seconds=median(run.first_image_seconds for run in own)) for own in runs
    ]


def _pebbles_stage() -> Path:
    """The camera, lights and material of the XML scenes, to lay over the glTF file."""
    file = WORK / "pebbles.toml"
    file.write_text("""render.max_depth = 64
camera = { position = [0, 1.2, 2], look_at = [0, 0, 0], fov = 45 }
lights.sky = { type = "environment", color = [0.2, 0.3, 0.5] }
lights.sun = { type = "directional", direction = [0.6, -0.7, -0.3], color = [3, 2.7, 2.2] }
change.materials."*" = { type = "diffuse", color = 0.5 }
""")
    return file


def report(names: Sequence[str], lambent: Lambent, share: float) -> None:
    if unknown := [name for name in names if name not in CASES]:
        raise SystemExit(f"no scene is called {unknown[0]}; use one of {', '.join(CASES)}")
    WORK.mkdir(parents=True, exist_ok=True)
    print("\nLambent / Mitsuba / Cycles, at one sample a pixel")
    print("In brackets, the memory beyond what each takes with no scene\n")
    print("Cycles reads a .blend file. The pebbles are binary glTF for Lambent, and XML for Mitsuba\n")
    print("| Scene | First image, s | Share of the faster peer's | Peak memory, MB | Image means |")
    print("|---" * 5 + "|")
    idle_memory = lambent.render(_scene("empty", "").reduced(40), 1, [0])[0].peak_memory
    for name in names or CASES:
        print(f"  {name}", file=sys.stderr)
        case = CASES[name](share)
        overlay = (str(_pebbles_stage()),) if case.copies else ()
        sides: list[tuple[Renderer, Scene]] = [
            (replace(lambent, overlays=overlay), case.ours),
            # The scalar variant has nothing to compile, so it is the sooner.
            (
                Mitsuba({"variant": "scalar_rgb", "sampler": "independent" if name == "staircase" else None}),
                case.mitsuba,
            ),
            (Cycles(extras={"copies": str(case.copies)} if case.copies else {}), case.cycles),
        ]
        runs = _typical(sides)
        runs[0] = replace(runs[0], idle_memory=idle_memory)
        seconds = [run.first_image_seconds for run in runs]
        cells = [
            " / ".join(f"{time:.2f}" for time in seconds),
            f"**{seconds[0] / min(seconds[1:]):.2f}**",
            " / ".join(
                f"{run.peak_memory / 1e6:.0f} ({(run.peak_memory - run.idle_memory) / 1e6:.0f})"
                for run in runs
            ),
            " / ".join(f"{run.image.mean():.3f}" for run in runs),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
