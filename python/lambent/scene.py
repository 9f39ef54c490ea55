"""Loading, building, editing and rendering scenes."""

from __future__ import annotations

import threading
import tomllib
import warnings as python_warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _foreign
from ._values import FilePath, Floats, SceneWarning, caller, plain, setting_text, setting_texts, warning
from .parts import Part, Parts, Settings
from .result import Result


@dataclass(frozen=True)
class Hits:
    """What rays met, in the shape in which they were given. A miss has an infinite distance."""

    distance: Floats
    position: Floats
    normal: Floats
    """Geometric, on the side that the ray came from."""
    uv: Floats
    object: NDArray[np.str_]
    """The name that id passes use; empty for a miss."""

    @property
    def hit(self) -> NDArray[np.bool_]:
        return np.isfinite(self.distance)


@dataclass(frozen=True)
class SimulatedFrame:
    frame: int
    time: float
    particles: int
    mass: dict[str, float]
    """The kilograms of soil in each holder."""


class Scene:
    """A scene to edit and render. Each edit does what a TOML overlay would, whole or not at all.

    `Scene(document)` starts from a dict in the shape of a scene file.
    """

    def __init__(self, document: Mapping[str, object] | None = None) -> None:
        self._state = _core.Scene()
        self._engine = _core.Engine()
        self._editing, self._rendering = threading.RLock(), threading.Lock()
        self._reporting_thread: int | None = None
        self._description: tuple[_core.Scene, dict[str, Any]] | None = None
        self._caster: tuple[_core.Scene, _core.RayCaster] | None = None
        if document:
            self.apply(document)

    @property
    def camera(self) -> Part:
        """The one in use. If there is none, updating it adds one."""
        return Part(self, "cameras", None)

    @property
    def cameras(self) -> Parts:
        return Parts(self, "cameras")

    @property
    def lights(self) -> Parts:
        return Parts(self, "lights")

    @property
    def textures(self) -> Parts:
        return Parts(self, "textures")

    @property
    def materials(self) -> Parts:
        return Parts(self, "materials")

    @property
    def objects(self) -> Parts:
        return Parts(self, "objects")

    @property
    def effects(self) -> Parts:
        return Parts(self, "effects")

    @property
    def settings(self) -> Settings:
        return Settings(self)

    def apply(self, overlay: Mapping[str, object] | FilePath) -> None:
        """Lays a file over the scene, or a dict in the shape of one. One call can add many parts."""
        document = plain(overlay if isinstance(overlay, Mapping) else {"include": overlay})
        file, line, _ = caller()
        if document:
            with warning() as warnings:
                self._change(lambda state: state.edited(document, file, line, warnings))

    def stage(self) -> None:
        """Adds now the camera and the studio light that a bare model would get for each render."""
        self._change(_core.Scene.staged)

    def copy(self) -> Scene:
        """One that is edited apart. It shares the memory of meshes and pixels."""
        scene = Scene()
        scene._state = self._state
        return scene

    def reset(self, other: Scene) -> None:
        """Becomes a copy of another scene, but keeps what its own renderer has built."""
        self._change(lambda _: other._state)

    def __copy__(self) -> Scene:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Scene:
        return self.copy()

    def save(self, file: FilePath) -> None:
        """As TOML, with meshes and arrays in the folder STEM_files."""
        if Path(file).suffix.lower() != ".toml":
            raise _core.Error(f"cannot write '{file}': the name of a native scene ends in .toml")
        self._state.save(file)

    def bounds(self) -> Floats | None:
        """The lower and upper corner of the box around the objects, if there are any."""
        with warning() as warnings:
            corners = self._state.bounds(warnings)
        return None if corners is None else np.array(corners, np.float32)

    def render(
        self,
        *,
        passes: Iterable[str] | Mapping[str, str] = (),
        dialect: str = "",
        env: FilePath | None = None,
        checkpoint: FilePath | None = None,
        progress: Callable[[float], object] | None = None,
        preview: Callable[[Result], object] | None = None,
        **settings: object,
    ) -> Result:
        """Renders the scene, and rebuilds only what changed since the last time.

        The arguments hold for this render alone, as the command line's options do. `settings` go by their
        last word, as in `spp=64, resolution=(640, 480), denoise=True`, or in full: `color_exposure=1`.
        `progress` is given the share that is done, on the calling thread, and `preview` the image so far.
        Ctrl-C, or an exception from either, stops the render.
        """
        if self._reporting_thread == threading.get_ident():
            raise _core.Error("`progress` cannot render the scene that is rendering; render a copy()")
        if isinstance(passes, Mapping):
            passes = [f"{name}={expression}" for name, expression in passes.items()]
        state = self._state.with_options(
            setting_texts(settings, "render", "film", "animation"),
            env or "",
            [passes] if isinstance(passes, str) else list(passes),
            dialect,
        )
        show = None if preview is None else lambda so_far: preview(Result(so_far))
        with self._rendering, warning() as warnings:
            try:
                self._reporting_thread = threading.get_ident()
                result = Result(self._engine.render(state, checkpoint or "", progress, show, warnings))
            finally:
                self._reporting_thread = None
        if progress:
            progress(1.0)
        return result

    def cast(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        """The first surface along each ray. The two broadcast against each other, with XYZ last.

        Glass and cut-outs count as solid, and lights are not met.
        """
        starts, ways = np.broadcast_arrays(
            np.asarray(origins, np.float32), np.asarray(directions, np.float32)
        )
        if starts.shape[-1:] != (3,):
            raise _core.Error(f"origins and directions need 3 numbers each, not the shape {starts.shape}")
        state, cached = self._state, self._caster
        if cached is None or cached[0] is not state:
            cached = self._caster = state, _core.RayCaster(state)
        caster = cached[1]
        rows = caster.cast(starts.reshape(-1, 3).copy(), ways.reshape(-1, 3).copy()).reshape(
            *starts.shape[:-1], 10
        )
        names = np.array([*caster.objects(), ""])
        return Hits(
            rows[..., 0], rows[..., 1:4], rows[..., 4:7], rows[..., 7:9], names[rows.view(np.int32)[..., 9]]
        )

    def simulate(self, first: int, last: int) -> list[SimulatedFrame]:
        """Runs the effects without drawing them, as `lambent simulate` does. Both frames are included."""
        rows = self._state.simulate(first, last)
        return [SimulatedFrame(frame, time, particles, dict(mass)) for frame, time, particles, mass in rows]

    def __repr__(self) -> str:
        counts = (
            f"{len(Parts(self, kind))} {kind}" for kind in ("objects", "materials", "lights", "cameras")
        )
        return f"<lambent.Scene of {', '.join(counts)}>"

    def _change(self, edit: Callable[[_core.Scene], _core.Scene]) -> None:
        with self._editing:
            self._state = edit(self._state)

    def _described(self) -> dict[str, Any]:
        state, cached = self._state, self._description
        if cached is None or cached[0] is not state:
            cached = self._description = state, tomllib.loads(state.describe())
        return cached[1]


def load(
    file: FilePath,
    *overlays: FilePath,
    env: FilePath | None = None,
    assume: Mapping[str, object] | None = None,
) -> Scene:
    """A scene or a mesh in any format, with further files laid over it, as `lambent render` takes them."""
    assumptions = [f"{key}={setting_text(value)}" for key, value in (assume or {}).items()]
    scene = Scene()
    if _foreign.is_foreign(file):
        imported = _foreign.read(file, assumptions)
        for text in imported.warnings:
            python_warnings.warn(f"{file}: {text}", SceneWarning, stacklevel=2)
        for overlay in (imported.document, *overlays):
            scene.apply(overlay)
    else:
        with warning() as warnings:
            scene._state = _core.Scene.open([file, *overlays], assumptions, warnings)
    scene._state = scene._state.with_options([], env or "", [], "")
    return scene
