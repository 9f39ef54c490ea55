"""Blender's Cycles as a peer. It is given a .blend file, which is made beforehand and not timed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from renderers import Run, run_command, worker_runs
from scenes import ROOT, WORK, Scene

WORKER = [str(ROOT / ".deps" / "peers" / "bin" / "python"), str(Path(__file__).with_name("cycles_worker.py"))]


@dataclass
class Cycles:
    extras: Mapping[str, object] = field(default_factory=dict)
    """`copies` for Mitsuba's XML, or `stage` for a glTF file; see cycles_scene.py."""
    converted: set[Path] = field(default_factory=set)

    def __str__(self) -> str:
        return "Cycles"

    def render(self, scene: Scene, spp: int, seeds: Sequence[int]) -> list[Run]:
        return list(self.runs(scene, spp, seeds))

    def runs(self, scene: Scene, spp: int, seeds: Sequence[int]) -> Iterator[Run]:
        blend, result = WORK / f"{scene.name}.blend", WORK / "cycles.npz"
        if blend not in self.converted:
            run_command(
                [*WORKER, json.dumps({"source": str(scene.file), "blend": str(blend), **self.extras})]
            )
            self.converted.add(blend)
        job = {
            "blend": str(blend),
            "width": scene.width,
            "height": scene.height,
            "spp": spp,
            "result": str(result),
        }
        return worker_runs([*WORKER, json.dumps(job)], {}, result, seeds)
