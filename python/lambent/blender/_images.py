"""Blender's images as files. Those that it holds only in memory are written to a folder."""

import hashlib
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .._meshes import Array, Table

_SPACES = {"sRGB": "sRGB", "Linear Rec.709": "lin_rec709", "Linear Rec.2020": "lin_rec2020"}
_SPACES |= {name: name for name in ("ACEScg", "ACES2065-1")}
_SUFFIXES = {"JPEG": ".jpg", "OPEN_EXR": ".exr", "OPEN_EXR_MULTILAYER": ".exr", "TARGA": ".tga"}


def working_space() -> str:
    """Blender's name for it."""
    colors = getattr(bpy.data, "colorspace", None)  # From Blender 5.0.
    return str(colors.working_space) if colors else "Linear Rec.709"


def color_space(name: str) -> str | None:
    return "raw" if name == "Non-Color" else _SPACES.get(name)


class Images:
    def __init__(self, folder: Path, note: Callable[[str], None]) -> None:
        self.folder, self.note = folder, note
        self.sources: set[str] = set()
        """The user's files."""
        self._written: dict[tuple[str, int], str] = {}

    def forget(self) -> None:
        self._written.clear()

    def describe(self, image: Any, user: Any) -> Table | None:
        """Its `file`, Blender's `space` and `alpha`, and a `stamp` that changes with it. None if missing."""
        image, colors = image.original, image.original.colorspace_settings
        table = {"space": "Non-Color" if colors.is_data else colors.name, "alpha": image.alpha_mode}
        file = bpy.path.abspath(image.filepath, library=image.library)
        if image.source == "SEQUENCE":
            file = image.filepath_from_user(image_user=user)
        if image.source == "TILED":
            first = Path(file.replace("<UDIM>", str(image.tiles[0].number)))
            if image.packed_file or not first.is_file():
                self.note(f"the tiles of the image '{image.name}' are left out; save them as UDIM files")
                return None
        elif image.is_dirty or image.packed_file or image.source not in ("FILE", "SEQUENCE"):
            is_packed = image.packed_file and not image.is_dirty
            if not is_packed and image.is_float and not colors.is_data:
                table["space"] = working_space()
            if image.source == "MOVIE":
                self.note(f"the movie '{image.name}' shows one frame; use an image sequence")
            key = image.name_full, image.session_uid
            if key not in self._written:
                self._written[key] = self._unpack(image) if is_packed else self._save_pixels(image)
            file = self._written[key]
        if not file or not (image.source == "TILED" or Path(file).is_file()):
            self.note(f"cannot find the image '{image.name}' at '{file}', so it is magenta")
            return None
        numbers = [str(tile.number) for tile in image.tiles] if image.source == "TILED" else [""]
        files = [one for number in numbers if (one := Path(file.replace("<UDIM>", number))).is_file()]
        self.sources |= {str(one) for one in files if one.parent != self.folder}
        return table | {
            "file": file,
            "stamp": [(one.stat().st_mtime_ns, one.stat().st_size) for one in files],
        }

    def _unpack(self, image: Any) -> str:
        suffix = Path(image.filepath).suffix or _SUFFIXES.get(image.file_format, f".{image.file_format}")
        return self._write(image.packed_file.data, suffix.lower())

    def _save_pixels(self, image: Any) -> str:
        """Blender's own `save` would mark the user's painting as saved."""
        width, height = image.size
        if not width or image.channels != 4:
            return ""
        pixels = np.empty((height, width, 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        if image.is_float:
            return self._write(_exr(pixels[::-1]), ".exr")
        header = struct.pack("<2xB9xHHBB", 2, width, height, 32, 8)  # Targa: BGRA, the bottom row first.
        return self._write(
            header + (pixels[..., [2, 1, 0, 3]] * 255 + 0.5).astype(np.uint8).tobytes(), ".tga"
        )

    def _write(self, data: bytes, suffix: str) -> str:
        file = self.folder / (hashlib.sha1(data).hexdigest() + suffix)
        if not file.exists():
            file.write_bytes(data)
        return str(file)


def _exr(pixels: Array) -> bytes:
    """OpenEXR's plainest layout: uncompressed lines of floats, with the channels in alphabetical order."""
    height, width, _ = pixels.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(struct.pack("<cxi4xii", bytes([name]), 2, 1, 1) for name in b"ABGR") + b"\0"
    header = struct.pack("<ii", 20000630, 2)
    for name, kind, value in (
        ("channels", "chlist", channels),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ):
        header += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    lines = np.empty(height, [("y", "<i4"), ("bytes", "<i4"), ("values", "<f4", (4, width))])
    lines["y"], lines["bytes"], lines["values"] = range(height), 16 * width, pixels[..., ::-1].swapaxes(1, 2)
    offsets = len(header) + 1 + 8 * height + lines.itemsize * np.arange(height, dtype="<u8")
    return b"".join([header, b"\0", offsets.tobytes(), lines.tobytes()])
