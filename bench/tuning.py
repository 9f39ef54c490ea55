"""Finds each peer's best options for a scene, in short trials that need no quiet machine."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from metrics import beyond_noise
from peers import PEERS, Options, Peer, Session, TooSlowError
from references import Reference
from renderers import Lambent
from scenes import Scene

REDUCTION = 4
TRIAL_SECONDS = 0.4
"""By the processor's clock. On the reduced image, that gives as many samples a pixel as a timed run has."""
PATIENCE = 3
"""A cache that makes a trial take this many times as long is given up."""
TOLERANCE = 0.05
"""How much more its block means may differ than the first trial's, before it shows another picture."""


@dataclass(frozen=True)
class Trial:
    label: str
    options: Options
    learns: bool
    efficiency: float = 0
    """Zero if it was too slow, or showed another picture."""
    samples_per_second: float = 0
    difference: float = 0
    """Of its block means from the reference's, beyond their noise."""

    def was_too_slow(self) -> bool:
        return self.samples_per_second == 0


def best(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.efficiency)


def _tune(session: Session, scene: Scene, reference: Reference) -> list[Trial]:
    """Keeps each change that helps, and tries the next on top.

    All trials have the same seeds, so that like options meet the same rare paths and compare more exactly.
    """
    peer, pixels, text = session.peer, scene.width * scene.height, scene.file.read_text()
    changes = peer.changes_for(text)
    probe = [session.render(scene, changes[0].options, seed, 4, 0.05) for seed in (1, 2)][-1]
    leader, trials = Trial("", {}, False, 0, probe.spp * pixels / probe.processor_seconds), list[Trial]()
    for change in (change for change in changes if re.search(change.needs, text)):
        options, learns = {**leader.options, **change.options}, leader.learns or change.learns
        label = ", ".join(each.label for each in peer.changes if each.options.items() <= options.items())
        spp = peer.count_near(TRIAL_SECONDS * leader.samples_per_second / pixels, options)
        patience = PATIENCE * TRIAL_SECONDS * change.learns
        try:
            runs = [session.render(scene, options, seed, spp, TRIAL_SECONDS, patience) for seed in (1, 2)]
        except TooSlowError:
            trials.append(Trial(label, options, learns))
            continue
        images = [run.image for run in runs]
        seconds = min(run.processor_seconds for run in runs)  # Compiling and other work only add to it.
        error = reference.noise(images) + (reference.bias(images) if peer.is_biased(options) else 0)
        difference = beyond_noise(*reference.difference(images))
        is_same = not trials or difference < trials[0].difference + TOLERANCE
        speed = runs[-1].spp * pixels / seconds
        trials.append(Trial(label, options, learns, is_same / (error * seconds), speed, difference))
        leader = best(trials)
    return trials


def trials_of(peer: Peer, scene: Scene, reference: Reference) -> list[Trial]:
    file = scene.cache() / f"trials-{peer.package}-{peer.version()}.json"
    if not file.exists():
        print(f"  {scene.name}: trying {peer.name}'s options, once", file=sys.stderr)
        with peer.session(scene, threads=1) as session:
            trials = _tune(session, scene.reduced(REDUCTION), reference.reduced(REDUCTION))
        file.write_text(json.dumps([asdict(trial) for trial in trials]))
    return [Trial(**fields) for fields in json.loads(file.read_text())]


def report(scenes: Sequence[Scene], lambent: Lambent) -> None:
    """Fills the cache with all that needs no quiet machine."""
    print("| Scene | Peer | Block difference beyond noise | Efficiency in each trial |")
    print("|---" * 4 + "|")
    for scene in scenes:
        reference = Reference(scene, lambent)
        for peer in (peer for peer in PEERS if not peer.lacks(scene)):
            trials = trials_of(peer, scene, reference)
            scores = "; ".join(f"{trial.label or 'plain'} {trial.efficiency:.3g}" for trial in trials)
            print(f"| {scene.name} | {peer.name} | {best(trials).difference:.1%} | {scores} |", flush=True)
