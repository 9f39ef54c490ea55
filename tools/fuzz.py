"""Fuzzes the project's parsers with libFuzzer, under the address and undefined-behaviour sanitizers.

Use `./run fuzz`. Clang compiles the parsers again, and they are linked ahead of the ordinary build's
libraries, so that the renderer behind them is neither built twice nor slowed.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from lint import BUILD, ROOT, TOOLCHAIN, TOOLS, clang_commands

OUT = ROOT / "build/fuzz"
PROGRAM = OUT / "fuzz"
PARSERS = (
    "src/base/archive.cpp",
    "src/formats/**/*.cpp",
    "src/gather/cache_file.cpp",
    "src/ibl/light_file.cpp",
    "src/lpe/*.cpp",
    "src/render/checkpoint.cpp",
    "src/render/outline.cpp",
    "src/render/overlay_file.cpp",
    "src/render/part_file.cpp",
    "src/render/state_file.cpp",
    "src/scene/ies.cpp",
)
COMPILING = [
    "-fsanitize=address,undefined,fuzzer-no-link",
    "-fno-sanitize=vptr",  # It cannot see the libraries' virtual tables, whose symbols are hidden.
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",
    "-gline-tables-only",
    "-O1",
    "-w",
]
HEADERS = ("algorithm", "filesystem", "functional", "map", "set", "unordered_set", "variant", "fmt/format.h")


def link_inputs() -> list[str]:
    """What test_fuzz is linked from, less its tests."""
    commands = subprocess.check_output([TOOLCHAIN / "bin/ninja", "-C", BUILD, "-t", "commands", "test_fuzz"])
    words = shlex.split(commands.decode().splitlines()[-1])
    return [
        word
        for word in words
        if word.startswith(("-l", "-Wl,-rpath"))
        or ((word.endswith((".o", ".a")) or ".so" in word) and "_test.cpp" not in word)
    ]


def build() -> None:
    sources = [file for pattern in PARSERS for file in ROOT.glob(pattern) if "module" not in file.parts]
    flags = {}
    for file, entry in sorted(clang_commands(sources).items()):
        words = shlex.split(entry["command"])
        flags[file] = words[1 : words.index("-o")] + words[words.index("-c") + 2 :] + COMPILING
    common = flags[ROOT / PARSERS[0]]
    lines = [f"builddir = {OUT}", "rule run", "  command = $line", "  description = $out"]

    def add(target: Path, needs: list[str], arguments: list[str]) -> str:
        command = shlex.join([str(TOOLS / "clang++"), "--no-default-config", *arguments, "-o", str(target)])
        lines.extend([f"build {target}: run {' '.join(needs)}", f"  line = {command.replace('$', '$$')}"])
        return str(target)

    # Parsing the standard headers would take most of the time.
    included = [f"-include{name}" for name in HEADERS]
    headers = add(
        OUT / "headers.pch",
        [],
        [*common, "-fpch-instantiate-templates", *included, "-xc++-header", os.devnull],
    )
    objects = []
    for file, own in flags.items():
        target = OUT / "objects" / file.relative_to(ROOT).with_suffix(".o")
        arguments = [*own, "-include-pch", headers, "-MD", "-MF", f"{target}.d", "-c", str(file)]
        objects.append(add(target, [str(file), headers], arguments))
        lines.append(f"  depfile = {target}.d")
    inputs = [*objects, *link_inputs(), f"-Wl,-rpath,{TOOLCHAIN / 'lib'}"]
    add(
        PROGRAM,
        [word for word in inputs if not word.startswith("-")],
        [*common, "-fsanitize=fuzzer", *inputs],
    )
    OUT.mkdir(parents=True, exist_ok=True)
    (OUT / "build.ninja").write_text("\n".join(lines) + "\n")
    # The commands' relative paths start from the ordinary build.
    ninja: list[str | Path] = [TOOLCHAIN / "bin/ninja", "-C", BUILD, "-f", OUT / "build.ninja"]
    subprocess.run(ninja, check=True, stdout=sys.stderr)


def fuzz(name: str, seconds: int, inputs: list[Path]) -> bool:
    """The corpus grows from run to run. With `inputs`, it runs only those."""
    if inputs:
        return subprocess.run([PROGRAM, f"--parser={name}", *inputs]).returncode == 0
    corpus = OUT / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    folders = [corpus, *ROOT.glob(f"tests/fuzz/findings/{name}")]
    limits = [f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=3072", "-detect_leaks=0"]
    log = OUT / f"{name}.log"
    command = [f"--parser={name}", f"--sample={corpus / 'sample'}", f"-artifact_prefix={OUT / name}-"]
    with log.open("w") as output:
        passed = subprocess.run([PROGRAM, *command, *limits, *folders], stderr=output).returncode == 0
    report = [line for line in log.read_text(errors="replace").splitlines() if line.startswith("Done ")]
    print(f"ok      {name}: {report[-1]}" if passed else f"FAILED  {name}: see {log}", flush=True)
    return passed


def main() -> int:
    options = argparse.ArgumentParser(prog="./run fuzz", description="Fuzz parsers, one after another.")
    options.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    options.add_argument("--seconds", type=int, default=600, help="for each (default: 600)")
    options.add_argument("--replay", type=Path, nargs="+", default=[], metavar="FILE", help="run only these")
    asked = options.parse_args()
    build()
    known = subprocess.check_output([PROGRAM, "--list"], text=True).split()
    if unknown := [name for name in asked.names if name not in known]:
        options.error(f"there is no parser '{unknown[0]}'; use {', '.join(known)}")
    passed = [fuzz(name, asked.seconds, asked.replay) for name in asked.names or known]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
