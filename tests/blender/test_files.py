"""`lambent render FILE.blend` and `lambent.load`."""

import sys
from pathlib import Path

import bpy
import numpy as np
from conftest import BLUE, RED, Stage, assert_blocks_agree, python, read_channels, stack


def save(stage: Stage) -> Path:
    bpy.ops.wm.save_as_mainfile(filepath=str(stage.folder / "scene.blend"))
    return stage.folder / "scene.blend"


def lambent(*arguments: str | Path):
    return python("-m", "lambent", *arguments, LAMBENT_BLENDER=sys.executable)


def furnish(stage: Stage) -> None:
    """With images that only the file holds, and with what turns when +Z becomes +Y."""
    image = stage.image(np.random.default_rng(1).uniform(0.1, 0.9, (4, 8, 3)))
    image.pack()
    stage.sky(lambda: stage.node("TexEnvironment", image=image))
    stage.lamp("AREA", energy=100)
    stage.ball(stage.material(lambda: stage.node("BsdfDiffuse", Color=stage.node("TexImage", image=image))))
    spots = stage.shape("circle", None, vertices=3, location=(0, -1, 0.3), radius=1.5)
    spots.instance_type = "VERTS"
    stage.shape("cone", stage.material(Base_Color=BLUE), radius1=0.4).parent = spots


def test_frames_of_a_file_are_those_of_the_add_on_and_its_scripts_never_run(stage: Stage) -> None:
    furnish(stage)
    mover = stage.shape("cube", stage.material(Base_Color=RED), location=(0, 1, 1), size=1)
    mover.shape_key_add()
    key = mover.shape_key_add()
    for point in key.data:
        point.co.x += 2
    key.driver_add("value").driver.expression = "frame / 3"  # Blender works this out without Python.
    stage.scene.render.use_motion_blur = True
    stage.scene.frame_set(2)
    expected = stack(stage.render(), "Combined")
    stage.scene.frame_set(1)

    mark = stage.folder / "mark"
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(mark)!r}, 'w')")
    script.use_module = True
    driver = stage.floor.driver_add("color", 0).driver
    driver.expression = f"len([open({str(mark)!r}, 'w')])"
    file = save(stage)
    stage.floor.driver_remove("color", 0)
    mark.unlink(missing_ok=True)

    done = lambent("render", file, "--frames", "1:2", "-o", stage.folder / "####.exr")
    assert done.returncode == 0, done.stderr
    assert not mark.exists() and "scripts and Python drivers are not run" in done.stderr
    first, second = (stack(read_channels(stage.folder / f"{frame:04}.exr"), "") for frame in (1, 2))
    assert_blocks_agree(second, expected)
    assert np.abs(first - second).max() > 0.2


def test_python_loads_a_file(stage: Stage) -> None:
    furnish(stage)
    expected, image = stack(stage.render(), "Combined"), stage.folder / "loaded.exr"
    code = "import lambent, sys; lambent.load(sys.argv[1]).render().save(sys.argv[2])"
    done = python("-c", code, save(stage), image, LAMBENT_BLENDER=sys.executable)
    assert done.returncode == 0, done.stderr
    assert_blocks_agree(stack(read_channels(image), ""), expected)


def test_tiles_are_read_where_they_lie_and_no_output_replaces_one(stage: Stage) -> None:
    image = stage.image(np.ones((4, 4, 3)) * BLUE[:3], "paint.1001.png")
    image.source, image.filepath = "TILED", str(stage.folder / "paint.<UDIM>.png")
    stage.ball(stage.material(lambda: stage.node("Emission", Color=stage.node("TexImage", image=image))))
    done = lambent("render", save(stage), "-o", stage.folder / "out.exr")
    assert done.returncode == 0, done.stderr
    assert stack(read_channels(stage.folder / "out.exr"), "")[16, 32].argmax() == 2
    done = lambent("render", save(stage), "-o", stage.folder / "paint.1001.png")
    assert done.returncode != 0 and "the scene reads that file" in done.stderr


def test_a_damaged_file_gets_a_message(tmp_path: Path) -> None:
    (tmp_path / "bad.blend").write_text("not a scene")
    done = lambent("info", tmp_path / "bad.blend")
    assert done.returncode == 1 and "cannot read" in done.stderr and "Traceback" not in done.stderr
