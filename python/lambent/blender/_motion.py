"""Where things are while the shutter is open."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from .._meshes import Array, Table
from ._geometry import particle_strands, points_of

_MOST_SPANS = 8
_OPENS = {"START": 0, "CENTER": -0.5, "END": -1}


def hair_systems(instance: Any) -> list[Any]:
    systems = instance.object.particle_systems if instance.show_particles else ()
    return [one for one in systems if (one.settings.type, one.settings.render_type) == ("HAIR", "PATH")]


def _identity(instance: Any) -> object:
    if not instance.parent:
        return instance.object.name_full
    return instance.parent.name_full, instance.object.name_full, tuple(instance.persistent_id)


def _option(source: Any, name: str, otherwise: Any) -> Any:
    """One of Cycles' for each object, if that add-on is on."""
    return getattr(getattr(source, "cycles", None), name, otherwise)


class Motion:
    """It moves the scene through the shutter, and back to its frame."""

    def __init__(self, engine: Any, depsgraph: Any) -> None:
        self.poses: dict[object, list[Any]] = defaultdict(list)
        self.shapes: dict[object, list[Array]] = defaultdict(list)
        self.cameras: dict[str, list[Any]] = defaultdict(list)
        scene, self.steps = depsgraph.scene, 0
        if not (scene.render.use_motion_blur and depsgraph.view_layer.use_motion_blur):
            return
        frame, part, length = scene.frame_current, scene.frame_subframe, scene.render.motion_blur_shutter
        self.steps = 1 + min(
            2 ** max((_option(one, "motion_steps", 1) for one in scene.objects), default=1), _MOST_SPANS
        )
        opens = frame + part + _OPENS[scene.render.motion_blur_position] * length
        try:
            for time in np.linspace(opens, opens + length, self.steps).tolist():
                engine.frame_set(math.floor(time), time % 1)
                self._record(depsgraph, engine.camera_override or scene.camera)
        finally:
            engine.frame_set(frame, part)

    def _record(self, depsgraph: Any, camera: Any) -> None:
        self.cameras[camera.name_full].append(camera.evaluated_get(depsgraph).matrix_world.normalized())
        read: dict[int, Array] = {}
        for instance in depsgraph.object_instances:
            source, key = instance.object, _identity(instance)
            owner = instance.parent or source
            if source.type not in ("MESH", "CURVES", "POINTCLOUD") or not _option(
                owner, "use_motion_blur", True
            ):
                continue
            self.poses[key].append(instance.matrix_world.copy())
            can_deform = source.original.modifiers or getattr(source.original.data, "shape_keys", None)
            if can_deform and _option(owner, "use_deform_motion", True):
                if (data := source.data.as_pointer()) not in read:
                    read[data] = points_of(source.data)
                self.shapes[key, 0].append(read[data])
                for number, system in enumerate(hair_systems(instance), 1):
                    self.shapes[key, number].append(particle_strands(source, system, True).points)

    def _blur(self, own: Any, poses: list[Any]) -> list[Table] | None:
        if len(poses) != self.steps or all(pose == own for pose in poses) or not own.determinant():
            return None
        return [{"matrix": rows[:3].tolist()} for rows in np.linalg.inv(own) @ np.array(poses)]

    def of(self, instance: Any) -> list[Table] | None:
        return self._blur(instance.matrix_world, self.poses[_identity(instance)]) if self.steps else None

    def of_camera(self, camera: Any) -> list[Table] | None:
        return self._blur(camera.matrix_world.normalized(), self.cameras[camera.name_full])

    def points(self, instance: Any, system: int) -> list[Array]:
        """At each step; none if they stand still, or if their number changes."""
        steps = self.shapes[_identity(instance), system] if self.steps else []
        if len(steps) != self.steps or len({len(one) for one in steps}) != 1:
            return []
        if not system and len(steps[0]) != len(instance.object.data.attributes["position"].data):
            return []
        return steps if any((one != steps[0]).any() for one in steps) else []
