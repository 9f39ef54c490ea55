"""Generated rooms."""

from itertools import pairwise, product

import numpy as np
from modelling import ball, box, lathe, rod
from props import bottle, chair, column, table, tiles, wine_glass
from stage import ASSETS, Stage, asset, brass, glass, lamp, matte, plastic, steel


def windows(stage: Stage) -> None:
    """A reading room, lit only by the sun and the sky through three windows."""
    random = np.random.default_rng(1)
    stage.daylight((-1, 0.75, -0.35), 9)
    wall, paint = matte((0.75, 0.72, 0.66)), plastic(0.8, 0.2)
    wood = plastic(stage.copy(ASSETS / "walnut.png"), 0.15)
    parquet = tiles(stage, "floor", np.array([[0.68, 0.53, 0.38], [0.62, 0.47, 0.33]]), 4)
    stage.add(plastic(parquet, 0.1), box((-3.8, -0.2, -9.3), (3.8, 0, 3.3)))
    stage.add(wall, box((-3.8, 3.8, -9.3), (3.8, 4, 3.3)), box((3.5, 0, -9), (3.8, 3.8, 3)))
    stage.add(wall, box((-3.8, 0, -9.3), (3.8, 3.8, -9)), box((-3.8, 0, 3), (3.8, 3.8, 3.3)))
    stage.add(wall, box((-3.8, 0, -9), (-3.5, 0.9, 3)), box((-3.8, 3.2, -9), (-3.5, 3.8, 3)))
    for i, (a, b) in enumerate(pairwise([-9, -7.7, -6.3, -4.7, -3.3, -1.7, -0.3, 3])):
        if i % 2 == 0:
            stage.add(wall, box((-3.8, 0.9, a), (-3.5, 3.2, b)))
            continue
        stage.add(
            paint, *(box((-3.72, 0.9, z - 0.025), (-3.66, 3.2, z + 0.025)) for z in np.linspace(a, b, 3))
        )
        stage.add(paint, *(box((-3.71, y - 0.02, a), (-3.67, y + 0.02, b)) for y in np.linspace(0.9, 3.2, 5)))
    for z in (-8.5, -5.5, -2.5, 0.5):
        stage.add(
            paint, box((-3.5, 3.55, z - 0.15), (3.2, 3.8, z + 0.15)), column(3.55, 0.14).at((1.9, 0, z))
        )
    for z in (-6.6, -3.9, -1.2):
        stage.add(wood, table(2.4, 0.95).at((-0.9, 0, z)))
        for x, side in product((-1.6, -0.9, -0.2), (-1, 1)):
            stage.add(wood, chair().at((x, 0, z + 0.62 * side), 90 + 90 * side + random.normal(0, 9)))
        stage.add(brass(0.1), asset("bowl").at((-0.4, 0.752, z), scale=1.4))
    stage.add(plastic((0.1, 0.25, 0.45), 0.03), asset("vase").at((-1.3, 0.7502, -1.2), scale=1.5))
    covers = [
        matte(color) for color in [(0.4, 0.06, 0.04), (0.06, 0.14, 0.3), (0.1, 0.22, 0.1), (0.6, 0.5, 0.3)]
    ]
    stage.add(wood, *(box((3.14, 0, z - 0.02), (3.5, 2.65, z + 0.02)) for z in np.linspace(-8.5, 0.5, 10)))
    for y in np.arange(0.1, 2.7, 0.42):
        stage.add(wood, box((3.15, y - 0.03, -8.5), (3.5, y, 0.5)))
        for z in np.arange(-8.45, 0.45, 0.05) if y < 2.5 else ():
            book = box((random.uniform(3.18, 3.25), y, z), (3.45, y + random.uniform(0.2, 0.33), z + 0.045))
            stage.add(covers[random.integers(len(covers))], book)
    stage.add(wood, box((-1.4, 0, -9), (0.2, 2.5, -8.94)))
    stage.shoot((0.9, 1.55, 2.4), (-0.3, 1.35, -4), 72)


