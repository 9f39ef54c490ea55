"""What `lambent render --cluster` starts; see src/cli/cluster.cpp.

Its arguments are the address, the bundle's folder, the frames and the outputs.
"""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from .. import _core
from ._job import Bundle, connect, run

_CHANNEL = 3


def _say(line: str) -> None:
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def _tell(line: str) -> None:
    with suppress(OSError):
        os.write(_CHANNEL, f"{line}\n".encode())


def _stop_with_the_program() -> None:
    with suppress(OSError):
        os.read(_CHANNEL, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _frames_in(ranges: str) -> list[float]:
    ends = (span.split(":") for span in ranges.split(", "))
    return [frame for span in ends for frame in range(int(span[0]), int(span[-1]) + 1)]


def main() -> int:
    address, folder, ranges, *outputs = sys.argv[1:]
    os.set_inheritable(_CHANNEL, False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        threading.Thread(target=_stop_with_the_program, daemon=True).start()
        bundle = Bundle(Path(folder))
        with connect(address, bundle) as (client, threads):

            def on_start(parts: int) -> None:
                where = f"cluster.parts={parts} on {client.scheduler.address}"
                _say(f"Rendering with {where}; Ctrl-C keeps the finished frames.")

            run(
                client,
                bundle,
                threads,
                _frames_in(ranges) if ranges else [bundle.frame],
                [Path(output) for output in outputs],
                on_warning=lambda message: _say(f"warning: {message}"),
                on_start=on_start,
                on_progress=lambda share: _tell(f"%{share}"),
                on_frame=lambda frame: _tell(str(int(frame))),
            )
    except KeyboardInterrupt:
        return 1
    except Exception as failure:  # Dask raises whatever a worker did.
        _say(
            f"error: {failure}"
            if isinstance(failure, _core.Error)
            else f"error: {type(failure).__name__}: {failure}"
        )
        return 1
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 0
