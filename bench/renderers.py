"""Runs each renderer in a process of its own, on equal terms: box filter, no clamp, no denoiser."""

import json
import resource
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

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
    wrapper: tuple[str, ...] = ()
    """A command that runs it, such as a profiler."""

    def plus(self, *options: str) -> "Lambent":
        return replace(self, options=(*self.options, *options))

    def render(self, scene: Scene, spp: int, seeds: Sequence[int]) -> list[Run]:
        return [self._render(scene, f"--spp={spp}", seed) for seed in seeds]

    def render_for(self, scene: Scene, seconds: float, seed: int) -> Run:
        return self._render(scene, f"--time={seconds}", seed)

    def run(self, *arguments: str) -> tuple[float, dict[str, Any]]:
        """The seconds that the whole of `lambent render` takes, and its statistics."""
        report = WORK / "lambent.json"
        command = [*self.wrapper, str(self.program), "render", *arguments, f"--stats={report}", *self.options]
        began = time.perf_counter()
        run_command(command)
        return time.perf_counter() - began, json.loads(report.read_text())

    def _render(self, scene: Scene, limit: str, seed: int) -> Run:
        image = WORK / "lambent.exr"
        arguments = [str(scene.file), *self.overlays, "-o", str(image), limit, "--seed", str(seed)]
        arguments += ["--resolution", f"{scene.width}x{scene.height}"]
        used = _children_seconds()
        whole, stats = self.run(*arguments, "--filter", "box", "--set", "film.half=false")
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


def run_command(command: Sequence[str]) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)}\nfailed:\n{done.stdout}{done.stderr}")
