import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lambent

QUAD = {
    "vertices": np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32),
    "faces": np.array([[0, 1, 2, 3]]),
    "uvs": np.array([[0, 0], [1, 0], [1, 1], [0, 1]]),
}


def grid(side):
    """A square from -1 to 1 in the XZ plane, tilted so that y = x / 2."""
    x, z = np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1, 1, side))
    index = np.arange(side * side).reshape(side, side)
    corners = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    return {
        "vertices": np.stack([x, x / 2, z], -1).reshape(-1, 3),
        "faces": np.stack(corners, -1).reshape(-1, 4),
    }


def test_edits_reach_the_next_render(furnace):
    assert furnace.render().rgb[8, 8] == pytest.approx([0.5] * 3, abs=0.01)
    furnace.materials["cl*"].color = (0.2, 0.4, 0.8)
    assert furnace.render().rgb[8, 8] == pytest.approx([0.2, 0.4, 0.8], abs=0.01)
    furnace.camera.update(position=(0, 0, 10))
    assert furnace.render(passes=["depth"], resolution=(15, 15))["depth"][7, 7] == pytest.approx(9)
    assert furnace.settings["film.resolution"] == [16, 16]


def test_the_pixels_are_those_of_the_command_line(furnace, tmp_path):
    furnace.objects.add("hill", **grid(20), position=(0, -1, 0))
    furnace.save(tmp_path / "scene.toml")
    arguments = [
        "render",
        "scene.toml",
        "--spp",
        "4",
        "--pass",
        "normal",
        "--set",
        "film.half=false",
        "-o",
        "a.exr",
    ]
    subprocess.run([sys.executable, "-m", "lambent", *arguments], cwd=tmp_path, check=True)
    written = lambent.read_render(tmp_path / "a.exr")
    for scene in (furnace, lambent.load(tmp_path / "scene.toml")):
        result = scene.render(spp=4, passes=["normal"])
        assert np.array_equal(result.image, written.image)
        assert np.array_equal(result["normal"], written["normal"])


def test_keys_are_read_back_with_their_defaults(furnace):
    ball = furnace.objects["ball"]
    ball.update(position=np.array([1.0, 2, 3]), rotate=(0, 90, 0))
    assert ball.position.tolist() == [1, 2, 3]
    assert ball.matrix[:3, 0] == pytest.approx([0, 0, -1])
    assert (ball.material, ball.hidden, furnace.camera.fov) == ("clay", False, 40)
    ball.name = "orb"
    assert list(furnace.objects) == ["orb"] and ball.name == "orb"


def test_a_failed_edit_names_its_line_and_changes_nothing(furnace):
    with pytest.raises(lambent.Error, match=r"test_scenes.py:\d+: .* no key 'colour'; did you mean 'color'"):
        furnace.apply(
            {"objects": {"box": {"shape": "cube"}}, "change": {"materials": {"clay": {"colour": 1}}}}
        )
    assert list(furnace.objects) == ["ball"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"vertices": np.zeros((500, 2)), "faces": []}, "a list of 3 numbers"),
        ({"vertices": np.full((500, 3), np.nan), "faces": []}, "a number between"),
        ({"vertices": np.zeros((500, 3)), "faces": np.full((500, 3), 500)}, "below 500"),
        ({"vertices": np.zeros((500, 3)), "faces": np.full((500, 3), -1)}, "whole number"),
        ({"vertices": np.zeros((500, 3)), "faces": [], "uvs": np.zeros((400, 2))}, "each of the 500"),
        ({"vertices": np.zeros((3, 500)), "faces": []}, "not an array of 3x500"),
        ({"shape": "cube", "position": np.zeros(1000)}, "not an array of 1000"),
        (
            {"shape": "cube", "material": {"type": "diffuse", "color": {"pixels": np.zeros((2, 2, 5))}}},
            "4 channels",
        ),
    ],
)
def test_bad_arrays_are_refused(furnace, keys, message):
    with pytest.raises(lambent.Error, match=message):
        furnace.objects.add("bad", **keys)


def test_other_slips_raise_ordinary_exceptions(furnace):
    with pytest.raises(KeyError, match="did you mean 'ball'"):
        furnace.objects["bal"]
    with pytest.raises(TypeError, match="'color' cannot be a set"):
        furnace.materials["clay"].color = {1}
    with pytest.raises(ValueError, match="must be a whole number"):
        furnace.render(spp=-1)
    with pytest.raises(ValueError, match="color_exposure"):
        furnace.render(exposure=1)
    with pytest.raises(ValueError, match="cannot read"):
        lambent.load("missing.toml")
    with pytest.warns(lambent.SceneWarning, match="pass_0") as caught:
        furnace.render(passes={"0": "CL"}, dialect="osl")
    assert caught[0].filename == __file__


