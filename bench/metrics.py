"""Error measures over sets of renders that differ only in their seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

BLOCK = 16
TOLERANCE = 0.02
STANDARD_ERRORS = 4.0


def relative_mse(first: Pixels, second: Pixels, truth: Pixels) -> float:
    """Of an unbiased renderer, from two seeds, less the worst 0.1% of the values."""
    errors = np.sort(((first - second) ** 2 / 2 / (truth**2 + 0.01)).ravel())
    return float(errors[: errors.size - errors.size // 1000].mean(dtype=np.float64))


def squared_bias(images: Sequence[Pixels], references: Sequence[Pixels]) -> float:
    """What two seeds have in common and two independent references have not, on relative_mse's scale.

    The noise of all four cancels in the product (a - r)(b - s), so the references need not be converged.
    """
    a, b = images
    means = []
    for r, s in (references, references[::-1]):
        products = ((a - r) * (b - s) / (r**2 + 0.01)).ravel()
        kept = np.argsort(np.abs(products))[: products.size - products.size // 1000]
        means.append(products[kept].mean(dtype=np.float64))
    return max(float(np.mean(means)), 0)


def block_difference(images: Sequence[Pixels], references: Sequence[Pixels]) -> tuple[float, float]:
    """The mean relative difference of blocks, eight along the longer side, and what noise alone would give.

    Each side has two or more independent images, whose scatter tells its noise.
    """
    ours, theirs = (
        block_means(each, max(images[0].shape) // 8).sum(axis=-1) for each in (images, references)
    )
    scale = theirs.mean(axis=0) + 0.01
    difference = np.mean(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / scale)
    noises = (
        np.mean(np.abs(np.diff(each, axis=0)) / scale) / np.sqrt(2 * len(each)) for each in (ours, theirs)
    )
    return float(difference), float(np.hypot(*noises))


def beyond_noise(difference: float, noise: float) -> float:
    """Twice the noise is allowed, since a few seeds miss most of the rare, bright paths."""
    return max(difference - 2 * noise, 0)


def block_means(images: Sequence[Pixels], side: int = BLOCK) -> NDArray[np.float64]:
    height, width, _ = images[0].shape
    rows, columns = height // side, width // side
    stack = np.stack(images)[:, : rows * side, : columns * side].astype(np.float64)
    means: NDArray[np.float64] = stack.reshape(-1, rows, side, columns, side, 3).mean(axis=(2, 4))
    return means


@dataclass(frozen=True)
class Agreement:
    """Relative differences between two renderers' block means, per channel."""

    mean_ratio: float
    median_difference: float
    median_noise: float
    worst_beyond_noise: float
    failures: int
    count: int


def agreement(ours: Sequence[Pixels], theirs: Sequence[Pixels]) -> Agreement:
    a, b = block_means(ours), block_means(theirs)
    scale = np.maximum(b.mean(axis=0), 1e-6)
    difference = np.abs(a.mean(axis=0) - b.mean(axis=0)) / scale
    noise = np.sqrt(a.var(axis=0, ddof=1) / len(a) + b.var(axis=0, ddof=1) / len(b)) / scale
    excess = np.maximum(difference - STANDARD_ERRORS * noise, 0)
    return Agreement(
        mean_ratio=float(a.mean() / b.mean()),
        median_difference=float(np.median(difference)),
        median_noise=float(np.median(noise)),
        worst_beyond_noise=float(excess.max()),
        failures=int((excess > TOLERANCE).sum()),
        count=excess.size,
    )
