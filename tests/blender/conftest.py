"""These tests run in Blender's Python; tests/python/test_blender.py starts them."""

import importlib
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import OpenEXR
import pytest

# The extension must not reach the user's own Blender, and must find the renderer by itself.
RESOURCES = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = RESOURCES.name
PYTHON, PACKAGES = os.environ.pop("LAMBENT_PYTHON"), os.environ.pop("PYTHONPATH")
ADD_ON = "bl_ext.user_default.lambent"
RED, BLUE = (0.8, 0.1, 0.05, 1), (0.1, 0.2, 0.7, 1)

import bpy  # noqa: E402


def python(*arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs the one that has Lambent."""
    variables = os.environ | {"PYTHONPATH": PACKAGES} | variables
    return subprocess.run([PYTHON, *arguments], env=variables, capture_output=True, text=True, check=False)


def module(name: str):
    return importlib.import_module(f"{ADD_ON}.blender.{name}")


def read_channels(file: Path) -> dict[str, np.ndarray]:
    """By "PASS.CHANNEL", the top row first."""
    with OpenEXR.File(str(file), separate_channels=True) as image:
        channels = {name: one.pixels for part in image.parts for name, one in part.channels.items()}
    return {".".join(name.split(".")[-2:]): one.astype(np.float32) for name, one in channels.items()}


def stack(channels: dict[str, np.ndarray], name: str, letters: str = "RGB") -> np.ndarray:
    return np.dstack([channels[f"{name}.{letter}".lstrip(".")] for letter in letters])


def assert_blocks_agree(ours: np.ndarray, theirs: np.ndarray) -> None:
    """Within 5% in each channel of each 16x16 block. One below a tenth of the image's mean counts as that."""
    assert ours.shape == theirs.shape
    height, width, depth = ours.shape
    a, b = (one.reshape(height // 16, 16, width // 16, 16, depth).mean(axis=(1, 3)) for one in (ours, theirs))
    assert b[..., :3].mean() > 1e-3
    errors = np.abs(a - b) / np.maximum(b, b[..., :3].mean() / 10)
    print(f"worst block: {errors.max():.1%}")
    assert errors.max() < 0.05, f"ratios of the blocks:\n{(a.sum(2) / b.sum(2)).round(3)}"


class Stage:
    """A grey floor and a camera, in the dark."""

    def __init__(self, folder: Path) -> None:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        self.folder, self.scene, self.layer = folder, bpy.context.scene, bpy.context.view_layer
        render, cycles = self.scene.render, self.scene.cycles
        render.resolution_x, render.resolution_y = 64, 48
        if hasattr(render.image_settings, "media_type"):
            render.image_settings.media_type = "MULTI_LAYER_IMAGE"
        render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR_MULTILAYER", "32"
        cycles.samples, self.scene.lambent.samples, self.scene.lambent.bake_size = 32, 64, 256
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.sample_clamp_indirect = cycles.blur_glossy = 0
        for kind in ("max", "diffuse", "glossy", "transmission", "volume"):
            setattr(cycles, f"{kind}_bounces", 63)
        self.camera = self.scene.camera = self.add(bpy.data.cameras.new("Eye"), (0, -6, 4), (1.05, 0, 0))
        self.floor = self.shape("plane", self.material("BsdfDiffuse", Color=(0.5, 0.5, 0.5, 1)), size=16)

    def add(self, data, location=(0, 0, 0), rotation=(0, 0, 0)):
        made = bpy.data.objects.new(data.name if data else "Empty", data)
        self.scene.collection.objects.link(made)
        made.location, made.rotation_euler = location, rotation
        return made

    def shape(self, kind: str, material, **options):
        getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
        bpy.context.object.data.materials.append(material)
        if "sphere" in kind or kind == "monkey":
            bpy.context.object.data.shade_smooth()
        return bpy.context.object

    def ball(self, material, x: float = 0, radius: float = 1):
        return self.shape("uv_sphere", material, location=(x, 0, radius + 0.01), radius=radius)

    def lamp(self, kind: str, location=(1, -1, 4), rotation=(0.3, 0.2, 0), **settings):
        light = bpy.data.lights.new(kind.title(), kind)
        for name, value in ({"energy": 2 if kind == "SUN" else 300} | settings).items():
            setattr(light, name, value)
        return self.add(light, location, rotation)

    def tree(self, owner):
        if bpy.app.version < (5, 0):
            owner.use_nodes = True
        self.nodes = owner.node_tree
        return self.nodes.get_output_node("ALL")

    def node(self, kind: str, **given):
        """In the last tree. Capitals are inputs, with _ for a space; a node stands for its first output."""
        made = self.nodes.nodes.new(f"ShaderNode{kind}")
        for name, value in given.items():
            if name.islower():
                setattr(made, name, value)
            else:
                self.feed(next(one for one in made.inputs if one.identifier.replace(" ", "_") == name), value)
        return made

    def feed(self, socket, value) -> None:
        if isinstance(value, bpy.types.Node):
            value = next(one for one in value.outputs if one.enabled)
        if isinstance(value, bpy.types.NodeSocket):
            self.nodes.links.new(value, socket)
        else:
            socket.default_value = value

    def material(self, shader="BsdfPrincipled", port: str = "Surface", **inputs):
        """`shader` is a kind of node, or a function that makes the nodes."""
        material = bpy.data.materials.new("Material")
        output = self.tree(material)
        self.nodes.links.clear()
        self.feed(output.inputs[port], shader() if callable(shader) else self.node(shader, **inputs))
        return material

    def sky(self, color=lambda: (1, 1, 1, 1), strength: float = 1) -> None:
        self.scene.world = bpy.data.worlds.new("World")
        output = self.tree(self.scene.world)
        self.feed(output.inputs["Surface"], self.node("Background", Color=color(), Strength=strength))

    def image(self, pixels: np.ndarray, file: str = "", is_data: bool = False):
        height, width, _ = pixels.shape
        image = bpy.data.images.new(
            "Image", width, height, alpha=True, float_buffer=bool(pixels.max() > 1), is_data=is_data
        )
        image.pixels.foreach_set(
            np.dstack([pixels, np.ones((height, width))])[..., :4].astype(np.float32).ravel()
        )
        if file:
            image.file_format = "OPEN_EXR" if image.is_float else "PNG"
            image.filepath_raw = str(self.folder / file)
            image.save()
            image = bpy.data.images.load(image.filepath_raw)
        return image

    def render(self, engine: str = "LAMBENT") -> dict[str, np.ndarray]:
        self.scene.render.engine, self.scene.render.filepath = engine, str(self.folder / f"{engine}.exr")
        bpy.ops.render.render(write_still=True)
        return read_channels(self.folder / f"{engine}.exr")

    def agrees(self) -> None:
        assert_blocks_agree(*(stack(self.render(one), "Combined") for one in ("LAMBENT", "CYCLES")))


@pytest.fixture(scope="session")
def add_on():
    file = Path(RESOURCES.name, "lambent.zip")
    python("-m", "lambent.blender", file).check_returncode()
    bpy.ops.extensions.package_install_files(filepath=str(file), repo="user_default", enable_on_install=True)
    yield bpy.context.preferences.addons[ADD_ON]
    bpy.ops.preferences.addon_disable(module=ADD_ON)
    assert not hasattr(bpy.types.Scene, "lambent")


@pytest.fixture
def stage(add_on, tmp_path: Path) -> Stage:
    return Stage(tmp_path)
