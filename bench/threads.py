"""How two threads compare with one, and the share of a render in which only one has work."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from renderers import Lambent
from scenes import WORK, Scene

RUNS = 3
FLOOR = 1.9
SAMPLES_A_SECOND = 2000
WAITING = ("libtbb", "[kernel", "[unknown]", "sched_yield")
"""Where a thread without work is found. The kernel's useful work falls under it too."""
STAGES = "lambent_stages"
MANY = 64


def _serial_share(scene: Scene, lambent: Lambent, spp: int) -> float:
    """From a profile of two threads, between the first and the last sample in the kernel's stages.

    Serial work S and parallel work P last S + P / 2, and keep threads busy for S + P.
    """
    profile = str(WORK / "threads.perf")
    record = ("perf", "record", "-e", "cpu-clock", "-F", str(SAMPLES_A_SECOND), "-o", profile, "--")
    replace(lambent, wrapper=record).render(scene, spp, [0])
    script = ["perf", "script", "-i", profile, "-F", "time,ip,sym,dso"]
    lines = subprocess.run(script, capture_output=True, text=True, check=True).stdout.splitlines()
    inside = [i for i, line in enumerate(lines) if STAGES in line]
    first, last = (float(lines[i].partition(":")[0]) for i in (inside[0], inside[-1]))
    places = (line.replace("[unknown] (/", "(/") for line in lines[inside[0] : inside[-1]])
    busy = sum(not any(name in place for name in WAITING) for place in places) / SAMPLES_A_SECOND
    return min(max(2 * (last - first) / busy - 1, 0), 1)


def report(scenes: Sequence[Scene], lambent: Lambent, seconds: float) -> bool:
    """Returns whether two threads are at least FLOOR times as fast on every scene."""
    print(f"| Scene | Seconds on one thread / on two | Speed-up | Serial share | Amdahl's bound on {MANY} |")
    print("|---" * 5 + "|")
    one, two, passed = lambent.plus("--threads=1"), lambent.plus("--threads=2"), True
    for scene in scenes:
        spp = round(two.render_for(scene, seconds, 0).spp)
        turns = [[each.render(scene, spp, [seed])[0].seconds for each in (one, two)] for seed in range(RUNS)]
        cells = [" / ".join(f"{median(times):.2f}" for times in zip(*turns, strict=True))]
        speed_up = median(alone / paired for alone, paired in turns)
        passed &= speed_up >= FLOOR
        cells.append(f"**{speed_up:.2f}x**")
        if shutil.which("perf"):
            share = _serial_share(scene, two, spp)
            cells += [f"{share:.1%}", f"{1 / (share + (1 - share) / MANY):.0f}x"]
        else:
            cells += ["needs `perf`", ""]
        print(f"| {scene.name} | {' | '.join(cells)} |", flush=True)
    return passed
