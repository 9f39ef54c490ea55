"""Renders with LuxCore, in the peers' Python. Its argument is a job in JSON; see caustics.py."""

import json
import sys
import time

import numpy as np
import pyluxcore as lux


def main() -> None:
    job = json.loads(sys.argv[1])
    lux.Init()
    description, settings = lux.Properties(), lux.Properties()
    description.SetFromString(job["scene"])
    settings.SetFromString(job["settings"])
    scene = lux.Scene()
    scene.Parse(description)
    session = lux.RenderSession(lux.RenderConfig(settings, scene))
    began = time.perf_counter()  # Starting traces the photon caches, and the few triangles take no time.
    session.Start()
    while time.perf_counter() - began < job["seconds"]:
        time.sleep(0.05)
        session.UpdateStats()
    seconds = time.perf_counter() - began
    session.Stop()
    film = session.GetFilm()
    image = np.zeros((film.GetHeight(), film.GetWidth(), 3), dtype=np.float32)
    film.GetOutputFloat(lux.FilmOutputType.RGB, image)
    np.savez(job["result"], image=image[::-1], seconds=seconds)


if __name__ == "__main__":
    main()
