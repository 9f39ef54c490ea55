"""`./run bench course`: CENG795's scenes, timed and then scored. docs/ceng795.md explains the method."""

import json
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np
import scenes

CORPUS = scenes.CORPUS.parent / "ceng795"
WORK = scenes.WORK / "course"
RUNS = 5


def stand_in() -> Path:
    """The dragon's scene with a rippled torus knot of 870,000 triangles where the dragon stood."""
    along, around = 1450, 300
    t = np.linspace(0, 2 * np.pi, along, endpoint=False)[:, None, None]
    s = np.linspace(0, 2 * np.pi, around, endpoint=False)[None, :, None]
    ring = 2 + np.cos(3 * t)
    path = np.concatenate([ring * np.cos(2 * t), ring * np.sin(2 * t), np.sin(3 * t)], axis=2)
    tangent = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)
    side = np.cross(tangent, [0, 0, 1])
    up = np.cross(tangent, side)
    side, up = (v / np.linalg.norm(v, axis=2, keepdims=True) for v in (side, up))
    tube = (0.55 + 0.04 * np.sin(90 * t) * np.sin(12 * s)) * (side * np.cos(s) + up * np.sin(s))
    points = (path + tube) * 0.026 + [0, 0.14, 0]

    a = np.arange(along * around).reshape(along, around)
    b, d = np.roll(a, -1, axis=1), np.roll(a, -1, axis=0)
    c = np.roll(b, -1, axis=0)
    faces = np.zeros(2 * a.size, dtype=[("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {a.size}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {faces.size}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    (WORK / "knot.ply").write_bytes(header.encode() + points.astype("<f4").tobytes() + faces.tobytes())
    mesh = '<Mesh id="2" shadingMode="smooth"><Material>1</Material><Faces plyFile="knot.ply"/></Mesh>'
    text = (CORPUS / "xml2020" / "dragon_spot_light_msaa.xml").read_text()
    scene = WORK / "knot.xml"
    scene.write_text(text.replace("</Objects>", f"{mesh}</Objects>"))
    return scene


def timed(*command: str | Path) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - began
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return seconds, done.stdout


def time_scene(program: Path, title: str, scene: Path, strata: int, published: str) -> None:
    report = WORK / "stats.json"
    runs = []
    for _ in range(RUNS):
        options = (f"--spp={strata**2}", f"--stats={report}", f"--output={WORK / scene.stem}.png")
        whole, _ = timed(program, "render", scene, *options)
        stats = json.loads(report.read_text())
        seconds = stats["seconds"]
        bare_rays, bare_seconds = timed(program.with_name("bare_embree"), scene, str(strata))[1].split()
        rates = stats["rays"] / seconds["render"], int(bare_rays) / float(bare_seconds)
        runs.append((whole, seconds["render"] + seconds["write"], *rates, stats["rays"] / int(bare_rays)))
    whole, span, ours, bare, count = (median(column) for column in zip(*runs, strict=True))
    print(
        f"| {title} | {strata**2} | {whole * 1e3:.0f} | {span * 1e3:.0f} | {published} "
        f"| {ours / 1e6:.1f} | {bare / 1e6:.1f} | {ours / bare:.2f} | {count:.3f} |",
        flush=True,
    )


def report(program: Path) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    print(
        "| Scene | Samples | Whole command, ms | Render and save, ms | Published, ms "
        "| Mrays/s | Bare Embree | Ratio | Our rays over its |\n|---|---|---|---|---|---|---|---|---|"
    )
    time_scene(program, "cube_directional", CORPUS / "xml2018" / "cube_directional.xml", 1, "72")
    knot = stand_in()
    for strata in (1, 10):
        time_scene(program, "870,000 triangles in the dragon's place", knot, strata, "20,400")

    starts = [
        (timed(program, "--version")[0], timed(program.with_name("empty_program"))[0])
        for _ in range(4 * RUNS)
    ]
    ours, empty = (median(column) for column in zip(*starts, strict=True))
    print(
        f"\nStart-up: {ours * 1e3:.0f} ms, {ours / empty:.2f}x an empty program linked to OpenImageIO.\n",
        flush=True,
    )
    subprocess.run([program.with_name("course_table"), CORPUS, WORK], check=True)
