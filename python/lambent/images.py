"""Images as arrays: linear, top row first, height x width with up to 4 channels."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _core
from ._values import FilePath, Floats, light, setting_texts
from .result import Picture


class Comparison(NamedTuple):
    """The measures of `lambent compare`."""

    relative_mse: float
    psnr: float
    differing_pixels: int
    non_finite_pixels: int


def read_image(file: FilePath) -> Floats:
    """Any image file as linear Rec. 709 RGBA, with colour multiplied by alpha."""
    return _core.read_image(file)


def write_image(file: FilePath, image: ArrayLike, **settings: object) -> None:
    """By the extension. `settings` are those of `tonemap`, and `half` for an EXR."""
    _core.write_image(file, light(image), setting_texts(settings, "color", "tonemap"))


def tonemap(image: ArrayLike, **settings: object) -> Picture:
    """Linear light for a display, by the settings color.* and tonemap.*: `exposure=1, view="aces"`."""
    return _core.tonemap(light(image), setting_texts(settings, "color", "tonemap")).view(Picture)


def bloom(image: ArrayLike, strength: float = 0.2, **settings: object) -> Floats:
    """A glow around bright pixels, by the settings bloom.*: `radius=0.1, threshold=2`."""
    return _core.bloom(light(image), setting_texts({"strength": strength, **settings}, "bloom"))


def compare(image: ArrayLike, reference: ArrayLike) -> Comparison:
    return Comparison(*_core.compare(light(image), light(reference)))
