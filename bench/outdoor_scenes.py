"""Generated scenes in the open."""

from itertools import product

import numpy as np
from modelling import Floats, ball, box, cards, lathe, rod, sheet
from props import chair, column, fern, foliage, table, tiles, tree
from scenes import MAPS
from stage import Stage, brass, glass, lamp, matte, plastic, steel

CITY_LIGHTS = 10_000
BARK = matte((0.14, 0.1, 0.07))


def city(stage: Stage) -> None:
    """Wet streets at night, under ten thousand lights: street lamps, shop signs and windows."""
    random = np.random.default_rng(1)
    stage.even_sky((0.004, 0.006, 0.014))
    stage.add(plastic(0.08, 0.15), box((-400, -1, -600), (400, 0, 100)))
    walls = [matte((0.45, 0.42, 0.38)), matte((0.35, 0.2, 0.14)), plastic((0.25, 0.28, 0.32), 0.2)]
    signs = [lamp(color) for color in [(25, 2, 3), (2, 14, 25), (20, 14, 2)]]
    panes, lights = [], 0
    for x, z in product(range(-119, 120, 34), range(-306, 1, 34)):
        floors = random.integers(4, 9) + random.integers(0, 14) * (z < -60)
        stage.add(walls[random.integers(3)], box((x - 10, 0, z - 10), (x + 10, 3.2 * floors + 5, z + 10)))
        stage.add(walls[0], box((x - 12.5, 0, z - 12.5), (x + 12.5, 0.15, z + 12.5)))
        stage.add(walls[0], box((x - 4, 3.2 * floors + 5, z - 3), (x + 2, 3.2 * floors + 7.5, z + 3)))
        for turn in (0, 90, 180, 270):
            corners = [
                (a, 4.8 + 3.2 * level, 10.03) for a in np.arange(-9, 9, 2.35) for level in range(floors)
            ]
            panes.append(
                cards(corners, (1.5, 0, 0), (0, 1.7, 0)).at((x, 0, z), turn).points.reshape(-1, 4, 3)
            )
            sign = cards((random.uniform(-8, 5), 3, 10.05), (3, 0, 0), (0, 0.6, 0))
            stage.add(signs[random.integers(3)], sign.at((x, 0, z), turn))
            for a in (-7, 5):
                post = [rod((a, 0, 12), (a, 6, 12), 0.08), box((a - 0.2, 6, 11.9), (a + 0.2, 6.12, 13.6))]
                stage.add(steel(0.3), *(part.at((x, 0, z), turn) for part in post))
                bulb = cards((a - 0.15, 5.99, 13), (0.3, 0, 0), (0, 0, 0.5))
                stage.add(lamp((700, 450, 190)), bulb.at((x, 0, z), turn))
            lights += 3
    shuffled = random.permutation(np.vstack(panes))
    lit, dark = np.split(shuffled, [CITY_LIGHTS - lights])
    glows = [lamp(level * np.array(c)) for level in (0.3, 0.8, 2.5) for c in [(1, 0.7, 0.35), (0.7, 0.85, 1)]]
    for material, some in [
        *zip(glows, np.array_split(lit, len(glows)), strict=True),
        (plastic(0.02, 0.05), dark),
    ]:
        stage.add(material, cards(some[:, 0], some[:, 1] - some[:, 0], some[:, 3] - some[:, 0]))
    stage.shoot((2, 13, 24), (-6, 8, -50), 70)


def _hills(x: Floats, z: Floats) -> Floats:
    height: Floats = 1.2 * np.sin(0.09 * x + 1) * np.cos(0.07 * z) + 22 * (1 - np.cos(np.minimum(z, 0) / 90))
    return height


