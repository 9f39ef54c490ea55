"""Efficiency, 1 / (relative MSE x seconds), beside Mitsuba 3 at its best and, in a cloud, Cycles."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median

from cycles_peer import Cycles
from metrics import Pixels, agreement, relative_mse
from renderers import Lambent, Mitsuba, Renderer, Run
from scenes import CLOUD, WORK, Scene

RUNS = 5
TRUTH_SEED = 100
SAMPLERS = ["independent", "stratified", "multijitter", "orthogonal", "ldsampler"]
ROULETTE_DEPTHS = [2, 3, 5, 8]


def _truth(lambent: Lambent, scene: Scene, spp: int) -> Pixels:
    """What errors are relative to. It has its own seed, or a run's fireflies would excuse themselves."""
    return lambent.render(scene, spp, [TRUTH_SEED])[0].image


def _efficiency(first: Run, second: Run, truth: Pixels) -> float:
    return 1 / (relative_mse(first.image, second.image, truth) * first.seconds)


def _spp_for(renderer: Renderer, scene: Scene, seconds: float) -> int:
    """The power of four, which suits every sampler, that takes nearest to that time."""
    (trial,) = renderer.render(scene, 16, [0])
    return int(4 ** max(round(math.log(16 * seconds / trial.seconds, 4)), 1))


def _best_mitsuba(scene: Scene, lambent: Lambent, seconds: float) -> Mitsuba:
    """Tries each variant, then each sampler, then each roulette depth. The answer is kept on disk."""
    kept = WORK / f"mitsuba-{version('mitsuba')}-{scene.name}-{seconds:g}s.json"
    if kept.exists():
        return Mitsuba(**json.loads(kept.read_text()))
    variants = [Mitsuba("scalar_rgb"), Mitsuba("llvm_ad_rgb")]
    best = min(variants, key=lambda peer: peer.render(scene, 4, [0])[0].seconds)

    # As many samples per pixel as the timed runs will have, on fewer pixels.
    spp, small = _spp_for(best, scene, seconds), scene.reduced(2)
    truth = _truth(lambent, small, 256)
    scores: dict[Mitsuba, float] = {}

    def score(peer: Mitsuba) -> float:
        if peer not in scores:
            first, second = peer.render(small, spp, [1, 2])
            scores[peer] = max(_efficiency(first, second, truth), _efficiency(second, first, truth))
            print(f"  {scene.name}: Mitsuba {peer}: {scores[peer]:.4g}", file=sys.stderr)
        return scores[peer]

    best = max((replace(best, sampler=sampler) for sampler in SAMPLERS), key=score)
    best = max((replace(best, rr_depth=depth) for depth in ROULETTE_DEPTHS), key=score)
    kept.write_text(json.dumps(asdict(best)))
    return best


@dataclass(frozen=True)
class Side:
    """One renderer's runs of one scene: RUNS that are timed, and one more to pair the last with."""

    spp: int
    runs: list[Run]

    def efficiency(self, truth: Pixels) -> float:
        return median(_efficiency(self.runs[i], self.runs[i + 1], truth) for i in range(RUNS))

    def megasamples_per_second(self) -> float:
        height, width, _ = self.runs[0].image.shape
        return float(width * height * self.spp / median(run.seconds for run in self.runs) / 1e6)

    def start_seconds(self) -> float:
        return median(run.start_seconds for run in self.runs)

    def megabytes(self) -> float:
        return max(run.peak_memory for run in self.runs) / 1e6


def _cpu() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    isa = json.loads((WORK / "lambent.json").read_text())["isa"]
    return f"{len(names)} cores of {names[0]}, {isa}" if names else isa


def _contests(
    scenes: Sequence[Scene], lambent: Lambent, seconds: float
) -> Iterator[tuple[Scene, Mitsuba | Cycles]]:
    for scene in scenes:
        small = scene.reduced(4)
        yield small, _best_mitsuba(small, lambent, seconds)
        if scene == CLOUD:  # Elsewhere its materials are not the same.
            yield small, Cycles()


def report(scenes: Sequence[Scene], lambent: Lambent, seconds: float) -> bool:
    """Prints the table. Returns whether the two renderers' images agree, as the measure assumes."""
    rows, agreed = [], True
    ratios: dict[str, float] = {}  # To the better peer.
    for scene, peer in _contests(scenes, lambent, seconds):
        ours, theirs = Side(_spp_for(lambent, scene, seconds), []), Side(_spp_for(peer, scene, seconds), [])
        for seed, run in enumerate(peer.runs(scene, theirs.spp, range(RUNS + 1))):
            print(f"  {scene.name}: run {seed + 1} of {RUNS + 1}", file=sys.stderr)
            theirs.runs.append(run)
            ours.runs.extend(lambent.render(scene, ours.spp, [seed]))
        truth = _truth(lambent, scene, 4 * ours.spp)
        match = agreement([run.image for run in ours.runs], [run.image for run in theirs.runs])
        agreed &= abs(match.mean_ratio - 1) < 0.01
        ratio = ours.efficiency(truth) / theirs.efficiency(truth)
        ratios[scene.name] = min(ratio, ratios.get(scene.name, ratio))
        rows.append(
            f"| {scene.name} | **{ratio:.1f}x** "
            f"| {ours.efficiency(truth):.4g} / {theirs.efficiency(truth):.4g} "
            f"| {ours.megasamples_per_second():.2f} / {theirs.megasamples_per_second():.2f} "
            f"| {ours.spp} / {theirs.spp} | {ours.start_seconds():.2f} / {theirs.start_seconds():.2f} "
            f"| {ours.megabytes():.0f} / {theirs.megabytes():.0f} | {match.mean_ratio:.3f} | {peer} |"
        )
        print(f"  {rows[-1]}", file=sys.stderr)  # In case a later scene fails.
    print(f"\nLambent / Mitsuba {version('mitsuba')} on {_cpu()}\n")
    print(
        "| Scene | Ratio | Efficiency | Million samples/s | Samples per pixel | Start-up, s "
        "| Peak memory, MB | Ratio of image means | Peer, or Mitsuba's best options |"
    )
    print("|---" * 9 + "|", *rows, sep="\n")
    print(f"\nGeometric mean: **{geometric_mean(ratios.values()):.1f}x**")
    return agreed
