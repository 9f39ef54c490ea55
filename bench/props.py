"""Furniture and plants that the generated scenes share."""

from itertools import product

import numpy as np
from modelling import Floats, Mesh, box, cards, join, lathe, rod, unit
from stage import Stage, cut_out, matte


def table(width: float, depth: float, height: float = 0.75) -> Mesh:
    x, z = width / 2, depth / 2
    feet = product((0.05 - x, x - 0.05), (0.05 - z, z - 0.05))
    legs = [rod((a, 0, b), (a, height - 0.03, b), 0.016, 0.028) for a, b in feet]
    return join([box((-x, height - 0.04, -z), (x, height, z)), *legs])


def chair() -> Mesh:
    """It faces +Z."""
    spindles = [rod((x, 0.44, -0.18), (x, 0.86, -0.24), 0.01) for x in np.linspace(-0.17, 0.17, 5)]
    return join([table(0.42, 0.42, 0.45), *spindles, box((-0.21, 0.84, -0.255), (0.21, 0.92, -0.225))])


def wine_glass() -> Mesh:
    foot = [
        (0, 0),
        (0.033, 0),
        (0.036, 0.002),
        (0.012, 0.005),
        (0.004, 0.014),
        (0.0035, 0.075),
        (0.01, 0.088),
    ]
    bowl = [(0.04, 0.108), (0.044, 0.145), (0.033, 0.195), (0.032, 0.197), (0.031, 0.195), (0.042, 0.145)]
    return lathe([*foot, *bowl, (0.038, 0.11), (0.01, 0.094), (0, 0.093)], 48, 2)


def bottle() -> Mesh:
    body = [(0, 0), (0.034, 0), (0.038, 0.005), (0.038, 0.17), (0.036, 0.2), (0.013, 0.23), (0.014, 0.3)]
    return lathe([*body, (0, 0.3)], 20, 1)


def column(height: float, radius: float) -> Mesh:
    base = [(1.4, 0), (1.4, 0.04), (1.1, 0.05), (1.25, 0.07), (1, 0.09), (1, 0.12)]
    top = [(0.85, 0.9), (0.85, 0.93), (1.05, 0.94), (0.9, 0.95), (1.4, 0.98), (1.4, 1)]
    return lathe(np.array([*base, *top]) * [radius, height], 24, 1)


def tiles(stage: Stage, name: str, colors: Floats, count: int) -> str:
    """A picture of so many tiles a side, which take the colours by turns."""
    y, x = np.indices((512, 512)) * count / 512
    i, j = x.astype(int), y.astype(int)
    shades = np.random.default_rng(1).uniform(0.9, 1.05, (count, count, 1))
    joint = (np.minimum(x - i, y - j) < 0.03)[..., None]
    return stage.picture(name, np.where(joint, 0.35, colors[(i + j) % len(colors)] * shades[i, j]))


def foliage(stage: Stage, name: str, color: tuple[float, float, float], pairs: int) -> str:
    """The material of a card that shows a twig with so many pairs of leaves."""
    along, across = (np.indices((256, 256)) + 0.5) / 256
    out = np.abs(across - 0.5)
    leaf = (along - 0.5 * out) * (pairs + 1)
    reach = 0.48 * np.sqrt(np.clip(1.15 - along, 0, 1))
    width = 0.46 * np.sin(np.pi * np.minimum(out / reach, 1)) ** 0.7
    solid = ((np.abs(leaf % 1 - 0.5) < width) & (leaf > 0) & (leaf < pairs)) | ((out < 0.008) & (along < 0.8))
    shade = 0.85 + 0.3 * np.abs(leaf % 1 - 0.5) + 0.1 * np.sin(5 * np.floor(leaf))
    opacity = stage.picture(f"{name}-opacity", solid[..., None] * np.ones(3))
    return cut_out(matte(stage.picture(name, shade[..., None] * color)), opacity)


def _twigs(random: np.random.Generator, roots: Floats, ways: Floats, size: float) -> Mesh:
    across = size * unit(np.cross(ways, random.normal([0, 1.5, 0], 1, ways.shape)))
    return cards(roots - across / 2, across, size * unit(ways))


def tree(random: np.random.Generator, height: float, twigs: int) -> tuple[Mesh, Mesh]:
    """Its wood, and its leaves with so many cards on each of 40 branches."""
    wood, leaves = [rod((0, -0.03 * height, 0), (0, 0.9 * height, 0), 0.02 * height, 0.003 * height)], []
    for i, level in enumerate(np.linspace(0.3, 0.9, 40)):
        start = np.array([0, level * height, 0])
        way = unit([np.cos(2.4 * i), 0.9 * level, np.sin(2.4 * i)]) * height * (0.42 - 0.3 * level)
        way *= random.uniform(0.7, 1.2)
        wood.append(rod(start, start + way, 0.005 * height, 0.001 * height))
        roots = (
            start + way * random.uniform(0.35, 1, (twigs, 1)) + random.normal(0, 0.02 * height, (twigs, 3))
        )
        leaves.append(_twigs(random, roots, unit(way) + random.normal(0, 0.8, (twigs, 3)), 0.055 * height))
    return join(wood), join(leaves)


def fern(random: np.random.Generator) -> Mesh:
    ways = random.normal([0, 0.7, 0], [1, 0.2, 1], (14, 3))
    return _twigs(random, 0.03 * ways, ways, 0.6)
