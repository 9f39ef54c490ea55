"""F12 in Blender on a million triangles, with Lambent and with Cycles. docs/blender.md has the method."""

import itertools
import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from metrics import Pixels, agreement, relative_mse
from renderers import run_command
from scenes import MAPS, ROOT, WORK

PARTS = ("scene", "export", "cycles", "match", "lambent")
"""Each uses what the earlier ones last left."""
SIZE = (320, 180)
RUNS = 3
_FOLDER = WORK / "blender"
_BLEND = _FOLDER / "gallery.blend"
_MATCH = _FOLDER / "match.npz"


def _work(**job: object) -> None:
    worker = [str(ROOT / ".deps/blender/bin/python"), str(Path(__file__).with_name("blender_worker.py"))]
    os.environ["BLENDER_USER_RESOURCES"] = str(_FOLDER)
    run_command([*worker, json.dumps(job | {"blend": str(_BLEND)})])


def _forget(pattern: str) -> None:
    for file in _FOLDER.glob(pattern):
        file.unlink()


def _prepare(program: Path) -> None:
    """The extension goes into a Blender of its own."""
    _FOLDER.mkdir(parents=True, exist_ok=True)
    _forget("*.npz")
    extension, packages = str(_FOLDER / "lambent.zip"), program.resolve().parents[1] / "python"
    python = ["env", f"PYTHONPATH={packages}", str(ROOT / ".deps/build/bin/python")]
    run_command([*python, "-P", "-m", "lambent.blender", extension])
    _work(extension=extension, sky=str(MAPS / "potsdamer_platz_1k.hdr"))


def _render(renders: Sequence[tuple[str, int, int]], size: tuple[int, int] = SIZE) -> dict[str, Any]:
    """Each is an engine, its samples and a seed. They share one Blender."""
    result = _FOLDER / "renders.npz"
    _work(renders=renders, width=size[0], height=size[1], result=str(result))
    with np.load(result) as saved:
        return dict(saved)


def _export() -> None:
    """One sample of 8x8 pixels takes no time, so all that is left is getting ready."""
    runs = _render([(engine, 1, 0) for engine in ("IDLE", "CYCLES", "LAMBENT")] * RUNS, (8, 8))
    seconds, exported = runs["seconds"].reshape(RUNS, 3), runs["exported"].reshape(RUNS, 3)[:, 2]
    idle, cycles, lambent = np.median(seconds, axis=0)
    print("\n| Seconds, less Blender's own | Median | First render |\n|---|---|---|")
    print(f"| Cycles: sync and BVH | {cycles - idle:.2f} | {seconds[0, 1] - idle:.2f} |")
    print(f"| Lambent: export and hand-over | {np.median(exported) - idle:.2f} | {exported[0] - idle:.2f} |")
    print(f"| Lambent: with its own loading and BVH | {lambent - idle:.2f} | {seconds[0, 2] - idle:.2f} |")


def _runs(engine: str) -> list[dict[str, Any]]:
    return [dict(np.load(file)) for file in sorted(_FOLDER.glob(f"{engine}-*.npz"))]


def _time(engine: str, spp: int) -> None:
    """One more run, with its own seed. It is the first render of a new Blender."""
    seed = len(_runs(engine)) + 1
    run = _render([(engine.upper(), spp, seed)])
    np.savez(_FOLDER / f"{engine}-{seed}.npz", image=run["image"][0], seconds=run["seconds"][0], spp=spp)


def _match() -> None:
    """Finds a count of samples at which Lambent's measured error is at most that of Cycles."""
    if len(theirs := _runs("cycles")) < 2:
        raise SystemExit("run --scene cycles twice first")
    spp = int(theirs[0]["spp"])
    (truth,) = _render([("LAMBENT", spp, 100)])["image"]
    target, samples = _error(theirs, truth), max(spp // 10, 2)
    while True:
        first, second = _render([("LAMBENT", samples, 1), ("LAMBENT", samples, 2)])["image"]
        if (excess := relative_mse(first, second, truth) / target) <= 1:
            break
        samples = math.ceil(samples * excess**0.8)
    _forget("lambent-*.npz")
    np.savez(_MATCH, truth=truth, spp=samples)


def _error(runs: Sequence[dict[str, Any]], truth: Pixels) -> float:
    return median(relative_mse(a["image"], b["image"], truth) for a, b in itertools.pairwise(runs))


def _show(ours: Sequence[dict[str, Any]], theirs: Sequence[dict[str, Any]]) -> bool:
    truth, medians = np.load(_MATCH)["truth"], []
    print("\n| Engine | Samples | Relative MSE | Seconds of each F12 |\n|---|---|---|---|")
    for name, runs in (("Cycles", theirs), ("Lambent", ours)):
        seconds = [float(run["seconds"]) for run in runs]
        times = ", ".join(f"{one:.2f}" for one in seconds)
        print(f"| {name} | {runs[0]['spp']} | {_error(runs, truth):.4f} | {times} |")
        medians.append(median(seconds))
    match = agreement([run["image"] for run in ours], [run["image"] for run in theirs])
    print(f"\n**{medians[0] / medians[1]:.1f}x** sooner. Its mean is {match.mean_ratio:.3f} of Cycles'.")
    print(
        f"The median block differs by {match.median_difference:.1%}, with noise of {match.median_noise:.1%}."
    )
    return abs(match.mean_ratio - 1) < 0.05 and match.median_difference < 0.05


def report(parts: Sequence[str], program: Path, spp: int) -> bool:
    """Returns whether the two engines' images agree, as the measure assumes."""
    if unknown := [part for part in parts if part not in PARTS]:
        raise SystemExit(f"no part is called {unknown[0]}; use one of {', '.join(PARTS)}")
    for part in parts or ["scene", "export", *["cycles"] * RUNS, "match", *["lambent"] * RUNS]:
        if part == "scene" or not _BLEND.exists():
            _prepare(program)
        if part == "export":
            _export()
        if part == "cycles":
            _time(part, spp)
        if part == "match" or (part == "lambent" and not _MATCH.exists()):
            _match()
        if part == "lambent":
            _time(part, int(np.load(_MATCH)["spp"]))
    ours = _runs("lambent")
    return len(ours) < 2 or _show(ours, _runs("cycles"))
