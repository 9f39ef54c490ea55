"""The workers' side. Each keeps the files that it has fetched, and the scene of its last job."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, TypedDict
from urllib.parse import quote, unquote_to_bytes

from distributed import Reschedule, Worker, get_worker
from distributed.core import Status
from distributed.utils import sync

from .. import _core

ORDER = "order"


class Order(TypedDict):
    version: str
    scene: str
    files: dict[str, list[str]]
    """By name, the SHA-256 of each piece."""
    threads: int
    has_ocio: bool


def keys_of(job: str, *item: str) -> list[str]:
    """Where the scheduler's metadata keeps a job, its order, or a piece of a file."""
    return ["lambent", job, *item]


def name_of(file: Path) -> str:
    """Its whole path less the root, in ASCII, since a path need not be UTF-8."""
    return quote(os.fsencode(file.relative_to(file.anchor)))


def inside(folder: Path, name: str) -> Path:
    """The place of a name that came from elsewhere. The folder holds no links, so the name alone decides."""
    path = PurePosixPath(os.fsdecode(unquote_to_bytes(name)))
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in str(path):
        raise _core.Error(f"the file name {name!r} leads out of the worker's folder")
    return folder / path


def write_whole(file: Path, pieces: Iterable[bytes]) -> None:
    temporary = file.with_name(f".lambent-{os.getpid()}-{threading.get_ident():x}")
    try:
        with temporary.open("wb") as stream:
            stream.writelines(pieces)
        temporary.replace(file)
    except OSError as failure:
        raise _core.Error(f"cannot write '{file}': {failure.strerror}") from failure
    finally:
        temporary.unlink(missing_ok=True)


def lay_out(order: Order, cache: Path, fetch: Callable[[str], bytes]) -> Path:
    """Makes `cache`/scene hold the order's files, and fetches only new ones. Gives the native scene."""
    store, root = cache / "files", cache / "scene"
    scene = inside(root, order["scene"])
    places = {inside(root, name): pieces for name, pieces in order["files"].items()}
    store.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(root, ignore_errors=True)

    def checked(digests: Iterable[str]) -> Iterator[bytes]:
        for digest in digests:
            piece = fetch(digest)
            if hashlib.sha256(piece).hexdigest() != digest:
                raise _core.Error("a file of the scene was damaged on its way to a worker")
            yield piece

    for place, digests in places.items():
        stored = store / hashlib.sha256(" ".join(digests).encode()).hexdigest()
        if not stored.exists():
            write_whole(stored, checked(digests))
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            place.hardlink_to(stored)
        except OSError:  # Not every file system has links.
            shutil.copyfile(stored, place)
    return scene


class _Loaded:
    """A worker's scene. One render at a time has it, and all the cores."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.warnings = _core.Warnings()
        self._job = ""
        self._station: _core.Station | None = None

    def station(self, worker: Worker, job: str) -> _core.Station:
        def fetch(item: str) -> Any:
            # The worker's own connection has the worker's TLS settings.
            return sync(worker.loop, worker.scheduler.get_metadata, keys=keys_of(job, item))

        if self._station is None or self._job != job:
            self._station, self.warnings = None, _core.Warnings()
            order: Order = fetch(ORDER)
            if order["version"] != _core.version:
                raise _core.Error(f"{worker.address} has Lambent {_core.version}; install {order['version']}")
            if order["has_ocio"] != bool(os.environ.get("OCIO")):
                raise _core.Error(
                    f"only one of the client and {worker.address} sets OCIO; give both the same"
                )
            self._station = _core.Station(lay_out(order, _cache_of(worker), fetch), order["threads"])
            self._job = job
            worker.log_event("lambent", {"loaded": job})
        return self._station


_loaded = _Loaded()


def _cache_of(worker: Worker) -> Path:
    """Dask removes it with the worker."""
    folder = Path(worker.local_directory, "lambent")
    folder.mkdir(exist_ok=True)
    return folder


def traces_photons(frame: float, job: str) -> bool:
    with _loaded.lock:
        return _loaded.station(get_worker(), job).traces_photons(frame, _loaded.warnings)


def render_part(number: int, *, count: int, frame: float, job: str) -> tuple[bytes, list[str]]:
    """The part's file, and any warnings."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())

    def is_wanted() -> bool:
        return task is not None and task.state != "cancelled" and worker.status != Status.closing

    with _loaded.lock, tempfile.TemporaryDirectory(dir=_cache_of(worker)) as folder:
        file = Path(folder, "own.part")
        if not is_wanted():
            raise Reschedule
        if not _loaded.station(worker, job).render(frame, number, count, file, is_wanted, _loaded.warnings):
            raise Reschedule
        return file.read_bytes(), _messages(_loaded.warnings, worker)


def merge(
    parts: Sequence[tuple[bytes, list[str]]], suffixes: Sequence[str]
) -> tuple[dict[str, bytes], list[str]]:
    """The finished frame's files by name, and any warnings."""
    if not all(re.fullmatch(r"\.\w+", suffix) for suffix in suffixes):
        raise _core.Error(f"{suffixes!r} are not the extensions of images")
    worker, warnings = get_worker(), _core.Warnings()
    with tempfile.TemporaryDirectory(dir=_cache_of(worker)) as folder:
        files = [Path(folder, f"{index}.part") for index in range(len(parts))]
        for file, (data, _) in zip(files, parts, strict=True):
            file.write_bytes(data)
        finished = Path(folder, "finished")
        finished.mkdir()
        _core.merge(files, [finished / f"{index}{suffix}" for index, suffix in enumerate(suffixes)], warnings)
        messages = {message for _, own in parts for message in own}.union(_messages(warnings, worker))
        return {file.name: file.read_bytes() for file in finished.iterdir()}, sorted(messages)


def _messages(warnings: _core.Warnings, worker: Worker) -> list[str]:
    """With the paths that the client knows."""
    return [message.replace(str(_cache_of(worker) / "scene"), "") for message in warnings.messages()]