def test_rays_find_a_mesh_from_arrays():
    scene = lambent.Scene({"objects": {"hill": grid(40)}})
    hits = scene.cast([[0.5, 5, 0.1], [-0.3, 5, 0], [2, 5, 0], [np.nan, 0, 0]], [0, -2, 0])
    assert hits.object.tolist() == ["hill", "hill", "", ""]
    assert hits.position[hits.hit, 1] == pytest.approx([0.25, -0.15], abs=1e-5)
    assert hits.distance[0] == pytest.approx(4.75)
    assert hits.normal[0] == pytest.approx(np.array([-1, 2, 0]) / 5**0.5, abs=1e-5)


def test_copies_come_as_rows_or_matrices():
    places = np.zeros((200, 3))
    places[:, 0] = 3 * np.arange(200)
    matrices = np.tile(np.eye(4), (200, 1, 1))
    matrices[:, :3, 3] = places
    for copies in (places, matrices):
        scene = lambent.Scene({"objects": {"row": {"shape": "cube", "copies": copies}}})
        hits = scene.cast(places + np.array([0, 0, 5]), [0, 0, -1])
        assert hits.object.tolist() == [f"row/{i + 1}" for i in range(200)]


@pytest.mark.parametrize(
    ("top", "keys", "seen"),
    [
        (np.float32(0.25), {}, 0.25),
        (np.uint8(128), {}, 0.2159),
        (np.uint8(128), {"color_space": "raw"}, 0.502),
    ],
)
def test_textures_come_from_arrays_top_row_first(furnace, top, keys, seen):
    pixels = np.zeros((32, 32, 3), top.dtype)
    pixels[:16, :, 0] = top
    del furnace.objects["ball"]
    furnace.objects.add("wall", **QUAD, material={"type": "diffuse", "color": {"pixels": pixels, **keys}})
    albedo = furnace.render(passes=["albedo"])["albedo"]
    assert albedo[5, 8] == pytest.approx([seen, 0, 0], abs=1e-3)
    assert albedo[11, 8] == pytest.approx([0, 0, 0], abs=1e-3)


def test_an_environment_comes_from_an_array(furnace):
    sky = np.zeros((64, 128, 3))
    sky[:32] = 1, 2, 3
    furnace.lights["sky"].pixels = sky
    image = furnace.render().rgb
    assert image[0, 0] == pytest.approx([1, 2, 3]) and image[-1, 0] == pytest.approx([0, 0, 0])


def test_removing_takes_what_belongs_and_keeps_references(furnace):
    before = furnace.render().image
    furnace.apply(
        {
            "objects": {
                "a": {"shape": "group"},
                "b": {
                    "shape": "cube",
                    "parent": "a",
                    "material": {"type": "diffuse", "color": {"type": "checker"}},
                },
            }
        }
    )
    furnace.objects.add("c", instance="b")
    red = furnace.materials.add("red", type="diffuse", color=(1, 0, 0))
    furnace.objects.add("d", shape="sphere", position=(9, 0, 0), material=red, hidden=True)
    for _ in range(3):
        furnace.objects["b"].material = {"type": "diffuse", "color": {"type": "noise"}}
    assert (len(furnace.materials), len(furnace.textures)) == (3, 1)
    del furnace.objects["a"]
    assert (list(furnace.objects), list(furnace.materials), list(furnace.textures)) == (
        ["ball", "d"],
        ["clay", "red"],
        [],
    )
    assert furnace.objects["d"].material == "red"
    assert np.array_equal(furnace.render().image, before)
    with pytest.raises(lambent.Error, match="in use"):
        red.remove()


def test_a_file_is_laid_over_a_built_scene(furnace, tmp_path):
    (tmp_path / "sail.stl").write_text(
        "solid s\nfacet normal 0 0 1\nouter loop\n"
        "vertex 0 0 2\nvertex 1 0 2\nvertex 0 1 2\nendloop\nendfacet\nendsolid s\n"
    )
    furnace.apply(tmp_path / "sail.stl")
    assert furnace.cast([[0.1, 0.1, 5], [-0.1, 0, 5]], [0, 0, -1]).object[1] == "ball"
    assert "sail" in furnace.objects


def test_memory_stays_flat_while_objects_come_and_go(furnace):
    def resident_after(renders):
        for i in range(renders):
            material = {"type": "diffuse", "color": {"pixels": np.full((64, 64, 3), i / renders)}}
            furnace.objects.add("hill", **grid(12), material=material)
            furnace.render(spp=1, passes=["object_id"])
            del furnace.objects["hill"]
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    warm = resident_after(40)
    assert resident_after(160) - warm < 4 << 20  # The textures alone come to 10 MB.
