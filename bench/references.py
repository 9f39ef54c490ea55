"""Lambent's error, measured against two independent long renders that are kept in the cache."""

import copy
import sys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from metrics import Pixels, block_difference, block_means, relative_mse, squared_bias
from renderers import Lambent
from scenes import Scene

SEEDS = (1001, 1002)
PROCESSOR_SECONDS = 12
"""For each of the two."""
TRIAL_SPP = (4, 16)


class Reference:
    def __init__(self, scene: Scene, lambent: Lambent, processor_seconds: float = PROCESSOR_SECONDS) -> None:
        file = scene.cache() / "reference.npy"
        if not file.exists():
            print(f"  {scene.name}: rendering its reference, once", file=sys.stderr)
            # Smaller photons, so that their blur in a timed run counts as error.
            sharp = Lambent(lambent.program, ("--set=gi.photon_radius=0.5",))
            short, long = (sharp.render(scene, spp, [0])[0] for spp in TRIAL_SPP)
            rate = (long.spp - short.spp) / max(long.processor_seconds - short.processor_seconds, 0.05)
            np.save(file, [run.image for run in sharp.render(scene, round(rate * processor_seconds), SEEDS)])
        self.halves: list[Pixels] = list(np.load(file))
        self.image: Pixels = np.mean(self.halves, axis=0)

    def reduced(self, factor: int) -> "Reference":
        """Exact, since the filter is a box."""
        small = copy.copy(self)
        small.halves = list(block_means(self.halves, factor).astype(np.float32))
        small.image = np.mean(small.halves, axis=0)
        return small

    def brightness(self, images: Sequence[Pixels]) -> float:
        return float(np.mean(images, dtype=np.float64) / self.image.mean(dtype=np.float64))

    def difference(self, images: Sequence[Pixels]) -> tuple[float, float]:
        return block_difference(images, self.halves)

    def noise(self, images: Sequence[Pixels]) -> float:
        """The relative MSE that differs from seed to seed, over neighbouring pairs."""
        return float(np.mean([relative_mse(a, b, self.image) for a, b in pairwise(images)]))

    def bias(self, images: Sequence[Pixels]) -> float:
        """The rest of the relative MSE."""
        return float(np.mean([squared_bias(pair, self.halves) for pair in pairwise(images)]))
