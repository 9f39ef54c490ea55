"""Renders one scene with Mitsuba 3. Takes the job as JSON, then a seed per line; see renderers.Mitsuba."""

import json
import os
import re
import sys
import time
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np


def _plugin(tag: str, kind: str, **integers: int) -> ET.Element:
    element = ET.Element(tag, type=kind)
    for name, value in integers.items():
        ET.SubElement(element, "integer", name=name, value=str(value))
    return element


def _scene_text(job: dict[str, Any]) -> str:
    """The scene with the job's film, sampler and roulette, and nothing else changed."""
    root = ET.parse(job["file"]).getroot()
    sensor = next(root.iter("sensor"))
    for replaced in [*sensor.findall("film"), *sensor.findall("sampler")]:
        sensor.remove(replaced)
    film = _plugin("film", "hdrfilm", width=job["width"], height=job["height"])
    film.append(_plugin("rfilter", "box"))
    sensor.extend([film, _plugin("sampler", job["sampler"], sample_count=job["spp"])])
    integrator = next(root.iter("integrator"))
    ET.SubElement(integrator, "integer", name="rr_depth", value=str(job["rr_depth"]))
    for dropped_after_0_6 in integrator.findall("boolean[@name='strictNormals']"):
        integrator.remove(dropped_after_0_6)
    # Mitsuba refuses a default that nothing uses any more.
    text = ET.tostring(root, encoding="unicode")
    for default in root.findall("default"):
        if f"${default.get('name')}" not in text:
            root.remove(default)
    return ET.tostring(root, encoding="unicode")


def _peak_memory() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    job = json.loads(sys.argv[1])
    mi.set_variant(job["variant"])
    os.chdir(Path(job["file"]).parent)
    mi.file_resolver().prepend(str(Path.cwd()))
    text = _scene_text(job) if job["rewrites"] else ""
    idle_memory, began = _peak_memory(), time.perf_counter()
    scene = mi.load_string(text) if text else mi.load_file(job["file"])
    load_seconds = time.perf_counter() - began

    def render(seed: int) -> tuple[Any, float]:
        began = time.perf_counter()
        image = np.array(mi.render(scene, seed=seed), dtype=np.float32)
        return image, time.perf_counter() - began

    start_seconds = time.time() - job["began"]
    # The vector variant compiles during its first render, which is therefore not the one timed.
    warm_up = render(1000)[1] if job["variant"].startswith("llvm") and job["timed"] else 0.0
    for line in sys.stdin:
        image, seconds = render(int(line))
        start = start_seconds + max(warm_up - seconds, 0)
        np.savez(
            job["result"],
            image=image,
            seconds=seconds,
            start_seconds=start,
            peak_memory=_peak_memory(),
            first_image_seconds=load_seconds + (warm_up or seconds),
            idle_memory=idle_memory,
        )
        print("rendered", flush=True)


if __name__ == "__main__":
    main()
