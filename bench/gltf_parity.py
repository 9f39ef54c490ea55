"""glTF assets beside Cycles, by block means. Blender's importer is an independent reading of the files."""

import math
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from metrics import block_means
from peers import Cycles
from renderers import Lambent
from scenes import CORPUS, WORK, Scene

ASSETS = [
    "TextureCoordinateTest",
    "NegativeScaleTest",
    "MetalRoughSpheresNoTextures",
    "ClearCoatTest",
    "TransmissionTest",
    "GlamVelvetSofa",
]
SIDE, BLOCK, FOV = 64, 8, 30
SKY, SUN = 0.5, [0.6, -1.2, -1.5]


def _eye(lambent: Lambent, scene: Scene) -> list[float]:
    """From where, looking down -Z, the asset just fills the picture."""
    told = subprocess.run([lambent.program, "info", scene.file], capture_output=True, text=True, check=True)
    line = next(line for line in told.stdout.splitlines() if "bounds" in line.lower())
    lower, upper = np.reshape([float(word) for word in re.findall(r"-?\d[\d.e+-]*", line)[:6]], (2, 3))
    x, y, _ = (lower + upper) / 2
    return [x, y, upper[2] + max((upper - lower)[:2]) / 2 / math.tan(math.radians(FOV / 2))]


def report(names: Sequence[str], lambent: Lambent, spp: int) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    lambent = replace(lambent, options=(*lambent.options, "--assume=culling=off"))  # Cycles never culls.
    dark = WORK / "dark.toml"  # Without the asset's own lights, or the studio that comes with them.
    dark.write_text('lights.any = { type = "point" }\nchange.lights."*".hidden = true')
    print(f"| Asset | Lambent's mean over Cycles's | Median difference of {BLOCK}x{BLOCK} blocks | Worst |")
    print("|---" * 4 + "|")
    for name in names or ASSETS:
        files = [
            file
            for file in sorted((CORPUS.parent / "gltf" / name).rglob("*"))
            if file.suffix in (".gltf", ".glb")
        ]
        if not files:
            raise SystemExit(f"no glTF asset is called {name}")
        scene = Scene(name, files[0], SIDE, SIDE)
        eye = [float(part) for part in _eye(lambent, scene)]
        stage = WORK / "stage.toml"
        stage.write_text(f"""render = {{ camera = "front", max_depth = 64 }}
cameras.front = {{ position = {eye}, fov = {FOV} }}
lights.sky = {{ type = "environment", intensity = {SKY} }}
lights.sun = {{ type = "directional", direction = {SUN}, intensity = {math.hypot(*SUN)} }}
""")
        renderers = (
            replace(lambent, overlays=(str(dark), str(stage))),
            Cycles(extras={"stage": {"eye": eye, "fov": FOV, "sky": SKY, "sun": SUN}}),
        )
        ours, theirs = (block_means([each.render(scene, spp, [1])[0].image], BLOCK)[0] for each in renderers)
        # The empty sky would flatter the figures.
        shown = np.abs(theirs - SKY).max(axis=-1) > 0.005
        difference = np.abs(ours - theirs)[shown].sum(axis=-1) / theirs[shown].sum(axis=-1)
        ratio = ours[shown].mean() / theirs[shown].mean()
        print(f"| {name} | {ratio:.3f} | {np.median(difference):.1%} | {difference.max():.1%} |", flush=True)
