"""Mitsuba, Cycles and LuxCore: how each is given a scene, the options to try, and its process."""

import json
import math
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, Self

import luxcore_scene
import numpy as np
import translation
from renderers import Run, run_command
from scenes import ROOT, WORK, Scene

PEERS_PYTHON = ROOT / ".deps" / "peers" / "bin" / "python"
CORES = len(os.sched_getaffinity(0))

Options = Mapping[str, object]


@dataclass(frozen=True)
class Change:
    """Something to try on top of the best options so far."""

    label: str
    options: Options
    needs: str = ""
    """A pattern that the scene's file must hold for it to matter."""
    learns: bool = False
    """It builds a cache or trains, so that a short trial underrates it."""


@dataclass(frozen=True)
class Peer:
    options: Options = field(default_factory=dict)
    """In place of the defaults, for `render`."""

    name: ClassVar[str]
    package: ClassVar[str]
    python: ClassVar[Path] = PEERS_PYTHON
    default: ClassVar[Change]
    changes: ClassVar[Sequence[Change]]

    def prepare(self, scene: Scene, folder: Path) -> Path:
        """The file that its worker loads. What has to be converted goes into `folder`, and is not timed."""
        return scene.file

    def session(self, scene: Scene, threads: int = CORES) -> "Session":
        return Session(self, self.prepare(scene, scene.cache() / "peers"), threads)

    def version(self) -> str:
        (folder,) = self.python.parent.parent.glob(f"lib/python3.1?/site-packages/{self.package}-*.dist-info")
        return folder.stem.partition("-")[2]

    def lacks(self, scene: Scene) -> str | None:
        """Why it cannot render the scene, if so."""
        return None

    def changes_for(self, text: str) -> Sequence[Change]:
        """What to try on a scene with this text, beginning with a full set of options."""
        return [self.default, *self.changes]

    def is_biased(self, options: Options) -> bool:
        """If not, it is charged for its noise alone, and not for how its materials differ from ours."""
        return False

    def count_near(self, spp: float, options: Options) -> int:
        """Samples per pixel that suit its sampler."""
        return max(round(spp), 2)

    def render(self, scene: Scene, spp: int, seeds: Sequence[int]) -> list[Run]:
        with Session(self, self.prepare(scene, WORK / "peers" / scene.name)) as session:
            return [
                session.render(scene, {**self.default.options, **self.options}, seed, spp) for seed in seeds
            ]


def _description(scene: Scene, folder: Path) -> Path:
    file = folder / "description.json"
    is_fresh = file.exists() and file.stat().st_mtime >= scene.file.stat().st_mtime
    return file if is_fresh else translation.translate(scene, folder)


class Mitsuba(Peer):
    """A `sampler` of None leaves a scene's own film, sampler and roulette."""

    name, package, python = "Mitsuba", "mitsuba", Path(sys.executable)
    default = Change("", {"variant": "llvm_ad_rgb", "sampler": "multijitter", "rr_depth": 5})
    changes = (
        Change("scalar", {"variant": "scalar_rgb"}, needs='"heterogeneous"|"hair"'),
        Change("path", {"integrator": "path"}, needs='"mask"'),
        Change("ldsampler", {"sampler": "ldsampler"}),
        Change("rr_depth 3", {"rr_depth": 3}),
        Change("rr_depth 8", {"rr_depth": 8}),
    )

    def changes_for(self, text: str) -> Sequence[Change]:
        start = dict(self.default.options)
        # The vector variant's kernel grows with each instance. With 12,000 it passed 15 GB, uncompiled.
        if text.count('"instance"') > 1000:
            start["variant"] = "scalar_rgb"
        # Cut-outs stop the shadow rays of `path`, which then all but misses a sun behind leaves.
        if '"mask"' in text:
            start["integrator"] = "volpath"
        return [Change("", start), *self.changes]

    def count_near(self, spp: float, options: Options) -> int:
        if options["sampler"] == "ldsampler":
            return int(4 ** max(round(math.log(spp, 4)), 1))
        return max(round(math.sqrt(spp)), 2) ** 2


