"""Caustics beside LuxCore's modes and our own path tracing. docs/caustics.md explains the measure."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from luxcore_scene import depth_limits
from metrics import Pixels, block_means, relative_mse
from numpy.typing import NDArray
from peers import LuxCore, Session
from renderers import Lambent
from scenes import CACHE, WORK, Scene

WIDTH, HEIGHT = 480, 320
DEPTH = 12
EYE, TARGET, FIELD_OF_VIEW = (0, 2.6, 3.6), (0, 0.1, 0), 45
LAMP_RADIANCE = 40000
REFERENCE_SPP = {"glassware": 192, "pool": 96}
"""Of each of the reference's two seeds."""
AGREEMENT = 0.05
"""Of block means, for two seeds' difference to stand in for the error."""

Grid = NDArray[np.float64]

OUR_MATERIALS = {
    "matte": "type = 'diffuse', color = 0.6",
    "glass": "type = 'dielectric', ior = 1.5",
    "water": "type = 'dielectric', ior = 1.33",
    "mirror": "type = 'conductor', color = 1, specular_tint = [0.9, 0.75, 0.45]",
    "lamp": f"type = 'diffuse', color = 0, emission = {LAMP_RADIANCE}",
}
LUXCORE_MATERIALS: dict[str, dict[str, object]] = {
    "matte": {"type": "matte", "kd": "0.6 0.6 0.6"},
    "glass": {"type": "glass", "interiorior": 1.5, "exteriorior": 1},
    "water": {"type": "glass", "interiorior": 1.33, "exteriorior": 1},
    "mirror": {"type": "mirror", "kr": "0.9 0.75 0.45"},
    "lamp": {"type": "matte", "kd": "0 0 0", "emission": f"{LAMP_RADIANCE} " * 3},
}
LIGHT_TRACING = {"renderengine.type": "PATHCPU", "path.hybridbackforward.enable": 1}
LUXCORE_MODES: dict[str, dict[str, object]] = {
    "bidirectional": {"renderengine.type": "BIDIRCPU"},
    "bidirectional Metropolis": {"renderengine.type": "BIDIRCPU", "sampler.type": "METROPOLIS"},
    "vertex merging": {"renderengine.type": "BIDIRVMCPU", "bidirvm.startradius.scale": 0.001},
    "path with light tracing": LIGHT_TRACING,
    "the same with its caustic cache": LIGHT_TRACING
    | {
        "path.photongi.caustic.enabled": 1,
        "path.photongi.photon.maxcount": 1_000_000,
        "path.photongi.photon.maxdepth": DEPTH,
        "path.photongi.caustic.maxsize": 200_000,
        "path.photongi.caustic.lookup.radius": 0.025,
        "path.photongi.caustic.updatespp": 8,
    },
}


