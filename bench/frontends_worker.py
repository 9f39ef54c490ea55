"""The measured side of frontends.py: frontends_worker.py JOB ARGUMENTS prints its result as JSON."""

import json
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIDE, SPP, DEPTH = 128, 4, 4
Triple = tuple[float, float, float]


def _torus(rings: int, sides: int) -> tuple[NDArray[Any], NDArray[Any]]:
    u, v = np.meshgrid(
        np.arange(rings) * 2 * np.pi / rings, np.arange(sides) * 2 * np.pi / sides, indexing="ij"
    )
    reach = 0.7 + 0.3 * np.cos(v)
    vertices = np.stack([reach * np.cos(u), 0.3 + 0.3 * np.sin(v), reach * np.sin(u)], -1).reshape(-1, 3)
    a = np.arange(rings * sides).reshape(rings, sides)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return vertices.astype(np.float32), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3).astype(np.uint32)


def _timed(count: str, render: Callable[[int, Triple, Triple, float], NDArray[Any]]) -> dict[str, float]:
    """`render` takes a seed, the eye, and the mesh's colour and height. The first render is not timed."""

    def mean_of(i: int) -> float:
        eye = (4 * math.cos(i / 7), 2.0, 4 * math.sin(i / 7))
        return float(render(i, eye, (0.5 + 0.3 * math.sin(i), 0.4, 0.2), 0.2 + 0.2 * math.cos(i)).mean())

    mean_of(1 << 20)
    began = time.perf_counter()
    means = [mean_of(i) for i in range(int(count))]
    return {"seconds": time.perf_counter() - began, "mean": sum(means) / len(means)}


def lambent_loop(count: str) -> object:
    import lambent

    vertices, faces = _torus(100, 50)
    scene = lambent.Scene()
    scene.settings.update(resolution=(SIDE, SIDE), spp=SPP, max_depth=DEPTH, filter="box")
    scene.lights.add("sky", type="environment")
    scene.objects.add(
        "floor", shape="rectangle", scale=3, rotate=(-90, 0, 0), material={"type": "diffuse", "color": 0.5}
    )
    paint = scene.materials.add("paint", type="diffuse")
    ring = scene.objects.add("ring", vertices=vertices, faces=faces, material=paint)

    def render(seed: int, eye: Triple, color: Triple, height: float) -> NDArray[Any]:
        scene.camera.update(position=eye, look_at=(0, 0.3, 0), fov=40)
        paint.color = color
        ring.position = (0, height, 0)
        return scene.render(seed=seed).rgb

    return _timed(count, render)


def mitsuba_loop(count: str, variant: str) -> object:
    import mitsuba as mi

    mi.set_variant(variant)
    vertices, faces = _torus(100, 50)
    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict(
        {"type": "diffuse", "reflectance": {"type": "rgb", "value": [0.5, 0.4, 0.2]}}
    )
    ring = mi.Mesh("ring", len(vertices), len(faces), props=properties)
    buffers = mi.traverse(ring)
    buffers["vertex_positions"], buffers["faces"] = vertices.ravel(), faces.ravel()
    buffers.update()
    film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}}
    scene = mi.load_dict(
        {
            "type": "scene",
            "integrator": {"type": "path", "max_depth": DEPTH + 1},
            "camera": {"type": "perspective", "fov": 40, "film": film},
            "sky": {"type": "constant"},
            "floor": {
                "type": "rectangle",
                "to_world": mi.ScalarTransform4f().rotate([1, 0, 0], -90).scale(3),
            },
            "ring": ring,
        }
    )
    keys = mi.traverse(scene)

    def render(seed: int, eye: Triple, color: Triple, height: float) -> NDArray[Any]:
        keys["camera.to_world"] = mi.ScalarTransform4f().look_at(eye, [0, 0.3, 0], [0, 1, 0])
        keys["ring.bsdf.reflectance.value"] = mi.Color3f(*color)
        keys["ring.vertex_positions"] = (vertices + np.array([0, height, 0], np.float32)).ravel()
        keys.update()
        return np.array(mi.render(scene, spp=SPP, seed=seed))

    return _timed(count, render)


def once(file: str, width: str, height: str, spp: str, output: str) -> object:
    import lambent

    began = time.perf_counter()
    lambent.load(file).render(resolution=(int(width), int(height)), spp=int(spp)).save(output)
    return time.perf_counter() - began


def memory(count: str) -> object:
    import lambent

    scene = lambent.Scene(
        {"camera": {"position": (0, 2, 4), "look_at": (0, 0, 0)}, "lights": {"sky": {"type": "environment"}}}
    )
    resident = []
    for i in range(1, int(count) + 1):
        vertices, faces = _torus(8 + i % 16, 8)
        material = {"type": "diffuse", "color": {"pixels": np.full((32, 32, 3), i % 7 / 7)}}
        scene.objects.add(f"ring{i}", vertices=vertices, faces=faces, material=material)
        scene.render(resolution=(16, 16), spp=1, passes=["object_id"])
        del scene.objects[f"ring{i}"]
        if i in (int(count) // 10, int(count)):
            resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
    return resident


JOBS: dict[str, Callable[..., object]] = {
    "lambent": lambent_loop,
    "mitsuba": mitsuba_loop,
    "once": once,
    "memory": memory,
}

if __name__ == "__main__":
    print(json.dumps(JOBS[sys.argv[1]](*sys.argv[2:])))
