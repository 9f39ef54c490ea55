"""Lambent, a physically based renderer.

>>> scene = lambent.load("room.xml")
>>> scene.materials["*Wall*"].update(color="#d8d0c0")
>>> scene.render(spp=64, passes=["depth"]).save("room.exr")
"""

from . import ibl, lpe
from ._core import Error, devices
from ._core import version as __version__
from ._values import SceneWarning
from .images import Comparison, bloom, compare, read_image, tonemap, write_image
from .parts import Part, Parts, Settings
from .result import Picture, Result, read_render
from .scene import Hits, Scene, SimulatedFrame, load

__all__ = [
    "Comparison",
    "Error",
    "Hits",
    "Part",
    "Parts",
    "Picture",
    "Result",
    "Scene",
    "SceneWarning",
    "Settings",
    "SimulatedFrame",
    "__version__",
    "bloom",
    "compare",
    "devices",
    "ibl",
    "load",
    "lpe",
    "read_image",
    "read_render",
    "tonemap",
    "write_image",
]
