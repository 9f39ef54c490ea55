"""One Lambent beside another: an older build, or the same one with other settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean, mean

from references import Reference
from renderers import Lambent, Run
from scenes import Scene

SEEDS = (1, 2)


@dataclass(frozen=True)
class Side:
    noise: float
    bias: float
    seconds: float
    spp: float
    brightness: float
    """Over the reference's."""

    @staticmethod
    def of(runs: Sequence[Run], seconds: float, reference: Reference) -> "Side":
        images = [run.image for run in runs]
        spp = mean(run.spp for run in runs)
        return Side(
            reference.noise(images), reference.bias(images), seconds, spp, reference.brightness(images)
        )

    def efficiency(self) -> float:
        return 1 / ((self.noise + self.bias) * self.seconds)


def at_equal_time(scene: Scene, builds: Sequence[Lambent], seconds: float) -> list[Side]:
    reference = Reference(scene, builds[-1])
    turns = [[build.render_for(scene, seconds, seed) for build in builds] for seed in SEEDS]
    return [Side.of(runs, mean(run.seconds for run in runs), reference) for runs in zip(*turns, strict=True)]


def _at_equal_samples(scene: Scene, builds: Sequence[Lambent], spp: int) -> list[Side]:
    """On one thread, by the processor's clock, less the time to load."""
    reference = Reference(scene, builds[-1])
    builds = [build.plus("--threads=1") for build in builds]
    loading = [build.render(scene.reduced(64), 1, [0])[0].processor_seconds for build in builds]
    turns = [[build.render(scene, spp, [seed])[0] for build in builds] for seed in SEEDS]
    return [
        Side.of(runs, mean(run.processor_seconds for run in runs) - idle, reference)
        for runs, idle in zip(zip(*turns, strict=True), loading, strict=True)
    ]


def report(scenes: Sequence[Scene], ours: Lambent, other: Lambent, seconds: float, spp: int | None) -> None:
    print("This build / the other. Noise and bias add up to the relative MSE\n")
    print("| Scene | Efficiency | Noise | Bias | Seconds | Samples per pixel | Mean over the reference's |")
    print("|---" * 7 + "|")
    ratios = []
    for scene in scenes:
        a, b = (
            _at_equal_samples(scene, [ours, other], spp)
            if spp
            else at_equal_time(scene, [ours, other], seconds)
        )
        ratios.append(a.efficiency() / b.efficiency())
        print(
            f"| {scene.name} | **{ratios[-1]:.2f}x** | {a.noise:.3g} / {b.noise:.3g} "
            f"| {a.bias:.1g} / {b.bias:.1g} "
            f"| {a.seconds:.2f} / {b.seconds:.2f} | {a.spp:.0f} / {b.spp:.0f} "
            f"| {a.brightness:.3f} / {b.brightness:.3f} |",
            flush=True,
        )
    print(f"\nGeometric mean: **{geometric_mean(ratios):.2f}x**")
