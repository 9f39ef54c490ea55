"""Final renders, the viewport and the panels, as far as they run without a window."""

import time
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from conftest import BLUE, RED, Stage, assert_blocks_agree, module, read_channels, stack


def test_an_animation_follows_its_frames(stage: Stage) -> None:
    ball = stage.ball(stage.material("Emission"), radius=0.5)
    for frame, x in ((1, -1.5), (2, 1.5)):
        ball.location.x = x
        ball.keyframe_insert("location", frame=frame)
    render = stage.scene.render
    render.engine, render.filepath, stage.scene.frame_end = "LAMBENT", str(stage.folder / "#"), 2
    bpy.ops.render.render(animation=True)
    first, second = (stack(read_channels(stage.folder / f"{frame}.exr"), "Combined") for frame in (1, 2))
    assert first[:, :32].mean() > 10 * first[:, 32:].mean()
    assert_blocks_agree(first, second[:, ::-1])


def test_a_border_is_that_part_of_the_whole(stage: Stage) -> None:
    stage.sky()
    stage.ball(stage.material(Base_Color=RED))
    whole, render = stack(stage.render(), "Combined"), stage.scene.render
    render.use_border = render.use_crop_to_border = True
    render.border_min_x, render.border_min_y = 0.5, 1 / 3
    assert_blocks_agree(stack(stage.render(), "Combined"), whole[:32, 32:])


def test_progress_and_cancelling(stage: Stage, monkeypatch: pytest.MonkeyPatch) -> None:
    """Only a window has a progress bar and an Esc key, so these two stand in for them."""
    frame, shares = module("_engine")._Frame, []

    class Watched:
        def __init__(self, engine) -> None:
            self.engine, self.update_progress = engine, shares.append

        def __getattr__(self, name: str):
            return getattr(self.engine, name)

        def test_break(self) -> bool:
            return len(set(shares)) > 3

    monkeypatch.setattr(module("_engine"), "_Frame", lambda engine, graph: frame(Watched(engine), graph))
    stage.sky()
    stage.scene.lambent.samples, stage.scene.lambent.time = 1 << 24, 20
    stage.scene.render.engine = "LAMBENT"
    bpy.ops.render.render()
    assert shares == sorted(shares) and 0 < shares[-1] < 0.9
    bpy.data.images["Render Result"].save_render(str(stage.folder / "so far.exr"))
    assert read_channels(stage.folder / "so far.exr")["Combined.R"].mean() > 0.4
    monkeypatch.undo()
    stage.scene.lambent.samples = 1
    assert stage.render()["Combined.R"].mean() > 0.4


def test_failures_reach_the_user(stage: Stage, add_on) -> None:
    for text, complaint in (("render.sp = 1", "spp"), ("what", "cannot read the settings")):
        stage.scene.lambent.more = text
        with pytest.raises(RuntimeError, match=complaint):
            stage.render()
    stage.scene.lambent.more, add_on.preferences.python = "", str(stage.folder / "python")
    try:
        with pytest.raises(RuntimeError, match="add-on's preferences"):
            stage.render()
    finally:
        add_on.preferences.python = ""
    stage.render()


def test_a_portal_gives_no_light_and_a_dark_scene_gets_no_studio(stage: Stage) -> None:
    stage.lamp("AREA").data.cycles.is_portal = True
    assert not stack(stage.render(), "Combined").any()


