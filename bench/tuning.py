"""Finds each peer's best options for a scene, in short trials that need no quiet machine."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from metrics import Pixels
from peers import PEERS, Options, Peer, Session, TooSlowError
from references import Reference
from renderers import Lambent
from scenes import Scene

REDUCTION = 4
TRIAL_SECONDS = 0.4
"""By the processor's clock. On the reduced image, that gives as many samples a pixel as a timed run has."""
PATIENCE = 3
"""A cache that makes a trial take this many times as long is given up."""
TOLERANCE = 0.1
"""Of block means, beyond their noise and the default options' difference. Past this it is another picture."""


@dataclass(frozen=True)
class Trial:
    label: str
    options: Options
    learns: bool
    efficiency: float
    """Zero if it was too slow, or showed another picture."""
    samples_per_second: float


@dataclass(frozen=True)
class Tuning:
    trials: list[Trial]
    brightness: float
    difference: float
    """Both compare the reference with all the trials together, but for those that learn."""

    def best(self) -> Trial:
        return max(self.trials, key=lambda trial: trial.efficiency)


def _tune(session: Session, scene: Scene, reference: Reference) -> Tuning:
    """Keeps each change that helps, and tries the next on top."""
    peer, pixels, text = session.peer, scene.width * scene.height, scene.file.read_text()
    changes = peer.changes_for(text)
    probe = [session.render(scene, changes[0].options, seed, 9, 0.05) for seed in (1, 2)][-1]
    best = Trial("", {}, False, -1, probe.spp * pixels / probe.processor_seconds)
    trials, differences, weights = list[Trial](), list[float](), list[float]()
    pairs: list[list[Pixels]] = []
    for change in (change for change in changes if re.search(change.needs, text)):
        options = {**best.options, **change.options}
        label = ", ".join(each.label for each in peer.changes if each.options.items() <= options.items())
        spp = peer.count_near(TRIAL_SECONDS * best.samples_per_second / pixels, options)
        learns = best.learns or change.learns
        # Each trial has seeds of its own, so that together they make a cleaner picture.
        seeds, patience = (2 * len(trials) + 1, 2 * len(trials) + 2), PATIENCE * TRIAL_SECONDS * change.learns
        try:
            runs = [session.render(scene, options, seed, spp, TRIAL_SECONDS, patience) for seed in seeds]
        except TooSlowError:
            trials.append(Trial(label, options, learns, 0, 0))
            continue
        images = [run.image for run in runs]
        seconds = min(run.processor_seconds for run in runs)  # Compiling and other work only add to it.
        error = reference.noise(images) + (reference.bias(images) if peer.is_biased(options) else 0)
        differences.append(reference.difference(images))
        is_same = differences[-1] < differences[0] + TOLERANCE
        trials.append(
            Trial(label, options, learns, is_same / (error * seconds), runs[-1].spp * pixels / seconds)
        )
        best = max(best, trials[-1], key=lambda trial: trial.efficiency)
        if is_same and not learns:
            pairs.append(images)
            weights.append(1 / error)
    pooled = list(np.average(np.array(pairs), axis=0, weights=weights))
    return Tuning(trials, reference.brightness(pooled), reference.difference(pooled))


def tuned(peer: Peer, scene: Scene, reference: Reference) -> Tuning:
    file = scene.cache() / f"trials-{peer.package}-{peer.version()}.json"
    if not file.exists():
        print(f"  {scene.name}: trying {peer.name}'s options, once", file=sys.stderr)
        with peer.session(scene, threads=1) as session:
            tuning = _tune(session, scene.reduced(REDUCTION), reference.reduced(REDUCTION))
        file.write_text(json.dumps(asdict(tuning)))
    kept = json.loads(file.read_text())
    return Tuning(**kept | {"trials": [Trial(**trial) for trial in kept["trials"]]})


def report(scenes: Sequence[Scene], lambent: Lambent) -> None:
    """Fills the cache with all that needs no quiet machine."""
    print("| Scene | Peer | Mean over the reference's | Block difference | Efficiency in each trial |")
    print("|---" * 5 + "|")
    for scene in scenes:
        reference = Reference(scene, lambent)
        for peer in (peer for peer in PEERS if not peer.lacks(scene)):
            tuning = tuned(peer, scene, reference)
            scores = "; ".join(f"{trial.label or 'plain'} {trial.efficiency:.3g}" for trial in tuning.trials)
            cells = [scene.name, peer.name, f"{tuning.brightness:.3f}", f"{tuning.difference:.1%}", scores]
            print(f"| {' | '.join(cells)} |", flush=True)
