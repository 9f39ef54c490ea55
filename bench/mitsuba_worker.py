"""Renders with Mitsuba 3; see worker.py."""

import functools
import json
import os
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from worker import Message, Render, clocks, serve


def _plugin(tag: str, kind: str, **integers: int) -> ET.Element:
    element = ET.Element(tag, type=kind)
    for name, value in integers.items():
        ET.SubElement(element, "integer", name=name, value=str(value))
    return element


def _scene_text(job: Message) -> str:
    """The scene with the job's film, sampler and roulette, and nothing else changed."""
    root = ET.parse(job["file"]).getroot()
    sensor = next(root.iter("sensor"))
    for replaced in [*sensor.findall("film"), *sensor.findall("sampler")]:
        sensor.remove(replaced)
    film = _plugin("film", "hdrfilm", width=job["width"], height=job["height"])
    film.append(_plugin("rfilter", "box"))
    sensor.extend([film, _plugin("sampler", job["sampler"])])
    integrator = next(root.iter("integrator"))
    ET.SubElement(integrator, "integer", name="rr_depth", value=str(job["rr_depth"]))
    integrator.set("type", job.get("integrator", integrator.attrib["type"]))
    for dropped_after_0_6 in integrator.findall("boolean[@name='strictNormals']"):
        integrator.remove(dropped_after_0_6)
    # Mitsuba refuses a default that nothing uses any more.
    text = ET.tostring(root, encoding="unicode")
    for default in root.findall("default"):
        if f"${default.get('name')}" not in text:
            root.remove(default)
    return ET.tostring(root, encoding="unicode")


def _load(job: Message) -> Render:
    os.chdir(Path(job["file"]).parent)

    @functools.lru_cache(maxsize=1)
    def scene_for(text: str) -> Any:
        settings = json.loads(text)
        mi.set_variant(settings["variant"])
        mi.file_resolver().prepend(str(Path.cwd()))
        return (
            mi.load_string(_scene_text(job | settings)) if settings["sampler"] else mi.load_file(job["file"])
        )

    def render(request: Message) -> Any:
        """The vector variant's time includes compiling, the first time that it has these settings."""
        settings = request["options"] | {key: request[key] for key in ("width", "height")}
        scene = scene_for(json.dumps(settings))
        began = clocks()
        image = np.array(mi.render(scene, seed=request["seed"], spp=request["spp"]), dtype=np.float32)
        return image, scene.sensors()[0].sampler().sample_count(), clocks() - began

    return render


if __name__ == "__main__":
    serve(_load)
