"""Drawing sprites beside llvmpipe, stepping particles beside Blender, and the work site's preview."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from effects_peers import FOCAL, HEIGHT, WIDTH

ROOT = Path(__file__).resolve().parent.parent
PEER = [ROOT / ".deps/peers/bin/python", ROOT / "bench/effects_peers.py"]
SPRITES, PARTICLES, ROUNDS = 100_000, 1_000_000, 3
SCALES = (0.25, 0.5, 1, 2, 4)
MOST_DIFFERENCE = 0.01  # Between our picture and llvmpipe's, in the mean.

PARTICLE_SCENE = """[objects.floor]
shape = "plane"
rotate = [-90, 0, 0]
position = [0, -1, 0]
[[effects]]
type = "particles"
rate = 0
burst = {count}
life = 100
radius = 1
weight = 1
drag = 0.5
turbulence = 1
collides = {collides}
"""


def _output(*command: object) -> list[str]:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout.splitlines()


def _ours(timer: Path, *arguments: object) -> list[float]:
    """Less the first repeat, which warms up."""
    return [float(line) for line in _output(timer, *arguments)[1:]]


def _peer(*arguments: object) -> tuple[str, list[float]]:
    lines = [line.partition(" ") for line in _output(*PEER, *arguments)]
    name = next(rest for word, _, rest in lines if word == "peer")
    return name, [float(rest) for word, _, rest in lines if word == "seconds"][1:]


def _print_times(what: str, times: dict[str, list[float]]) -> None:
    print(f"| {what} | Milliseconds | Times the first |\n|---|---|---|")
    first = median(next(iter(times.values())))
    for name, seconds in times.items():
        print(f"| {name} | {1e3 * median(seconds):.1f} | {median(seconds) / first:.1f} |")


def _print_growth(what: str, seconds: dict[int, float]) -> None:
    print(f"\n| {what} | {' | '.join(f'{count:,}' for count in seconds)} |\n|---|{'---|' * len(seconds)}")
    print(
        f"| Nanoseconds for each | {' | '.join(f'{1e9 * s / count:.1f}' for count, s in seconds.items())} |\n"
    )


def _write_sprites(file: Path, count: int) -> None:
    """All over the picture, 8 to 32 pixels across, and from 10 to 60 m away."""
    random = np.random.default_rng(1)
    distance = random.uniform(10, 60, (count, 1))
    pixels = random.uniform(
        [-WIDTH / 2, -HEIGHT / 2, -FOCAL, 4], [WIDTH / 2, HEIGHT / 2, -FOCAL, 16], (count, 4)
    )
    look = random.uniform([0.05, 0, 0, 0], [0.5, 1, 1, 1], (count, 4))
    np.hstack([pixels * distance / FOCAL, look]).astype(np.float32).tofile(file)


def _draw(timer: Path, folder: Path) -> bool:
    view, sprites, ours, theirs = (folder / name for name in ("view.toml", "sprites", "ours", "theirs"))
    view.write_text(f"film.resolution = [{WIDTH}, {HEIGHT}]\ncamera = {{ position = [0, 0, 0], fov = 90 }}")
    _write_sprites(sprites, SPRITES)
    times: dict[str, list[float]] = {"Lambent": []}
    for _ in range(ROUNDS):
        times["Lambent"] += _ours(timer, "draw", view, sprites, ours, 6)
        for pixel_format, label in (("f1", "8 bits"), ("f4", "floats")):
            name, seconds = _peer("draw", sprites, theirs, 3, pixel_format)
            times.setdefault(f"{name}, to {label}", []).extend(seconds)
    _print_times(f"Drawing {SPRITES:,} sprites at {WIDTH}x{HEIGHT}", times)
    difference = float(np.abs(np.fromfile(ours, np.float32) - np.fromfile(theirs, np.float32)).mean())
    print(f"\nThe two pictures differ by {difference:.4f} in the mean.")
    growth = {}
    for count in (int(SPRITES * scale) for scale in SCALES):
        _write_sprites(sprites, count)
        growth[count] = median(_ours(timer, "draw", view, sprites, ours, 8))
    _print_growth("Sprites", growth)
    return difference < MOST_DIFFERENCE


def _step(timer: Path, folder: Path) -> bool:
    def ours(count: int, collides: str = "false") -> list[float]:
        (folder / "particles.toml").write_text(PARTICLE_SCENE.format(count=count, collides=collides))
        return _ours(timer, "step", folder / "particles.toml", 8)

    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        times.setdefault("Lambent, no collisions", []).extend(ours(PARTICLES))
        times.setdefault("Lambent, colliding with a floor", []).extend(ours(PARTICLES, "true"))
        name, seconds = _peer("step", PARTICLES, 5)
        times.setdefault(f"{name}, no collisions", []).extend(seconds)
    _print_times(f"A step of {PARTICLES:,} particles", times)
    counts = [int(PARTICLES * scale) for scale in SCALES]
    _print_growth("Particles, no collisions", {count: median(ours(count)) for count in counts})
    return True


def _preview(timer: Path, _: Path) -> bool:
    scene = [ROOT / "examples/worksite.toml", ROOT / "examples/worksite/preview.toml"]
    print("| Preview at 640x360 | Update, ms | Render | Finish | Frames a second |\n|---|---|---|---|---|")
    for name, first in (("Loading the truck", 240), ("Tipping", 600)):
        seconds = np.loadtxt(_output(timer, "preview", first, 49, *scene))[1:].mean(axis=0)
        print(f"| {name} | {' | '.join(f'{1e3 * part:.1f}' for part in seconds)} | {1 / seconds.sum():.1f} |")
    return True


def report(program: Path, names: Sequence[str]) -> bool:
    parts = {"draw": _draw, "step": _step, "preview": _preview}
    if unknown := [name for name in names if name not in parts]:
        raise SystemExit(f"no part is called {unknown[0]}; use one of {', '.join(parts)}")
    print(f"{len(os.sched_getaffinity(0))} cores; medians of {ROUNDS} interleaved rounds\n")
    with TemporaryDirectory() as folder:
        agreements = [parts[name](program.with_name("time_effects"), Path(folder)) for name in names or parts]
    return all(agreements)
