"""The machines and the plant of examples/worksite.toml. Lengths are in metres, with +Y up."""

import numpy as np
from example_assets import Array, rounded
from worksite_shapes import Solid, both_sides, box, inset, loft, pin, pipe, plate, rail, slab, spindle

YELLOW, ORANGE, WHITE, BLUE, GREEN = "f0a808", "d9480f", "e8e6e0", "1f4f86", "2f6b52"
DARK, STEEL, WORN, RUBBER, MUDDY, LAMP = "2b2b2d", "8d9094", "5c5650", "232120", "4d443a", "fff6dc"

# The excavator faces +X. Each part of its arm lies along +X from its pin.
BOOM, STICK, IDLER, LINK = 5.2, 2.6, 0.58, 0.54
BOOM_FOOT, IDLER_FOOT, BUCKET_EAR = (0.25, 1.6), (STICK - 0.42, 0.0), (0.37, -0.1)
BOOM_RAM = ((0.95, 1.15), (2.05, 0.82))  # On the house, and on the boom.
STICK_RAM = ((2.35, 1.3), (-0.68, 0.26))  # On the boom, and on the stick.
BUCKET_RAM = (0.25, 0.55)  # On the stick.

# The truck faces -X. Its bed is placed from its hinge.
HINGE, WHEEL = (1.6, 1.3), 0.53
AXLES = (-3.15, -0.2, 1.0)
HOIST = ((0.5, 0.9), (-2.5, -0.02))  # On the chassis, and on the bed.

BELT = [(-0.9, 0.2), (1.5, 0.2), (2.3, 0.36), (9.0, 3.0)]  # From the middle of the hopper, along +X.


