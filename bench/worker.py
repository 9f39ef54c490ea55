"""The side of peers.Session that runs in a peer's own Python.

The argument is a job in JSON. Each line of the input is a request in JSON, and is answered with a file.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Message = dict[str, Any]
Times = NDArray[np.float64]
Render = Callable[[Message], tuple[NDArray[np.float32], float, Times]]
"""Returns the image, its samples per pixel, and the clocks' advance while it was sampled."""


def clocks() -> Times:
    """The wall's and the processor's."""
    return np.array([time.perf_counter(), time.process_time()])


def _peak_memory() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def serve(load: Callable[[Message], Render]) -> None:
    job = json.loads(sys.argv[1])
    idle_memory, began = _peak_memory(), time.perf_counter()
    render = load(job)
    load_seconds = time.perf_counter() - began
    for line in sys.stdin:
        request, began = json.loads(line), time.perf_counter()
        image, spp, (seconds, processor_seconds) = render(request)
        whole = load_seconds + time.perf_counter() - began
        np.savez(
            job["result"],
            image=image,
            spp=spp,
            seconds=seconds,
            processor_seconds=processor_seconds,
            start_seconds=whole - seconds,
            first_image_seconds=whole,
            peak_memory=_peak_memory(),
            idle_memory=idle_memory,
        )
        print("rendered", flush=True)
