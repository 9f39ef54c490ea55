"""Lambent as a render engine of Blender, and the reader of .blend files.

Blender brings its own Python, Embree, TBB and OpenImageIO, so the renderer never runs in its process.
`__main__`, `_server` and `_file` run in a Python that has Lambent. The other modules run in Blender, and take
nothing from the package around them but `_meshes`.
"""

from types import ModuleType

OLDEST_BLENDER = (4, 2, 0)
HOME = "home.json"
"""In an extension: the Python that wrote it, and the folder in which that found the package."""


def _parts() -> list[ModuleType]:
    from . import _engine, _panels, _properties, _renderer

    return [_renderer, _properties, _engine, _panels]


def register() -> None:
    for part in _parts():
        part.register()


def unregister() -> None:
    for part in reversed(_parts()):
        part.unregister()
