"""Renders with LuxCore, in the peers' Python. Its argument is a job in JSON; see caustics.py."""

import json
import sys
import time

import numpy as np
import pyluxcore as lux

PATIENCE = 10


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
    time.sleep(job["seconds"])
    session.UpdateStats()
    # Some modes show nothing until they have finished a long first round.
    while session.GetStats().Get("stats.renderengine.pass").GetInt() == 0:
        time.sleep(0.1)
        session.UpdateStats()
        if time.perf_counter() - began > PATIENCE * job["seconds"]:
            break
    seconds = time.perf_counter() - began
    session.Stop()
    film = session.GetFilm()
    image = np.zeros((film.GetHeight(), film.GetWidth(), 3), dtype=np.float32)
    film.GetOutputFloat(lux.FilmOutputType.RGB, image)
    np.savez(job["result"], image=image[::-1], seconds=seconds)


if __name__ == "__main__":
    main()
