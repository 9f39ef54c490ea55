"""Times one scene: Lambent and the peers' short-listed options take turns, in runs of growing length."""

import heapq
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median, median_low

import tuning
from metrics import beyond_noise
from peers import CORES, PEERS, Session, TooSlowError
from references import Reference
from renderers import Lambent, Run
from scenes import Scene
from tuning import Trial

OURS = "Lambent"
SHARES = (1 / 16, 1 / 4, 1)
"""Of a run's time. The shorter runs are for the plots, and tell how many samples the next should have."""
TOLERANCE = 0.05
"""Of block means, beyond their noise, for a picture to count as the same."""
TRIALS_ERROR = 1.4
"""The factor by which a trial may underrate an option."""
LEARNERS_ERROR = 3
"""The same for an option that learns, since a trial gives it few samples to learn from."""


@dataclass(frozen=True)
class Entry:
    """One renderer with one set of options."""

    name: str
    label: str
    curve: list[tuple[float, float]]
    """Seconds and errors. The last is that of the full runs."""
    bias: float
    """The error of the full runs that another seed would not change."""
    is_charged: bool
    """Whether the curve includes the bias."""
    spp: float
    peak_memory: int
    brightness: float
    """Its mean over the reference's."""
    difference: float
    noise: float
    """How its block means differ from the reference's, and how they would by noise alone."""

    def efficiency(self) -> float:
        seconds, error = self.curve[-1]
        return 1 / (error * seconds)

    def is_same(self) -> bool:
        return beyond_noise(self.difference, self.noise) <= TOLERANCE


def save(entries: Sequence[Entry], file: Path) -> None:
    file.write_text(json.dumps([asdict(entry) for entry in entries]))


def load(file: Path) -> list[Entry]:
    return [Entry(**fields) for fields in json.loads(file.read_text())]


class _Contender:
    def __init__(self, name: str, label: str, is_biased: bool, reference: Reference) -> None:
        self.name, self.label, self.is_biased, self.reference = name, label, is_biased, reference
        self.runs: dict[float, list[Run]] = {}
        """By the seconds that they were to take."""

    def run(self, scene: Scene, seconds: float, seed: int) -> None:
        raise NotImplementedError

    def least_seconds(self, scene: Scene) -> float:
        """About how long its shortest run takes."""
        return 0

    def entry(self) -> Entry:
        curve = []
        for runs in self.runs.values():
            images = [run.image for run in runs]
            bias = self.reference.bias(images)
            error = self.reference.noise(images) + bias * self.is_biased
            # Of two times this is the lesser, so that the run in which Mitsuba compiles never counts.
            curve.append((median_low(run.seconds for run in runs), error))
        spp, memory = median(run.spp for run in runs), max(run.peak_memory for run in runs)
        likeness = self.reference.brightness(images), *self.reference.difference(images)
        return Entry(self.name, self.label, curve, bias, self.is_biased, spp, memory, *likeness)

    def efficiency(self) -> float:
        return self.entry().efficiency()


class _Ours(_Contender):
    def __init__(self, lambent: Lambent, reference: Reference) -> None:
        super().__init__(OURS, "", True, reference)
        self.lambent = lambent

    def run(self, scene: Scene, seconds: float, seed: int) -> None:
        self.runs.setdefault(seconds, []).append(self.lambent.render_for(scene, seconds, seed))


