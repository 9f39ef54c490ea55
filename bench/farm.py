"""What checkpoints, parts and clusters cost, and what follows for large clusters."""

import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from metrics import Pixels, agreement, relative_mse
from renderers import Lambent, read_rgb
from scenes import ROOT, WORK, Scene

RUNS = 3
INTERVAL = 300  # The default of checkpoint.interval.
FINAL_SPP = 4096
FRAMES = 1000
STILL_PARTS = 64  # The least that lambent.cluster makes of a 4K frame.
LINK_BYTES_PER_SECOND = 1.25e9  # 10 Gb/s.
PYTHON = ROOT / ".deps" / "build" / "bin" / "python"
SKY = """
camera.position = [0, 0, 0]
lights.sky.type = "environment"
film.resolution = [64, 64]
render.spp = 1
"""


@dataclass(frozen=True)
class Program:
    lambent: Lambent
    folder: Path

    def run(self, *arguments: object) -> float:
        """Seconds, from the start of the process to its end."""
        began = time.perf_counter()
        done = subprocess.run(
            [self.lambent.program.resolve(), *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise SystemExit(f"lambent {' '.join(map(str, arguments))}\nfailed:\n{done.stderr}")
        return time.perf_counter() - began

    def render(self, scene: Scene, *options: object) -> float:
        size = f"--resolution={scene.width}x{scene.height}"
        return self.run("render", scene.file, size, "--stats=stats.json", *options, *self.lambent.options)

    def seconds(self, step: str) -> float:
        """Of the last render."""
        return float(json.loads((self.folder / "stats.json").read_text())["seconds"][step])

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size


def _checkpoints(program: Program, frame: Scene) -> bool:
    print(f"| A checkpoint of {frame.width}x{frame.height} | MB | Seconds a save | Share of {INTERVAL} s |")
    print("|---|---|---|---|")
    shares = []
    for name, passes in (
        ("Beauty", []),
        ("Beauty, ended within an iteration", ["--spp=3"]),
        ("With `classic` and `depth`", ["--pass=classic", "--pass=depth"]),
    ):
        saves = []
        for _ in range(RUNS):
            (program.folder / "kept").unlink(missing_ok=True)
            options = ["--spp=1", "--max-depth=1", "-o", "a.jpg", *passes]
            program.render(frame, *options)
            without = program.seconds("render")
            program.render(frame, *options, "--checkpoint=kept")
            saves.append(program.seconds("render") - without)
        shares.append(median(saves) / INTERVAL)
        print(f"| {name} | {program.size('kept') / 1e6:.0f} | {median(saves):.2f} | {shares[-1]:.2%} |")
    return max(shares) < 0.01


def _parts(program: Program, scene: Scene, spp: int) -> bool:
    def image(count: int, seed: int) -> Pixels:
        names = [f"{number}.part" for number in range(1, count + 1)]
        for number, name in enumerate(names, 1):
            options = [f"--spp={spp}", f"--seed={seed}", "--set=film.half=false", f"--part={number}/{count}"]
            program.render(scene, *options, "-o", name)
        program.run("merge", *names, "-o", "a.exr")
        return read_rgb(program.folder / "a.exr")

    images = {count: [image(count, seed) for seed in (1, 2)] for count in (1, 2, 8)}
    truth = np.mean([one for pair in images.values() for one in pair], axis=0)
    errors = {count: relative_mse(first, second, truth) for count, (first, second) in images.items()}
    print(
        f"\n| Parts of {scene.name}, {scene.width}x{scene.height}, {spp} spp | Relative MSE | Ratio | Mean |"
    )
    print("|---|---|---|---|")
    for count, error in errors.items():
        mean = agreement(images[count], images[1]).mean_ratio
        print(f"| {count} | {error:.3g} | {error / errors[1]:.3f} | {mean:.4f} |")
    return max(errors.values()) <= 1.1 * errors[1]


@contextmanager
def _cluster(program: Program, workers: int) -> Iterator[str]:
    """Processes on loopback, as `dask scheduler` and `dask worker` start them. Gives the option for them."""
    file = program.folder / "scheduler.json"
    environment = os.environ | {"PYTHONPATH": str(program.lambent.program.resolve().parent.parent / "python")}
    with ExitStack() as processes:

        def start(role: str, *options: str) -> None:
            command = [
                str(PYTHON),
                "-m",
                f"distributed.cli.dask_{role}",
                f"--scheduler-file={file}",
                *options,
            ]
            command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
            process = processes.enter_context(
                subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            )
            processes.callback(process.terminate)

        start("scheduler", "--port=0")
        for _ in range(workers):
            start("worker", "--nthreads=1", "--no-nanny", "--memory-limit=0")
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            if time.monotonic() > deadline:
                raise SystemExit("Dask's scheduler did not start")
            time.sleep(0.1)
        yield f"--cluster={json.loads(file.read_text())['address']}"


@dataclass(frozen=True)
class Costs:
    """Seconds, unless named otherwise."""

    start: float
    task: float
    bytes_per_second: float
    scene_bytes: int
    load: float
    samples: float
    part: float
    parts_bytes: int
    merge: float
    image_bytes: int

    def wall(self, frames: int, workers: int) -> float:
        """The scheduler sends the scene to each worker in turn, and the client takes one image at a time."""
        rate = min(self.bytes_per_second, LINK_BYTES_PER_SECOND)
        parts = math.ceil(max(STILL_PARTS, workers) / frames)
        setting_up = self.start + (1 + workers) * self.scene_bytes / rate + self.load
        merging = (self.parts_bytes / rate if parts > 1 else 0) + self.merge
        working = math.ceil(frames * parts / workers) * (
            self.samples / parts + self.part + self.load * (frames > 1) + merging
        )
        return setting_up + working + frames * ((parts + 1) * self.task + self.image_bytes / rate)


def _costs(program: Program, cluster: str, frame: Scene, samples: float, payload: int) -> Costs:
    def sky(*options: str, more: str = "") -> float:
        (program.folder / "sky.toml").write_text(SKY + more)
        return program.run("render", "sky.toml", "-o", "a.exr", cluster, *options)

    def transfer() -> float:
        (program.folder / "payload.exr").write_bytes(os.urandom(payload))
        return sky(more="textures.unused.file = 'payload.exr'\n")

    start = median(sky() for _ in range(RUNS))
    task = (median(sky("--set=cluster.parts=257") for _ in range(RUNS)) - start) / 256
    rate = payload / max(median(transfer() for _ in range(RUNS)) - start, 1e-3)

    program.render(frame, "--spp=1", "--part=1/1000", "-o", "a.part")
    load = program.seconds("load") + program.seconds("prepare")
    part = program.seconds("render") + program.seconds("write")
    program.render(frame, "--spp=1", "--part=1/1", "-o", "a.part")
    merge = median(program.run("merge", "a.part", "-o", "a.exr") for _ in range(RUNS))
    scene_bytes = sum(file.stat().st_size for file in frame.file.parent.rglob("*") if file.is_file())
    sizes = program.size("a.part"), program.size("a.exr")
    return Costs(start, task, rate, scene_bytes, load, samples, part, sizes[0], merge, sizes[1])


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} s"


def _estimates(costs: Costs, frame: Scene) -> None:
    sizes = f"{costs.parts_bytes / 1e6:.0f} MB into an EXR of {costs.image_bytes / 1e6:.0f} MB"
    print(f"\n| Cost, for {frame.name} at {frame.width}x{frame.height} | Measured |\n|---|---|")
    print(f"| Starting a job | {costs.start:.2f} s |\n| A task | {costs.task * 1e3:.1f} ms |")
    print(f"| A file, from the client's disk to a worker's | {costs.bytes_per_second / 1e6:.0f} MB/s |")
    print(f"| Loading the scene ({costs.scene_bytes / 1e6:.0f} MB) | {costs.load:.2f} s |")
    print(f"| A part, beside its samples | {costs.part:.2f} s |")
    print(f"| Merging {sizes} | {costs.merge:.2f} s |")
    print(f"| {FINAL_SPP} spp on two threads, scaled from a short render | {_duration(costs.samples)} |")
    print(f"\n| Workers of two threads (an estimate) | One frame | {FRAMES:,} frames |\n|---|---|---|")
    for workers in (1, 10, 100, 1000):
        still, shot = (_duration(costs.wall(frames, workers)) for frames in (1, FRAMES))
        print(f"| {workers:,} | {still} | {shot} |")


def report(scene: Scene, lambent: Lambent, seconds: float) -> bool:
    """Under a second, `seconds` asks for a trial of the benchmark itself, with small images."""
    is_trial = seconds < 1
    frame = Scene(scene.name, scene.file, *((256, 144) if is_trial else (3840, 2160)))
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        program = Program(lambent, Path(folder))
        passed = _checkpoints(program, frame)
        passed &= _parts(program, scene.reduced(8 if is_trial else 2), 16 if is_trial else 32)

        scene = scene.reduced(8) if is_trial else scene
        program.render(scene, f"--time={seconds}", "--threads=2", "-o", "a.exr")
        spp = 2 * json.loads((program.folder / "stats.json").read_text())["samples_per_pixel"]
        options = [f"--spp={spp}", "-o", "a.exr"]
        with _cluster(program, 2) as cluster:
            program.render(scene, "--spp=1", "-o", "a.exr", cluster)  # The workers join and import.
            alone, sampling, spread = [], [], []
            for _ in range(RUNS):
                alone.append(program.render(scene, *options, "--threads=2"))
                sampling.append(program.seconds("render"))
                spread.append(program.render(scene, *options, "--threads=1", cluster))
            speed = median(alone) / median(spread)
            print(f"\n| {scene.name}, {scene.width}x{scene.height}, {spp} spp | Seconds in all | Speed |")
            print(f"|---|---|---|\n| Two threads | {median(alone):.2f} | 100% |")
            print(f"| Two one-thread workers | {median(spread):.2f} | {speed:.1%} |")
            samples = (
                median(sampling) * FINAL_SPP / spp * frame.width * frame.height / (scene.width * scene.height)
            )
            _estimates(_costs(program, cluster, frame, samples, 8 << 20 if is_trial else 256 << 20), frame)
    return is_trial or (passed and speed >= 0.9)
