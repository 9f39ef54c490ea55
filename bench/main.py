"""`./run bench`: Lambent beside its peers and references. docs/performance.md explains the method."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import blender
import caustics
import course
import effects
import efficiency
import extraction
import farm
import features
import frontends
import gather
import generate
import gltf_parity
import ibl
import learning
import load
import parity
import passes
import pbrt_parity
import previous
import scaling
import scenes
import stereo
import threads
import tuning
from renderers import Lambent


def _mitsuba_scenes(args: argparse.Namespace, default: Sequence[scenes.Scene]) -> Sequence[scenes.Scene]:
    known = {scene.name: scene for scene in scenes.ALL}
    if unknown := [name for name in args.scene if name not in known]:
        raise SystemExit(f"no scene is called {unknown[0]}; use one of {', '.join(known)}")
    return [generate.provide(scene) for scene in [known[name] for name in args.scene] or default]


def _timed_scenes(args: argparse.Namespace, default: Sequence[scenes.Scene]) -> Sequence[scenes.Scene]:
    return [scene.reduced(4) for scene in _mitsuba_scenes(args, default)]


def _previous(args: argparse.Namespace, ours: Lambent) -> None:
    if not args.against and not args.set:
        raise SystemExit("name another build with --against, or a setting to try with --set")
    other = Lambent(args.against or args.program)
    previous.report(_timed_scenes(args, scenes.TUNED), ours, other, args.seconds or 2, args.spp)


def _plain(ours: Lambent) -> Lambent:
    """For comparisons with a plain path tracer. The user's own options come later, and prevail."""
    return replace(ours, options=("--set=gi.caustics=off", *ours.options))


# Each returns False if a check of its own fails.
BENCHMARKS: dict[str, Callable[[argparse.Namespace, Lambent], bool | None]] = {
    "efficiency": lambda args, ours: efficiency.report(
        _timed_scenes(args, scenes.TIMED), ours, args.seconds or 3, args.runs, args.resume, args.plot
    ),
    "tuning": lambda args, ours: tuning.report(_timed_scenes(args, scenes.TIMED), ours),
    "learning": lambda args, ours: learning.report(
        _timed_scenes(args, scenes.TIMED), ours, [time for time in (args.seconds or 2, args.long) if time]
    ),
    "threads": lambda args, ours: threads.report(_timed_scenes(args, scenes.TUNED), ours, args.seconds or 2),
    "previous": _previous,
    "parity": lambda args, ours: parity.report(
        _mitsuba_scenes(args, scenes.ALL), _plain(ours), args.spp or 32
    ),
    "pbrt": lambda args, ours: pbrt_parity.report(args.scene, ours, args.spp or 32),
    "caustics": lambda args, ours: caustics.report(args.scene, ours, (args.seconds or 6) / 2),
    "gltf": lambda args, ours: gltf_parity.report(args.scene, ours, 8 * (args.spp or 32)),
    "load": lambda args, ours: load.report(args.scene, ours, args.share),
    "scaling": lambda args, ours: scaling.report(args.scene, ours),
    "passes": lambda _, ours: passes.report(scenes.STAIRCASE, _plain(ours)),
    "gather": lambda args, ours: gather.report(_mitsuba_scenes(args, gather.SCENES), ours),
    "farm": lambda args, ours: farm.report(
        _mitsuba_scenes(args, [scenes.STAIRCASE])[0], _plain(ours), (args.seconds or 6) * 4
    ),
    "features": lambda args, ours: features.report(args.scene, ours),
    "frontends": lambda args, _: frontends.report(args.scene, args.program),
    "blender": lambda args, _: blender.report(args.scene, args.program, args.spp or 64),
    "course": lambda args, _: course.report(args.program),
    "ibl": lambda args, _: ibl.report(args.program),
    "extraction": lambda args, _: extraction.report(args.program),
    "effects": lambda args, _: effects.report(args.program, args.scene),
    "stereo": lambda args, _: stereo.report(args.program),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("what", nargs="?", choices=BENCHMARKS, default="efficiency")
    parser.add_argument("--scene", action="append", default=[], help="only this one; may be repeated")
    parser.add_argument("--seconds", type=float, help="about how long each run takes")
    parser.add_argument(
        "--spp",
        type=int,
        help="samples per pixel of each seed. With it, `previous` needs no quiet machine",
    )
    parser.add_argument(
        "--against", type=Path, help="previous: the build to compare with, which gets no --set"
    )
    parser.add_argument("--runs", type=int, default=5, help="efficiency: of Lambent and of the best peer")
    parser.add_argument("--resume", action="store_true", help="efficiency: keep the scenes that are done")
    parser.add_argument(
        "--plot", type=Path, default=scenes.WORK / "efficiency.svg", help="efficiency: its file"
    )
    parser.add_argument(
        "--long", type=float, default=60, help="learning: seconds of the long runs; 0 is none"
    )
    parser.add_argument("--share", type=float, default=1, help="load: of the generated scenes' full size")
    parser.add_argument("--program", type=Path, default=Lambent.program, help="another build of lambent")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="passed to lambent")
    args = parser.parse_args()
    if args.runs < 2:
        parser.error("--runs must be at least 2, since an error is measured between two seeds")
    if not args.plot.parent.is_dir() and args.plot.parent != scenes.WORK:
        parser.error(f"there is no folder {args.plot.parent} for --plot")
    if not scenes.CORPUS.is_dir():
        parser.exit(1, f"the benchmark needs Benedikt Bitterli's scenes in {scenes.CORPUS}\n")

    lambent = Lambent(args.program, tuple(f"--set={setting}" for setting in args.set))
    if BENCHMARKS[args.what](args, lambent) is False:
        print("A result fails its check.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