@dataclass(frozen=True)
class Cycles(Peer):
    extras: Options = field(default_factory=dict)
    """`copies` for Mitsuba's XML, or `stage` for a glTF file; see cycles_scene.py."""

    name, package = "Cycles", "bpy"
    default = Change(
        "",
        {
            "use_light_tree": True,
            "use_guiding": False,
            "use_adaptive_sampling": False,
            "min_light_bounces": 0,
            "volume_biased": False,
        },
    )
    changes = (
        Change("no light tree", {"use_light_tree": False}),
        Change("ray marching", {"volume_biased": True}, needs='"heterogeneous"'),
        Change("late roulette", {"min_light_bounces": 3}),
        Change(
            "adaptive",
            {"use_adaptive_sampling": True, "adaptive_threshold": 0.03, "adaptive_min_samples": 8},
        ),
        Change("guiding", {"use_guiding": True}, learns=True),
    )

    def prepare(self, scene: Scene, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        source, blend = (
            scene.file if "stage" in self.extras else _description(scene, folder),
            folder / "scene.blend",
        )
        if "stage" in self.extras or not blend.exists() or blend.stat().st_mtime < source.stat().st_mtime:
            job = json.dumps({"source": str(source), "blend": str(blend), **self.extras})
            run_command([str(self.python), str(Path(__file__).with_name("cycles_scene.py")), job])
        return blend


class LuxCore(Peer):
    name, package = "LuxCore", "pyluxcore"
    sobol: ClassVar[Options] = {"sampler.type": "SOBOL", "sampler.sobol.adaptive.strength": 0}
    default = Change("", {"renderengine.type": "PATHCPU", "brief_caches": True, **sobol})
    changes = (
        Change("lights by power", {"lightstrategy.type": "POWER"}, needs=r"(?s)<emitter.*<emitter"),
        Change("late roulette", {"path.russianroulette.depth": 8}),
        Change("bidirectional", {"renderengine.type": "BIDIRCPU"}),
        Change(
            "light tracing",
            {"renderengine.type": "PATHCPU", "path.hybridbackforward.enable": 1},
            needs='"dielectric"',
        ),
        Change("Metropolis", {"sampler.type": "METROPOLIS"}, learns=True),
        Change(
            "indirect cache",
            {
                "renderengine.type": "PATHCPU",
                "path.photongi.indirect.enabled": 1,
            },
            learns=True,
        ),
        Change(
            "caustic cache",
            {
                "renderengine.type": "PATHCPU",
                "path.photongi.caustic.enabled": 1,
            },
            needs='"dielectric"',
            learns=True,
        ),
        Change(
            "sky cache",
            {"renderengine.type": "PATHCPU", "scene.lights.sky.visibilitymapcache.enable": 1},
            needs='"envmap"',
            learns=True,
        ),
        Change(
            "light cache",
            {"renderengine.type": "PATHCPU", "lightstrategy.type": "DLS_CACHE"},
            needs=r'(?s)("area".*){4}',
            learns=True,
        ),
    )

    def is_biased(self, options: Options) -> bool:
        return any("photongi" in key for key in options)

    def lacks(self, scene: Scene) -> str | None:
        return "has no hair material" if '"hair"' in scene.file.read_text() else None

    def prepare(self, scene: Scene, folder: Path) -> Path:
        description, file = json.loads(_description(scene, folder).read_text()), folder / "scene.scn"
        file.write_text(luxcore_scene.text(luxcore_scene.properties(description, scene.height / scene.width)))
        return file


PEERS: Sequence[Peer] = (Mitsuba(), Cycles(), LuxCore())


class TooSlowError(Exception):
    pass


class Session(ExitStack):
    """A peer's process, which keeps the scene loaded and is idle between renders."""

    def __init__(self, peer: Peer, file: Path, threads: int = CORES) -> None:
        super().__init__()
        self.peer, self._result = peer, Path(self.enter_context(TemporaryDirectory())) / "result.npz"
        job = json.dumps({"file": str(file), "threads": threads, "result": str(self._result)})
        self._command = [
            str(peer.python),
            str(Path(__file__).with_name(f"{peer.name.lower()}_worker.py")),
            job,
        ]
        self._log = self._result.with_suffix(".log")
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def _worker(self) -> subprocess.Popen[str]:
        if not self._process or self._process.poll() is not None:
            llvm = next((Path(sys.prefix) / "lib").glob("libLLVM.so.19*"))
            variables, pipe = os.environ | {"DRJIT_LIBLLVM_PATH": str(llvm)}, subprocess.PIPE
            with self._log.open("w") as log:
                process = subprocess.Popen(
                    self._command, env=variables, stdin=pipe, stdout=pipe, stderr=log, text=True
                )
            self._process = self.enter_context(process)
        return self._process

    def render(
        self, scene: Scene, options: Options, seed: int, spp: int, seconds: float = 0, patience: float = 0
    ) -> Run:
        """LuxCore stops after `seconds`, and the others after `spp`. `patience` limits LuxCore's time."""
        worker = self._worker()
        assert worker.stdin
        assert worker.stdout
        request = {"options": options, "width": scene.width, "height": scene.height, "seed": seed}
        request |= {"spp": spp, "seconds": seconds, "patience": patience}
        print(json.dumps(request), file=worker.stdin, flush=True)
        if not any(line.endswith("rendered\n") for line in worker.stdout):  # Its warnings come too.
            if worker.wait() == -signal.SIGPROF:
                raise TooSlowError
            last_words = self._log.read_text(errors="replace")[-2000:]
            raise SystemExit(f"{self.peer.name} failed on {scene.name}, with {options}:\n{last_words}")
        with np.load(self._result) as saved:
            return Run(saved["image"], **{name: saved[name].item() for name in saved if name != "image"})
