import os
import subprocess
import sys
from pathlib import Path

import pytest

import lambent

ROOT = Path(__file__).parents[2]
BLENDER = Path(os.environ.get("LAMBENT_BLENDER", ROOT / ".deps/blender/bin/python"))


@pytest.mark.skipif(
    not (BLENDER.exists() and BLENDER.name.startswith("python")), reason="needs bpy: ./run deps blender"
)
def test_in_blender() -> None:
    variables = {"LAMBENT_PYTHON": sys.executable, "PYTHONPATH": str(Path(lambent.__file__).parents[1])}
    command = [BLENDER, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", ROOT / "tests/blender"]
    subprocess.run(command, env=os.environ | variables, check=True)


def test_without_blender_the_message_says_how_to_get_it(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "scene.blend").touch()
    monkeypatch.delenv("LAMBENT_BLENDER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "python"))
    monkeypatch.setitem(sys.modules, "bpy", None)
    with pytest.raises(lambent.Error, match="python -m pip install bpy"):
        lambent.load(tmp_path / "scene.blend")
    monkeypatch.setenv("LAMBENT_BLENDER", str(tmp_path / "blender"))
    with pytest.raises(lambent.Error, match=r"cannot start Blender.*LAMBENT_BLENDER"):
        lambent.load(tmp_path / "scene.blend")
