"""Between Python's values and those of the scene format."""

import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]

_PACKAGE = __file__.rpartition(os.sep)[0] + os.sep
_READ_AS_THEY_ARE = {np.dtype(name) for name in ("float32", "float64", "int32", "int64", "uint32", "uint8")}


class SceneWarning(UserWarning):
    """Something in the input that could not be honoured."""


@contextmanager
def warning() -> Iterator[_core.Warnings]:
    """Collects the library's warnings, and issues them from the user's line."""
    collected = _core.Warnings()
    try:
        yield collected
    finally:
        for message in collected.messages():
            warnings.warn(message, SceneWarning, stacklevel=caller()[2])


def caller() -> tuple[str, int, int]:
    """The file and line that called into the package, and their level in the stack of whoever asks."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_PACKAGE)
        or frame.f_globals.get("__name__") in ("contextlib", "collections.abc")
    ):
        frame, level = frame.f_back, level + 1
    return frame.f_code.co_filename, frame.f_lineno, level


def numbers(values: ArrayLike) -> NDArray[Any]:
    """An array that the library can read in place. It is copied only if it is strided or of a rare type."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"expected an array of numbers, not of {array.dtype}")
    return np.require(array, array.dtype if array.dtype in _READ_AS_THEY_ARE else np.float64, ["C", "A"])


def light(image: ArrayLike) -> NDArray[Any]:
    """An image's linear values. Bytes are sRGB, with colour not yet multiplied by alpha."""
    array = _pixels(image)
    if array.dtype != np.uint8:
        return array
    shares = np.atleast_3d(array) / np.float32(255)
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    if shares.shape[2] in (2, 4):
        linear[..., -1] = 1
        linear *= shares[..., -1:]
    return numbers(linear)


def _pixels(image: ArrayLike) -> NDArray[Any]:
    if isinstance(image, np.ndarray) and image.dtype.kind in "iu" and image.dtype != np.uint8:
        raise TypeError(
            f"pixels of {image.dtype} have no known white; give uint8, or floats in which 1 is white"
        )
    return numbers(image)


def plain(value: object, key: str = "") -> object:
    """What TOML could hold, with arrays left whole. A key whose value is None is left out."""
    if isinstance(value, str | float | int):
        return value
    if key == "pixels" and isinstance(value, np.ndarray | Sequence):
        return _pixels(value)
    if isinstance(value, Mapping):
        return {str(name): plain(item, name) for name, item in value.items() if item is not None}
    if isinstance(value, Sequence):
        return [plain(item, key) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item(), key)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(type(value), "_reference"):
        return value._reference()  # type: ignore[attr-defined]
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        return numbers(array) if array.ndim > 0 and array.dtype.kind != "U" else plain(array.tolist(), key)
    raise TypeError(f"'{key}' cannot be a {type(value).__name__}; give a number, text, list, dict or array")


@cache
def _keys_by_last_word() -> dict[str, list[str]]:
    keys: dict[str, list[str]] = {}
    for key, _, _ in _core.Scene().settings():
        keys.setdefault(key.partition(".")[2], []).append(key)
        keys.setdefault(key.replace(".", "_"), []).append(key)
    return keys


def setting_key(name: str, preferred: Sequence[str] = ("render", "film", "animation")) -> str:
    """The dotted key that `spp`, `render_spp` or `render.spp` stands for."""
    keys = _keys_by_last_word().get(name, [name])
    likely = [key for section in preferred for key in keys if key.startswith(section + ".")]
    if len(keys) > 1 and not likely:
        raise _core.Error(
            f"'{name}' may mean {' or '.join(key.replace('.', '_') for key in keys)}; say which"
        )
    return (likely or keys)[0]


def setting_text(value: object) -> str:
    """As `--set` takes it."""
    value = plain(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(setting_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def setting_texts(settings: Mapping[str, object], *preferred: str) -> list[tuple[str, str]]:
    return [
        (setting_key(name, preferred), setting_text(value))
        for name, value in settings.items()
        if value is not None
    ]
