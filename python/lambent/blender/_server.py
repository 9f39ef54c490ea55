"""The renderer's process. It draws the scenes that Blender sends, and a newer one ends the one before."""

import os
import queue
import threading
import time
import warnings
from collections.abc import Callable

import numpy as np

from .. import Error, Result, Scene, lpe
from .._meshes import Array, Table
from ._link import Link

_SECONDS_BETWEEN_PICTURES = 0.1
_SAMPLES_OF_A_PLATE = 4


class _Superseded(Exception):
    pass


class _Server:
    def __init__(self, link: Link, is_wanted: Callable[[], bool]) -> None:
        self.link, self.is_wanted = link, is_wanted
        self.forget()

    def forget(self) -> None:
        # Meshes stay from one request to the next, so that the renderer keeps their trees.
        self.meshes, self.scene = Scene(), Scene()

    def take(self, request: Table) -> None:
        if request.get("forget"):
            self.forget()
        if "meshes" in request:
            for name in set(self.meshes.objects) - set(request["meshes"]):
                if "/" not in name:  # Copies go with their group.
                    del self.meshes.objects[name]
            self.meshes.apply({"objects": {name: mesh for name, mesh in request["meshes"].items() if mesh}})

    def answer(self, request: Table) -> None:
        if "built_in" in request:
            self.link.send({"passes": lpe.built_in(request["built_in"])})
        elif "explain" in request:
            self.link.send({"text": lpe.explain(request["explain"], request["dialect"])})
        elif "document" in request and self.is_wanted():
            self.render(request)

    def render(self, request: Table) -> None:
        document, job, shown = request["document"], request["job"], 0.0
        self.scene.reset(self.meshes)
        self.scene.apply(document)
        plate = _plate(document) if request["needs_plate"] else None

        def progress(share: float) -> None:
            if not self.is_wanted():
                raise _Superseded
            self.link.send({"job": job, "progress": share})

        def preview(result: Result) -> None:
            nonlocal shown
            if time.monotonic() > shown + _SECONDS_BETWEEN_PICTURES:
                self.link.send({"job": job, "image": result.image, "samples": result.samples_per_pixel})
                shown = time.monotonic()

        if size := request.get("draft"):
            draft = self.scene.render(spp=1, resolution=size, denoise=False, gi_caustics="off")
            self.link.send({"job": job, "image": draft.image, "samples": 0})
            progress(0)
        result = self.scene.render(progress=progress, preview=preview)
        answer = {"job": job, "samples": result.samples_per_pixel, "seconds": result.seconds}
        answer |= {"image": _with_shadows(result, plate, request["wants_shadows"]), "passes": dict(result)}
        answer["ids"] = {name: result.ids(name) for name in document["passes"] if name.startswith("Crypto")}
        self.link.send(answer)


def _plate(document: Table) -> Array:
    """The world alone, for a shadow catcher to stand in front of."""
    alone = {key: document[key] for key in ("camera", "lights", "film", "color")}
    links = {"shines_on": None, "never_shines_on": None}
    alone["lights"] = {name: light | links for name, light in alone["lights"].items()}
    return Scene(alone).render(spp=_SAMPLES_OF_A_PLATE).rgb


def _with_shadows(result: Result, plate: Array | None, wants_shadows: bool) -> Array:
    """The beauty with what shadow catchers caught: over the plate, or else as far as one alpha holds it."""
    image = result.image
    if "catcher_shadow" not in result or not wants_shadows:
        return image
    hole, shadow = 1 - image[..., 3:], result["catcher_shadow"]
    color = image[..., :3] + hole * result["catcher_light"]
    if plate is not None:
        return np.dstack([color + hole * shadow * plate, np.ones_like(hole)])
    return np.dstack([color, 1 - hole * shadow.mean(axis=2, keepdims=True)])


def main() -> None:
    link = Link.to_parent()
    requests: queue.SimpleQueue[Table] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(link.receive())
        finally:
            os._exit(0)  # Blender has gone, perhaps in the middle of a render.

    threading.Thread(target=listen, daemon=True).start()
    server = _Server(link, requests.empty)
    warnings.simplefilter("always")
    # A part's location is the line of Python that made it, which means nothing to the user.
    warnings.showwarning = lambda message, *_: link.send({"warning": _without_place(message)})
    while True:
        request = requests.get()
        try:
            server.take(request)
            server.answer(request)
        except _Superseded:
            pass
        except (Error, KeyError, MemoryError) as failure:
            link.send({"error": _without_place(failure.args[0] if failure.args else "out of memory")})


def _without_place(message: object) -> str:
    place, colon, text = str(message).partition(": ")
    return text if colon and place.startswith("<string>") else str(message)
