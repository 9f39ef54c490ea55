"""Runs the commands and the scenes that the manual shows, on tiny pictures, and follows its links."""

import importlib.util
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

import lambent

ROOT = Path(__file__).parents[2]
PROGRAM = Path(lambent.__file__).parent / "bin/lambent"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLOUD = ROOT.parent / "shared/corpus/vdb/sphere.vdb"

# These need a browser, other machines, photographs or Blender. Their options are looked up in --help.
NOT_RUN = re.compile(r"lambent view |--cluster |lambent ibl assemble |\.blend\b")
SMALLER = {"--resolution": "32x18", "--spp": "1", "--frames": "0:1", "--part": "1/1", "--pixel": "4,4"}

# The files that the manual takes the reader to have.
COPIES = {
    "course.xml": ["cornellbox.xml"],
    "glass.toml": ["scene.toml", "lamp.toml"],
    "lamp.ies": ["downlight.ies"],
    "mesh.ply": ["fan.ply"],
    "mitsuba.xml": ["scene.xml"],
    "model.obj": ["chair.obj"],
    "native.toml": ["room.toml", "shot.toml"],
}
TEXTS = {
    "room.xml": """<scene version="3.0.0">
      <sensor type="perspective"><float name="fov" value="40"/></sensor>
      <bsdf type="diffuse" id="BackWall"><texture type="checkerboard" name="reflectance" id="oak"/></bsdf>
      <shape type="sphere"><point name="center" z="4"/><ref id="BackWall"/></shape>
      <shape type="disk" id="Light">
        <bsdf type="diffuse" id="lamp"/><emitter type="area"><rgb name="radiance" value="1"/></emitter>
      </shape>
      <emitter type="constant" id="key"/>
    </scene>""",
    "head.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    "shot.usd": '#usda 1.0\ndef Sphere "ball" {}\n',
    "car.usda": """#usda 1.0
      def Cube "car" (prepend variantSets = "paint") {
        variantSet "paint" = {
          "red" {
            color3f[] primvars:displayColor = [(1, 0, 0)]
          }
        }
      }""",
    "studio.toml": "lights.top = { type = 'point', position = [0, 3, 0] }",
    "evening.toml": "change.lights.key.intensity = 0.2",
    "truck.toml": """camera.position = [0, 0, 9]
      objects.truck.shape = 'cube'
      effects = [{ name = 'flare 1', type = 'flare' }]""",
    "panorama.toml": """film.resolution = [32, 16]
      camera.type = 'panoramic'
      lights.sky.type = 'sky'""",
}
PREPARATION = """
lambent render panorama.toml --spp 1 -o studio.exr -o sky.exr -o a.exr -o b.exr -o lamp.exr -o wrinkles.exr
lambent render panorama.toml --spp 1 -o flakes.png -o street.jpg -o mine.png -o cornellbox_front.ppm
lambent render room.xml --spp 1 --resolution 32x16 --pass lightgroups -o room.exr
lambent ibl convert studio.exr --to angular -o probe.hdr
lambent ibl convert studio.exr --to mirrorball -o ball.hdr
lambent ibl extract studio.exr --count 2 -o lights.json -o probe.json -o lights.toml
"""


def blocks_of(page: Path) -> Iterator[tuple[str, str]]:
    """The language and text of each block of code, in order. An indented command is one."""
    for fenced, text, indented in re.findall(
        r"(?ms)^```(\w*)\n(.*?)^```|^    (lambent [^\n]*)", page.read_text()
    ):
        yield ("sh", indented) if indented else (fenced, text)


def commands_in(text: str) -> list[str]:
    lines = text.replace("\\\n", " ").replace("./run render", "lambent render").splitlines()
    return [re.sub(r"\s+# .*", "", line) for line in lines if line.startswith("lambent ")]


