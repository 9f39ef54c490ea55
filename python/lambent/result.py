"""Finished renders."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._values import FilePath, Floats, warning


def _png(save: Callable[[Path], None]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "picture.png")
        save(file)
        return file.read_bytes()


class Picture(np.ndarray[tuple[int, ...], np.dtype[np.uint8]]):
    """Height x width x RGB bytes for a display. It shows as an image in Jupyter."""

    def _repr_png_(self) -> bytes | None:
        if self.ndim != 3 or self.shape[2] != 3 or self.dtype != np.uint8 or self.size == 0:
            return None
        return _png(lambda file: _core.write_image(file, np.ascontiguousarray(self), [("color.gamma", "1")]))


class Result(Mapping[str, Floats]):
    """The beauty, and each pass by name. It shows as an image in Jupyter.

    The arrays are the render's own memory, which lives as long as any of them: what is written to them is
    saved. They are linear, top row first. A pass of one channel is height x width.
    """

    def __init__(self, result: _core.Result, source: Path | None = None) -> None:
        self._result, self._source = result, source
        layers = result.layers()
        self._layers = {
            name: values[..., 0] if len(channels) == 1 else values for name, channels, values in layers
        }
        self.channels: dict[str, list[str]] = {name: channels for name, channels, _ in layers}
        self.image: Floats = result.image()
        """Height x width x RGBA, with colour multiplied by alpha."""
        self.samples_per_pixel, self.rays, self.seconds = result.counts()

    @property
    def rgb(self) -> Floats:
        return self.image[..., :3]

    @property
    def alpha(self) -> Floats:
        return self.image[..., 3]

    def ids(self, name: str = "object_id") -> dict[str, float]:
        """What each object or material is in an id or Cryptomatte pass."""
        manifests = self._result.manifests()
        if name not in manifests:
            raise KeyError(f"the render has no id pass '{name}'; add it to `passes`")
        return manifests[name]

    def mask(self, part: str, name: str = "object_id") -> NDArray[np.bool_]:
        """The pixels whose centres show that object or material."""
        ids = self.ids(name)
        if part not in ids:
            raise KeyError(f"'{name}' has no '{part}'; its names start with {', '.join(list(ids)[:12])}")
        return np.asarray(self[name] == ids[part])

    def picture(self, name: str | None = None) -> Picture:
        """The beauty or a pass as a JPEG would show it: through the scene's view, over black."""
        if name is not None:
            self[name]
        return self._result.display(None if name is None else list(self).index(name)).view(Picture)

    def relight(self, gains: Mapping[str, ArrayLike]) -> Result:
        """A new beauty: each light pass that a name or wildcard matches is scaled by a number or colour."""
        factors = [(name, np.broadcast_to(gain, 3).astype(float).tolist()) for name, gain in gains.items()]
        with warning() as warnings:
            return Result(self._result.relit(factors, warnings), self._source)

    def save(self, file: FilePath) -> None:
        """By the extension, as `lambent render -o` would. An EXR holds the passes."""
        self._result.save(self._not_the_source(file))

    def save_contact_sheet(self, file: FilePath) -> None:
        self._result.save_contact_sheet(self._not_the_source(file))

    def _not_the_source(self, file: FilePath) -> FilePath:
        if self._source and self._source.exists() and Path(file).exists() and self._source.samefile(file):
            raise _core.Error(f"cannot write '{file}': the render was read from it; choose another name")
        return file

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __getitem__(self, name: str) -> Floats:
        if name not in self._layers:
            raise KeyError(f"the render has no pass '{name}'; it has {', '.join(self) or 'none'}")
        return self._layers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        height, width, _ = self.image.shape
        return f"<lambent.Result of {width}x{height} with the passes {list(self)}>"

    def _repr_png_(self) -> bytes | None:
        return self.picture()._repr_png_()


def read_render(file: FilePath) -> Result:
    """An EXR with its passes. Saving the result writes the beauty alone."""
    return Result(_core.Result.read(file), Path(file).resolve())
