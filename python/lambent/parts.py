"""Views of a scene's cameras, lights, textures, materials, objects, effects and settings."""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._values import setting_key

if TYPE_CHECKING:
    from .scene import Scene


class Part:
    """One part by its name, or all that a wildcard matches. Its keys are those of the scene format.

    `ball.position = (0, 1, 0)`, `ball["position"] = ...` and `ball.update(position=...)` do the same.
    """

    __slots__ = ("_pattern", "_scene", "_section")
    _scene: Scene
    _section: str
    _pattern: str | None  # None is the camera in use.

    def __init__(self, scene: Scene, section: str, pattern: str | None) -> None:
        object.__setattr__(self, "_scene", scene)
        object.__setattr__(self, "_section", section)
        object.__setattr__(self, "_pattern", pattern)

    def update(self, **keys: object) -> None:
        """Changes these keys together, and keeps the others."""
        if self._pattern is not None:
            Parts(self._scene, self._section)[self._pattern]
            self._scene.apply({"change": {self._section: {self._pattern: keys}}})
            if isinstance(name := keys.get("name"), str) and name:
                object.__setattr__(self, "_pattern", name)
        else:
            self._scene.apply({"change": {"camera": keys}} if self._scene.cameras else {"camera": keys})

    def remove(self) -> None:
        parts = Parts(self._scene, self._section)
        del parts[self._pattern or list(parts)[self._index()]]

    def to_dict(self) -> dict[str, Any]:
        """Every key that applies, as `lambent convert` would write it: shorthands are resolved."""
        index, tables = self._index(), self._scene._described()[self._section]
        # The list of effects may start with their settings.
        listed = tables[-len(self._scene.effects) :] if isinstance(tables, list) else list(tables.values())
        return deepcopy(dict(listed[index]))

    @property
    def name(self) -> str:
        return self._scene._state.names(self._section)[self._index()]

    @name.setter
    def name(self, name: str) -> None:
        self.update(name=name)

    def __getitem__(self, key: str) -> Any:
        keys = self.to_dict()
        if key in ("matrix", "position") and self._section in ("cameras", "lights", "objects"):
            return _matrix(keys) if key == "matrix" else _matrix(keys)[:3, 3]
        if key not in keys:
            raise KeyError(f"{self!r} has no key '{key}' to read; it has {', '.join(keys)}")
        return keys[key]

    def __setitem__(self, key: str, value: object) -> None:
        self.update(**{key: value})

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        try:
            return self[key]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __setattr__(self, key: str, value: object) -> None:
        self[key] = value

    def __repr__(self) -> str:
        return "scene.camera" if self._pattern is None else f"scene.{self._section}[{self._pattern!r}]"

    def _reference(self) -> str:
        return self.name if self._pattern is None or self._pattern.isdigit() else self._pattern

    def _index(self) -> int:
        state = self._scene._state
        found = [state.active_camera()] if self._pattern is None else state.find(self._section, self._pattern)
        if len(found) > 1:
            raise _core.Error(f"{self!r} stands for {len(found)} parts; read one at a time")
        return found[0]


def _matrix(keys: Mapping[str, Any]) -> NDArray[np.float64]:
    matrix = np.eye(4)
    if "matrix" in keys:
        matrix[:3] = keys["matrix"]
    else:
        matrix[:3, :3] *= keys.get("scale", 1)
        matrix[:3, 3] = keys.get("position", 0)
    return matrix


class Parts(Mapping[str, Part]):
    """The parts of one kind, by name or wildcard. One whose name is empty or shared goes by its number."""

    def __init__(self, scene: Scene, section: str) -> None:
        self._scene, self._section = scene, section

    def add(self, name: str, /, **keys: object) -> Part:
        """Adds what the table [SECTION.NAME] with these keys would."""
        tables = [{"name": name, **keys}] if self._section == "effects" else {name: keys}
        self._scene.apply({self._section: tables})
        return Part(self._scene, self._section, name)

    def __getitem__(self, pattern: str) -> Part:
        # A number must not reach a part that has a name of its own.
        if not isinstance(pattern, str) or (pattern.isdigit() and pattern not in iter(self)):
            raise KeyError(pattern)
        try:
            self._scene._state.find(self._section, pattern)
        except _core.Error as error:
            raise KeyError(*error.args) from None
        return Part(self._scene, self._section, pattern)

    def __delitem__(self, pattern: str) -> None:
        """An object goes with all that is below it or copies it. A material that is in use is refused."""
        self[pattern]
        self._scene._change(lambda state: state.without(self._section, pattern))

    def __iter__(self) -> Iterator[str]:
        names = self._scene._state.names(self._section)
        uses = Counter(names)
        return (name if name and uses[name] == 1 else str(i) for i, name in enumerate(names, 1))

    def __len__(self) -> int:
        return len(self._scene._state.names(self._section))

    def __repr__(self) -> str:
        return f"<{self._section}: {', '.join(self)}>"


class Settings(Mapping[str, Any]):
    """By their dotted keys, as docs/settings.md lists them. `spp` and `render_spp` mean `render.spp` too."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def update(self, settings: Mapping[str, object] | None = None, /, **more: object) -> None:
        document: dict[str, dict[str, object]] = {}
        for name, value in {**(settings or {}), **more}.items():
            section, dot, key = setting_key(name).partition(".")
            document.setdefault(section if dot else "render", {})[key or name] = value
        self._scene.apply(document)

    def __setitem__(self, key: str, value: object) -> None:
        self.update({key: value})

    def __getitem__(self, name: str) -> Any:
        wanted = setting_key(name)
        for key, text, is_text in self._scene._state.settings():
            if key == wanted:
                try:
                    return text if is_text else tomllib.loads(f"value = {text}")["value"]
                except tomllib.TOMLDecodeError:
                    return text
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (key for key, _, _ in self._scene._state.settings())

    def __len__(self) -> int:
        return len(self._scene._state.settings())

    def __repr__(self) -> str:
        return repr(dict(self))
