"""Writes the meshes, the textures and machines.toml of examples/worksite."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import worksite_models as models
from example_assets import ASSETS, Array, clouds, noise, smoothstep, write_png
from worksite_shapes import Point, Solid, both_sides, rgb, spindle, turn, write_solids

FOLDER = ASSETS.parent / "worksite"
EXCAVATOR = (-4.5, 0, 3.2)
CYCLE, LOADS = 7, 3
DIGGING = np.arange(0, CYCLE * LOADS + 0.01, 0.25)
TIPPING = np.arange(23, 32.51, 0.5)


def eased(times: Array, keys: Sequence[tuple[float, float]]) -> Array:
    """Straight lines between the keys, with their corners rounded over half a second."""
    known, values = np.array(keys).T
    return np.asarray(
        np.mean([np.interp(times + shift, known, values) for shift in np.linspace(-0.25, 0.25, 9)], axis=0)
    )


def bearing(vectors: Array) -> Array:
    return np.degrees(np.unwrap(np.arctan2(vectors[:, 1], vectors[:, 0])))


def elbow(start: Array, end: Array, first: float, second: float) -> Array:
    """The direction of the first of two bars that join two points, bent to the left."""
    distance = np.linalg.norm(end - start, axis=1)
    opening = np.arccos((first**2 + distance**2 - second**2) / (2 * first * distance))
    return np.asarray(bearing(end - start) + np.degrees(opening))


@dataclass(frozen=True)
class Limb:
    """A part that turns about Z. Its origin and its angle at each time are in its machine's plane."""

    name: str
    times: Array
    origin: Array
    angle: Array

    def at(self, point: Point) -> Array:
        return np.asarray(self.origin + np.array([turn(point, angle) for angle in self.angle]))


def fixed(name: str, times: Array) -> Limb:
    return Limb(name, times, np.zeros((len(times), 2)), np.zeros(len(times)))


class Machines:
    """Writes each part's mesh, and gathers its table."""

    def __init__(self) -> None:
        self.text = '# Written by tools/worksite_assets.py.\ninclude = "site.toml"\n'

    def add(
        self,
        name: str,
        solids: Sequence[Solid],
        parent: str = "",
        at: Point = (0, 0, 0),
        material: str = "paint",
    ) -> None:
        if solids:
            write_solids(FOLDER / f"{name}.ply", solids)
        self.text += f"\n[objects.{name}]\n"
        self.text += f'file = "{name}.ply"\nmaterial = "{material}"\n' if solids else 'shape = "group"\n'
        self.text += f'parent = "{parent}"\n' if parent else ""
        self.text += f"position = {[round(float(x), 4) for x in at]}\n" if any(at) else ""

    def animate(self, key: str, axis: int, times: Array, values: Array) -> None:
        """The part that was added last."""
        vector = ", ".join("{:.2f}" if i == axis else "0" for i in range(3))
        rows = [
            f"{{ time = {time:g}, {key} = [{vector.format(value)}] }},"
            for time, value in zip(times, values, strict=True)
        ]
        lines = "".join(f"  {' '.join(rows[i : i + 2])}\n" for i in range(0, len(rows), 2))
        self.text += f'interpolation = "cubic"\nkeyframes = [\n{lines}]\n'

    def hinge(
        self, name: str, solids: Sequence[Solid], on: Limb, at: Point, angle: Array, material: str = "paint"
    ) -> Limb:
        self.add(name, solids, on.name, (*at, 0), material)
        self.animate("rotate", 2, on.times, angle - on.angle)
        return Limb(name, on.times, on.at(at), angle)

    def ram(
        self, name: str, limbs: tuple[Limb, Limb], pins: tuple[Point, Point], radius: float, apart: float = 0
    ) -> None:
        span = limbs[1].at(pins[1]) - limbs[0].at(pins[0])
        lengths = np.linalg.norm(span, axis=1)
        length = 0.88 * lengths.min()
        if lengths.max() > 2 * length:
            raise ValueError(f"the {name} would come apart")
        barrel, rod = (
            both_sides(part.moved(z=apart)) if apart else [part]
            for part in (models.barrel(length, radius, models.DARK), models.rod(length, 0.55 * radius))
        )
        self.hinge(f"{name}-barrel", barrel, limbs[0], pins[0], bearing(span))
        self.hinge(f"{name}-rod", rod, limbs[1], pins[1], bearing(span) + 180, "chrome")