def run(words: list[str], folder: Path) -> str:
    done = subprocess.run([PROGRAM, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"lambent {shlex.join(words)}\n{done.stderr}"
    return done.stdout


def shrunk(words: list[str]) -> list[str]:
    needed = {"render": ["--resolution", "--spp"], "simulate": ["--frames"]}.get(words[0], [])
    if any(word.endswith(".mp4") for word in words):
        needed.append("--frames")
    words = words + [word for option in needed if option not in words for word in (option, "")]
    return [
        word if before == "--frames" and word.isdigit() else SMALLER.get(before, word)
        for before, word in zip(["", *words], words, strict=False)
    ]


def lack_for(text: str) -> str | None:
    if ".vdb" in text and not CLOUD.exists():
        return "the public test files in ../shared/corpus"
    if ".usd" in text and not importlib.util.find_spec("pxr"):
        return "usd-core"
    return None


def try_command(command: str, folder: Path) -> None:
    words = shlex.split(command)[1:]
    if NOT_RUN.search(command):
        manual = run([*words[: 2 if words[0] == "ibl" else 1], "--help"], folder)
        assert [word for word in words if word.startswith("--") and word not in manual] == []
        return
    # As the shell would.
    matches = [sorted(folder.glob(word)) if re.search(r"\*\.\w+$", word) else [word] for word in words]
    run(shrunk([str(word) for some in matches for word in some]), folder)


def try_scene(text: str, folder: Path) -> None:
    if text.startswith("lights = "):  # Alternative values of one key.
        for line in re.split(r"(?m)^(?=lights = )", text)[1:]:
            try_scene(f"[lights.sky]\ntype = 'environment'\nfile = 'sky.exr'\n{line}", folder)
        return
    named = re.match(r"# (\w+\.toml)\n", text)
    file = named[1] if named else "snippet.toml"
    (folder / file).write_text(text)
    if not named:  # Else a later command renders it.
        below = ["truck.toml"] if "truck" in text else []
        run(shrunk(["render", *below, file, "-o", "snippet.exr"]), folder)


@pytest.fixture(scope="module")
def belongings(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("belongings")
    shutil.copytree(ROOT / "tests/samples", folder, dirs_exist_ok=True)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "docs/images").mkdir(parents=True)
    for sample, names in COPIES.items():
        for name in names:
            shutil.copy(folder / sample, folder / name)
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    model = (folder / "scene.gltf").read_text()
    (folder / "fox.glb").write_text(model.replace('"animations": [{', '"animations": [{"name": "Run", '))
    for name in ("smoke.vdb", "cloud.vdb"):
        (folder / name).symlink_to(CLOUD)
    if not lack_for(".usd"):
        from pxr import UsdUtils

        UsdUtils.CreateNewUsdzPackage(str(folder / "shot.usd"), str(folder / "shot.usdz"))
    for command in commands_in(PREPARATION):
        run(shlex.split(command)[1:], folder)
    return folder


def has_examples(page: Path) -> bool:
    return any(kind == "toml" or (kind == "sh" and commands_in(text)) for kind, text in blocks_of(page))


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)], ids=lambda page: page.stem)
def test_the_examples_work(page: Path, belongings: Path, tmp_path: Path) -> None:
    shutil.copytree(belongings, tmp_path, symlinks=True, dirs_exist_ok=True)
    for kind, text in blocks_of(page):
        if kind in ("sh", "toml") and (lack := lack_for(text)):
            pytest.skip(f"needs {lack}")
        if kind == "toml":
            try_scene(text, tmp_path)
        for command in commands_in(text) if kind == "sh" else []:
            try_command(command, tmp_path)


def test_the_python_examples_work(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {
        "vertices": np.eye(3),
        "faces": [[0, 1, 2]],
        "uvs": np.eye(3, 2),
        "albedo": np.ones((2, 2, 3)),
        "above": np.array([[0, 1, 0], [0.1, 1, 0]]),
    }
    for kind, text in blocks_of(ROOT / "docs/python.md"):
        if kind == "python":
            exec(text.replace("spp=64", "spp=1").replace("(640, 360)", "(32, 18)"), names)
    assert "rocks" in names["scene"].objects and (tmp_path / "still-life.exr").exists()


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere() -> None:
    broken = []
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_known_traps_name_tests_that_exist() -> None:
    sources = "".join(file.read_text() for file in ROOT.glob("tests/*/*_test.cpp"))
    tests = {f"{suite}.{name}" for suite, name in re.findall(r"TEST\w*\((\w+),\s+(\w+)", sources)}
    table = (ROOT / "docs/testing.md").read_text().partition("## Known traps")[2]
    named = set(re.findall(r"`(\w+\.\w{8,})`", table))
    assert named and named - tests == set()
