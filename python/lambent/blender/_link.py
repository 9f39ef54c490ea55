"""Messages between processes: JSON, followed by the bytes of its arrays."""

import json
import os
import select
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._meshes import Array, Table

_VARIABLE = "LAMBENT_LINK"
_ARRAY = "\0array"  # No name of Blender's has a null.


class Failure(Exception):
    """Its text is for the user."""


class Link:
    def __init__(self, end: socket.socket) -> None:
        self._end = end

    @staticmethod
    def to_parent() -> "Link":
        return Link(socket.socket(fileno=int(os.environ[_VARIABLE])))

    def send(self, message: Table) -> None:
        arrays: list[Array] = []

        def set_aside(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return value.item()
            arrays.append(np.ascontiguousarray(value))
            return {_ARRAY: [value.dtype.str, value.shape]}

        text = json.dumps(message, default=set_aside).encode()
        self._end.sendall(len(text).to_bytes(8, "little") + text)
        for array in arrays:
            self._end.sendall(array.reshape(-1).view(np.uint8).data)

    def receive(self) -> Table:
        """Raises EOFError if the other process has gone."""

        def restore(table: Table) -> Any:
            if _ARRAY not in table:
                return table
            dtype, shape = table[_ARRAY]
            return self._read(shape, dtype)

        length = int(self._read([1], "<u8")[0])
        message: Table = json.loads(self._read([length], "u1").tobytes(), object_hook=restore)
        return message

    def has_message(self, within: float = 0) -> bool:
        watch = select.poll()
        watch.register(self._end, select.POLLIN)
        return bool(watch.poll(1000 * within))

    def _read(self, shape: Sequence[int], dtype: str) -> Array:
        array = np.empty(shape, dtype)
        rest = array.reshape(-1).view(np.uint8).data
        while len(rest):
            if not (count := self._end.recv_into(rest)):
                raise EOFError
            rest = rest[count:]
        return array


class Child(Link):
    """A process that lives as long as this object. It raises Failure, with its last words, if it dies."""

    def __init__(self, role: str, command: Sequence[str], advice: str) -> None:
        """`advice` is for a user whose program does not start, or never answers."""
        ours, theirs = socket.socketpair()
        super().__init__(ours)
        self._role, self._advice, self._log = role, advice, tempfile.TemporaryFile()  # noqa: SIM115
        try:
            with theirs:
                self._process = subprocess.Popen(
                    command,
                    env={**os.environ, _VARIABLE: str(theirs.fileno())},
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                )
        except OSError as failure:
            raise Failure(f"cannot start {role} as '{command[0]}': {failure.strerror}; {advice}") from None
        self.close = weakref.finalize(self, _end, self._process, ours, self._log)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Table) -> None:
        try:
            super().send(message)
        except OSError:
            raise self._death() from None

    def receive(self) -> Table:
        """A message with an `error` is raised."""
        try:
            message = super().receive()
        except (EOFError, OSError):
            raise self._death() from None
        self._advice = ""
        if "error" in message:
            raise Failure(message["error"])
        return message

    def _death(self) -> Failure:
        status = self._process.wait()
        self._log.seek(0)
        last = self._log.read().decode(errors="replace").strip().splitlines()[-3:]
        return Failure(
            "\n".join(filter(None, [f"{self._role} ended with status {status}", *last, self._advice]))
        )


def _end(process: "subprocess.Popen[bytes]", *files: Any) -> None:
    process.kill()
    process.wait()
    for file in files:
        file.close()


def start_blender(program: str, module: str, advice: str = "") -> Child:
    """Runs a module of this package in Blender, or in a Python that has bpy. No file's scripts run there."""
    script = [str(Path(__file__).with_name("_start.py")), "--", module]
    if Path(program).name.startswith("python"):
        return Child("Blender", [program, "-P", *script], advice)
    options = ["--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1"]
    return Child("Blender", [program, *options, "--python", *script], advice)