class _Theirs(_Contender):
    def __init__(self, session: Session, trial: Trial, reference: Reference) -> None:
        super().__init__(session.peer.name, trial.label, session.peer.is_biased(trial.options), reference)
        self.session, self.options = session, trial.options
        self.samples_per_second = CORES * trial.samples_per_second
        self.is_slow = trial.was_too_slow()
        self.counts: dict[float, int] = {}

    def least_seconds(self, scene: Scene) -> float:
        return (
            self.session.peer.count_near(1, self.options)
            * scene.width
            * scene.height
            / self.samples_per_second
        )

    def run(self, scene: Scene, seconds: float, seed: int) -> None:
        pixels = scene.width * scene.height
        wanted = self.session.peer.count_near(seconds * self.samples_per_second / pixels, self.options)
        runs = self.runs.setdefault(seconds, [])
        spp = self.counts.setdefault(seconds, wanted)
        patience = tuning.PATIENCE * CORES * seconds if self.is_slow and not runs else 0
        runs.append(self.session.render(scene, self.options, seed, spp, seconds, patience))
        self.samples_per_second = max(run.spp * pixels / run.seconds for run in runs)


def _promise(trial: Trial) -> float:
    return trial.efficiency * (LEARNERS_ERROR if trial.learns else TRIALS_ERROR)


def short_list(tunings: Mapping[str, Sequence[Trial]]) -> list[tuple[str, Trial]]:
    """Each peer's best options in the trials, and the likeliest of the rest if it might yet beat them all."""
    chosen = [(name, tuning.best(trials)) for name, trials in tunings.items()]
    rest = [
        (name, trial) for name, trials in tunings.items() for trial in trials if (name, trial) not in chosen
    ]
    hopeful = max(rest, key=lambda candidate: _promise(candidate[1]))
    return (
        [*chosen, hopeful] if _promise(hopeful[1]) > max(trial.efficiency for _, trial in chosen) else chosen
    )


def second_chances(
    tunings: Mapping[str, Sequence[Trial]], timed: Sequence[tuple[str, Trial]], leader: str
) -> list[tuple[str, Trial]]:
    """The runner-up of the peer that leads in full runs, and each cache that a trial was too short for."""
    rest = [trial for trial in tunings[leader] if (leader, trial) not in timed and trial.efficiency > 0]
    slow = [(name, trial) for name, trials in tunings.items() for trial in trials if trial.was_too_slow()]
    return [(leader, trial) for trial in heapq.nlargest(1, rest, key=_promise)] + slow


def _run_in_turns(
    contenders: Sequence[_Contender], scene: Scene, seconds: float, seeds: Sequence[int] = (1, 2)
) -> None:
    for seed in seeds:
        for contender in contenders:
            contender.run(scene, seconds, seed)


def hold(scene: Scene, lambent: Lambent, seconds: float, runs: int) -> list[Entry]:
    """Lambent's entry, and then each peer's best. After two full runs only the best peer goes on."""
    reference = Reference(scene, lambent)
    peers = {peer.name: peer for peer in PEERS if not peer.lacks(scene)}
    tunings = {name: tuning.trials_of(peer, scene, reference) for name, peer in peers.items()}
    print(f"  {scene.name}: timing", file=sys.stderr)
    with ExitStack() as sessions:

        def enter(name: str, trial: Trial) -> _Theirs:
            return _Theirs(sessions.enter_context(peers[name].session(scene)), trial, reference)

        candidates = short_list(tunings)
        ours, theirs = _Ours(lambent, reference), [enter(*candidate) for candidate in candidates]
        for time in (share * seconds for share in SHARES):
            able = [
                each for each in (ours, *theirs) if time == seconds or each.least_seconds(scene) < 2 * time
            ]
            _run_in_turns(able, scene, time)
        for name, trial in second_chances(tunings, candidates, max(theirs, key=_Contender.efficiency).name):
            latecomer = enter(name, trial)
            try:
                _run_in_turns([latecomer], scene, seconds)
            except TooSlowError:
                print(f"  {scene.name}: {name} is too slow with {trial.label}", file=sys.stderr)
                continue
            theirs.append(latecomer)
        leader = max(theirs, key=_Contender.efficiency)
        _run_in_turns([ours, leader], scene, seconds, range(3, runs + 1))
    by_peer = ([each for each in theirs if each.name == name] for name in peers)
    return [ours.entry(), *(max(own, key=_Contender.efficiency).entry() for own in by_peer)]