def forest(stage: Stage) -> None:
    """A glade at noon: 3,000 trees and 9,000 ferns, which are 7 million cut-out cards in all."""
    random = np.random.default_rng(1)
    stage.sky(stage.copy(MAPS / "noon_grass_1k.hdr"), 1.5, 120)
    z, x = np.meshgrid(np.linspace(-280, 30, 128), np.linspace(-170, 170, 128), indexing="ij")
    stage.add(matte((0.13, 0.13, 0.05)), sheet(np.stack([x, _hills(x, z), z], axis=-1)))

    def ground(count: int, side: float, depth: float, glade: float) -> tuple[Floats, Floats, Floats]:
        x, z = random.uniform([-side, -depth], [side, 12], (2 * count, 2)).T
        x, z = (each[np.hypot(x, 0.4 * (z - 2)) > glade][:count] for each in (x, z))
        return (
            np.stack([x, _hills(x, z), z], axis=-1),
            random.uniform(0, 360, count),
            random.uniform(0.7, 1.3, count),
        )

    for i, color in enumerate([(0.36, 0.52, 0.16), (0.27, 0.45, 0.18), (0.58, 0.55, 0.16)]):
        wood, leaves = tree(random, 9 + 2 * i, 58)
        stage.scatter(
            {BARK: wood, foliage(stage, f"leaves{i}", color, 4 + i): leaves}, *ground(1000, 150, 260, 11)
        )
    stage.scatter({foliage(stage, "fern", (0.35, 0.55, 0.2), 11): fern(random)}, *ground(9000, 25, 50, 0.5))
    stage.shoot((0, 3.2, 8), (0, 5.5, -30), 65)


def courtyard(stage: Stage) -> None:
    """A cloister in the afternoon, with potted trees around a pool."""
    random = np.random.default_rng(3)
    stage.daylight((0.7, 0.9, 0.35), 1.1)
    stone, plaster = matte((0.6, 0.55, 0.46)), matte((0.72, 0.55, 0.36))
    paving = tiles(stage, "paving", np.array([[0.72, 0.5, 0.38], [0.76, 0.68, 0.56]]), 2)
    stage.add(plastic(paving, 0.3), box((-9, -0.2, -9), (9, 0, 9)))
    side = {
        plaster: [box((-8.5, 0, -8.8), (8.8, 6.5, -8.5)), box((-5.7, 3.2, -8.5), (8.5, 6, -5.7))],
        stone: [column(3.2, 0.17).at((x, 0, -6)) for x in range(-6, 6, 2)],
        matte((0.4, 0.14, 0.08)): [box((-5.3, 6, -8.5), (8.5, 6.2, -5.3))],
        plastic((0.05, 0.16, 0.14), 0.2): [
            *(box((x - 0.45, 4, -5.7), (x + 0.45, 5.4, -5.65)) for x in np.arange(-5, 6, 2)),
            *(box((x - 0.6, 0, -8.5), (x + 0.6, 2.4, -8.44)) for x in (-5, 0, 5)),
        ],
    }
    wood, leaves = tree(random, 3.2, 30)
    pot = lathe([(0.25, 0), (0.42, 0.5), (0.46, 0.6), (0.38, 0.6), (0.36, 0.5), (0, 0.5)], 24, 1)
    for turn in (0, 90, 180, 270):
        for material, meshes in side.items():
            stage.add(material, *(mesh.at((0, 0, 0), turn) for mesh in meshes))
        stage.add(stone, box((-1.8, 0, -2.1), (2.1, 0.45, -1.8)).at((0, 0, 0), turn))
    places = np.array([(-4, 0, -4), (4, 0, -4), (-4, 0, 3.5), (0, 0, -4.6), (4.4, 0, 0.5), (-4.6, 0, -0.5)])
    model = {
        BARK: wood,
        foliage(stage, "leaves", (0.3, 0.48, 0.18), 5): leaves,
        matte((0.45, 0.18, 0.1)): pot,
    }
    stage.scatter(model, places, random.uniform(0, 360, 6), random.uniform(0.85, 1.15, 6))
    z, x = np.meshgrid(*[np.linspace(-1.85, 1.85, 128)] * 2, indexing="ij")
    ripples = 0.004 * np.sin(14 * np.hypot(x, z)) + 0.004 * np.sin(7 * x + 4 * z)
    stage.add(glass(1.33), sheet(np.stack([x, 0.35 + ripples, z], axis=-1)))
    stage.add(matte((0.25, 0.5, 0.55)), box((-1.8, 0, -1.8), (1.8, 0.02, 1.8)))
    stage.add(stone, column(1, 0.15))
    stage.add(brass(0.12), ball(0.3).at((0, 1.29, 0)))
    stage.add(plastic(0.75, 0.15), table(0.8, 0.8).at((-1.5, 0, 4)), chair().at((-2.2, 0, 4), 80))
    stage.shoot((2.9, 1.7, 5.6), (-0.6, 1.7, -1), 75)
