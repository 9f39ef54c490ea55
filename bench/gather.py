"""The `gather` integrator against our own path tracing: time to an error, bias, and the saved cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from metrics import STANDARD_ERRORS, Pixels, block_means, relative_mse
from numpy.typing import NDArray
from renderers import Lambent
from scenes import TIMED, WORK, Scene

SCENES = [scene for scene in TIMED if scene.name in ("staircase", "living-room")]
PREVIEW_SPP = (2, 4, 16)
PREVIEW = ("--integrator=gather", "--set=gi.preset=preview")
PATH = ("--set=gi.caustics=off",)
RIVALS = {
    "`preview`": (PREVIEW, PREVIEW_SPP),
    "`preview`, not smoothed": ((*PREVIEW, "--set=render.smooth=false"), (4,)),
    "`path`, smoothed": ((*PATH, "--set=render.smooth=true"), (2, 4)),
}
TURNS = 5
FINAL_SPP = 64
BLOCKS_ACROSS = 16
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True)
class Timed:
    image: Pixels
    seconds: float
    """Making the caches, sampling and smoothing."""
    indirect_seconds: float


def _render(scene: Scene, lambent: Lambent, spp: int, *options: str, seed: int = 0) -> Timed:
    (run,) = replace(lambent, options=(*options, *lambent.options)).render(scene, spp, [seed])
    seconds = json.loads((WORK / "lambent.json").read_text())["seconds"]
    return Timed(run.image, run.seconds + seconds["denoise"], seconds["indirect"])


class Reference:
    """Path tracing with several seeds, which also tell its own noise."""

    def __init__(self, scene: Scene, lambent: Lambent, seeds: int, spp: int) -> None:
        file = scene.cache() / f"gather-{seeds}x{spp}.npy"
        if not file.exists():
            plain = Lambent(lambent.program, PATH)
            runs = plain.render(scene, spp, range(100, 100 + seeds))
            np.save(file, np.stack([run.image for run in runs]))
        self.images: Pixels = np.load(file)
        self.truth: Pixels = self.images.mean(axis=0)
        first, second = (half.mean(axis=0) for half in np.split(self.images, 2))
        self.noise = relative_mse(first, second, self.truth) / 2

    def error(self, image: Pixels) -> float:
        # relative_mse halves the difference, as is right between two noisy images.
        return 2 * relative_mse(image, self.truth, self.truth) - self.noise


def _preview_rows(scene: Scene, lambent: Lambent) -> list[str]:
    reference = Reference(scene, lambent, 2, 64)

    def measure(spp: int, options: Sequence[str]) -> tuple[float, float]:
        """The medians of the error and the seconds. Each turn has its own samples and its own cache."""
        runs = [_render(scene, lambent, spp, *options, f"--set=gi.seed={n}", seed=n) for n in range(TURNS)]
        return median(reference.error(run.image) for run in runs), median(run.seconds for run in runs)

    rivals = {(name, spp): measure(spp, options) for name, (options, spps) in RIVALS.items() for spp in spps}
    curve: list[tuple[float, float]] = []
    while not curve or (curve[0][0] > min(rivals.values())[0] and len(curve) < 8):
        curve.insert(0, measure(2 << len(curve), PATH))
    log_errors, log_seconds = np.log(curve).T
    rows = []
    for (name, spp), (error, own_seconds) in rivals.items():
        seconds = np.exp(np.interp(np.log(error), log_errors, log_seconds))
        bound = "under " if error > curve[-1][0] else "over " if error < curve[0][0] else ""
        rows.append(
            f"| {scene.name} | {name} | {spp} | {error:.4f} | {own_seconds:.2f} | {seconds:.2f} "
            f"| {bound}{seconds / own_seconds:.1f}x |"
        )
    return rows


def _blocks(images: Pixels) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The block means of these seeds' mean luminance, and their variance.

    Pixels count as independent, which errs low. Under a box filter the means are those of any resolution.
    """
    side = max(images.shape[1:3]) // BLOCKS_ACROSS
    of_pixels = (images @ LUMINANCE).var(axis=0, ddof=1) / len(images)
    variance = block_means([np.dstack([of_pixels] * 3)], side)[0, ..., 0] / side**2
    return block_means(list(images), side).mean(axis=0) @ LUMINANCE, variance


def _final_row(scene: Scene, lambent: Lambent, reduction: int) -> str:
    reference = Reference(scene.reduced(2), lambent, 4, 256)
    scene = scene.reduced(reduction)
    cache = WORK / "gather.gi"
    cache.unlink(missing_ok=True)
    options = ("--integrator=gather", "--set=gi.preset=final", f"--set=gi.cache={cache}")
    first, second = (_render(scene, lambent, FINAL_SPP, *options, seed=seed) for seed in (0, 1))
    ours, our_variance = _blocks(np.stack([first.image, second.image]))
    truth, its_variance = _blocks(reference.images)
    difference = np.abs(ours / truth - 1)
    noise = np.sqrt(our_variance + its_variance) / truth
    beyond = int((difference - STANDARD_ERRORS * noise > 0.03).sum())
    return (
        f"| {scene.name}, {scene.width}x{scene.height} | {ours.mean() / truth.mean():.3f} "
        f"| {np.median(difference):.1%} "
        f"| {difference.max():.1%} | {int((difference > 0.03).sum())} of {difference.size} | {beyond} "
        f"| {first.indirect_seconds:.2f} | {second.indirect_seconds:.2f} |"
    )


def report(scenes: Sequence[Scene], lambent: Lambent) -> None:
    previews = [row for scene in scenes for row in _preview_rows(scene, lambent)]
    finals = [_final_row(scene, lambent, reduction) for scene in scenes for reduction in (1, 2)]
    sizes = ", ".join(f"{scene.name} at {scene.width}x{scene.height}" for scene in scenes)
    print(sizes, end="\n\n")
    print("| Scene | Method | spp | Relative MSE | Seconds | Seconds of `path` to that error | Sooner |")
    print("|---|---|---|---|---|---|---|", *previews, sep="\n", end="\n\n")
    print(
        "| `final` | Mean ratio | Median block | Worst block | Blocks over 3% | Of those, beyond noise "
        "| Seconds for the cache | From its file |"
    )
    print("|---|---|---|---|---|---|---|---|", *finals, sep="\n")