@dataclass(frozen=True)
class Sheet:
    """A surface over the unit square, whose front is on the side of d/du x d/dv."""

    material: str
    point: Callable[[Grid, Grid], Sequence[Grid]]
    steps: tuple[int, int] = (1, 1)

    def write(self, file: Path) -> None:
        u, v = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in self.steps), indexing="ij")

        def at(du: float, dv: float) -> Grid:
            return np.stack(self.point(u + du, v + dv), axis=-1).reshape(-1, 3)

        normals = np.cross(at(1e-5, 0) - at(-1e-5, 0), at(0, 1e-5) - at(0, -1e-5))
        vertices = np.hstack([at(0, 0), normals / np.linalg.norm(normals, axis=1, keepdims=True)])
        row = self.steps[1] + 1
        corners = np.arange(u.size).reshape(u.shape)[:-1, :-1].ravel()
        offsets = np.array([[0, row, row + 1], [0, row + 1, 1]])
        faces = np.insert((corners[:, None, None] + offsets).reshape(-1, 3), 0, 3, axis=1)
        with file.open("w") as out:
            out.write(f"ply\nformat ascii 1.0\nelement vertex {len(vertices)}\n")
            out.writelines(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
            out.write(f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")
            np.savetxt(out, vertices, "%.6f")
            np.savetxt(out, faces, "%d")


def _ball(x: float, z: float, radius: float) -> Sheet:
    def point(u: Grid, v: Grid) -> Sequence[Grid]:
        around, down = 2 * np.pi * u, np.pi * (1e-4 + v * (1 - 2e-4))
        ring = radius * np.sin(down)
        return x + ring * np.cos(around), radius * (1.01 + np.cos(down)), z + ring * np.sin(around)

    return Sheet("glass", point, (96, 48))


def _ring(u: Grid, v: Grid) -> Sequence[Grid]:
    return 0.8 + 0.6 * np.cos(2 * np.pi * u), 0.3 * v, 0.3 + 0.6 * np.sin(2 * np.pi * u)


def _waves(u: Grid, v: Grid) -> Sequence[Grid]:
    x, z = 8 * u - 4, 6 - 8 * v
    ripples = np.sin(7 * x + 3 * z) + np.sin(8 * z - 4 * x + 1) + 0.5 * np.sin(11 * x + 9 * z + 2)
    return x, 0.7 + 0.02 * ripples, z


ROOM = [
    Sheet("matte", lambda u, v: (8 * u - 4, 0 * u, 6 - 8 * v)),
    Sheet("matte", lambda u, v: (8 * u - 4, 4 * v, 0 * u - 2)),
    Sheet("lamp", lambda u, v: (0.03 * u - 2.5, 0 * u + 3, 0.03 * v - 0.8)),
]
SCENES = {
    # Caustics in plain view, which suits light tracing, and caustics seen through the water that makes them.
    "glassware": [*ROOM, _ball(-0.9, 0.2, 0.5), _ball(-0.1, -0.9, 0.35), Sheet("mirror", _ring, (128, 1))],
    "pool": [*ROOM, Sheet("water", _waves, (200, 200))],
}


def _lines(properties: dict[str, object]) -> str:
    return "".join(f"{key} = {value}\n" for key, value in properties.items())


def _write(name: str) -> tuple[Scene, str]:
    """Our scene, and LuxCore's description of the same."""
    ours = f"[render]\nmax_depth = {DEPTH}\n[camera]\nposition = {list(EYE)}\nlook_at = {list(TARGET)}\n"
    ours += f"fov = {FIELD_OF_VIEW}\n"
    aspect = HEIGHT / WIDTH
    theirs: dict[str, object] = {
        "scene.camera.lookat.orig": " ".join(map(str, EYE)),
        "scene.camera.lookat.target": " ".join(map(str, TARGET)),
        "scene.camera.up": "0 1 0",
        "scene.camera.fieldofview": FIELD_OF_VIEW,
        "scene.camera.screenwindow": f"-1 1 {-aspect} {aspect}",
    }
    for i, sheet in enumerate(SCENES[name]):
        file, material = WORK / f"{name}-{i}.ply", sheet.material
        sheet.write(file)
        ours += f"[objects.part{i}]\nfile = '{file.name}'\nmaterial = {{ {OUR_MATERIALS[material]} }}\n"
        theirs |= {f"scene.materials.{material}.{k}": v for k, v in LUXCORE_MATERIALS[material].items()}
        theirs |= {f"scene.objects.part{i}.ply": f'"{file}"', f"scene.objects.part{i}.material": material}
    (WORK / f"{name}.toml").write_text(ours)
    return Scene(name, WORK / f"{name}.toml", WIDTH, HEIGHT), _lines(theirs)


def _luxcore(description: str, mode: dict[str, object], seconds: float, seed: int) -> tuple[Pixels, float]:
    file = WORK / "caustics.scn"
    file.write_text(description + _lines(depth_limits(DEPTH + 1)))
    with Session(LuxCore(), file) as session:
        run = session.render(
            Scene("caustics", file, WIDTH, HEIGHT), {**LuxCore.sobol, **mode}, seed, 0, seconds
        )
    return run.image, run.seconds


def _ours(lambent: Lambent, scene: Scene, seconds: float, seed: int, *options: str) -> tuple[Pixels, float]:
    timed = replace(lambent, options=(*lambent.options, f"--time={seconds}", *options))
    run = timed.render(scene, 1 << 24, [seed])[0]
    return run.image, run.seconds


def _reference(lambent: Lambent, scene: Scene) -> Pixels:
    """Its two halves."""
    spp = REFERENCE_SPP[scene.name]
    parts = sorted(WORK.glob(f"{scene.name}-*.ply"))
    source = b"".join(file.read_bytes() for file in [scene.file, *parts]) + str(spp).encode()
    cache = CACHE / f"caustics-{scene.name}-{hashlib.sha256(source).hexdigest()[:12]}.npy"
    if not cache.exists():
        sharp = Lambent(lambent.program, ("--set=gi.caustics=on", "--set=gi.photon_radius=0.5"))
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(cache, [run.image for run in sharp.render(scene, spp, [98, 99])])
    halves: Pixels = np.load(cache)
    return halves


def _measure(
    runs: Sequence[tuple[Pixels, float]], halves: Pixels, is_ours: bool
) -> tuple[float, float, float]:
    """The relative MSE, the seconds, and the median difference of block means."""
    images = [image for image, _ in runs]
    truth = halves.mean(axis=0)
    blocks = block_means([truth])[0]
    difference = float(np.median(np.abs(block_means(images).mean(axis=0) - blocks) / (blocks + 0.01)))
    error = float(np.mean([2 * relative_mse(image, truth, truth) for image in images]))
    error -= relative_mse(halves[0], halves[1], truth) / 2  # The reference's own noise.
    if not is_ours and difference < AGREEMENT:
        # The reference is ours, so a peer that nearly agrees is charged for its noise alone.
        error = min(error, relative_mse(images[0], images[1], truth))
    return error, float(np.mean([seconds for _, seconds in runs])), difference


def report(names: Sequence[str], lambent: Lambent, seconds: float) -> None:
    if unknown := [name for name in names if name not in SCENES]:
        raise SystemExit(f"no caustic scene is called {unknown[0]}; use one of {', '.join(SCENES)}")
    WORK.mkdir(parents=True, exist_ok=True)
    print("| Scene | Renderer | Seconds | Relative MSE | Median block difference | Our efficiency over it |")
    print("|---" * 6 + "|")
    for name in names or SCENES:
        scene, description = _write(name)
        halves = _reference(lambent, scene)
        runs: dict[str, list[tuple[Pixels, float]]] = {}
        for seed in (1, 2):
            runs.setdefault("Lambent", []).append(_ours(lambent, scene, seconds, seed))
            plain = _ours(lambent, scene, seconds, seed, "--set=gi.caustics=off")
            runs.setdefault("Lambent without photons", []).append(plain)
            for label, mode in LUXCORE_MODES.items():
                runs.setdefault(f"LuxCore, {label}", []).append(_luxcore(description, mode, seconds, seed))
        rows = {label: _measure(each, halves, label.startswith("Lambent")) for label, each in runs.items()}
        ours = rows["Lambent"][0] * rows["Lambent"][1]
        for label, (error, took, difference) in rows.items():
            ratio = error * took / ours
            print(
                f"| {name} | {label} | {took:.1f} | {error:.2g} | {difference:.1%} | {ratio:.1f} |",
                flush=True,
            )
