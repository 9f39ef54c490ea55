"""Renders on a Dask cluster, whose workers need Lambent and none of the scene's files.

>>> lambent.cluster.render(scene, "tcp://head:8786", spp=1024).save("room.exr")
>>> lambent.cluster.render_frames(scene, client, "shot.####.exr")

A cluster is a scheduler's address, a `Client`, any of Dask's cluster objects, or "local". For "local" a
script needs the guard `if __name__ == "__main__":`, since each worker imports it.
"""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from .. import _core
from .._values import FilePath, SceneWarning, caller, setting_texts, warning
from ..result import Result
from ..scene import Scene
from ._job import Bundle, Cluster, connect, numbered, run

__all__ = ["render", "render_frames"]

_Passes: TypeAlias = Iterable[str] | Mapping[str, str]
_Progress: TypeAlias = Callable[[float], object] | None


def render(
    scene: Scene, cluster: Cluster, *, passes: _Passes = (), progress: _Progress = None, **settings: object
) -> Result:
    """What `Scene.render` gives, from parts that the cluster renders and merges."""
    with tempfile.TemporaryDirectory(prefix="lambent-") as folder:
        bundle = _bundle(_staged(scene, passes, settings), Path(folder))
        file = Path(folder, "result.part")
        _run(bundle, cluster, [bundle.frame], [file], progress)
        return Result(_core.Result.read_parts([file]))


def render_frames(
    scene: Scene,
    cluster: Cluster,
    *outputs: FilePath,
    frames: Iterable[int] | None = None,
    passes: _Passes = (),
    progress: _Progress = None,
    **settings: object,
) -> None:
    """Writes each frame as it is finished; by default those of the whole animation.

    #### in an output's name takes the frame's number.
    """
    if not outputs:
        raise _core.Error("render_frames needs an output, such as 'shot.####.exr'")
    state = _staged(scene, passes, settings)
    with tempfile.TemporaryDirectory(prefix="lambent-") as folder:
        bundle = _bundle(state, Path(folder))
        numbers = sorted(set(range(bundle.last_frame + 1) if frames is None else frames))
        if numbers and numbers[0] < 0:
            raise _core.Error(f"there is no frame {numbers[0]}; they start at 0")
        patterns = [Path(output) for output in outputs]
        for pattern in patterns:
            if len(numbers) > 1 and "##" not in pattern.name:
                raise _core.Error(f"each frame would replace '{pattern}'; put #### in its name")
            for number in numbers:
                _core.check_image(state, numbered(pattern, number))
        _run(bundle, cluster, numbers, patterns, progress)


def _staged(scene: Scene, passes: _Passes, settings: Mapping[str, object]) -> _core.Scene:
    if isinstance(passes, Mapping):
        passes = [f"{name}={expression}" for name, expression in passes.items()]
    texts = setting_texts(settings, "render", "film", "animation")
    return scene._state.with_options(
        texts, "", [passes] if isinstance(passes, str) else list(passes), ""
    ).staged()


def _bundle(state: _core.Scene, folder: Path) -> Bundle:
    with warning() as collected:
        _core.write_bundle(state, folder, collected)
    return Bundle(folder)


def _run(
    bundle: Bundle, cluster: Cluster, frames: Sequence[float], outputs: Sequence[Path], progress: _Progress
) -> None:
    def warn(message: str) -> None:
        warnings.warn(message, SceneWarning, stacklevel=caller()[2])

    with connect(cluster, bundle) as (client, threads):
        run(client, bundle, threads, frames, outputs, on_progress=progress, on_warning=warn)
