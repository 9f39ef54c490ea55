"""Cameras, the film and the settings."""

import math
import tomllib
from collections.abc import Callable
from typing import Any

import numpy as np

from .._meshes import Array, Table
from ._images import color_space, working_space
from ._link import Failure


def lens(projection: Array, width: int, height: int) -> Table:
    """A camera's keys, from OpenGL's matrix."""
    p, is_flat = projection, projection[3, 3] == 1
    if is_flat:
        near, far = (p[2, 3] + 1) / p[2, 2], (p[2, 3] - 1) / p[2, 2]
        keys: Table = {"type": "orthographic", "size": 2 / p[0, 0]}
    else:
        near, far = p[2, 3] / (p[2, 2] - 1), p[2, 3] / min(p[2, 2] + 1, -1e-12)
        keys = {"type": "perspective", "fov": math.degrees(2 * math.atan(1 / p[0, 0]))}
    x, y = -p[:2, 3] if is_flat else p[:2, 2]
    keys |= {"fit": "width", "near_clip": near, "far_clip": far, "shift": [x / 2, y / 2 * height / width]}
    fx, fy = p[0, 0] * width / 2, p[1, 1] * height / 2
    if not is_flat and abs(fx / fy - 1) > 1e-2:  # Pixels that are not square.
        centre = {"cx": (width * (1 - x) - 1) / 2, "cy": (height * (1 + y) - 1) / 2}
        keys |= {"fov": None, "shift": None, "intrinsics": {"fx": fx, "fy": fy, **centre}}
    return keys


def place(keys: Table, matrix: Array) -> Table:
    """Without scale. A flat view that starts behind its eye is moved back."""
    matrix = matrix @ np.diag([*1 / np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-12), 1])
    behind = max(-keys["near_clip"], 0)
    matrix[:3, 3] += behind * matrix[:3, 2]
    clips = {"near_clip": keys["near_clip"] + behind, "far_clip": keys["far_clip"] + behind}
    return keys | clips | {"matrix": matrix[:3].tolist()}


def through(camera: Any, keys: Table, note: Callable[[str], None]) -> Table:
    """Adds what a projection matrix cannot say."""
    if camera.type != "CAMERA":
        return keys
    data, dof = camera.data, camera.data.dof
    if data.type not in ("PERSP", "ORTHO"):
        kind = data.panorama_type if data.type == "PANO" else data.type
        keys = {"type": "panoramic", "near_clip": data.clip_start, "far_clip": data.clip_end}
        if kind.startswith("FISHEYE"):
            keys |= {"type": "fisheye", "fov": min(math.degrees(data.fisheye_fov), 360), "fit": "width"}
        spans = data.longitude_max - data.longitude_min, 2 * (data.latitude_max - data.latitude_min)
        if kind != "FISHEYE_EQUIDISTANT" and not (kind == "EQUIRECTANGULAR" and min(spans) > 6.28):
            note(f"camera '{camera.name}': it is read as a whole {keys['type']} one")
    elif dof.use_dof:
        distance = dof.focus_distance
        if target := dof.focus_object:
            bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
            point = target.matrix_world @ bone.head if bone else target.matrix_world.translation
            axis = camera.matrix_world.col[2].xyz.normalized()
            distance = abs(axis.dot(point - camera.matrix_world.translation))
        length = data.lens / 1000 if data.type == "PERSP" else 1
        keys |= {
            "focus_distance": max(distance, 1e-4),
            "aperture_radius": length / 2 / max(dof.aperture_fstop, 1e-5),
        }
        if dof.aperture_blades > 2 or dof.aperture_ratio != 1:
            note(f"camera '{camera.name}': its aperture is round")
    return keys


def film(scene: Any) -> Table:
    """That of a final render."""
    render = scene.render
    width, height = (
        max(side * render.resolution_percentage // 100, 1)
        for side in (render.resolution_x, render.resolution_y)
    )
    if not render.use_border:
        return {"resolution": [width, height]}
    left, right = (int(np.float32(share) * width) for share in (render.border_min_x, render.border_max_x))
    low, high = (int(np.float32(share) * height) for share in (render.border_min_y, render.border_max_y))
    return {"resolution": [width, height], "crop": [left, height - high, right, height - low]}


def settings(scene: Any, layer: Any, is_viewport: bool) -> Table:
    own = scene.lambent
    render = {"max_depth": own.max_depth, "clamp": own.clamp, "device": own.device, "seed": own.seed}
    if is_viewport:
        render |= {"spp": own.viewport_samples, "denoise": own.viewport_denoise}
    else:
        render |= {
            "spp": layer.samples or own.samples,
            "time": own.time,
            "noise": own.noise,
            "denoise": own.denoise,
        }
        render["seed"] += abs(scene.frame_current) if own.vary_seed else 0
    if scene.render.threads_mode == "FIXED":
        render["threads"] = scene.render.threads
    document: Table = {
        "render": render,
        "film": {"filter": own.filter, "transparent": scene.render.film_transparent},
        "gi": {"caustics": own.caustics},
        "color": {"space": color_space(working_space())},
    }
    try:
        for section, keys in tomllib.loads(own.more.replace(";", "\n")).items():
            document[section] = document.get(section, {}) | keys
    except (tomllib.TOMLDecodeError, TypeError):
        raise Failure(
            f"cannot read the settings '{own.more}'; write them as render.learning = false; ..."
        ) from None
    return document
