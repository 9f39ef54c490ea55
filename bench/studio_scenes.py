"""Generated scenes of things on a table."""

import numpy as np
from modelling import ball, box, cards, lathe, unit
from props import wine_glass
from scenes import MAPS
from stage import Stage, asset, brass, glass, lamp, matte, plastic


def product(stage: Stage) -> None:
    """The example's meshes, lit by a captured studio."""
    stage.sky(stage.copy(MAPS / "studio.exr"))
    stage.add(matte(0.5), lathe([(3, 0), (0, 0)], 128))
    stage.add(plastic((0.78, 0.72, 0.58), 0.02), asset("vase").at((0.2, 0.0002, -0.12)))
    stage.add(glass(), asset("carafe").at((-0.2, 0.0002, -0.1)), asset("tumbler").at((-0.27, 0.0002, 0.07)))
    stage.add(brass(0.08), asset("bowl").at((0, 0.002, 0)))
    in_bowl = [(x, 0.096, z) for x, z in [(-0.056, 0.022), (0.012, 0.058), (0.06, -0.004), (-0.014, -0.057)]]
    stage.add(plastic((0.85, 0.2, 0.01), 0.11), *map(asset("orange").at, [*in_bowl, (0.24, 0.036, 0.1)]))
    stage.shoot((0.1, 0.5, 1.35), (0, 0.09, 0), 30)


def glasses(stage: Stage) -> None:
    """Glassware and a napkin ring under a halogen lamp, whose caustics fall on the cloth."""
    stage.even_sky((0.03, 0.035, 0.05))
    stage.add(lamp((2600, 2200, 1700)), cards((-0.95, 0.85, -0.45), (0.02, 0, -0.035), (0.025, 0.035, 0.014)))
    stage.add(matte((0.7, 0.68, 0.62)), box((-1.5, -0.04, -0.6), (1.5, 0, 0.8)))
    stage.add(matte((0.25, 0.3, 0.35)), box((-1.5, -0.04, -0.7), (1.5, 1.5, -0.6)))
    stage.add(glass(), asset("carafe").at((-0.22, 0.0002, -0.16)), asset("tumbler").at((-0.2, 0.0002, 0.1)))
    stage.add(glass(), wine_glass().at((-0.03, 0.0002, -0.05)), wine_glass().at((0.13, 0.0002, -0.17)))
    stage.add(glass(), ball(0.035, 64).at((-0.03, 0.0352, 0.14)))
    ring = [
        (0.04, 0),
        (0.04, 0.001),
        (0.04, 0.027),
        (0.039, 0.029),
        (0.038, 0.027),
        (0.038, 0.001),
        (0.038, 0),
    ]
    stage.add(brass(0.02), lathe(ring, 64).at((0.19, 0, 0.12)))
    stage.add(plastic((0.85, 0.2, 0.01), 0.11), asset("orange").at((0.3, 0.036, -0.06)))
    stage.shoot((0.1, 0.55, 1.05), (0, 0.06, -0.02), 40)


def hair(stage: Stage) -> None:
    """A brown wig of 12,000 wavy strands on a stand, from behind, between a soft box and a rim light."""
    random = np.random.default_rng(1)
    strands, steps, head = 12_000, 12, 0.09
    roots = unit(random.normal(0, 1, (4 * strands, 3)))
    roots = roots[roots[:, 1] + 0.7 * roots[:, 2] > -0.25][:strands]
    locks = np.argmax(roots @ roots[:150].T, axis=1)
    phase, lift = random.uniform(0, 2.5, 150)[locks, None], random.uniform(1.03, 1.2, (strands, 1))
    stride = random.uniform(0.018, 0.024, 150)[locks, None] * random.uniform(0.85, 1, (strands, 1))
    point, line = head * roots, [head * roots]
    for step in range(steps):
        outwards = unit(point * [1, 0, 1] + [0, 0, 0.03])
        wave = np.cross(outwards, [0, 1, 0]) * np.sin(1.2 * step + phase) + outwards * np.cos(
            1.2 * step + phase
        )
        way = (
            [0, -1, 0] + outwards * 1.5 * 0.6**step + 0.04 * step * wave + random.normal(0, 0.06, point.shape)
        )
        point = point + stride * unit(way)
        point *= np.maximum(head * lift / np.linalg.norm(point, axis=1, keepdims=True), 1)
        line.append(point)
    curves = np.stack(line, axis=1) + np.array([0, 0.36, 0])
    text = "\n".join("".join(f"{x:.5f} {y:.5f} {z:.5f} 0.00015\n" for x, y, z in c) for c in curves.tolist())
    (stage.folder / "strands.txt").write_text(text)
    pigment = '<rgb name="sigma_a" value="0.34, 0.56, 1.1"/><float name="int_ior" value="1.55"/>'
    stage.parts.append(
        '<shape type="linearcurve"><string name="filename" value="strands.txt"/>'
        f'<bsdf type="hair">{pigment}<float name="ext_ior" value="1"/></bsdf></shape>'
    )
    stand = [(0.1, 0), (0.1, 0.015), (0.03, 0.03), (0.025, 0.15), (0.04, 0.3)]
    stage.add(matte((0.5, 0.36, 0.28)), ball(head - 0.001).at((0, 0.36, 0)), lathe(stand, 32, 2))
    stage.add(matte(0.3), box((-3, -0.1, -1.2), (3, 0, 3)), box((-3, 0, -1.3), (3, 2, -1.2)))
    stage.add(lamp((22, 21, 19)), cards((-1.1, 0.7, 0.6), (0.15, 0.45, -0.15), (0.4, 0, 0.4)))
    stage.add(lamp((50, 55, 65)), cards((0.7, 0.5, -0.8), (0.1, 0, 0.1), (0, 0.6, 0)))
    stage.even_sky(0.15)
    stage.shoot((0.35, 0.45, 1.0), (0, 0.3, 0), 36)
