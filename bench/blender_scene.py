"""A gallery of a million triangles, made with Blender's own tools. No mesh is an instance of another."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

_ROWS = 8


def _material(color: Any, **inputs: float) -> Any:
    material = bpy.data.materials.new("Material")
    nodes = material.node_tree.nodes
    sockets = nodes["Principled BSDF"].inputs
    for name, value in inputs.items():
        sockets[name.replace("_", " ")].default_value = value
    if isinstance(color, bpy.types.Image):
        texture = nodes.new("ShaderNodeTexImage")
        texture.image = color
        material.node_tree.links.new(texture.outputs[0], sockets["Base Color"])
    else:
        sockets["Base Color"].default_value = (*color, 1)
    return material


def _tiles(random: np.random.Generator) -> Any:
    image = bpy.data.images.new("Tiles", 1024, 1024)
    colors = random.uniform(0.5, 0.9, (32, 32, 1)) * (1, 0.9, 0.75, 0) + (0, 0, 0, 1)
    image.pixels.foreach_set(colors.repeat(32, 0).repeat(32, 1).astype(np.float32).ravel())
    image.pack()
    return image


def _box(material: Any, low: tuple[float, ...], high: tuple[float, ...]) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=np.add(low, high) / 2, scale=np.subtract(high, low))
    bpy.context.object.data.materials.append(material)


def _room(floor: Any, plaster: Any) -> None:
    """10 by 10 by 3.5 metres, with three windows on the left."""
    _box(floor, (-5, -5, -0.2), (5, 5, 0))
    _box(plaster, (-5, -5, 3.5), (5, 5, 3.7))
    _box(plaster, (5, -5, 0), (5.2, 5, 3.5))
    for y in (-5.2, 5):
        _box(plaster, (-5, y, 0), (5, y + 0.2, 3.5))
    for low, high in ((0, 0.9), (3, 3.5)):
        _box(plaster, (-5.2, -5, low), (-5, 5, high))
    for y in (-5, -2, 1, 4):
        _box(plaster, (-5.2, y, 0.9), (-5, y + 1, 3))


def _heads(random: np.random.Generator, tiles: Any, plinth: Any) -> None:
    bpy.ops.mesh.primitive_monkey_add(size=0.55)
    model = bpy.context.object
    model.data.shade_smooth()
    model.modifiers.new("", "SUBSURF").levels = 2
    bpy.ops.object.modifier_apply(modifier=model.modifiers[0].name)
    finishes: list[dict[str, float]] = [
        {"Roughness": 0.7},
        {"Metallic": 1, "Roughness": 0.35},
        {"Coat_Weight": 1},
    ]
    for number in range(_ROWS**2):
        x, y = number % _ROWS - 3.5, number // _ROWS - 3
        _box(plinth, (x - 0.15, y - 0.15, 0), (x + 0.15, y + 0.15, 0.6))
        head = bpy.data.objects.new("Head", model.data.copy())
        head.location, head.rotation_euler.z = (x, y, 0.85), random.uniform(-1, 1)
        color = tiles if number % 2 else random.uniform(0.1, 0.9, 3)
        head.data.materials.clear()
        head.data.materials.append(_material(color, **finishes[number % 3]))
        bpy.context.collection.objects.link(head)
    bpy.data.objects.remove(model)


def make(sky: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, random = bpy.context.scene, np.random.default_rng(1)
    tiles, plaster = _tiles(random), _material((0.7, 0.7, 0.7), Roughness=0.9)
    _room(_material(tiles, Roughness=0.3), plaster)
    _heads(random, tiles, plaster)
    for x, y in ((-2, -2), (2, -2), (-2, 2), (2, 2)):
        bpy.ops.object.light_add(type="AREA", location=(x, y, 3.4))
        bpy.context.object.data.energy = 30
    scene.world = bpy.data.worlds.new("World")
    tree = scene.world.node_tree
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(str(sky))
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs["Color"])
    bpy.ops.object.camera_add(location=(3.5, -4.7, 1.9), rotation=(1.36, 0, 0.55))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 28
    # Cycles' default limit, for bounces of any kind. It does not count the first hit.
    scene.cycles.diffuse_bounces = scene.cycles.glossy_bounces = scene.cycles.max_bounces
    scene.lambent.max_depth = scene.cycles.max_bounces + 1
    scene.cycles.use_light_tree = False  # With so few lights, Cycles reaches an error sooner without it.
