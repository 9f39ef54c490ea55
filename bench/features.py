"""Whole commands, on a small frame and a large one: what outputs, denoising and animation add to sampling."""

from collections.abc import Sequence
from dataclasses import dataclass

from renderers import Lambent
from scenes import CORPUS, ROOT, WORK

SMALL, HD, UHD, EIGHT_K = "640x360", "1920x1080", "3840x2160", "7680x4320"
STEPS = ("load", "prepare", "indirect", "render", "denoise", "write")
EXAMPLES = ROOT / "examples"
FOX = CORPUS.parent / "gltf/Fox/Fox.glb"


@dataclass(frozen=True)
class Job:
    scene: str
    output: str
    large: str
    options: tuple[str, ...] = ()


STILL = str(EXAMPLES / "daylight.toml")
JOBS = {
    "PNG": Job(STILL, "a.png", EIGHT_K),
    "JPEG": Job(STILL, "a.jpg", EIGHT_K),
    "EXR": Job(STILL, "a.exr", EIGHT_K),
    "light passes": Job(STILL, "a.exr", EIGHT_K, ("--pass=classic",)),
    "Cryptomatte": Job(STILL, "a.exr", UHD, ("--pass=cryptomatte",)),
    "denoising": Job(STILL, "a.exr", UHD, ("--denoise",)),
    "gathering": Job(STILL, "a.exr", UHD, ("--integrator=gather", "--set=gi.preset=preview")),
    "24 skinned frames": Job(str(FOX), "a.mp4", HD, ("--frames=0:23",)),
    "4 frames of effects": Job(
        str(EXAMPLES / "worksite.toml"), "a###.png", HD, ("--frames=283:286", "--set=render.denoise=false")
    ),
}


def _cells(job: Job, resolution: str, lambent: Lambent) -> list[str]:
    folder = WORK / "features"
    folder.mkdir(parents=True, exist_ok=True)
    whole, stats = lambent.run(
        job.scene, "--spp=1", f"--resolution={resolution}", f"--output={folder / job.output}", *job.options
    )
    for file in folder.iterdir():
        file.unlink()
    seconds = [whole, *(stats["seconds"][step] for step in STEPS)]
    return [resolution, *(f"{each:.2f}" for each in seconds), f"{stats['peak_memory_bytes'] / 1e6:.0f}"]


def report(names: Sequence[str], lambent: Lambent) -> None:
    if unknown := [name for name in names if name not in JOBS]:
        raise SystemExit(f"no job is called {unknown[0]}; use one of {', '.join(JOBS)}")
    print("Seconds at one sample a pixel\n")
    print(f"| Job | Size | Whole command | {' | '.join(STEPS)} | Peak memory, MB |")
    print("|---" * (len(STEPS) + 4) + "|")
    for name in names or JOBS:
        for resolution in (SMALL, JOBS[name].large):
            print(f"| {name} | {' | '.join(_cells(JOBS[name], resolution, lambent))} |", flush=True)
