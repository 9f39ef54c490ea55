"""Cameras, and the render settings with their products and variables."""

import math

from pxr import Usd, UsdGeom, UsdRender

from .. import lpe
from .._core import Error
from .._meshes import Table
from ._reading import Reading, all_moves, rigid, world

_WIDTH = 1280
_BEAUTY = {"color", "ci", "c", "rgba", "rgb", "a", "alpha"}
_DATA_PASSES = {
    **dict.fromkeys(("z", "depth", "cameradepth"), "depth"),
    **dict.fromkeys(("n", "nn", "normal"), "normal"),
    **dict.fromkeys(("p", "position"), "position"),
    **dict.fromkeys(("st", "uv"), "uv"),
    **dict.fromkeys(("id", "primid"), "object_id"),
    "albedo": "albedo",
}


def add_camera(reading: Reading, prim: Usd.Prim) -> None:
    camera = UsdGeom.Camera(prim)
    lens = camera.GetCamera(reading.time)
    is_flat = reading.get(prim, "projection") == "orthographic"
    if min(lens.horizontalAperture, lens.verticalAperture) <= 0 or not (is_flat or lens.focalLength > 0):
        reading.warn(prim, "a camera without an aperture or a focal length is left out")
        return
    tenth = reading.metres / 10  # The unit of apertures and focal lengths.

    def keys_at(time: float) -> Table:
        now = camera.GetCamera(time)
        keys: Table = {"matrix": rigid(world(prim, time) @ reading.to_scene)}
        if is_flat:
            return keys | {"size": now.horizontalAperture * tenth}
        if now.focusDistance > 0:
            keys["focus_distance"] = now.focusDistance * reading.metres
        elif lens.focusDistance > 0:
            keys["focus_distance"] = lens.focusDistance * reading.metres
        return keys | {"fov": math.degrees(2 * math.atan2(now.horizontalAperture / 2, now.focalLength))}

    changing = [camera.GetFocalLengthAttr(), camera.GetHorizontalApertureAttr()]
    changing += [camera.GetFocusDistanceAttr()] if lens.focusDistance > 0 else []
    table = reading.keyed(all_moves(prim) + changing, keys_at) | {
        "type": "orthographic" if is_flat else "perspective",
        "fit": "width",
        "shift": [
            offset / lens.horizontalAperture
            for offset in (lens.horizontalApertureOffset, lens.verticalApertureOffset)
        ],
        "near_clip": max(lens.clippingRange.min, 0) * reading.metres,
        "far_clip": lens.clippingRange.max * reading.metres,
    }
    if not is_flat and lens.fStop > 0 and lens.focusDistance > 0:
        table["aperture_radius"] = lens.focalLength * tenth / (2 * lens.fStop)
    if lens.clippingPlanes:
        reading.warn(prim, "a camera's 'clippingPlanes' are left out")
    reading.document["cameras"][str(prim.GetPath())] = table


def add_render_settings(reading: Reading, wanted: list[str]) -> None:
    """A `wanted` camera goes before the stage's own choice. One that it lacks may be an overlay's."""
    stage, document = reading.stage, reading.document
    settings = UsdRender.Settings.GetStageRenderSettings(stage) or next(
        (UsdRender.Settings(prim) for prim in stage.Traverse() if prim.IsA(UsdRender.Settings)), None
    )
    products = _targets(reading, settings.GetProductsRel()) if settings else []
    # What the first product leaves open comes from the settings.
    bases = [UsdRender.SettingsBase(prim) for prim in [*products[:1], settings.GetPrim()]] if settings else []
    named = [str(path) for base in bases for path in base.GetCameraRel().GetForwardedTargets()]
    cameras = document["cameras"]
    camera = next((name for name in [*wanted, *named, *cameras] if name in cameras), None)
    sizes = [base.GetResolutionAttr().Get() for base in bases if base.GetResolutionAttr().HasAuthoredValue()]
    if settings and named and named[0] not in cameras:
        reading.warn(settings.GetPrim(), f"there is no camera {named[0]}")
    if camera is not None:
        document["render"] = {"camera": camera}
        _add_exposure(reading, stage.GetPrimAtPath(camera))
        aspect = UsdGeom.Camera.Get(stage, camera).GetCamera(reading.time).aspectRatio
        sizes.append((_WIDTH, max(round(_WIDTH / aspect), 1)))
    if sizes:
        document["film"] = {"resolution": list(sizes[0])}
    for base in bases:
        for name, idle in (("pixelAspectRatio", 1), ("dataWindowNDC", (0, 0, 1, 1))):
            if reading.get(base.GetPrim(), name, idle) != idle:
                reading.warn(base.GetPrim(), f"'{name}' is left out")
        if reading.get(base.GetPrim(), "disableMotionBlur"):
            document["animation"].pop("shutter", None)
        if camera and reading.get(base.GetPrim(), "disableDepthOfField"):
            cameras[camera].pop("aperture_radius", None)
    for product in products:
        for variable in _targets(reading, UsdRender.Product(product).GetOrderedVarsRel()):
            _add_pass(reading, variable)


def _targets(reading: Reading, relationship: Usd.Relationship) -> list[Usd.Prim]:
    paths = relationship.GetForwardedTargets() if relationship else []
    return [prim for prim in map(reading.stage.GetPrimAtPath, paths) if prim]


def _add_exposure(reading: Reading, camera: Usd.Prim) -> None:
    scale = UsdGeom.Camera(camera).ComputeLinearExposureScale(reading.time)
    if scale > 0 and scale != 1:
        reading.document["color"] = {"exposure": math.log2(scale)}
    span = reading.get(camera, "shutter:close") - reading.get(camera, "shutter:open")
    if span > 0:
        reading.document["animation"]["shutter"] = span / reading.codes_per_frame


def _add_pass(reading: Reading, variable: Usd.Prim) -> None:
    name, source = variable.GetName(), reading.get(variable, "sourceName", "")
    if name.lower() in ("rgba", "rgb", "alpha", "noisy"):  # Other layers need these names.
        name += "_var"
    if reading.get(variable, "sourceType") == "lpe" or source.startswith("lpe:"):
        try:
            lpe.explain(source)
        except Error as failure:
            reading.warn(variable, f"a render variable is left out: {failure}")
            return
        reading.document["passes"][name] = {"expression": source}
    elif source.lower() in _DATA_PASSES:
        reading.document["passes"][name] = _DATA_PASSES[source.lower()]
    elif source.lower() not in _BEAUTY:
        reading.warn(variable, f"the render variable '{source}' is left out")
