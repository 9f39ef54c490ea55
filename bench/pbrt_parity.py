"""Checks that Lambent converges to pbrt-v4's pictures. docs/pbrt.md explains the measure."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from metrics import STANDARD_ERRORS, Pixels, block_means
from numpy.typing import NDArray
from renderers import Lambent, read_rgb
from scenes import CORPUS, WORK, Scene

BLOCK = 8
SEEDS = range(1, 5)
TOLERANCE = 0.03
LOOSE_TOLERANCE = 0.08
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])

# Layered, subsurface and hair materials, and strongly coloured spectra.
LOOSE = {
    "mat-coateddiffuse",
    "mat-coatedconductor",
    "mat-subsurface",
    "mat-hair",
    "mat-conductor-spectra",
    "light-blackbody",
    "coffee",
}
# The references are spectral, so scenes with saturated colours are compared by luminance.
SATURATED = {"cornell-box", "cornell-box-v3", "veach-mis", "coffee", "volumetric-caustic", "water-caustic"}
# Pixels (x, y) that see a tiny emitter, directly or through glass. Their blocks are left out.
MASKED = {
    "water-caustic": [(47, 7)],
    "volumetric-caustic": [(47, 9), (41, 29)],
    "veach-bidir": [(50, 53), (57, 53), (50, 61), (57, 61)],
}
# The other references are a plain path tracer's, which has no photons.
BIDIRECTIONAL = {"water-caustic", "volumetric-caustic", "veach-bidir"}
# A reference holds the crop alone.
FRAMES = {"film-iso-cropwindow": (128, 96)}


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    reference: Path
    noise: float
    """The worst difference between the block means of the reference's two halves."""


def _rows(table: Path) -> list[dict[str, str]]:
    with table.open(newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def cases() -> list[Case]:
    found = []
    for table in (CORPUS.parent / "pbrt-features" / "cases.tsv", CORPUS.parent / "pbrt" / "references.tsv"):
        for row in _rows(table):
            file = Path(row["scene"])
            name, noise = file.parent.name or file.stem, float(row["block_noise"])
            found.append(Case(name, table.parent / file, table.parent / row["reference"], noise))
    box = next(case for case in found if case.name == "cornell-box")
    return [
        *found,
        replace(box, name="cornell-box-v3", file=box.file.parents[1] / "cornell-box-v3/scene.pbrt"),
    ]


def _blocks(case: Case, images: Sequence[Pixels]) -> NDArray[np.float64]:
    means = block_means(images, BLOCK)
    kept = np.ones(means.shape[1:3], dtype=bool)
    for x, y in MASKED.get(case.name, []):
        kept[y // BLOCK, x // BLOCK] = False
    return means[:, kept] @ LUMINANCE[:, None] if case.name in SATURATED else means[:, kept]


def _compare(case: Case, lambent: Lambent, spp: int) -> bool:
    reference = read_rgb(case.reference)
    width, height = FRAMES.get(case.name, (reference.shape[1], reference.shape[0]))
    if case.name not in BIDIRECTIONAL:
        lambent = replace(lambent, options=("--set=gi.caustics=off", *lambent.options))
    images = [run.image for run in lambent.render(Scene(case.name, case.file, width, height), spp, SEEDS)]
    np.save(WORK / f"lambent-pbrt-{case.name}.npy", np.mean(images, axis=0))
    ours, theirs = _blocks(case, images), _blocks(case, [reference])[0]

    scale = np.maximum(theirs, np.maximum(theirs.max(axis=-1, keepdims=True) / 10, 1e-6))
    difference = np.abs(ours.mean(axis=0) - theirs) / scale
    noise = np.sqrt(ours.var(axis=0, ddof=1) / len(ours)) / scale
    excess = np.maximum(difference - case.noise - STANDARD_ERRORS * noise, 0)
    tolerance = LOOSE_TOLERANCE if case.name in LOOSE else TOLERANCE
    failures = int((excess > tolerance).sum())
    print(
        f"| {case.name} | {ours.mean() / theirs.mean():.3f} | {np.median(difference):.1%} "
        f"| {np.median(noise):.1%} | {difference.max():.1%} | {excess.max():.1%} | {tolerance:.0%} "
        f"| {failures} of {excess.size} |",
        flush=True,
    )
    return failures == 0


def report(names: Sequence[str], lambent: Lambent, spp: int) -> bool:
    """Prints the table, for the named cases or else for all. Returns whether every block agrees."""
    known = {case.name: case for case in cases()}
    if unknown := [name for name in names if name not in known]:
        raise SystemExit(f"no pbrt scene is called {unknown[0]}; use one of {', '.join(known)}")
    print(f"Means of {BLOCK}x{BLOCK} pixels, {len(SEEDS)} seeds of {spp} samples.")
    print(
        f"Beyond noise is past the reference's stated noise and {STANDARD_ERRORS:g} of our standard errors.\n"
    )
    print(
        "| Scene | Ratio of image means | Median difference | Median noise | Worst difference "
        "| Worst beyond noise | Allowed | Values over |"
    )
    print("|---" * 8 + "|")
    agreed = [_compare(known[name], lambent, spp) for name in names or known]
    return all(agreed)