def add_excavator(machines: Machines) -> None:
    # The time; the reach and the height of the bucket's pin; and the bucket's tilt from carrying.
    poses = [
        (0, 6.9, 2.9, 100),
        (0.7, 6.8, 1.7, 88),
        (1.6, 6.1, 1.15, 48),
        (2.2, 5.6, 1.15, 0),
        (3.0, 5.7, 3.9, 10),
    ]
    poses += [(3.8, 6.1, 3.85, 14), (4.2, 6.1, 3.95, 50), (4.9, 5.2, 4.05, 105), (5.6, 5.05, 4.1, 112)]
    cycles = [(CYCLE * load + time, *rest) for load in range(LOADS) for time, *rest in poses]
    cycles.append((CYCLE * LOADS, 6.6, 2.9, 80))
    reach, height, tilt = (eased(DIGGING, [(pose[0], pose[i]) for pose in cycles]) for i in (1, 2, 3))
    swings = [
        (CYCLE * load + time, angle)
        for load, (bank, truck) in enumerate([(160, 37), (172, 36), (148, 38)])
        for time, angle in [(0, bank), (2.5, bank), (3.9, truck), (5.6, truck)]
    ]
    machines.add("excavator", models.undercarriage(), at=EXCAVATOR)
    machines.add("house", models.house(), "excavator")
    machines.animate("rotate", 1, DIGGING, eased(DIGGING, [*swings, (CYCLE * LOADS, 170)]))
    machines.add("house-windows", models.house_windows(), "house", material="glass")

    house, wrist = fixed("house", DIGGING), np.column_stack([reach, height])
    lift = elbow(house.at(models.BOOM_FOOT), wrist, models.BOOM, models.STICK)
    boom = machines.hinge("boom", models.boom(), house, models.BOOM_FOOT, lift)
    tip = (models.BOOM, 0)
    stick = machines.hinge("stick", models.stick(), boom, tip, bearing(wrist - boom.at(tip)))
    bucket = machines.hinge("bucket", models.bucket(), stick, (models.STICK, 0), tilt)
    ear, joint = bucket.at(models.BUCKET_EAR), (models.IDLER, 0)
    lean = elbow(stick.at(models.IDLER_FOOT), ear, models.IDLER, models.LINK)
    idler = machines.hinge("idler", models.bars(models.IDLER, 0.17), stick, models.IDLER_FOOT, lean)
    machines.hinge("link", models.bars(models.LINK, 0.1), idler, joint, bearing(ear - idler.at(joint)))
    machines.ram("boom-ram", (house, boom), models.BOOM_RAM, 0.085, apart=0.33)
    machines.ram("stick-ram", (boom, stick), models.STICK_RAM, 0.09)
    machines.ram("bucket-ram", (stick, idler), (models.BUCKET_RAM, joint), 0.075)


def add_truck(machines: Machines) -> None:
    times, travel = np.array([20.3, 23.3]), np.array([0, 2.95])
    machines.add("truck", models.truck())
    machines.animate("position", 0, times, travel)
    machines.add("truck-windows", models.truck_windows(), "truck", material="glass")
    machines.add("wheels", models.wheels())
    machines.text += "hidden = true\n"
    for number, x in enumerate(models.AXLES, 1):
        machines.text += f'\n[objects.axle-{number}]\ninstance = "wheels"\nparent = "truck"\n'
        machines.text += f"position = [{x}, {models.WHEEL}, 0]\n"
        machines.animate("rotate", 2, times, -np.degrees(travel / models.WHEEL))
    chassis = fixed("truck", TIPPING)
    tilt = eased(TIPPING, [(23.5, 0), (24.8, -26), (28.5, -50), (30, -50), (32.1, 0)])
    bed = machines.hinge("bed", models.bed(), chassis, models.HINGE, tilt)
    machines.ram("hoist", (chassis, bed), models.HOIST, 0.11)


