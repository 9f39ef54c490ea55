"""The client's side: it hands files and tasks to Dask, and writes what comes back."""

from __future__ import annotations

import hashlib
import logging
import math
import os
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from distributed import Client, Future, LocalCluster, as_completed
from distributed.deploy import Cluster as DaskCluster

from .. import _core
from . import _tasks

Cluster: TypeAlias = str | Client | DaskCluster

# The scheduler does nothing else while it handles a piece.
_PIECE_BYTES = 32 << 20
_MOST_PARTS = 65536
# Of a part. With fewer it learns so little that the frame is over a tenth noisier.
_FEWEST_SAMPLES = 2**20
_LOOPBACK = "127.0.0.1"


class Bundle:
    """What `write_bundle` of src/formats/bundle.h has left in a folder."""

    def __init__(self, folder: Path) -> None:
        values: dict[str, list[str]] = defaultdict(list)
        for entry in (folder / "contents").read_bytes().split(b"\0")[:-1]:
            key, _, value = os.fsdecode(entry).partition("=")
            values[key].append(value)
        self.scene = Path(values["scene"][0])
        self.files = [Path(file) for file in values["file"]]
        self.inputs = {file.resolve() for file in [*self.files, *map(Path, values["input"])]}
        self.spp = int(values["spp"][0])
        self.frame = float(values["frame"][0])
        self.last_frame, self.pixels, self.parts, self.workers, self.threads = (
            int(values[key][0]) for key in ("last_frame", "pixels", "parts", "workers", "threads")
        )


def numbered(pattern: Path, frame: float) -> Path:
    return pattern.with_name(re.sub("##+", lambda run: f"{int(frame):0{len(run[0])}}", pattern.name))


