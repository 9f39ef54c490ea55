"""The peer table: efficiency, 1 / (relative MSE x seconds), beside each peer at its best."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

import contest
import plots
from contest import Entry
from peers import CORES, PEERS
from renderers import Lambent
from scenes import HELD_OUT, WORK, Scene

Results = Mapping[Scene, Sequence[Entry]]
"""Lambent's entry comes first."""

BEST = "Over the best peer"
COLUMNS = (BEST, *(peer.name for peer in PEERS))


def _is_held_out(scene: Scene) -> bool:
    return any(scene.name == other.name for other in HELD_OUT)


def _ratios(entries: Sequence[Entry]) -> dict[str, float]:
    """By column. A peer whose picture differs has none, yet may be the best, so that no ratio gains by it."""
    ours, *theirs = entries
    ratios = {entry.name: ours.efficiency() / entry.efficiency() for entry in theirs if entry.is_same()}
    return {BEST: ours.efficiency() / max(entry.efficiency() for entry in theirs)} | ratios


def _print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |")


def _print_head(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def _cells(ratios: Mapping[str, float]) -> dict[str, str]:
    cells = {column: f"{ratios[column]:.1f}x" if column in ratios else "none" for column in COLUMNS}
    return cells | {BEST: f"**{cells[BEST]}**"}


def _means(results: Results) -> dict[str, float]:
    rows = [_ratios(entries) for entries in results.values()]
    known = {column: [ratios[column] for ratios in rows if column in ratios] for column in COLUMNS}
    return {column: geometric_mean(values) for column, values in known.items() if values}


def _print_ratios(title: str, results: Results) -> None:
    _print_head(title, *COLUMNS)
    for scene, (ours, *theirs) in results.items():
        cells = _cells(_ratios([ours, *theirs]))
        for entry in (entry for entry in theirs if not entry.is_same()):
            cells[entry.name] = f"({ours.efficiency() / entry.efficiency():.1f}x)"
        _print_row([scene.name, *cells.values()])
    _print_row(["Geometric mean", *_cells(_means(results)).values()])


def _print_summary(results: Results) -> None:
    means = _means(results)
    least = min(_ratios(entries)[BEST] for entries in results.values())
    each = ", ".join(f"{means[peer.name]:.1f}x over {peer.name}" for peer in PEERS if peer.name in means)
    print(f"\nOver the best peer of each scene, the geometric mean is **{means[BEST]:.1f}x** ", end="")
    print(f"and the least is {least:.1f}x.\nWhere the pictures agree, it is {each or 'unknown'}.\n")
    for scene, entries in results.items():
        for entry in (entry for entry in entries if not entry.is_same()):
            print(f"- `{scene.name}`: {entry.name}'s block means differ by {entry.difference:.1%}, ", end="")
            print("so it is not comparable.")
        for peer in (peer for peer in PEERS if peer.lacks(scene)):
            print(f"- `{scene.name}`: {peer.name} {peer.lacks(scene)}.")


def _print_details(results: Results) -> None:
    costs = ("Relative MSE", "Bias", "Seconds", "Samples per pixel", "Million samples/s", "Peak memory, MB")
    _print_head(
        "Scene", "Renderer", "Options", *costs, "Mean over the reference's", "Block difference (noise)"
    )
    for scene, entries in results.items():
        for i, entry in enumerate(entries):
            seconds, error = entry.curve[-1]
            speed = scene.width * scene.height * entry.spp / seconds / 1e6
            cells = [scene.name * (i == 0), entry.name, entry.label]
            cells += [f"{error:.3g}", f"{entry.bias:.1g}" + ", not charged" * (not entry.is_charged)]
            cells += [f"{seconds:.1f}", f"{entry.spp:.0f}", f"{speed:.2f}", f"{entry.peak_memory / 1e6:.0f}"]
            _print_row([*cells, f"{entry.brightness:.3f}", f"{entry.difference:.1%} ({entry.noise:.1%})"])


def _processor() -> str:
    facts = Path("/proc/cpuinfo").read_text()
    names = [line.partition(":")[2].strip() for line in facts.splitlines() if line.startswith("model name")]
    return f"{CORES} cores of {names[0] if names else 'an unnamed CPU'}" + " with AVX-512" * (
        "avx512f" in facts
    )


def _print_tables(results: Results) -> None:
    versions = ", ".join(f"{peer.name} {peer.version()}" for peer in PEERS)
    print(f"Lambent's efficiency over that of {versions}, on {_processor()}.")
    for title, held_out in (("Scene", False), ("Held out of tuning", True)):
        if some := {scene: entries for scene, entries in results.items() if _is_held_out(scene) == held_out}:
            _print_ratios(title, some)
    _print_summary(results)
    _print_details(results)


def report(
    scenes: Sequence[Scene], lambent: Lambent, seconds: float, runs: int, resume: bool, plot: Path
) -> bool:
    """Returns whether Lambent's pictures agree with their references."""
    WORK.mkdir(parents=True, exist_ok=True)
    files = {scene: WORK / f"efficiency-{scene.name}-{runs}x{seconds:g}s.json" for scene in scenes}
    if not resume:  # Or resuming this run would take up what an earlier one left.
        for file in files.values():
            file.unlink(missing_ok=True)
    results: dict[Scene, list[Entry]] = {}
    for scene, file in files.items():
        if not file.exists():
            contest.save(contest.hold(scene, lambent, seconds, runs), file)
        results[scene] = contest.load(file)
        ratios = ", ".join(f"{name} {ratio:.1f}x" for name, ratio in _ratios(results[scene]).items())
        print(f"  {scene.name}: {ratios}", file=sys.stderr)
    _print_tables(results)
    panels = {
        scene.name + " (held out)" * _is_held_out(scene): {entry.name: entry.curve for entry in entries}
        for scene, entries in results.items()
    }
    plot.write_text(plots.error_against_time(panels, [contest.OURS, *(peer.name for peer in PEERS)]))
    print(f"Wrote {plot}", file=sys.stderr)
    return all(entries[0].is_same() for entries in results.values())
