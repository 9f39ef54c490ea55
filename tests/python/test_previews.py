"""What the add-on for Blender needs of the package."""

import numpy as np
import pytest

import lambent


def test_previews_lead_up_to_the_image_and_may_stop_the_render(furnace):
    shown = []
    result = furnace.render(preview=shown.append)
    assert [one.samples_per_pixel for one in shown] == [1, 2, 4, 8, 16]
    assert np.array_equal(shown[-1].image, result.image)
    with pytest.raises(ZeroDivisionError):
        furnace.render(spp=1 << 24, preview=lambda _: 1 / 0)


def test_a_scene_that_is_reset_renders_as_the_other(furnace):
    other = furnace.copy()
    other.materials["clay"].update(color=0.2)
    furnace.render()
    furnace.reset(other)
    assert np.array_equal(furnace.render().image, other.render().image)


def test_vertices_blur_and_are_saved(furnace, tmp_path):
    card = np.array([[-9, -9, 2], [-1, -9, 2], [-1, 9, 2], [-9, 9, 2]])
    keys = {"vertices": card, "faces": [[0, 1, 2, 3]], "material": {"type": "diffuse", "color": 0}}
    with pytest.raises(lambent.Error, match="as many vertices"):
        lambent.Scene({"objects": {"card": keys | {"blur_vertices": [card, card[:3]]}}}).render(spp=1)
    furnace.objects["ball"].update(hidden=True)
    furnace.apply({"objects": {"card": keys | {"blur_vertices": [card, card + np.array([2, 0, 0])]}}})
    furnace.save(tmp_path / "card.toml")
    for scene in (furnace, lambent.load(tmp_path / "card.toml")):
        assert scene.render(spp=64).rgb[:, 7:9].mean() == pytest.approx(0.5, abs=0.02)
