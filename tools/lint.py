"""Runs every formatter, linter and type checker, on the files named or else on all. Use `./run lint`."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".deps/dev/bin"
TOOLCHAIN = ROOT / ".deps/build"
BUILD = ROOT / "build/release"
FOLDERS = ("bench", "examples", "packaging", "python", "src", "tests", "tools")


def check(tool: str, *arguments: str | Path, about: str = "") -> bool:
    """Runs a tool, and shows its output in one piece if it fails."""
    result = subprocess.run(
        [TOOLS / tool, *arguments], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    passed = result.returncode == 0
    title = f"{tool} {about}".strip()
    print(f"ok      {title}" if passed else f"FAILED  {title}\n{result.stdout}", flush=True)
    return passed


def clang_commands(files: list[Path]) -> dict[Path, dict[str, str]]:
    """The build's command for each of the files, made fit for Clang.

    A file that is compiled once per instruction set is checked once.
    """
    # GCC's standard library and system headers, as in the build, rather than those beside Clang.
    libgcc = subprocess.check_output([TOOLCHAIN / "bin/g++", "-print-libgcc-file-name"], text=True)
    sysroot = subprocess.check_output([TOOLCHAIN / "bin/g++", "-print-sysroot"], text=True)
    flags = [
        f"--gcc-install-dir={Path(libgcc.strip()).resolve().parent}",
        f"--sysroot={sysroot.strip()}",
        f"-isystem{TOOLCHAIN / 'include'}",
        "-Wno-unknown-warning-option",
        "-Qunused-arguments",
    ]
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if file in files:
            # Clang refuses the code generation options that only GCC has, and its precompiled headers.
            command = re.sub(r" (-fno-gnu-unique|--param[= ]\S+|-include \S+)", "", entry["command"])
            commands.setdefault(file, entry | {"command": f"{command} {shlex.join(flags)}"})
    return commands


def clang_tidy(files: list[Path]) -> bool:
    commands = clang_commands(files)
    unbuilt = [file for file in files if file not in commands]
    for file in unbuilt:
        print(f"FAILED  {file.relative_to(ROOT)} is in no CMake target")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def tidy(file: Path) -> bool:
            return check("clang-tidy", "--quiet", "-p", folder, file, about=str(file.relative_to(ROOT)))

        return all(list(pool.map(tidy, commands))) and not unbuilt


def main() -> int:
    named = [Path(name).resolve() for name in sys.argv[1:]] or [ROOT / folder for folder in FOLDERS]
    if strays := [path for path in named if not path.exists() or not path.is_relative_to(ROOT)]:
        print(f"lint: {strays[0]} is not a file or folder of the project", file=sys.stderr)
        return 2
    files = sorted(file for path in named for file in (path.rglob("*") if path.is_dir() else [path]))
    cpp = [file for file in files if file.suffix in {".h", ".cc", ".cpp", ".cu"}]
    python = [file for file in files if file.suffix in {".py", ".pyi"}]
    typed = [file for file in python if not file.name.startswith(("test_", "conftest"))]

    results = []
    if cpp:
        results.append(check("clang-format", "--dry-run", "--Werror", *cpp))
    if python:
        results.append(check("ruff", "check", *python, about="check"))
        results.append(check("ruff", "format", "--diff", *python, about="format"))
    if typed:
        results.append(check("mypy", *typed))
    results.append(clang_tidy([file for file in cpp if file.suffix == ".cpp"]))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
