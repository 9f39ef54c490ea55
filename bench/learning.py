"""What learning gains or costs, in a short render and in a long one."""

from collections.abc import Sequence

from previous import at_equal_time
from renderers import Lambent
from scenes import Scene

FLOOR = 0.95


def report(scenes: Sequence[Scene], lambent: Lambent, times: Sequence[float]) -> bool:
    """Returns whether no scene loses more than 5%."""
    print("Efficiency with learning over that without. In brackets, the ratio of the image means.\n")
    print(f"| Scene | {' | '.join(f'{seconds:g} s' for seconds in times)} |\n{'|---' * (len(times) + 1)}|")
    builds, passed = [lambent, lambent.plus("--set=render.learning=false")], True
    for scene in scenes:
        cells = []
        for seconds in times:
            on, off = at_equal_time(scene, builds, seconds)
            # By noise alone: a long render is cleaner than the references that would tell its bias.
            ratio = off.noise * off.seconds / (on.noise * on.seconds)
            passed &= ratio >= FLOOR
            cells.append(f"**{ratio:.2f}x** ({on.brightness / off.brightness:.3f})")
        print(f"| {scene.name} | {' | '.join(cells)} |", flush=True)
    return passed