def cafe(stage: Stage) -> None:
    """A bar at night, under pendant lamps and a strip that is hidden in a cove."""
    random = np.random.default_rng(2)
    wall, wood = matte((0.62, 0.5, 0.38)), plastic(stage.copy(ASSETS / "walnut.png"), 0.08)
    floor = tiles(stage, "floor", np.array([[0.8, 0.78, 0.72], [0.3, 0.3, 0.32]]), 2)
    stage.add(plastic(floor, 0.06), box((-3.2, -0.2, -6.2), (3.2, 0, 2.2)))
    stage.add(matte(0.75), box((-3.2, 3, -6.2), (3.2, 3.2, 2.2)), box((-3, 2.6, -6), (-2.7, 2.66, 2)))
    stage.add(
        wall, box((-3.2, 0, -6), (-3, 3, 2)), box((3, 0, -6), (3.2, 3, 2)), box((-3.2, 0, 2), (3.2, 3, 2.2))
    )
    stage.add(matte((0.1, 0.22, 0.2)), box((-3.2, 0, -6.2), (3.2, 3, -6)))
    stage.add(lamp((30, 20, 10)), box((-2.92, 2.665, -5.9), (-2.89, 2.675, 1.9)))
    stage.add(wood, box((1.3, 0, -5.5), (1.8, 1.05, -0.5)), box((-3, 0, -6), (-2.97, 1, 2)))
    stage.add(steel(0.15), box((1.15, 1.05, -5.6), (1.9, 1.09, -0.4)))
    stage.add(steel(0.02), box((2.98, 1.1, -5.4), (3, 2.4, -0.8)))
    stage.add(brass(0.1), rod((1.15, 0.2, -5.5), (1.15, 0.2, -0.5), 0.02))
    bottles = [glass(), plastic((0.02, 0.12, 0.03), 0.03), plastic((0.25, 0.07, 0.01), 0.03)]
    for y in (1.2, 1.6, 2):
        stage.add(wood, box((2.75, y - 0.03, -5.4), (2.98, y, -0.8)))
        for z in np.arange(-5.3, -0.9, 0.16):
            stage.add(
                bottles[random.integers(3)], bottle().at((2.85, y + 0.0005, z), 0, random.uniform(0.8, 1.1))
            )
    seat = lathe([(0, 0.7), (0.17, 0.7), (0.19, 0.75), (0.16, 0.79), (0, 0.79)], 24, 2)
    pole = lathe([(0.2, 0), (0.19, 0.02), (0.025, 0.04), (0.02, 0.1), (0.02, 0.7)], 24, 1)
    for z in (-4.8, -3.9, -3, -2.1, -1.2):
        stage.add(plastic((0.4, 0.03, 0.02), 0.2), seat.at((0.8, 0, z)))
        stage.add(steel(0.08), pole.at((0.8, 0, z)))
    tables = [(-2, -4.8), (-2, -2.9), (-2, -1), (-0.5, -4)]
    for x, z in tables:
        stage.add(wood, table(0.8, 0.8).at((x, 0, z)))
        stage.add(wood, chair().at((x, 0, z - 0.55), random.normal(0, 12)), chair().at((x, 0, z + 0.55), 190))
        stage.add(
            glass(), wine_glass().at((x + 0.2, 0.7502, z + 0.15)), asset("carafe").at((x - 0.1, 0.7502, z))
        )
    shade = lathe([(0.2, 0), (0.19, 0.08), (0.1, 0.17), (0.02, 0.19), (0.006, 0.25), (0.006, 1)], 32, 2)
    for x, z in [*tables, (1.5, -4.6), (1.5, -3), (1.5, -1.4)]:
        stage.add(brass(0.25), shade.at((x, 2, z)))
        stage.add(lamp((330, 250, 160)), ball(0.035, 12).at((x, 2.05, z)))
    stage.shoot((-0.6, 1.5, 1.7), (0, 1.3, -4), 70)
