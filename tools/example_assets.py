"""Writes the meshes and textures of examples/assets. Lengths are in metres, with +Y up."""

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Outline = Sequence[tuple[float, ...]]

ASSETS = Path(__file__).resolve().parent.parent / "examples" / "assets"


# A patch is a grid of points, shaped (v, u, 3). Its front is the side that du x dv points to.


def unit(vectors: Array) -> Array:
    return vectors / np.asarray(np.linalg.norm(vectors, axis=-1, keepdims=True))


def normals(patch: Array) -> Array:
    du, dv = np.gradient(patch, axis=1), np.gradient(patch, axis=0)
    if np.allclose(patch[:, 0], patch[:, -1]):  # Both sides of a seam must shade alike.
        du[:, 0] = du[:, -1] = patch[:, 1] - patch[:, -2]
    return unit(np.cross(du, dv))


def write_ply(name: str, *patches: Array) -> None:
    vertices: list[Array] = []
    faces: list[bytes] = []
    for patch in patches:
        rows, columns, _ = patch.shape
        first = sum(map(len, vertices))
        for row, column in np.ndindex(rows - 1, columns - 1):
            i = first + row * columns + column
            faces.append(struct.pack("<B4H", 4, i, i + 1, i + columns + 1, i + columns))
        u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
        vertices.append(np.dstack([patch, normals(patch), u, v]).reshape(-1, 8))
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {sum(map(len, vertices))}",
        *(f"property float {key}" for key in ("x", "y", "z", "nx", "ny", "nz", "u", "v")),
        f"element face {len(faces)}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    body = np.concatenate(vertices).astype("<f4").tobytes() + b"".join(faces)
    (ASSETS / name).write_bytes("\n".join(header).encode() + body)


def rounded(outline: Outline, passes: int) -> Array:
    """Cuts corners towards a quadratic B-spline: the closer the points, the tighter the bevel."""
    points = np.array(outline, dtype=np.float64)
    for _ in range(passes):
        a, b = points[:-1], points[1:]
        cuts = np.stack([3 * a + b, a + 3 * b], axis=1).reshape(-1, points.shape[1]) / 4
        points = np.vstack([points[0], cuts[1:-1], points[-1]])
    return points


def lathe(outline: Outline, sides: int, passes: int = 2) -> Array:
    """Turns (radius, height) in millimetres about Y. Go out along the bottom and up the outside."""
    radius, height = rounded(outline, passes).T[:, :, None] / 1000
    radius = np.maximum(radius, 1e-6)  # A ring of no size would have no normals.
    angle = np.linspace(-np.pi, np.pi, sides + 1)
    return np.dstack([radius * np.sin(angle), height * np.ones_like(angle), radius * np.cos(angle)])


def tube(path: Array, radius: Array, sides: int) -> Array:
    """The path must never run along Z."""
    tangent = unit(np.gradient(path, axis=0))
    x = unit(np.cross(tangent, [0, 0, 1]))
    y = np.cross(tangent, x)
    angle = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    ring: Array = x[:, None] * np.cos(angle) + y[:, None] * np.sin(angle)
    return path[:, None] + radius[:, None, None] * ring


def smoothstep(low: float, high: float, x: Array) -> Array:
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def noise(shape: tuple[int, int], grain: tuple[float, float], seed: int) -> Array:
    """Tiling noise of unit variance, blurred over `grain` cells along each axis."""
    fy, fx = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    blur = np.exp(-2 * np.pi**2 * ((fy * grain[0]) ** 2 + (fx * grain[1]) ** 2))
    field = np.fft.irfft2(np.fft.rfft2(np.random.default_rng(seed).normal(size=shape)) * blur)
    return np.asarray((field - field.mean()) / field.std())


def clouds(size: int, grain: float, octaves: int, seed: int) -> Array:
    layers = [noise((size, size), (grain / 2**i,) * 2, seed + i) * 0.6**i for i in range(octaves)]
    return np.asarray(np.sum(layers, axis=0))


# fmt: off
VASE = [(0, 0), (30, 0), (36, 0), (36, 6), (38, 9), (60, 30), (78, 70), (80, 110), (64, 150), (34, 176),
        (20, 190), (19, 208), (26, 218), (27, 222), (22, 222), (15, 209), (15, 188), (30, 168), (0, 150)]
