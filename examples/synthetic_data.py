"""A data set of shapes on a table: pictures, depth, normals, masks and COCO annotations.

./run python examples/synthetic_data.py data --count 100 --maps ~/hdris
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lambent

CATEGORIES = ("sphere", "cube", "cone")


def cone(sides: int = 48) -> dict[str, object]:
    """From -1 to 1, as the built-in shapes are."""
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rim = np.stack([np.cos(angle), np.full(sides, -1), -np.sin(angle)], axis=-1)
    this, following = np.arange(sides), np.roll(np.arange(sides), -1)
    side = np.stack([this, following, np.full(sides, sides)], axis=-1)
    base = np.stack([following, this, np.full(sides, sides + 1)], axis=-1)
    return {"vertices": np.vstack([rim, [0, 1, 0], [0, -1, 0]]), "faces": np.vstack([side, base])}


def random_sky(random: np.random.Generator) -> NDArray[Any]:
    """For want of captured maps: a tinted gradient with one bright window."""
    sky = np.linspace(0.9, 0.1, 32)[:, None, None] * random.uniform(0.5, 1, 3) * np.ones((1, 64, 1))
    row, column = random.integers(3, 11), random.integers(0, 60)
    sky[row : row + 3, column : column + 4] = random.uniform(30, 50, 3)
    return np.asarray(sky)


def scatter(scene: lambent.Scene, random: np.random.Generator) -> dict[str, int]:
    """Puts shapes on the table, clear of one another. Returns the category of each, by name."""
    categories = {}
    cells = random.choice(16, random.integers(3, 9), replace=False)
    spots = (
        np.stack([cells % 4, cells // 4], axis=-1) - 1.5 + random.uniform(-0.1, 0.1, (len(cells), 2))
    ) * 0.3
    table = scene.cast(np.insert(spots, 1, 5, axis=-1), (0, -1, 0))
    for i, position in enumerate(table.position):
        category, size = int(random.integers(len(CATEGORIES))), random.uniform(0.05, 0.085)
        scene.objects.add(
            f"item{i}",
            instance=CATEGORIES[category],
            position=position + np.array([0, size, 0]),
            rotate=(0, random.uniform(0, 360), 0),
            scale=size,
            material={
                "type": "openpbr",
                "base_color": random.uniform(0.03, 0.9, 3),
                "base_metalness": int(random.random() < 0.25),
                "specular_roughness": random.uniform(0.1, 0.6),
            },
        )
        categories[f"item{i}"] = category + 1
    return categories


def annotation(mask: NDArray[np.bool_]) -> dict[str, object]:
    """COCO's run lengths go down the columns, and start with the pixels outside."""
    rows, columns = np.nonzero(mask)
    edges = np.flatnonzero(np.diff(mask.ravel(order="F"), prepend=False))
    return {
        "segmentation": {"size": mask.shape, "counts": np.diff(edges, prepend=0, append=mask.size).tolist()},
        "bbox": [int(value) for value in (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)],
        "area": len(rows),
        "iscrowd": 0,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--maps", type=Path, help="a folder of .exr and .hdr environment maps")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    maps = sorted(f for f in args.maps.glob("*") if f.suffix.lower() in (".exr", ".hdr")) if args.maps else []
    if args.maps and not maps:
        parser.error(f"{args.maps} holds no .exr or .hdr file")
    args.folder.mkdir(parents=True, exist_ok=True)

    scene = lambent.Scene()
    scene.settings.update(resolution=(args.size, args.size), spp=32, denoise=True, operator="photographic")
    scene.objects.add(
        "table", shape="plane", rotate=(-90, 0, 0), material={"type": "plastic", "roughness": 0.4}
    )
    scene.objects.add("sphere", shape="sphere", hidden=True)
    scene.objects.add("cube", shape="cube", hidden=True)
    scene.objects.add("cone", **cone(), hidden=True)
    sky = scene.lights.add("sky", type="environment")

    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for number in range(1, args.count + 1):
        random = np.random.default_rng([args.seed, number])
        source = {"file": maps[random.integers(len(maps))]} if maps else {"pixels": random_sky(random)}
        sky.update(**source, rotation=random.uniform(0, 360))
        turn = random.uniform(0, 2 * np.pi)
        scene.camera.update(
            position=(1.6 * np.cos(turn), random.uniform(0.7, 1.5), 1.6 * np.sin(turn)), look_at=(0, 0, 0)
        )
        scene.materials["table/material"].color = random.uniform(0.15, 0.5, 3)
        categories = scatter(scene, random)
        result = scene.render(passes=["depth", "normal", "object_id"], seed=number)
        del scene.objects["item*"]

        instances = np.zeros((args.size, args.size), np.uint8)
        for i, (name, category) in enumerate(categories.items(), 1):
            mask = result.mask(f"{name}|{CATEGORIES[category - 1]}")
            instances[mask] = i
            if mask.any():
                annotations.append(
                    {"id": len(annotations) + 1, "image_id": number, "category_id": category}
                    | annotation(mask)
                )
        result.save(args.folder / f"{number:06}.png")
        np.savez_compressed(
            args.folder / f"{number:06}.npz",
            depth=result["depth"],
            normal=result["normal"],
            instances=instances,
        )
        images.append(
            {"id": number, "file_name": f"{number:06}.png", "width": args.size, "height": args.size}
        )

    names = [{"id": i, "name": name} for i, name in enumerate(CATEGORIES, 1)]
    (args.folder / "annotations.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": names})
    )


if __name__ == "__main__":
    main()
