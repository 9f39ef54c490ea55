import signal
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import lambent


@pytest.fixture
def furnace() -> lambent.Scene:
    """A ball of albedo 0.5 and radius 1, seen from 4 away in a sky of radiance 1."""
    return lambent.Scene(
        {
            "film": {"resolution": (16, 16)},
            "render": {"spp": 16},
            "camera": {"position": (0, 0, 4), "look_at": (0, 0, 0)},
            "lights": {"sky": {"type": "environment"}},
            "materials": {"clay": {"type": "diffuse", "color": 0.5}},
            "objects": {"ball": {"shape": "sphere", "material": "clay"}},
        }
    )


STAGE = """
[film]
resolution = [96, 64]
half = false
[render]
spp = 8
[camera]
position = [0, 0, 5]
look_at = [0, 0, 0]
[lights.key]
type = "directional"
direction = [0, 0, -1]
color = [1, 0, 0]
intensity = 3.14159
[lights.sky]
type = "environment"
color = [0, 0, 0.25]
[materials.clay]
type = "diffuse"
color = 0.5
[objects."<img src=x>"]
shape = "sphere"
radius = 0.6
material = "clay"
keyframes = [{ frame = 0, position = [0, 0, 0] }, { frame = 12, position = [1.2, 0, 0] }]
[objects.bulb]
shape = "sphere"
radius = 0.25
position = [-1.2, 0.7, 0]
material = { type = "diffuse", color = 0, emission = [0, 0.5, 0], name = "glow" }
"""


@pytest.fixture
def scene_file(tmp_path: Path) -> Path:
    """A grey ball in red light from the front and a blue sky, and a green bulb at the upper left."""
    (tmp_path / "stage.toml").write_text(STAGE)
    return tmp_path / "stage.toml"


@pytest.fixture
def view() -> Iterator[Callable[..., str]]:
    """Starts `lambent view` and returns its address. Each must end cleanly on Ctrl-C."""
    viewers = []

    def start(*arguments: str | Path) -> str:
        program = Path(lambent.__file__).parent / "bin/lambent"
        viewers.append(subprocess.Popen([program, "view", *arguments], stdout=subprocess.PIPE, text=True))
        return viewers[-1].stdout.readline().strip()

    yield start
    for viewer in viewers:
        viewer.send_signal(signal.SIGINT)
    try:
        assert [viewer.wait(30) for viewer in viewers] == [0] * len(viewers)
    finally:
        for viewer in viewers:
            viewer.kill()