CARAFE = [(0, 0), (40, 0), (56, 0), (63, 10), (66, 40), (56, 80), (28, 122), (16, 155), (15, 205), (22, 224),
          (24, 229), (19, 229), (12, 206), (13, 155), (25, 120), (52, 79), (61, 44), (54, 22), (30, 16),
          (0, 16)]
TUMBLER = [(0, 0), (24, 0), (29, 0), (30, 4), (35, 30), (36, 55), (34, 71), (34, 74), (31.5, 74), (31.5, 71),
           (33, 55), (31, 30), (22, 17), (0, 16)]
BOWL = [(0, 0), (42, 0), (46, 0), (46, 4), (40, 6), (22, 12), (14, 24), (18, 36), (55, 42), (92, 62),
        (110, 92), (112, 99), (112, 102), (108, 102), (108, 99), (106, 92), (89, 65), (54, 46), (0, 42)]
ORANGE = [(0, -32), (10, -33), (26, -27), (37, -10), (37, 10), (27, 27), (12, 33), (4, 32), (2, 30), (0, 30)]
HALF_ORANGE = [(0, -33), (10, -33), (26, -27), (36, -12), (36, -1), (36, 0), (34, 0)]
TABLE = [(-0.04, -0.05), (-0.04, -0.008), (-0.04, 0), (-0.032, 0), (-0.008, 0), (0, 0), (0, -0.008),
         (0, -0.7)]
# fmt: on


def fluted_vase() -> Array:
    flutes, sides = 28, 224
    patch = lathe(VASE, sides)
    height = patch[..., 1]
    depth = 0.045 * smoothstep(0.008, 0.04, height) * smoothstep(0.19, 0.15, height)
    groove = np.abs(np.sin(np.linspace(0, np.pi * flutes, sides + 1)))
    patch[..., ::2] *= (1 - depth * groove)[..., None]
    return patch


def leaf(base: Array, direction: Array, facing: Array, length: float) -> Array:
    across, along = np.meshgrid(np.linspace(-1, 1, 5), np.linspace(0, 1, 11))
    side = unit(np.cross(direction, facing))
    width = across * (0.008 + 0.13 * np.sin(np.pi * along**1.15))
    curl = 0.35 * np.abs(width) - 0.22 * along**2
    frame = np.array([side, direction, np.cross(side, direction)])
    return np.asarray(base + length * (np.dstack([width, along, curl]) @ frame))


def olive_branch() -> list[Array]:
    """Rises from the origin and bows towards -X, with leaves in pairs."""
    rng = np.random.default_rng(4)
    knots = [(0, 0, 0), (0, 0.06, 0), (-0.04, 0.13, 0.01), (-0.13, 0.18, 0), (-0.25, 0.19, 0.02)]
    path = rounded(knots, 4)
    tangents = unit(np.gradient(path, axis=0))
    patches = [tube(path, np.linspace(0.002, 0.0007, len(path)), 6)]
    for node in (18, 24, 29, 33, 37, 41, 44, 47, 48, 49):
        for side in (-1, 1):
            outward = side * np.cross(tangents[node], [0, 0, 1])
            direction = unit(tangents[node] + 0.7 * outward + rng.normal(0, 0.25, 3))
            facing = np.array([-0.3, 0.3, 1]) + rng.normal(0, 0.45, 3)
            patches.append(leaf(path[node], direction, facing, rng.uniform(0.04, 0.062)))
    return patches


def extrude(outline: Outline, rows: int, width: ArrayLike) -> Array:
    """Sweeps (y, z) along X, in rows of equal length so that a texture is not stretched."""
    points = rounded(outline, 4)
    distance = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
    y, z = (np.interp(np.linspace(0, distance[-1], rows), distance, c)[:, None] for c in points.T)
    return np.dstack(np.broadcast_arrays(width, y, z))