def track() -> list[Solid]:
    """Shoes around an idler and a sprocket."""
    reach, radius, shoes = 1.5, 0.39, 46
    half = 2 * reach + np.pi * radius
    parts: list[Solid] = []
    for distance in np.arange(shoes // 2) * 2 * half / shoes:
        bend = np.degrees(max(distance - 2 * reach, 0) / radius)
        for piece in (
            box((-0.085, -0.03, 0.75), (0.085, 0, 1.3), MUDDY),
            box((0.03, -0.065, 0.75), (0.06, -0.03, 1.3), WORN),
        ):
            shoe = piece.moved(y=-radius).turned(bend).moved(x=min(distance, 2 * reach) - reach)
            parts += [shoe.moved(y=0.44), shoe.turned(180).moved(y=0.44)]
    hub = [(0.34, 0), (0.34, 0.3), (0.24, 0.3), (0.2, 0.38), (0.08, 0.4)]
    parts += [spindle((x, 0.44, 0.85), (0, 0, 1), hub, DARK) for x in (-reach, reach)]
    parts += [pipe((x, 0.17, 0.85), (x, 0.17, 1.22), 0.11, WORN) for x in np.linspace(-1, 1, 6)]
    parts += [pipe((x, 0.74, 0.9), (x, 0.74, 1.2), 0.08, WORN) for x in (-0.5, 0.5)]
    return [*parts, box((-1.25, 0.24, 0.82), (1.25, 0.6, 1.24), DARK, 0.05)]


def undercarriage() -> list[Solid]:
    middle = [
        box((-0.8, 0.38, -0.85), (0.8, 0.8, 0.85), DARK, 0.08),
        pipe((0, 0.8, 0), (0, 1, 0), 0.62, DARK, 24),
    ]
    return [*both_sides(*track()), *middle]


CAB = [(-0.25, 1.15), (1.4, 1.15), (1.46, 1.75), (1.2, 2.72), (1.05, 2.82), (-0.15, 2.82), (-0.25, 2.72)]


def house() -> list[Solid]:
    angle = np.radians(np.linspace(-38, 38, 11))
    tail = [
        (-1.5, 1.24),
        (-1.5, -1.24),
        *zip(-2.25 * np.cos(angle) ** 0.6, 2.01 * np.sin(angle), strict=True),
    ]
    levels = [(0.06, 0.98), (0, 1.06), (0, 1.85), (0.05, 1.98), (0.16, 2.04)]
    rings = [[(x, y, z) for x, z in inset(tail[::-1], by)] for by, y in levels]
    waist = [(x, 1.3, z) for x, _, z in rings[1]]
    parts = [
        loft([*rings[:2], waist], DARK),
        loft([waist, *rings[2:]], YELLOW),
        box((-1.5, 0.98, -1.25), (1.35, 1.16, 1.25), DARK, 0.03),
        box((-1.49, 1.16, -1.22), (-0.3, 2.02, 1.22), YELLOW, 0.07),
        box((-1.45, 2, -0.75), (-0.5, 2.2, 0.7), DARK, 0.08),
        slab([(-0.29, 1.16), (1.25, 1.16), (1.25, 1.5), (0.6, 1.88), (-0.29, 1.88)], 0.5, 1.22, YELLOW, 0.05),
        slab(CAB, -1.25, -0.36, DARK, 0.04),
        box((-0.2, 2.81, -1.22), (1.12, 2.88, -0.39), YELLOW, 0.025),
        box((-0.2, 1.19, -1.265), (1.34, 1.62, -1.2), YELLOW, 0.015),
        pipe((-1.0, 2.2, 0.45), (-1.0, 2.75, 0.45), 0.06, WORN),
        pipe((-0.7, 2.2, -0.4), (-0.7, 2.45, -0.4), 0.1, DARK),
        pipe((0, 2.88, -1.05), (0, 3.03, -1.05), 0.06, ORANGE),
        *rail([(1.2, 1.5, 1.15), (0.65, 2.35, 1.15), (-1.3, 2.45, 1.15), (-1.3, 2, 1.15)], 0.018, DARK),
        *rail([(-0.2, 1.88, 1.15), (-0.2, 2.4, 1.15)], 0.018, DARK),
        *(box((1.1, 2.8, z), (1.2, 2.92, z + 0.16), LAMP) for z in (-1.2, -0.6)),
    ]
    louvres = [box((-1.3, y, 1.21), (-0.55, y + 0.04, 1.235), DARK) for y in np.arange(1.42, 1.86, 0.08)]
    return parts + both_sides(
        *louvres, slab([(-0.3, 1.16), (1.1, 1.16), (0.35, 1.78), (0.1, 1.78)], 0.24, 0.3, YELLOW)
    )


def house_windows() -> list[Solid]:
    panes = [
        [(0.42, 1.68), (1.37, 1.68), (1.13, 2.68), (0.42, 2.68)],
        [(-0.16, 1.85), (0.33, 1.68), (0.33, 2.68), (-0.16, 2.68)],
    ]
    front = [(1.3, 1.25), (1.422, 1.25), (1.472, 1.75), (1.222, 2.69), (1.1, 2.69)]
    return [
        *(slab(pane, -1.258, -0.352, DARK) for pane in panes),
        slab(front, -1.17, -0.44, DARK),
        box((-0.26, 2.1, -1.15), (0, 2.65, -0.46), DARK),
    ]


def boom() -> list[Solid]:
    below = rounded([(-0.05, -0.17), (1.5, 0.4), (2.3, 0.62), (3.2, 0.4), (BOOM + 0.05, -0.13)], 2)
    above = rounded([(BOOM + 0.1, 0.13), (3.2, 0.98), (2.2, 1.3), (1.3, 0.9), (-0.15, 0.13)], 2)
    hose = [(x, y + 0.04, 0.13) for x, y in above[3:]]
    lug = slab([(1.95, 1.05), (2.75, 1.0), (2.42, 1.38), (2.28, 1.38)], 0.09, 0.13, YELLOW)
    return [
        slab(np.vstack([below, above]), -0.21, 0.21, YELLOW, 0.025),
        *(
            pin(at, radius, width, WORN)
            for at, radius, width in [((0, 0), 0.12, 0.32), ((BOOM, 0), 0.1, 0.26), (BOOM_RAM[1], 0.06, 0.42)]
        ),
        *both_sides(lug, *rail(hose, 0.02, RUBBER)),
    ]


def stick() -> list[Solid]:
    outline = [
        (-0.78, 0.2),
        (-0.1, -0.17),
        (0.5, -0.2),
        (STICK + 0.08, -0.1),
        (STICK + 0.08, 0.1),
        (0.2, 0.42),
        (-0.72, 0.36),
    ]
    lug = slab([(0, 0.35), (0.6, 0.3), (0.32, 0.63), (0.18, 0.63)], 0.08, 0.11, YELLOW)
    pins = [pin(at, 0.07, 0.24, WORN) for at in ((STICK, 0), IDLER_FOOT, STICK_RAM[1])]
    return [slab(outline, -0.15, 0.15, YELLOW, 0.02), *both_sides(lug), *pins]


def bucket() -> list[Solid]:
    """As it carries: open to +Y, with its teeth towards -X."""
    shell = rounded(
        [(-1.12, -0.14), (-0.72, -0.72), (-0.3, -0.95), (0.08, -0.7), (0.1, -0.35), (-0.02, -0.13)], 2
    )
    tooth = [(-1.3, 0.03), (-1.1, -0.26), (-1.02, -0.19)]
    ear = [(-0.1, -0.13), (0.1, -0.55), (0.46, -0.16), (0.42, -0.02), (0, 0.1), (-0.1, 0.04)]
    teeth = [slab(tooth, z - 0.045, z + 0.045, STEEL) for z in np.linspace(-0.48, 0.48, 5)]
    sides = both_sides(slab(shell, 0.52, 0.55, WORN), slab(ear, 0.16, 0.2, WORN))
    return [plate(shell, 0.03, 0.55, WORN), *sides, *teeth, pin(BUCKET_EAR, 0.05, 0.24, DARK)]


def bars(length: float, apart: float) -> list[Solid]:
    return [
        *both_sides(box((-0.06, -0.05, apart), (length + 0.06, 0.05, apart + 0.04), YELLOW, 0.015)),
        pin((length, 0), 0.045, apart + 0.06, WORN),
    ]


def barrel(length: float, radius: float, color: str) -> Solid:
    profile = [(0.6, -0.08), (1, 0.1), (1, length - 0.12), (1.18, length - 0.12), (1.18, length)]
    return spindle((0, 0, 0), (1, 0, 0), [(radius * r, x) for r, x in profile], color)


def rod(length: float, radius: float) -> Solid:
    return spindle(
        (0, 0, 0),
        (1, 0, 0),
        [(1.6 * radius, -0.08), (1.6 * radius, 0.1), (radius, 0.14), (radius, length)],
        WHITE,
    )


def wheels() -> list[Solid]:
    """One axle's."""
    tyre = [
        (0.3, 0),
        (0.46, 0),
        (WHEEL - 0.02, 0.06),
        (WHEEL - 0.02, 0.36),
        (0.46, 0.42),
        (0.31, 0.42),
        (0.29, 0.34),
    ]
    hub = [(0.3, 0), (0.3, 0.38), (0.26, 0.35), (0.14, 0.37), (0.12, 0.45), (0.05, 0.46)]
    tread = [
        box((-0.045, 0.46, 0.8 + 0.22 * (i % 2)), (0.045, WHEEL, 1 + 0.22 * (i % 2)), MUDDY).turned(i * 9)
        for i in range(40)
    ]
    nuts = [pipe((0.19, 0, 1.1), (0.19, 0, 1.19), 0.018, DARK, 6).turned(i * 45) for i in range(8)]
    wheel = [
        spindle((0, 0, 0.8), (0, 0, 1), tyre, RUBBER, 28),
        spindle((0, 0, 0.8), (0, 0, 1), hub, STEEL),
        *tread,
        *nuts,
    ]
    return [*both_sides(*wheel), pin((0, 0), 0.1, 0.8, DARK)]


def truck() -> list[Solid]:
    arch = [
        (AXLES[0] + 0.66 * np.cos(a), 0.55 + 0.66 * np.sin(a)) for a in np.radians(np.linspace(160, 20, 8))
    ]
    cab = [
        (-4.2, 0.78),
        *arch,
        (-2.3, 0.78),
        (-2.3, 2.68),
        (-2.42, 2.8),
        (-3.85, 2.8),
        (-4.02, 2.68),
        (-4.2, 1.85),
    ]
    side = [
        box((-4, 0.72, 0.36), (1.65, 1.0, 0.48), DARK),
        box((-1.9, 1, 0.36), (1.7, 1.2, 0.46), DARK),
        plate(arch[::-1], 0.05, 0.2, DARK).moved(y=-0.045, z=1.03),
        plate([(1.62, 0.95), (1.45, 1.14), (-0.65, 1.14), (-0.85, 0.9)], 0.025, 0.24, DARK).moved(z=1),
        spindle((-2.1, 0.72, 0.86), (1, 0, 0), [(0.22, 0), (0.28, 0.05), (0.28, 1.05), (0.22, 1.1)], STEEL),
        box((-4.31, 0.62, 0.72), (-4.2, 0.78, 1.05), LAMP),
        box((-4.05, 1.95, 1.36), (-3.98, 2.42, 1.54), DARK, 0.02),
        *rail(
            [(-3.95, 2.6, 1.15), (-4.01, 2.5, 1.45), (-4.01, 1.85, 1.45), (-4.05, 1.75, 1.15)], 0.014, DARK
        ),
        box((-2.88, 1.3, 1.16), (-2.865, 2.65, 1.184), DARK),
        box((-3.12, 1.62, 1.16), (-2.95, 1.67, 1.2), DARK),
        box((-4.15, 1.4, 1.16), (-2.34, 1.52, 1.183), ORANGE),
    ]
    return [
        slab(cab, -1.18, 1.18, WHITE, 0.07),
        box((-4.3, 0.48, -1.2), (-3.8, 0.88, 1.2), DARK, 0.05),
        box((-4.12, 2.62, -1.05), (-3.9, 2.7, 1.05), DARK),
        *(box((-4.225, y, -0.78), (-4.1, y + 0.085, 0.78), DARK) for y in np.arange(1, 1.6, 0.13)),
        pipe((-2.14, 1, 1.05), (-2.14, 2.4, 1.05), 0.11, STEEL),
        pipe((-2.14, 2.4, 1.05), (-2.14, 3.1, 1.05), 0.055, WORN),
        pipe((-3.3, 2.8, 0.8), (-3.3, 2.95, 0.8), 0.07, ORANGE),
        pin(HINGE, 0.09, 0.6, DARK),
        pin(HOIST[0], 0.08, 0.4, DARK),
        *both_sides(*side),
    ]


def truck_windows() -> list[Solid]:
    door = [(-4.02, 1.78), (-2.98, 1.9), (-2.98, 2.58), (-3.88, 2.58)]
    screen = [(-4.212, 1.87), (-4.1, 1.87), (-3.95, 2.6), (-4.052, 2.6)]
    return [slab(door, -1.188, 1.188, DARK), slab(screen, -1.05, 1.05, DARK)]


def bed() -> list[Solid]:
    """Its tail is open, and rises a little."""
    floor = [(-3.45, 1.35), (-3.3, 0.14), (-0.35, 0.14), (0.4, 0.32)]
    wall = [(-3.3, 0.1), (-0.35, 0.1), (0.4, 0.29), (0.4, 0.42), (-0.15, 0.82), (-3.39, 0.82)]
    ribs = [box((x, 0.06, 1.12), (x + 0.13, 0.76, 1.19), ORANGE) for x in np.linspace(-3.25, -0.5, 5)]
    frame = [
        box((-3.42, 0.74, 1.08), (-0.12, 0.86, 1.21), ORANGE, 0.02),
        box((-3.3, -0.08, 0.34), (0.1, 0.09, 0.48), DARK),
    ]
    bearers = [box((x, 0.01, -1.15), (x + 0.13, 0.1, 1.15), ORANGE) for x in np.linspace(-3.25, -0.5, 5)]
    return [
        plate(floor, 0.06, 1.1, ORANGE),
        *bearers,
        *both_sides(slab(wall, 1.08, 1.13, ORANGE), *ribs, *frame),
    ]


def hopper() -> list[Solid]:
    def ring(x: float, y: float, z: float) -> list[tuple[float, float, float]]:
        return [(-x, y, -z), (-x, y, z), (x, y, z), (x, y, -z)]

    shell = [ring(0.75, 0.46, 0.7), ring(1.25, 0.82, 1.55), ring(1.25, 0.95, 1.55), ring(1.19, 0.95, 1.49)]
    shell += [ring(1.17, 0.84, 1.47), ring(0.72, 0.5, 0.67)]
    legs = [box((x, 0, 1.4), (x + 0.1, 0.85, 1.5), DARK) for x in (-1.2, -0.05, 1.1)]
    return [loft(shell, GREEN), *both_sides(*legs)]


def conveyor() -> list[Solid]:
    path = np.array(BELT)
    start, end = path[2], path[3]

    def along(share: float, down: float, z: float) -> Array:
        return np.array([*(start + (end - start) * share - [0, down]), z])

    shares = np.linspace(0, 1, 13)
    side = [
        plate(path - [0, 0.05], 0.14, 0.03, GREEN).moved(z=0.62),
        pipe(along(0.08, 0.55, 0.62), along(0.94, 0.6, 0.62), 0.035, GREEN, 4),
        *rail(
            [along(share, 0.58 if i % 2 else 0.15, 0.62) for i, share in enumerate(shares)], 0.025, GREEN, 4
        ),
        *rail([along(0.36, 0.55, 0.62), (5.6, 0.35, 1.1), along(0.72, 0.58, 0.62)], 0.05, GREEN),
        spindle((5.6, 0.35, 1.1), (0, 0, 1), [(0.28, 0), (0.35, 0.04), (0.35, 0.2), (0.28, 0.24)], RUBBER),
        *(pipe(along(share, 0.05, 0.5), along(share, -0.05, 0.66), 0.04, ORANGE, 8) for share in shares),
    ]
    return [
        plate(path - [0, 0.002], 0.02, 0.58, RUBBER),
        plate(path - [0, 0.26], 0.02, 0.55, RUBBER),
        pin(end - [0, 0.145], 0.14, 0.68, DARK),
        pipe(along(0.98, 0.15, -1.1), along(0.98, 0.15, -0.66), 0.17, BLUE),
        pin((5.6, 0.35), 0.05, 1.1, DARK),
        *both_sides(*side),
    ]


def flare_stack() -> list[Solid]:
    """Its mouth is 8 m up, and its drum and pipes lie towards +X."""
    levels = np.linspace(0, 6.2, 6)

    def corner(i: int, y: float) -> Array:
        reach, angle = 1.15 - 0.1 * y, np.pi / 2 * i + np.pi / 4
        return np.array([reach * np.cos(angle), y, reach * np.sin(angle)])

    parts = [pipe((0, y, 0), (0, y + 1, 0), 0.17, ORANGE if y % 2 else WHITE, 16) for y in range(7)]
    parts.append(
        spindle(
            (0, 7, 0),
            (0, 1, 0),
            [(0.2, 0), (0.17, 0.05), (0.17, 0.5), (0.24, 0.62), (0.24, 0.98), (0.19, 0.98)],
            DARK,
        )
    )
    for i in range(4):
        parts.append(pipe(corner(i, 0), corner(i, 6.2), 0.045, STEEL, 6))
        parts += rail([corner(i + n % 2, y) for n, y in enumerate(levels)], 0.025, STEEL, 4)
        parts += [pipe(corner(i, y), corner(i + 1, y), 0.025, STEEL, 4) for y in levels[1:]]
    circle = [(0.85 * np.cos(a), 0.85 * np.sin(a)) for a in np.linspace(0, 2 * np.pi, 11)]
    parts += [pipe((x, 6.2, z), (x, 7.1, z), 0.016, YELLOW, 4) for x, z in circle[1:]]
    for y in (6.65, 7.1):
        parts += rail([(x, y, z) for x, z in circle], 0.018, YELLOW, 4)
    drum = [(0.2, 0), (0.6, 0.14), (0.8, 0.45), (0.8, 3.55), (0.6, 3.86), (0.2, 4)]
    return [
        *parts,
        pipe((0, 6.16, 0), (0, 6.22, 0), 0.88, WORN, 10),
        box((-1.2, -0.2, -1.2), (1.2, 0.15, 1.2), "a8a49c", 0.03),
        spindle((2.4, 1.2, 0), (1, 0, 0), drum, WHITE, 28),
        *(box((x, -0.1, -0.6), (x + 0.3, 0.7, 0.6), "a8a49c") for x in (3.1, 5.4)),
        *rail([(0, 2.6, 0), (3.4, 2.6, 0), (3.4, 1.9, 0)], 0.1, STEEL, 10),
        *rail([(5.5, 1.9, 0), (5.5, 2.3, 0), (7, 2.3, 0), (7, 0.4, 0), (30, 0.4, -4)], 0.1, STEEL, 10),
    ]


def yard() -> list[Solid]:
    """A cabin, a stack of pipes, a fence and cones, in world space."""
    cabin = [box((-3, 0.15, -1.2), (3, 2.6, 1.2), BLUE), box((-3.08, 2.6, -1.28), (3.08, 2.7, 1.28), WHITE)]
    cabin += [box((x, 0.2, 1.2), (x + 0.1, 2.6, 1.23), BLUE) for x in np.arange(-2.95, 3, 0.3)]
    for x in (-2.3, -0.6):
        cabin += [
            box((x, 1.2, 1.2), (x + 1.2, 2.15, 1.25), WHITE),
            box((x + 0.07, 1.27, 1.2), (x + 1.13, 2.08, 1.26), DARK),
        ]
    cabin.append(box((1.4, 0.25, 1.2), (2.3, 2.25, 1.26), WHITE))
    parts = [part.turned(14, 1).moved(-11, 0, -15) for part in cabin]
    bore = [(0.3, 1.2), (0.3, 0), (0.38, 0), (0.38, 2.5)]
    for row, count in enumerate((4, 3, 2)):
        for i in range(count):
            parts.append(
                spindle((0.78 * (i + row / 2), 0.36 + 0.66 * row, 0), (0, 0, -1), bore, "b0aca4")
                .turned(-20, 1)
                .moved(-4.5, 0, -13)
            )
    for x in np.arange(-30, 32, 2.5):
        parts.append(box((x, -0.3, -20), (x + 0.08, 2.1, -19.92), WORN))
        parts.append(
            box((x + 0.1, 0.05, -20), (x + 2.48, 2, -19.97), "c9cbc8" if round(x / 2.5) % 4 else GREEN)
        )
    for x, z in [(-5.5, 7.6), (-2.5, 7.2), (0.4, 6.2), (3.2, 5), (6, 4.1), (8.8, 3)]:
        parts.append(box((x - 0.19, -0.03, z - 0.19), (x + 0.19, 0.04, z + 0.19), RUBBER))
        parts.append(spindle((x, 0.04, z), (0, 1, 0), [(0.14, 0), (0.025, 0.66)], ORANGE, 12))
        parts.append(spindle((x, 0.04, z), (0, 1, 0), [(0.093, 0.29), (0.063, 0.46)], WHITE, 12))
    return parts
