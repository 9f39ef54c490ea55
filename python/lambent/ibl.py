"""Environment maps, as latitude-longitude arrays of linear Rec. 709: -Z in the middle, +Y at the top."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._values import FilePath, Floats, light, warning


class Lights(NamedTuple):
    """Directional lights, brightest first."""

    direction: Floats
    """Pointing at each light."""
    irradiance: Floats
    angular_diameter: Floats

    def to_list(self) -> list[dict[str, object]]:
        """For the key `lights` of an environment."""
        return [dict(zip(self._fields, row, strict=True)) for row in zip(*self, strict=True)]


class Lamps(NamedTuple):
    """Glowing spheres, strongest first."""

    position: Floats
    radius: Floats
    intensity: Floats


def _lights(rows: Floats) -> Lights:
    return Lights(rows[:, :3], rows[:, 3:6], rows[:, 6])


def read(file: FilePath, mapping: str = "auto", color_space: str = "auto") -> Floats:
    """A map in any mapping."""
    with warning() as warnings:
        return _core.read_map(file, mapping, color_space, warnings)[..., :3]


def write(file: FilePath, latlong: ArrayLike, mapping: str = "latlong") -> None:
    """In any mapping, with about as much detail."""
    with warning() as warnings:
        _core.write_map(file, light(latlong), mapping, warnings)


def resize(latlong: ArrayLike, width: int, rotation: float = 0) -> Floats:
    """Keeps each channel's integral. `rotation` is in degrees about +Y."""
    with warning() as warnings:
        return _core.resize_map(light(latlong), width, rotation, warnings)[..., :3]


def convolve(latlong: ArrayLike, roughness: float | None = None, width: int = 256) -> Floats:
    """Irradiance over pi; or, with a roughness, the map as GGX reflects it."""
    with warning() as warnings:
        return _core.convolve(light(latlong), roughness, width, warnings)[..., :3]


def harmonics(latlong: ArrayLike, order: int = 2) -> NDArray[np.float64]:
    """RGB coefficients of the radiance's real spherical harmonics, at l (l + 1) + m."""
    with warning() as warnings:
        return _core.harmonics(light(latlong), order, warnings)


def extract(latlong: ArrayLike, count: int, method: str = "fit") -> Lights:
    """Lights that add up to the map's integral."""
    return _lights(_core.extract(light(latlong), method, count))


def stereo(probes: Sequence[ArrayLike], positions: ArrayLike) -> tuple[Lamps, Lights, Floats]:
    """From probes of one orientation: the lamps, the lights too far to place, and the rest of the first."""
    with warning() as warnings:
        places = np.asarray(positions, float).tolist()
        lamps, distant, rest = _core.stereo([light(probe) for probe in probes], places, warnings)
    return Lamps(lamps[:, :3], lamps[:, 3], lamps[:, 4:]), _lights(distant), rest[..., :3]


def assemble(photographs: Sequence[FilePath], exposures: Sequence[float] | None = None) -> Floats:
    """A map from bracketed photographs of a mirror ball. Exposures are seconds, or else from EXIF."""
    with warning() as warnings:
        return _core.assemble(photographs, exposures, warnings)[..., :3]