def draped_cloth() -> Array:
    """Lies on y = 0 and falls over an edge at z = 0, gathering into folds."""
    shape = (80, 100)
    across, along = np.meshgrid(np.linspace(-1, 1, shape[1]), np.linspace(0, 1, shape[0]))
    knots = [(-0.15, 0.008), (-0.08, 0.006), (-0.02, 0.004), (0.002, 0.004), (0.002, -0.02), (0.001, -0.3)]
    patch = extrude(knots, shape[0], across * (0.11 + 0.05 * along) + 0.12 * (along - 0.35))
    phase = 10 * across + 9 * along * across + 1.1 * noise(shape, (22, 9), 3)
    height = (0.5 + 0.5 * np.sin(phase)) ** 2 * (0.004 + 0.022 * smoothstep(0.6, 0, along))
    patch += normals(patch) * height[..., None]
    return patch


# A texture is an array of values from 0 to 1, which a ramp of sRGB colours may tint.


def write_png(name: str | Path, values: Array, ramp: Sequence[str] = ("000000", "ffffff")) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    def to_bytes(array: ArrayLike) -> bytes:
        return np.rint(array).astype(np.uint8).tobytes()

    stops = np.array([list(bytes.fromhex(color)) for color in ramp])
    palette = [np.interp(np.linspace(0, len(ramp) - 1, 256), range(len(ramp)), c) for c in stops.T]
    rows = np.pad(np.clip(values, 0, 1) * 255, ((0, 0), (1, 0)))  # Each row starts with filter type 0.
    (ASSETS / name).write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">2I5B", values.shape[1], values.shape[0], 8, 3, 0, 0, 0))
        + chunk(b"PLTE", to_bytes(np.transpose(palette)))
        + chunk(b"IDAT", zlib.compress(to_bytes(rows), 9))
        + chunk(b"IEND", b"")
    )


def walnut() -> Array:
    shape = (512, 768)
    years = np.linspace(0, 22, shape[0])[:, None] + 1.5 * noise(shape, (30, 110), 1)
    rings = (years + 0.08 * noise(shape, (2, 10), 2)) % 1
    pores = smoothstep(0.8, 2.2, noise(shape, (0.5, 5), 3))
    return 0.68 - 0.3 * rings**2 - 0.25 * pores + 0.09 * noise(shape, (5, 120), 4)


def orange_flesh() -> Array:
    """From the juice at 0 to the pith at 0.75 and the zest at 1."""
    size, segments = 256, 10
    x, y = np.meshgrid(np.linspace(-1, 1, size), np.linspace(-1, 1, size))
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    to_wall = radius * np.abs(np.sin(segments / 2 * (angle + 0.08 * np.sin(3 * angle)))) * 2 / segments
    inside = smoothstep(0.003, 0.022, to_wall) * smoothstep(0.88, 0.82, radius + 0.004 / (to_wall + 0.03))
    juice = 0.2 + 0.09 * noise((size, size), (2, 2), 5)
    return 0.75 + inside * (juice - 0.75) + 0.25 * smoothstep(0.9, 0.97, radius)


def linen() -> Array:
    return 0.5 + 0.11 * (noise((256, 256), (0.6, 9), 6) + noise((256, 256), (9, 0.6), 7))


def main() -> None:
    ASSETS.mkdir(parents=True, exist_ok=True)
    write_ply("vase.ply", fluted_vase())
    write_ply("carafe.ply", lathe(CARAFE, 64))
    write_ply("tumbler.ply", lathe(TUMBLER, 48))
    write_ply("bowl.ply", lathe(BOWL, 72))
    write_ply("orange.ply", lathe(ORANGE, 40))
    write_ply("half-orange.ply", lathe(HALF_ORANGE, 40))
    write_ply("branch.ply", *olive_branch())
    write_ply("cloth.ply", draped_cloth())
    write_ply("table.ply", extrude(TABLE, 400, [-0.9, 0.9]))
    write_png("walnut.png", walnut(), ("1c110b", "432a1a", "7a5436"))
    write_png("flesh.png", orange_flesh(), ("e86a00", "f8920f", "fbbd55", "fdeec8", "f08a10"))
    write_png("plaster.png", 0.5 + 0.1 * clouds(512, 24, 6, 10), ("a8a8a8", "ffffff"))
    write_png("peel.png", 0.5 + 0.16 * noise((128, 256), (1, 1), 8))
    write_png("linen.png", linen(), ("b8b8b8", "ffffff"))


if __name__ == "__main__":
    main()
