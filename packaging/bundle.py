"""Makes the package folder of a wheel stand alone: bundle.py PACKAGE CONDA_PREFIX.

It copies the libraries that the package needs from a conda environment, with their licences. auditwheel would
leave out libstdc++, of which a newer one is needed than most systems have, and what is loaded at run time.
"""

import json
import re
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# These are opened by name, beside the library that wants them.
LOADED_AT_RUN_TIME = ("libOpenImageDenoise_device_cpu.so.*.*.*", "libtbbmalloc.so.2")
# What is compiled in, from headers or static libraries; and the package that has libfreetype's licence.
COMPILED_IN = (
    "cli11",
    "cpp-httplib",
    "draco",
    "fast_float",
    "freetype",
    "libopensubdiv",
    "meshoptimizer",
    "nanobind",
    "nlohmann_json",
    "tomlplusplus",
    "xsimd",
    "xxhash",
)
GLIBC = re.compile(r"(ld-linux.*|lib(anl|c|dl|m|mvec|pthread|resolv|rt|util))\.so\.\d")


def patchelf(*arguments: str | Path) -> list[str]:
    return subprocess.check_output(["patchelf", *arguments], text=True).split()


def private_name(name: str) -> str:
    """A process loads one library of each name, and another package may have brought an older one."""
    return name.replace(".so", "-lambent.so", 1)


def find_needs(
    own: list[Path], extra: list[Path], folder: Path
) -> tuple[dict[str, Path], dict[Path, list[str]]]:
    """The libraries of `folder` that are needed, by name; and the names that each file needs."""
    libraries: dict[str, Path] = {}
    needs: dict[Path, list[str]] = {}
    waiting, own_names = own + extra, {file.name for file in own}
    while waiting:
        file = waiting.pop()
        needs[file] = [
            name
            for name in patchelf("--print-needed", file)
            if name not in own_names and not GLIBC.fullmatch(name)
        ]
        for name in set(needs[file]) - libraries.keys():
            if not (folder / name).exists():
                sys.exit(f"bundle: {file.name} needs {name}, which is not in {folder}")
            libraries[name] = folder / name
            waiting.append(folder / name)
    return libraries, needs


def make_symbols_ordinary(file: Path) -> None:
    """A symbol bound as STB_GNU_UNIQUE is shared by the whole process, whatever the library's name.

    Two copies of libstdc++ would then mix up their locales' facets, and crash when they print a number.
    """
    dynamic_symbols, unique, ordinary, symbol_size = 11, 10, 1, 24  # Of 64-bit ELF.
    data = bytearray(file.read_bytes())
    first, size, count = struct.unpack_from("<Q10xHH", data, 0x28)
    for header in range(first, first + size * count, size):
        kind, start, length = struct.unpack_from("<4xI16xQQ", data, header)
        for info in range(start + 4, start + length, symbol_size) if kind == dynamic_symbols else ():
            if data[info] >> 4 == unique:
                data[info] = ordinary << 4 | data[info] & 15
    file.write_bytes(data)


def relink(file: Path, needs: list[str], package: Path) -> None:
    make_symbols_ordinary(file)
    path = "$ORIGIN/lib" if file.parent == package else "$ORIGIN/../lib"
    patchelf("--force-rpath", "--set-rpath", path, file)
    if needs:
        patchelf(*(word for name in needs for word in ("--replace-needed", name, private_name(name))), file)
    if "-lambent.so" in file.name:
        patchelf("--set-soname", file.name, file)


def needs_gpl(licence: str) -> bool:
    """Whether an SPDX expression leaves no way around the GPL itself: the LGPL and exceptions are ways."""
    licence = re.sub(r"\(([^()]*)\)", lambda inner: "GPL" if needs_gpl(inner[1]) else "other", licence)
    if "(" in licence and ")" in licence:
        return needs_gpl(licence)
    return all(
        any(
            re.search(r"(?<!L)GPL", term) and " WITH " not in term
            for term in re.split(" and ", choice, flags=re.I)
        )
        for choice in re.split(" or ", licence, flags=re.I)
    )


def write_licences(files: list[Path], prefix: Path, folder: Path) -> None:
    records: list[dict[str, Any]] = [
        json.loads(file.read_text()) for file in prefix.glob("conda-meta/*.json")
    ]
    unclaimed = {str(file.resolve().relative_to(prefix)) for file in files}
    lines = [
        "# Third-party software in this package",
        "",
        "Each is conda-forge's build, whose recipe names its source. The shared libraries in `../lib` were",
        "changed only in how they are linked, and may be replaced.",
        "",
        "| Package | Version | Build | Licence |",
        "|---|---|---|---|",
    ]
    folder.mkdir(exist_ok=True)
    for record in sorted(records, key=lambda record: record["name"]):
        name, licence = record["name"], record.get("license")
        if name not in COMPILED_IN and unclaimed.isdisjoint(record["files"]):
            continue
        unclaimed.difference_update(record["files"])
        if not licence or needs_gpl(licence):
            sys.exit(f"bundle: {name} is under '{licence}', so it cannot be part of the wheel")
        lines.append(f"| {name} | {record['version']} | {record['build']} | {licence} |")
        texts = [
            file
            for file in Path(record["extracted_package_dir"], "info/licenses").rglob("*")
            if file.is_file()
        ]
        texts += [prefix / file for file in record["files"] if file.startswith("share/licenses/")]
        (folder / name).mkdir(exist_ok=True)
        for i, text in enumerate(texts, 1):
            shutil.copyfile(text, folder / name / f"{i}-{text.name}")
        if not texts:
            print(f"bundle: conda has no licence text for {name}; it is only listed", file=sys.stderr)
    if unclaimed:
        sys.exit(f"bundle: no package says what the licence of {unclaimed.pop()} is")
    (folder / "README.md").write_text("\n".join(lines) + "\n")


def main(package: Path, prefix: Path) -> None:
    own = [package / "bin/lambent", *package.glob("_core*.so"), *package.glob("lib/liblambent_*.so")]
    extra = [next(prefix.glob(f"lib/{pattern}")) for pattern in LOADED_AT_RUN_TIME]
    libraries, needs = find_needs(own, extra, prefix / "lib")
    write_licences([*libraries.values(), *extra], prefix, package / "licenses")
    copies = {private_name(name): file for name, file in libraries.items()} | {
        file.name: file for file in extra
    }
    sources = {file: file for file in own}
    for name, file in copies.items():
        sources[Path(shutil.copyfile(file, package / "lib" / name))] = file
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: relink(file, needs[sources[file]], package), sources))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
