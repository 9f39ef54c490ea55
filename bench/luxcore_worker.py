"""Renders with LuxCore, from a file with the properties of a scene and its render; see worker.py."""

import signal
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyluxcore as lux
from worker import Message, Render, Times, clocks, serve

GRID = "scene.textures.density.data"
SKY_CACHE = "scene.lights.sky.visibilitymapcache.enable"
PROBE_SIDE = 32
PROBE = {"renderengine.type": "PATHCPU", "film.width": PROBE_SIDE, "film.height": PROBE_SIDE}
PROBE |= {"film.outputs.0.type": "DEPTH", "film.outputs.0.filename": "unwritten.exr"}


def _properties(*parts: Any) -> Any:
    """Each part is LuxCore's Properties, or a dictionary."""
    properties = lux.Properties()
    for part in parts:
        if isinstance(part, dict):
            properties.SetFromString("".join(f"{key} = {value}\n" for key, value in part.items()))
        else:
            properties.Set(part)
    return properties


def _cache_sizes(pixels: int, processor_seconds: float, view: float) -> Message:
    """Its defaults are for renders of minutes, and it takes a second to choose a radius.

    These leave most of a short render for sampling. `view` is the width of what the camera sees.
    """
    photons = round(100_000 * processor_seconds)
    photon_gi: Message = {
        "visibility.maxsamplecount": pixels,
        "photon.maxcount": photons,
        "photon.maxdepth": 16,
    }
    photon_gi |= {"indirect.maxsize": 4 * photons, "indirect.lookup.radius": 0.03 * view}
    photon_gi |= {"caustic.lookup.radius": 0.005 * view, "visibility.lookup.radius": 0.03 * view}
    lights = {
        "maxsamplescount": pixels,
        "entry.radius": 0.1 * view,
        "entry.warmupsamples": 4,
        "entry.maxpasses": 16,
    }
    sky = {"map.quality": 0, "visibility.maxsamplecount": pixels, "visibility.radius": 0.15 * view}
    groups = {"path.photongi": photon_gi, "lightstrategy": lights, SKY_CACHE.removesuffix(".enable"): sky}
    return {f"{prefix}.{key}": value for prefix, group in groups.items() for key, value in group.items()}


def _finish_first_pass(session: Any) -> None:
    session.UpdateStats()
    while not session.GetStats().Get("stats.renderengine.pass").GetInt():
        time.sleep(0.005)
        session.UpdateStats()


def _view(session: Any, fov: float) -> float:
    """The width of the view at the median depth."""
    _finish_first_pass(session)
    depths = np.zeros(PROBE_SIDE**2, dtype=np.float32)
    session.GetFilm().GetOutputFloat(lux.FilmOutputType.DEPTH, depths)
    return float(2 * np.tan(np.radians(fov / 2)) * np.median(depths[np.isfinite(depths)]))


def _load(job: Message) -> Render:
    lux.Init()
    described, scene = lux.Properties(), lux.Scene()
    described.SetFromString(Path(job["file"]).read_text())
    if described.IsDefined(GRID):
        densities = np.load(described.Get(GRID).GetString()).ravel()
        described.Set(lux.Property(GRID, []).AddAllFloat(densities))
    scene.Parse(described)
    sky = described.GetAllProperties("scene.lights.sky.")
    fixed = {"film.filter.type": "NONE", "native.threads.count": job["threads"]}
    common = _properties(described.GetAllProperties("path."), described.GetAllProperties("light."), fixed)
    has_sky_cache = False

    def start(settings: Message) -> tuple[Any, Times]:
        session, began = lux.RenderSession(lux.RenderConfig(_properties(common, settings), scene)), clocks()
        session.Start()
        return session, began

    # What a start without caches takes is loading, and is not counted.
    for _ in range(2):
        session, began = start(PROBE)
        loading = clocks() - began
        view = _view(session, described.Get("scene.camera.fieldofview").GetFloat())
        session.Stop()

    def render(request: Message) -> Any:
        """Builds its caches, and then samples for the request's seconds and until each pixel has a sample."""
        nonlocal has_sky_cache
        width, height, options = request["width"], request["height"], dict(request["options"])
        budget, wants_sky_cache = request["seconds"] * job["threads"], options.pop(SKY_CACHE, 0)
        sizes = _cache_sizes(width * height, budget, view) if options.pop("brief_caches", False) else {}
        if wants_sky_cache or has_sky_cache:
            scene.Parse(_properties(sky, sizes, {SKY_CACHE: wants_sky_cache}))
            has_sky_cache = wants_sky_cache
        film = {"film.width": width, "film.height": height, "renderengine.seed": 1000 * request["seed"] + 1}
        if request["patience"]:  # Nothing but the end of the process interrupts the building of a cache.
            signal.setitimer(signal.ITIMER_PROF, request["patience"] + loading[1])
        session, began = start(film | sizes | options)
        end = time.process_time() + budget
        while time.process_time() < end:
            time.sleep(0.005)
        _finish_first_pass(session)
        times = clocks() - began - loading
        signal.setitimer(signal.ITIMER_PROF, 0)
        spp = session.GetStats().Get("stats.renderengine.total.samplecount").GetFloat() / (width * height)
        session.Stop()
        image = np.zeros((height, width, 3), dtype=np.float32)
        session.GetFilm().GetOutputFloat(lux.FilmOutputType.RGB, image)
        return image[::-1], spp, times

    return render


if __name__ == "__main__":
    serve(_load)
