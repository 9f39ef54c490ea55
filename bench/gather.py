"""The `gather` integrator against our own path tracing: time to an error, bias, and the saved cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from metrics import STANDARD_ERRORS, Pixels, block_means, relative_mse
from numpy.typing import NDArray
from renderers import Lambent
from scenes import TIMED, WORK, Scene

SCENES = [scene for scene in TIMED if scene.name in ("staircase", "living-room")]
REFERENCE_SEEDS = {"living-room": 4}
"""Two for any other scene."""
REFERENCE_SPP = 128  # Of each seed.
PREVIEW_SPP = (4, 16)
FINAL_SPP = 64
BLOCKS_ACROSS = 16
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True)
class Timed:
    image: Pixels
    seconds: float
    """Making the caches, and sampling."""
    indirect_seconds: float


def _render(scene: Scene, lambent: Lambent, spp: int, *options: str, seed: int = 0) -> Timed:
    (run,) = replace(lambent, options=(*options, *lambent.options)).render(scene, spp, [seed])
    indirect = json.loads((WORK / "lambent.json").read_text())["seconds"]["indirect"]
    return Timed(run.image, run.seconds, indirect)


class Reference:
    """Plain path tracing with several seeds, which also tell its own noise."""

    def __init__(self, scene: Scene, lambent: Lambent) -> None:
        seeds = REFERENCE_SEEDS.get(scene.name, 2)
        file = scene.cache() / f"gather-{seeds}x{REFERENCE_SPP}.npy"
        if not file.exists():
            plain = Lambent(lambent.program, ("--set=gi.caustics=off",))
            runs = plain.render(scene, REFERENCE_SPP, range(100, 100 + seeds))
            np.save(file, np.stack([run.image for run in runs]))
        self.images: Pixels = np.load(file)
        self.truth: Pixels = self.images.mean(axis=0)
        first, second = (half.mean(axis=0) for half in np.split(self.images, 2))
        self.noise = relative_mse(first, second, self.truth) / 2

    def error(self, image: Pixels) -> float:
        # relative_mse halves the difference, as is right between two noisy images.
        return 2 * relative_mse(image, self.truth, self.truth) - self.noise


def _preview_rows(scene: Scene, lambent: Lambent, reference: Reference) -> list[str]:
    previews = [
        _render(scene, lambent, spp, "--integrator=gather", "--set=gi.preset=preview") for spp in PREVIEW_SPP
    ]
    errors = [reference.error(preview.image) for preview in previews]
    curve: list[tuple[float, float]] = []
    while not curve or (curve[0][0] > min(errors) and len(curve) < 9):
        path = _render(scene, lambent, 1 << len(curve), "--set=gi.caustics=off")
        curve.insert(0, (reference.error(path.image), path.seconds))
    log_errors, log_seconds = np.log(curve).T
    rows = []
    for spp, preview, error in zip(PREVIEW_SPP, previews, errors, strict=True):
        seconds = np.exp(np.interp(np.log(error), log_errors, log_seconds))
        bound = "under " if error > curve[-1][0] else "over " if error < curve[0][0] else ""
        rows.append(
            f"| {scene.name} | {spp} | {error:.4f} | {preview.seconds:.2f} | {seconds:.2f} "
            f"| {bound}{seconds / preview.seconds:.1f}x |"
        )
    return rows


def _block_variance(images: Pixels, side: int) -> NDArray[np.float64]:
    """Of the block means of these seeds' mean luminance. Pixels are independent, so a few seeds suffice."""
    of_pixels = (images @ LUMINANCE).var(axis=0, ddof=1) / len(images)
    variance: NDArray[np.float64] = block_means([np.dstack([of_pixels] * 3)], side)[0, ..., 0] / side**2
    return variance


def _final_row(scene: Scene, lambent: Lambent, reference: Reference) -> str:
    cache = WORK / "gather.gi"
    cache.unlink(missing_ok=True)
    options = ("--integrator=gather", "--set=gi.preset=final", f"--set=gi.cache={cache}")
    first, second = (_render(scene, lambent, FINAL_SPP, *options, seed=seed) for seed in (0, 1))
    side = max(scene.width, scene.height) // BLOCKS_ACROSS
    images = np.stack([first.image, second.image])
    ours, truth = (
        block_means(list(each), side).mean(axis=0) @ LUMINANCE for each in (images, reference.images)
    )
    difference = np.abs(ours / truth - 1)
    noise = np.sqrt(_block_variance(images, side) + _block_variance(reference.images, side)) / truth
    beyond = int((difference - STANDARD_ERRORS * noise > 0.03).sum())
    return (
        f"| {scene.name} | {ours.mean() / truth.mean():.3f} | {np.median(difference):.1%} "
        f"| {difference.max():.1%} | {int((difference > 0.03).sum())} of {difference.size} | {beyond} "
        f"| {first.indirect_seconds:.2f} | {second.indirect_seconds:.2f} |"
    )


def report(scenes: Sequence[Scene], lambent: Lambent) -> None:
    previews, finals = [], []
    for scene in scenes:
        reference = Reference(scene, lambent)
        previews += _preview_rows(scene, lambent, reference)
        finals.append(_final_row(scene, lambent, reference))
    print(", ".join(f"{scene.name} at {scene.width}x{scene.height}" for scene in scenes), end="\n\n")
    print("| `preview` | spp | Relative MSE | Seconds | Seconds of `path` to that error | Sooner |")
    print("|---|---|---|---|---|---|", *previews, sep="\n", end="\n\n")
    print(
        "| `final` | Mean ratio | Median block | Worst block | Blocks over 3% | Of those, beyond noise "
        "| Seconds for the cache | From its file |"
    )
    print("|---|---|---|---|---|---|---|---|", *finals, sep="\n")
