"""Runs each renderer in a process of its own, on equal terms: box filter, no clamp, no denoiser."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np
import OpenEXR
from metrics import Pixels
from scenes import ROOT, WORK, Scene


@dataclass(frozen=True)
class Run:
    image: Pixels
    seconds: float
    """Rendering alone."""
    start_seconds: float
    """From the start of the process to that of rendering: loading, building, compiling."""
    peak_memory: int
    first_image_seconds: float = 0
    """Loading, preparing and the first render. No renderer's start or imports count."""
    idle_memory: int = 0
    """What a peer takes before it is given a scene."""
    spp: float = 0
    processor_seconds: float = 0
    """Of all threads, which other work on the machine hardly changes. Lambent's include its loading."""


def read_rgb(path: Path) -> Pixels:
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return np.stack([file.channels()[name].pixels for name in "RGB"], axis=-1)


class Renderer(Protocol):
    def render(self, scene: Scene, spp: int, seeds: Sequence[int]) -> list[Run]: ...


@dataclass(frozen=True)
class Lambent:
    program: Path = ROOT / "build" / "release" / "bin" / "lambent"
    options: tuple[str, ...] = ()
    overlays: tuple[str, ...] = ()

    def plus(self, *options: str) -> "Lambent":
        return replace(self, options=(*self.options, *options))

    def render(self, scene: Scene, spp: int, seeds: Sequence[int]) -> list[Run]:
        return [self._render(scene, f"--spp={spp}", seed) for seed in seeds]

    def render_for(self, scene: Scene, seconds: float, seed: int) -> Run:
        return self._render(scene, f"--time={seconds}", seed)

    def _render(self, scene: Scene, limit: str, seed: int) -> Run:
        image, report = WORK / "lambent.exr", WORK / "lambent.json"
        command = [str(self.program), "render", str(scene.file), *self.overlays]
        command += ["-o", str(image), "--stats", str(report)]
        command += ["--resolution", f"{scene.width}x{scene.height}", limit, "--seed", str(seed)]
        command += ["--filter", "box", "--set", "film.half=false", *self.options]
        began, used = time.perf_counter(), _children_seconds()
        run_command(command)
        whole = time.perf_counter() - began
        stats = json.loads(report.read_text())
        seconds = stats["seconds"]["render"]
        return Run(
            read_rgb(image),
            seconds,
            whole - seconds,
            stats["peak_memory_bytes"],
            first_image_seconds=sum(stats["seconds"][step] for step in ("load", "prepare", "render")),
            spp=stats["samples_per_pixel"],
            processor_seconds=_children_seconds() - used,
        )


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Mitsuba:
    variant: str = "llvm_ad_rgb"
    sampler: str = "independent"
    rr_depth: int = 5
    timed: bool = True
    rewrites: bool = True
    """False leaves a scene's own film, sampler and roulette."""

    def __str__(self) -> str:
        return f"{self.variant.split('_')[0]}, {self.sampler}, rr_depth {self.rr_depth}"

    def render(self, scene: Scene, spp: int, seeds: Sequence[int]) -> list[Run]:
        return list(self.runs(scene, spp, seeds))

    def runs(self, scene: Scene, spp: int, seeds: Sequence[int]) -> Iterator[Run]:
        """From one process, which is idle until the next run is asked for."""
        WORK.mkdir(parents=True, exist_ok=True)
        result = WORK / "mitsuba.npz"
        job = asdict(self) | {"file": str(scene.file), "width": scene.width, "height": scene.height}
        job |= {"spp": spp, "result": str(result), "began": time.time()}
        llvm = next((Path(sys.prefix) / "lib").glob("libLLVM.so.19*"))
        command = [sys.executable, str(Path(__file__).with_name("mitsuba_worker.py")), json.dumps(job)]
        return worker_runs(command, {"DRJIT_LIBLLVM_PATH": str(llvm)}, result, seeds)


def worker_runs(
    command: Sequence[str], variables: dict[str, str], result: Path, seeds: Sequence[int]
) -> Iterator[Run]:
    """A worker reads a seed, saves the fields of a Run in `result`, and says "rendered"."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=os.environ | variables, stdin=pipe, stdout=pipe, text=True) as worker:
        assert worker.stdin
        assert worker.stdout
        for seed in seeds:
            print(seed, file=worker.stdin, flush=True)
            if not any(line.endswith("rendered\n") for line in worker.stdout):  # Its warnings come too.
                raise SystemExit(f"{' '.join(command)}\nfailed")
            with np.load(result) as saved:
                run = Run(saved["image"], **{name: saved[name].item() for name in saved if name != "image"})
            yield run


def run_command(command: Sequence[str]) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)}\nfailed:\n{done.stdout}{done.stderr}")
