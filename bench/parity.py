"""Checks that Lambent and Mitsuba 3 converge to the same picture."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np
from metrics import BLOCK, STANDARD_ERRORS, TOLERANCE, Pixels, agreement
from peers import Mitsuba
from renderers import Lambent
from scenes import MEDIA, WORK, Scene

SEEDS = range(1, 17)


def _references(scene: Scene, spp: int) -> list[Pixels]:
    kept = scene.cache() / f"parity-{version('mitsuba')}-{spp}.npy"
    if not kept.exists():
        has_media = any(scene.name == other.name for other in MEDIA)
        peer = Mitsuba({"variant": "scalar_rgb" if has_media else "llvm_ad_rgb", "sampler": "independent"})
        np.save(kept, [run.image for run in peer.render(scene, spp, SEEDS)])
    return list(np.load(kept))


def report(scenes: Sequence[Scene], lambent: Lambent, spp: int) -> bool:
    """Prints the table. Returns whether every block agrees."""
    print(f"Means of {BLOCK}x{BLOCK} pixels at quarter resolution, {len(SEEDS)} seeds of {spp} samples.")
    print(
        f"Noise is one standard error of the difference; beyond noise is past {STANDARD_ERRORS:g} of them.\n"
    )
    print(
        "| Scene | Ratio of image means | Median difference | Median noise | Worst beyond noise "
        f"| Values over {TOLERANCE:.0%} |"
    )
    print("|---" * 6 + "|")
    agreed = True
    for scene in (scene.reduced(4) for scene in scenes):
        ours = [run.image for run in lambent.render(scene, spp, SEEDS)]
        match = agreement(ours, _references(scene, spp))
        np.save(WORK / f"lambent-{scene.name}.npy", np.mean(ours, axis=0))
        agreed &= match.failures == 0
        print(
            f"| {scene.name} | {match.mean_ratio:.4f} | {match.median_difference:.2%} "
            f"| {match.median_noise:.2%} | {match.worst_beyond_noise:.2%} "
            f"| {match.failures} of {match.count} |",
            flush=True,
        )
    return agreed
