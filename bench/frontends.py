"""What the viewer and the Python package cost, beside the command line and Mitsuba."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from scenes import ROOT, WORK

SCENE = ROOT / "examples/still-life.toml"
WORKER = Path(__file__).with_name("frontends_worker.py")
MOVES = 15
# Pairs are timed until their median is known to within PRECISION.
FEWEST_PAIRS, MOST_PAIRS, PRECISION = 12, 80, 0.01


def _seconds(program: Path, *options: str) -> dict[str, float]:
    report = WORK / "frontends.json"
    command: list[str | Path] = [
        program,
        "render",
        SCENE,
        *options,
        "-o",
        WORK / "frontends.exr",
        "--stats",
        report,
    ]
    began = time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return {"whole": time.perf_counter() - began} | dict(json.loads(report.read_text())["seconds"])


def _work(python: str | Path, program: Path, *arguments: object) -> Any:
    llvm = next((Path(sys.prefix) / "lib").glob("libLLVM.so.19*"))
    environment = os.environ | {
        "PYTHONPATH": str(program.parent.parent / "python"),
        "DRJIT_LIBLLVM_PATH": str(llvm),
    }
    return json.loads(subprocess.check_output([python, WORKER, *map(str, arguments)], env=environment))


def _ours(program: Path, *arguments: object) -> Any:
    """In the Python that the package was built for."""
    cache = (program.parent.parent / "CMakeCache.txt").read_text()
    return _work(cache.split("_Python_EXECUTABLE:INTERNAL=")[1].splitlines()[0], program, *arguments)


def _waits_for_pictures(address: str) -> list[float]:
    """Asks as the page does, from a camera move to the last byte of a denoised picture that shows it."""
    parts = urlsplit(address)

    def fetch(path: str, change: object = None) -> bytes:
        connection = HTTPConnection(parts.netloc)
        connection.request(
            "POST" if change else "GET", parts.path + path, json.dumps(change) if change else None
        )
        with connection.getresponse() as response:
            return response.read()

    def await_state(is_ready: Callable[[Any], bool]) -> Any:
        state = {"revision": 0, "error": ""}
        while not is_ready(state := json.loads(fetch(f"state?after={state['revision']}"))):
            if state["error"]:
                raise SystemExit(state["error"])
        return state

    axes = await_state(lambda state: "camera" in state)["camera"]["axes"]
    waits = []
    for move in range(MOVES):
        time.sleep(0.2 * (move + 1))  # So that the moves interrupt every kind of work.
        axes[3] = [p + 0.01 * math.sin(move + 1) * right for p, right in zip(axes[3], axes[0], strict=True)]
        began = time.perf_counter()
        take = json.loads(fetch("change", {"camera": {"axes": axes}}))["take"]
        await_state(lambda state, take=take: state["shown_take"] >= take and state["is_denoised"])  # type: ignore[misc]
        fetch("picture")
        waits.append(time.perf_counter() - began)
    return waits


def viewer(program: Path, shrink: int) -> None:
    size = ("--resolution", f"{1280 // shrink}x{720 // shrink}")
    runs = [_seconds(program, *size, "--spp", "1", "--denoise") for _ in range(3)]
    whole = median(run["render"] + run["denoise"] for run in runs)
    with subprocess.Popen(
        [program, "view", SCENE, *size], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout
        try:
            waits = _waits_for_pictures(process.stdout.readline().strip())
        finally:
            process.send_signal(signal.SIGINT)
    print(f"{SCENE.name} at {size[1]}: one sample a pixel and denoising take {whole:.2f} s.")
    print(
        f"The first picture after a move takes {1e3 * median(waits):.0f} ms (the median of {MOVES}), ", end=""
    )
    print(f"{median(waits) / whole:.1%} of that; the slowest takes {max(waits) / whole:.1%}.\n")


def _range_of_median(values: Sequence[float]) -> tuple[float, float]:
    """With 95% confidence, by the binomial law of how many values lie below it."""
    rank = max(math.floor(len(values) / 2 - 0.98 * math.sqrt(len(values))) - 1, 0)
    ordered = sorted(values)
    return ordered[rank], ordered[-1 - rank]


def python(program: Path, shrink: int) -> None:
    width, height, spp = 640 // shrink, 360 // shrink, 16

    def from_program() -> tuple[float, float]:
        steps = _seconds(program, "--resolution", f"{width}x{height}", "--spp", str(spp))
        return sum(steps[step] for step in ("load", "prepare", "render", "write")), steps["whole"]

    def from_python() -> tuple[float, float]:
        began = time.perf_counter()
        seconds = _ours(program, "once", SCENE, width, height, spp, WORK / "frontends.exr")
        return seconds, time.perf_counter() - began

    excesses: list[float] = []
    starts = []
    while len(excesses) < MOST_PAIRS // shrink**2:
        # The second finds warm the memory that the first has freed, so they take turns.
        sides = [from_program, from_python][:: 1 if len(excesses) % 2 else -1]
        runs = {side: side() for side in sides}
        excesses.append(runs[from_python][0] / runs[from_program][0] - 1)
        starts.append(runs[from_python][1] - runs[from_program][1])
        low, high = _range_of_median(excesses)
        if len(excesses) >= FEWEST_PAIRS and high - low <= 2 * PRECISION:
            break
    print(f"{SCENE.name} at {width}x{height} and {spp} spp, the median of {len(excesses)} interleaved pairs:")
    print(f"loading, rendering and writing take {median(excesses):+.1%} from Python ", end="")
    print(f"({low:+.1%} to {high:+.1%} with 95% confidence).")
    print(f"With the start of Python and its imports, the process takes {median(starts):+.2f} s.\n")


def loop(program: Path, shrink: int) -> bool:
    count = 1000 // shrink**2
    runs = {"Lambent": _ours(program, "lambent", count)}
    # Mitsuba's best way is found by a short trial, and then runs the whole loop.
    ways = ("scalar_rgb", "llvm_ad_rgb")
    trials = {way: _work(sys.executable, program, "mitsuba", max(count // 25, 2), way) for way in ways}
    best = min(ways, key=lambda way: trials[way]["seconds"])
    runs[f"Mitsuba, {best}"] = _work(sys.executable, program, "mitsuba", count, best)
    print(f"{count} renders of 128x128 at 4 spp, with a new camera, colour and place of a mesh for each\n")
    print("| Renderer | Seconds | Mean of the pixels |\n|---|---|---|")
    for name, run in runs.items():
        print(f"| {name} | {run['seconds']:.2f} | {run['mean']:.4f} |")
    ours, theirs = runs.values()
    print(f"\nLambent is {theirs['seconds'] / ours['seconds']:.2f}x as fast.\n")
    return bool(abs(ours["mean"] / theirs["mean"] - 1) < 0.02)


def memory(program: Path, shrink: int) -> None:
    count = 10_000 // shrink**2
    early, late = _ours(program, "memory", count)
    print(f"Adding and removing a textured mesh around each of {count} renders: ", end="")
    print(f"{early / 1e6:.1f} MB after a tenth of them, and {late / 1e6:.1f} MB at the end.\n")


def report(names: Sequence[str], program: Path) -> bool:
    """`names` chooses among the parts. With "tiny" among them, everything is small, to check that it runs."""
    parts: dict[str, Callable[[Path, int], bool | None]] = {
        part.__name__: part for part in (viewer, python, loop, memory)
    }
    chosen = [name for name in names if name != "tiny"] or list(parts)
    if unknown := [name for name in chosen if name not in parts]:
        raise SystemExit(f"no part is called {unknown[0]}; use one of {', '.join(parts)}")
    WORK.mkdir(parents=True, exist_ok=True)
    return False not in [parts[name](program, 5 if "tiny" in names else 1) for name in chosen]
