"""The panel of expressions and light groups, and what arrives of them."""

import json

import bpy
import numpy as np
import OpenEXR
import pytest
from conftest import BLUE, RED, Stage, assert_blocks_agree, read_channels, stack


def light_twice(stage: Stage) -> None:
    """By a red lamp in the group `key`, and a blue sky in none."""
    for name in ("key", "unused"):
        stage.layer.lightgroups.add(name=name)
    stage.lamp("AREA", color=(1, 0, 0)).lightgroup = "key"
    stage.sky(lambda: (0, 0, 1, 1))
    stage.ball(stage.material(Coat_Weight=1), -1)
    stage.ball(stage.material("BsdfGlass"), 1, 0.8)


def express(stage: Stage, name: str, text: str):
    bpy.ops.lambent.add_expression()
    added = stage.layer.lambent.expressions[-1]
    added.name, added.expression = name, text
    return added


def test_expressions_and_light_groups_add_up(stage: Stage, capfd: pytest.CaptureFixture[str]) -> None:
    light_twice(stage)
    bpy.ops.lambent.add_set(set="classic")
    classic = stage.layer.lambent.expressions.keys()
    express(stage, "Seen or once", "C.{0,1}[LOB]")
    express(stage, "Twice or more", "C..+[LOB]")
    express(stage, "Off", "C.*").use = False
    channels = stage.render()
    beauty = stack(channels, "Combined")
    for names in (classic, ["Seen or once", "Twice or more"], ["Combined_key", "Combined_ungrouped"]):
        parts = [stack(channels, name) for name in names]
        assert sum(part.mean() > 1e-3 for part in parts) >= 2
        np.testing.assert_allclose(sum(parts), beauty, rtol=1e-3, atol=1e-4)
    assert "Off.R" not in channels and not channels["Combined_unused.R"].any()
    assert "unused" not in capfd.readouterr().out
    assert not channels["Combined_key.B"].any() and not channels["Combined_ungrouped.R"].any()


def test_the_compositor_gets_an_expression(stage: Stage) -> None:
    light_twice(stage)
    stage.scene.render.engine = "LAMBENT"
    express(stage, "Lamp", "C.*<L.'key'>").dialect = "osl"
    if bpy.app.version >= (5, 0):
        tree = stage.scene.compositing_node_group = bpy.data.node_groups.new("", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        layers, end = (tree.nodes.new(kind) for kind in ("CompositorNodeRLayers", "NodeGroupOutput"))
        stage.scene.render.compositor_device = "CPU"
    else:
        stage.scene.use_nodes = True
        tree = stage.scene.node_tree
        layers, end = tree.nodes["Render Layers"], tree.nodes["Composite"]
    assert layers.outputs["Combined_key"].enabled
    tree.links.new(layers.outputs["Lamp"], end.inputs[0])
    expected = stack(stage.render(), "Combined_key")
    settings = stage.scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "IMAGE"
    settings.file_format, settings.color_depth = "OPEN_EXR", "32"
    bpy.data.images["Render Result"].save_render(str(stage.folder / "composite.exr"))
    assert expected.mean() > 0.01
    np.testing.assert_allclose(stack(read_channels(stage.folder / "composite.exr"), ""), expected, atol=1e-4)


def test_a_faulty_expression_is_explained_and_stops_the_render(stage: Stage) -> None:
    chosen = express(stage, "Bad", "C(D")
    assert chosen.is_faulty and ")" in chosen.meaning
    with pytest.raises(RuntimeError, match="Bad"):
        stage.render()
    chosen.expression = "C<RD>L"
    assert not chosen.is_faulty and "diffuse" in chosen.meaning
    assert "Bad.R" in stage.render()
    bpy.ops.lambent.remove_expression()
    assert "Bad.R" not in stage.render()


def test_any_name_makes_a_pass_of_its_own(stage: Stage) -> None:
    stage.sky()
    for name in ("Combined", "key", "key", "Key", "光", "0", "", "x" * 47, "x" * 47):
        express(stage, name, "C.*")
    channels = stage.render()
    reds = [values for name, values in channels.items() if name.endswith(".R")]
    assert len(reds) == 10
    for red in reds:
        np.testing.assert_allclose(red, channels["Combined.R"], atol=1e-4)


def test_data_passes_and_mattes_are_those_of_cycles(stage: Stage) -> None:
    stage.sky()
    stage.ball(stage.material(Base_Color=RED)).name = "Ball"
    stage.shape("cube", stage.material(Base_Color=BLUE), location=(1.5, 0, 0))
    layer = stage.layer
    layer.use_pass_z = layer.use_pass_normal = layer.use_pass_position = True
    layer.use_pass_cryptomatte_object = True
    ours, theirs = stage.render(), stage.render("CYCLES")
    for name, letters in (("Depth", "Z"), ("Normal", "XYZ"), ("Position", "XYZ")):
        assert np.median(np.abs(stack(ours, name, letters) - stack(theirs, name, letters))) < 0.03, name
    ids = [one["CryptoObject00.r"] for one in (ours, theirs)]
    assert len(np.unique(ids[0])) >= 3 and (ids[0] == ids[1]).mean() > 0.97
    assert f"{ids[0][20, 30].view(np.uint32):08x}" == manifest(stage)["Ball"]


def manifest(stage: Stage) -> dict[str, str]:
    with OpenEXR.File(str(stage.folder / "LAMBENT.exr")) as image:
        return json.loads(next(text for key, text in image.header().items() if key.endswith("/manifest")))


def test_a_catcher_may_come_as_passes(stage: Stage) -> None:
    stage.sky()
    stage.ball(stage.material(Base_Color=RED))
    stage.floor.is_shadow_catcher = True
    whole = stack(stage.render(), "Combined")
    stage.layer.lambent.use_catcher = True
    parts = stage.render()
    caught = stack(parts, "Catcher Shadow") + stack(parts, "Catcher Light")
    assert parts["Catcher Shadow.B"].min() < 0.5
    assert_blocks_agree(stack(parts, "Combined") + (1 - stack(parts, "Combined", "A")) * caught, whole)