def parts_for(pixels: int, spp: int, frames: int, workers: int) -> int:
    """Enough that no worker idles or loses much. Each part learns by itself, so they are kept large."""
    of_a_still = max(math.ceil(pixels / 2**17), min(4, pixels // 2**15), min(workers, pixels // 2**10), 1)
    most = max(pixels * spp // _FEWEST_SAMPLES, 1) if spp else _MOST_PARTS
    return min(math.ceil(of_a_still / frames), most, _MOST_PARTS)


def _choose_parts(
    client: Client, job: str, bundle: Bundle, frames: Sequence[float], workers: Sequence[str]
) -> int:
    """Each part traces all the photons, so with them there is about one part for each worker."""
    ample, fewest = (
        parts_for(bundle.pixels, bundle.spp, len(frames), len(workers)),
        math.ceil(max(len(workers), 2) / len(frames)),
    )
    if ample <= fewest:
        return ample
    # All are asked, so that they load the scene at the same time.
    asked = [
        client.submit(
            _tasks.traces_photons,
            frames[0],
            job,
            pure=False,
            workers=worker or None,
            allow_other_workers=bool(worker),
        )
        for worker in workers or [""]
    ]
    return fewest if next(as_completed(asked, loop=client.loop)).result() else ample


@contextmanager
def connect(cluster: Cluster, bundle: Bundle) -> Iterator[tuple[Client, int]]:
    """A client, and the threads for each task. Dask's own configuration decides on TLS."""
    if isinstance(cluster, Client):
        yield cluster, bundle.threads
    elif cluster == "local":
        with (
            LocalCluster(
                n_workers=bundle.workers,
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            ) as local,
            Client(local, set_as_default=False) as client,
        ):
            yield client, bundle.threads or math.ceil(len(os.sched_getaffinity(0)) / bundle.workers)
    else:
        try:
            client = Client(cluster, set_as_default=False)
        except (OSError, RuntimeError, ValueError) as failure:
            raise _core.Error(
                f"cannot reach the Dask scheduler '{cluster}': {failure}; check the address and Dask's TLS "
                "settings, or use 'local'"
            ) from failure
        with client:
            yield client, bundle.threads


@contextmanager
def _published(client: Client, bundle: Bundle, threads: int) -> Iterator[str]:
    """The scheduler keeps the files, so that they outlive any worker. Gives the job's name."""
    job = uuid.uuid4().hex
    try:
        files: dict[str, list[str]] = {}
        sent = set()
        for file in bundle.files:
            pieces = files[_tasks.name_of(file)] = []
            with file.open("rb") as stream:
                while piece := stream.read(_PIECE_BYTES):
                    pieces.append(digest := hashlib.sha256(piece).hexdigest())
                    if digest not in sent:
                        client.set_metadata(_tasks.keys_of(job, digest), piece)
                        sent.add(digest)
        order: _tasks.Order = {
            "version": _core.version,
            "scene": _tasks.name_of(bundle.scene),
            "files": files,
            "threads": threads,
            "has_ocio": bool(os.environ.get("OCIO")),
        }
        client.set_metadata(_tasks.keys_of(job, _tasks.ORDER), order)
        yield job
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.set_metadata(_tasks.keys_of(job), {})


def _deliver(files: Mapping[str, bytes], outputs: Sequence[Path], bundle: Bundle) -> None:
    """A worker calls the outputs 0.exr, 1.png..., and their separate passes 0.NAME.exr."""
    for name, data in files.items():
        named = re.fullmatch(r"(\d+)(\.\w+)?\.\w+", name)
        if not named or int(named[1]) >= len(outputs):
            raise _core.Error(f"a worker sent the file '{name}', which was not asked for")
        output = outputs[int(named[1])]
        file = output.with_name(f"{output.stem}{named[2] or ''}{output.suffix}")
        if file.resolve() in bundle.inputs:
            raise _core.Error(f"cannot write '{file}': the scene reads that file; choose another name")
        _tasks.write_whole(file, [data])


def run(
    client: Client,
    bundle: Bundle,
    threads: int,
    frames: Sequence[float],
    outputs: Sequence[Path],
    *,
    on_warning: Callable[[str], object],
    on_progress: Callable[[float], object] | None = None,
    on_start: Callable[[int], object] | None = None,
    on_frame: Callable[[float], object] | None = None,
) -> None:
    """`on_start` hears the number of parts, and `on_frame` of each frame that is written."""
    if not frames:
        return
    slots = client.nthreads()
    if not slots:
        on_warning("the cluster has no workers yet; the render starts when one joins")
    if any(count > 1 for count in slots.values()):
        on_warning(
            "a task uses all of a worker's cores, so further ones wait idle; start it with --nthreads 1"
        )
    suffixes = [output.suffix for output in outputs]
    with _published(client, bundle, threads) as job:
        count = bundle.parts or _choose_parts(client, job, bundle, frames, list(slots))
        if on_start:
            on_start(count)
        # A part's future is dropped once it is done, so that the workers can forget it after the merge.
        running: dict[object, Future] = {}
        merges = {}
        try:
            for place, frame in enumerate(frames):
                parts = client.map(
                    _tasks.render_part,
                    range(1, count + 1),
                    count=count,
                    frame=frame,
                    job=job,
                    key=[(f"part-{job}", place, index) for index in range(count)],
                    priority=-place,
                )
                merge = client.submit(_tasks.merge, parts, suffixes, key=(f"merge-{job}", place), priority=1)
                merges[merge.key] = frame
                running |= {future.key: future for future in [*parts, merge]}
            del parts, merge
            total, warned = len(running), set[str]()
            for future in as_completed(running.values(), loop=client.loop):
                if future.key in merges:
                    files, messages = future.result()
                    for message in sorted(set(messages) - warned):
                        on_warning(message)
                    warned.update(messages)
                    frame = merges[future.key]
                    _deliver(files, [numbered(output, frame) for output in outputs], bundle)
                    if on_frame:
                        on_frame(frame)
                running.pop(future.key).release()
                if on_progress:
                    on_progress(1 - len(running) / total)
        finally:
            if running and client.status == "running":
                client.cancel(list(running.values()))