class Window:
    """What Blender gives to a viewport's engine, with the scene's camera for its eye."""

    def __init__(self, stage: Stage) -> None:
        stage.layer.update()
        stage.scene.lambent.viewport_samples = 64
        self.depsgraph, self.engine = bpy.context.evaluated_depsgraph_get(), MagicMock()
        self.engine.get_preview_pixel_size.return_value = 1
        self.eye = SimpleNamespace(
            window_matrix=stage.camera.calc_matrix_camera(self.depsgraph, x=64, y=48),
            view_matrix=stage.camera.matrix_world.inverted(),
            view_perspective="PERSP",
        )
        space = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces[0]
        region = SimpleNamespace(width=64, height=48)
        self.context = SimpleNamespace(space_data=space, region=region, region_data=self.eye)
        self.viewport = module("_viewport").Viewport(self.engine)
        self.viewport.update(self.context, self.depsgraph)

    def update(self) -> None:
        bpy.app.handlers.depsgraph_update_post.append(
            lambda _, graph: self.viewport.update(self.context, graph)
        )
        bpy.context.view_layer.update()
        bpy.app.handlers.depsgraph_update_post.pop()

    def finished(self) -> np.ndarray:
        self.engine.reset_mock()
        self.viewport.follow(self.context, self.depsgraph)
        deadline = time.monotonic() + 60
        while self.engine.update_stats.call_args != (("", "Done"),):
            assert self.viewport.document and time.monotonic() < deadline
            time.sleep(self.viewport.look())
        assert self.engine.tag_redraw.call_count > 1  # A draft came first.
        return self.viewport.image[..., :3]


def test_the_viewport_follows_edits_and_the_view(stage: Stage) -> None:
    stage.sky()
    ball = stage.ball(stage.material(Base_Color=RED), -1)
    color = stage.nodes.links[0].from_node.inputs["Base Color"]
    window = Window(stage)
    first, meshes = window.finished(), set(window.viewport.exporter.meshes)
    ball.location.x = 1
    window.update()
    second = window.finished()
    assert set(window.viewport.exporter.meshes) == meshes  # None was sent again.
    ball.modifiers.new("", "ARRAY").relative_offset_displace = -1, 0, 0
    stage.camera.location.z, color.default_value = 4.5, BLUE
    window.update()
    window.eye.view_matrix = stage.camera.matrix_world.inverted()
    assert_blocks_agree(window.finished(), stack(stage.render(), "Combined"))
    assert first[16, 20, 2] < 0.2 < second[16, 20, 2] and second[16, 44, 2] < 0.2


def test_the_viewport_draws_its_picture(stage: Stage) -> None:
    import gpu

    try:
        gpu.init()
    except (AttributeError, RuntimeError, SystemError) as failure:
        pytest.skip(f"needs Blender 5.2 and EGL: {failure}")
    stage.sky()
    stage.ball(stage.material(Base_Color=RED), -1)
    window, target = Window(stage), gpu.types.GPUOffScreen(64, 48, format="RGBA32F")
    image = window.finished()
    with target.bind(), gpu.matrix.push_pop():
        screen = gpu.state.active_framebuffer_get()
        screen.clear(color=(0, 0, 0, 0))
        gpu.matrix.load_identity()
        gpu.matrix.translate((-1, -1))
        gpu.matrix.scale((2 / 64, 2 / 48))
        window.viewport.draw(window.context, window.depsgraph)
        drawn = screen.read_color(0, 0, 64, 48, 4, 0, "FLOAT")
    np.testing.assert_allclose(np.array(drawn.to_list())[::-1, :, :3], image, atol=2e-3)


def test_panels_name_what_exists(stage: Stage) -> None:
    stage.sky()
    bpy.ops.lambent.add_expression()
    layout = MagicMock()
    layout.row.return_value = layout.column.return_value = layout
    context = SimpleNamespace(
        scene=stage.scene, view_layer=stage.layer, world=stage.scene.world, engine="LAMBENT"
    )
    context.object, context.light, context.material = stage.floor, stage.lamp("SPOT").data, stage.material()
    for panel in (getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("LAMBENT_PT")):
        assert panel.poll(context)
        panel.draw(SimpleNamespace(layout=layout), context)
    shown = {call.args[1] for call in layout.prop.call_args_list}
    assert shown >= {"expression", *stage.scene.lambent.__annotations__}
    assert layout.operator.called
    for call in layout.operator.call_args_list:
        group, name = call.args[0].split(".")
        assert getattr(getattr(bpy.ops, group), name).get_rna_type()
