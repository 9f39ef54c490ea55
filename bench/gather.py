"""The `gather` integrator against our own path tracing: time to an error, bias, and the saved cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from metrics import STANDARD_ERRORS, Pixels, block_means, relative_mse
from renderers import Lambent
from scenes import TIMED, WORK, Scene

SCENES = [scene for scene in TIMED if scene.name in ("staircase", "living-room")]
REFERENCE_SEEDS = 8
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
        file = scene.cache() / f"gather-{REFERENCE_SEEDS}x{REFERENCE_SPP}.npy"
        if not file.exists():
            plain = Lambent(lambent.program, ("--set=gi.caustics=off",))
            runs = plain.render(scene, REFERENCE_SPP, range(100, 100 + REFERENCE_SEEDS))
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


def _final_row(scene: Scene, lambent: Lambent, reference: Reference) -> str:
    cache = WORK / "gather.gi"
    cache.unlink(missing_ok=True)
    options = ("--integrator=gather", "--set=gi.preset=final", f"--set=gi.cache={cache}")
    first, second = (_render(scene, lambent, FINAL_SPP, *options, seed=seed) for seed in (0, 1))
    side = max(scene.width, scene.height) // BLOCKS_ACROSS
    ours = block_means([first.image, second.image], side) @ LUMINANCE
    theirs = block_means(list(reference.images), side) @ LUMINANCE
    truth = theirs.mean(axis=0)
    difference = np.abs(ours.mean(axis=0) / truth - 1)
    # Direct light is sampled as in the reference, so the pair has about the noise of so many of its samples.
    noise = (
        theirs.std(axis=0, ddof=1) / truth * np.sqrt(1 / REFERENCE_SEEDS + REFERENCE_SPP / (2 * FINAL_SPP))
    )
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