def write_terrain() -> None:
    """Level in the middle, with spoil banks beyond the fence and hills beyond those."""
    side = 90
    steps = np.sinh(np.linspace(-4.2, 4.2, side)) * 15
    x, z = np.meshgrid(steps, steps)
    distance = np.hypot(0.75 * x, z)
    rough, rolling = noise((side, side), (0.9, 0.9), 1), noise((side, side), (3, 3), 2)
    banks = (
        smoothstep(28, 36, distance)
        * smoothstep(64, 40, distance)
        * np.maximum(2.2 + rolling + 0.5 * rough, 0)
    )
    ridges = 20 + 7 * np.sin(x / 83 + 1) + 5 * np.sin(x / 37 + z / 90) + 2 * np.sin(x / 17 - z / 41)
    hills = smoothstep(70, 420, distance) * (ridges + 0.5 * rough)
    height = 0.012 * rough + (banks + hills) * smoothstep(25, -5, z - 0.5 * np.abs(x))
    grass = smoothstep(36, 60, distance + 7 * rough)[..., None]
    haze = smoothstep(90, 600, distance)[..., None]
    colors = (rgb("f4f4f4") * (1 - grass) + rgb("b4cc9c") * grass) * (1 + 0.035 * rough[..., None])
    colors = colors * (1 - haze) + rgb("b0dcff") * haze
    faces = [[i, i + side, i + side + 1, i + 1] for i in range(side * (side - 1)) if (i + 1) % side]
    terrain = Solid(np.dstack([x, height, z]).reshape(-1, 3), faces, colors.reshape(-1, 3))
    write_solids(FOLDER / "terrain.ply", [terrain], np.dstack([x, -z]).reshape(-1, 2))


def write_stones() -> None:
    random = np.random.default_rng(3)
    stones: list[Solid] = []
    for x, z, size in zip(
        random.uniform(-18, 18, 260), random.uniform(-12, 12, 260), random.uniform(0, 1, 260), strict=True
    ):
        if abs(z) < 1.6 and -5 < x < 8:
            continue
        stone = spindle((0, -0.3, 0), (0, 1, 0), [(0.8, 0), (1, 0.5), (0.5, 0.95)], "8f8373", 5)
        points = (stone.points + random.normal(0, 0.16, stone.points.shape)) * (0.04 + 0.17 * size**5)
        stones.append(Solid(points, stone.faces, stone.colors * random.uniform(0.75, 1.2)).moved(x, 0, z))
    write_solids(FOLDER / "stones.ply", stones)


def ruts() -> Array:
    """Where the ground is damp or driven on, over 48 m."""
    side = 640
    x, z = np.meshgrid(np.linspace(-24, 24, side), np.linspace(-24, 24, side))
    damp = 0.5 * smoothstep(-0.6, 2.2, clouds(side, 30, 5, 20))
    lanes = [z - 4 * smoothstep(-4, -24, x), z - 7 + 1.2 * np.sin(x * np.pi / 24)]
    lanes += [z + 3.2 + 7 * smoothstep(-2, 12, x), z - 1 - 9 * smoothstep(4, -16, x)]
    for lane, end in zip(lanes, (5, 30, 10, 2), strict=True):
        rut = smoothstep(0.3, 0.18, np.abs(np.abs(lane) - 1)) * smoothstep(end, end - 2, x)
        damp += rut * (0.3 + 0.13 * np.sin(x * 21) + 0.08 * noise((side, side), (14, 14), end))
    return np.asarray(np.round(damp * 24) / 24)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    machines = Machines()
    add_excavator(machines)
    add_truck(machines)
    (FOLDER / "machines.toml").write_text(machines.text)
    for name in ("hopper", "conveyor", "flare_stack", "yard"):
        write_solids(FOLDER / f"{name.replace('_', '-')}.ply", getattr(models, name)())
    write_terrain()
    write_stones()
    pebbles = smoothstep(1.7, 2.3, noise((256, 256), (1.1, 1.1), 30))
    soil = 0.45 + 0.06 * clouds(256, 9, 3, 31) + 0.09 * noise((256, 256), (0.6, 0.6), 35) + 0.35 * pebbles
    write_png(FOLDER / "soil.png", soil, ("6b5f52", "c2b4a2", "ffffff"))
    grime = smoothstep(-1.5, 6, clouds(256, 20, 5, 40) + 0.4 * noise((256, 256), (12, 1), 46))
    write_png(FOLDER / "grime.png", grime, ("ffffff", "d2c6b4", "8c7a64"))
    write_png(FOLDER / "ruts.png", ruts())


if __name__ == "__main__":
    main()
