"""Builds a Blender scene from a glTF file, or from the part of Mitsuba's XML that the benchmarks use.

Shapes, lights, diffuse colours and media are the same. Other materials are Blender's nearest.
"""

import importlib
import math
import struct
import sys
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector


def _value(element: ET.Element, name: str, default: str = "") -> str:
    found = element.find(f".//*[@name='{name}']")
    return default if found is None else found.get("value", default)


def _triple(text: str) -> list[float]:
    numbers = [float(word) for word in text.replace(",", " ").split()]
    return numbers * 3 if len(numbers) == 1 else numbers


def _step(step: ET.Element) -> Any:
    rest = "1" if step.tag == "scale" else "0"
    vector = _triple(step.get("value", " ".join(step.get(axis, rest) for axis in "xyz")))
    if step.tag == "matrix":
        return Matrix(np.reshape(vector, (4, 4)).tolist())
    if step.tag == "translate":
        return Matrix.Translation(vector)
    if step.tag == "scale":
        return Matrix.Diagonal([*vector, 1])
    if step.tag == "rotate":
        return Matrix.Rotation(math.radians(float(step.attrib["angle"])), 4, vector)
    origin, target, up = (Vector(_triple(step.attrib[key])) for key in ("origin", "target", "up"))
    ahead = (target - origin).normalized()
    left = up.cross(ahead).normalized()
    return Matrix.Translation(origin) @ Matrix([left, ahead.cross(left), ahead]).transposed().to_4x4()


def _transform(element: ET.Element) -> Any:
    matrix = Matrix.Identity(4)
    for step in element.findall("transform/*"):
        matrix = _step(step) @ matrix
    return matrix


def _add(data: Any, matrix: Any) -> Any:
    thing = bpy.data.objects.new("object", data)
    thing.matrix_world = matrix
    bpy.context.scene.collection.objects.link(thing)
    return thing


def _node(tree: Any, kind: str, **inputs: Any) -> Any:
    """Each input is a value, or another node's output."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in inputs.items():
        socket = node.inputs[int(name[1:]) if name.startswith("_") else name]
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = value
    return node


def _new_material() -> Any:
    material = bpy.data.materials.new("material")
    material.node_tree.nodes.clear()
    return material


def _surface(bsdf: ET.Element) -> Any:
    material = _new_material()
    tree = material.node_tree
    inner = [*bsdf.iter("bsdf")][-1]
    kind = inner.attrib["type"]
    rgb = next((rgb for rgb in inner.findall("rgb") if rgb.attrib["name"].endswith("reflectance")), None)
    texture = inner.find("texture")
    color = [*_triple("0.5" if rgb is None else rgb.attrib["value"]), 1]
    if texture is not None:
        image = _node(tree, "TexImage")
        image.image = bpy.data.images.load(
            str(Path(_value(texture, "filename")).resolve()), check_existing=True
        )
        color = image.outputs[0]
    roughness = math.sqrt(float(_value(inner, "alpha", "0")))
    if kind == "diffuse":
        shader = _node(tree, "BsdfDiffuse", Color=color)
    elif kind == "dielectric":
        shader = _node(tree, "BsdfGlass")
    else:
        metallic = float("conductor" in kind)
        shader = _node(tree, "BsdfPrincipled", _0=color, Metallic=metallic, Roughness=roughness)
    _node(tree, "OutputMaterial", Surface=shader.outputs[0])
    return material


def _lamp(emitter: ET.Element) -> Any:
    material = _new_material()
    tree = material.node_tree
    front = _node(tree, "Math", _0=1, _1=_node(tree, "NewGeometry").outputs["Backfacing"])
    front.operation = "SUBTRACT"
    color = [*_triple(_value(emitter, "radiance")), 1]
    _node(
        tree,
        "OutputMaterial",
        Surface=_node(tree, "Emission", Color=color, Strength=front.outputs[0]).outputs[0],
    )
    return material


def _add_grid_medium(medium: ET.Element, grid_file: Path) -> None:
    # Blender's own copy, which its wheel leaves off the path.
    sys.path += map(str, Path(bpy.utils.resource_path("LOCAL")).glob("python/lib/*/site-packages"))
    openvdb = importlib.import_module("openvdb")

    data = Path(_value(medium, "filename")).read_bytes()
    size = struct.unpack_from("<3i", data, 8)
    grid = openvdb.FloatGrid()
    grid.name = "density"
    grid.copyFromArray(np.frombuffer(data, "<f4", offset=48).reshape(size[::-1]).transpose().copy())
    openvdb.write(str(grid_file), grids=[grid])
    volume = bpy.data.volumes.new("medium")
    volume.filepath = str(grid_file)
    volume.render.space, volume.render.precision, volume.render.clipping = "WORLD", "FULL", 0
    to_unit = Matrix.Diagonal([*(1 / side for side in size), 1]) @ Matrix.Translation([0.5] * 3)
    _add(volume, _transform(next(medium.iter("volume"))) @ to_unit)

    material = _new_material()
    tree = material.node_tree
    color = [*_triple(_value(medium, "albedo")), 1]
    scale, g = float(_value(medium, "scale")), float(_value(medium, "g"))
    shader = _node(tree, "VolumePrincipled", Color=color, Density=scale, Anisotropy=g)
    _node(tree, "OutputMaterial", Volume=shader.outputs[0])
    volume.materials.append(material)


def _new_shape(shape: ET.Element) -> Any:
    kind, axes = shape.attrib["type"], {"forward_axis": "Y", "up_axis": "Z"}
    if kind == "obj":
        bpy.ops.wm.obj_import(filepath=_value(shape, "filename"), **axes)
    elif kind == "ply":
        bpy.ops.wm.ply_import(filepath=_value(shape, "filename"), **axes)
    elif kind == "disk":
        bpy.ops.mesh.primitive_circle_add(vertices=256, fill_type="TRIFAN")
    elif kind == "rectangle":
        bpy.ops.mesh.primitive_plane_add()
    else:
        raise SystemExit(f"the shape '{kind}' cannot be given to Cycles")
    thing = bpy.context.selected_objects[0]
    thing.data.transform(_transform(shape))
    if _value(shape, "face_normals") == "true":
        thing.data.shade_flat()
    return thing


def _set_sky(color: list[float]) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.node_tree.nodes["Background"].inputs["Color"].default_value = [*color, 1]


def _add_sun(direction: list[float], irradiance: list[float]) -> None:
    sun = bpy.data.lights.new("sun", "SUN")
    sun.angle, sun.energy, sun.color = 0, max(irradiance), [part / max(irradiance) for part in irradiance]
    _add(sun, Vector(direction).to_track_quat("-Z", "Y").to_matrix().to_4x4())


def _add_camera(matrix: Any, fov: float) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.clip_start, camera.clip_end = "HORIZONTAL", 1e-3, 1e5
    camera.angle_x = math.radians(fov)
    bpy.context.scene.camera = _add(camera, matrix)


def from_mitsuba(file: Path, grid_file: Path, copies: str | None) -> None:
    """Paths are taken from the current folder. `copies` is a .npy of places for the last shape."""
    root = ET.parse(file).getroot()
    sensor = next(root.iter("sensor"))
    _add_camera(_transform(sensor) @ Matrix.Diagonal([-1, 1, -1, 1]), float(_value(sensor, "fov")))
    materials = {bsdf.get("id"): _surface(bsdf) for bsdf in root.findall(".//bsdf[@id]")}
    for medium in root.findall("medium"):
        _add_grid_medium(medium, grid_file)
    for light in root.findall("emitter"):
        if light.get("type") == "constant":
            _set_sky(_triple(_value(light, "radiance")))
        else:
            _add_sun(_triple(_value(light, "direction")), _triple(_value(light, "irradiance")))
    for shape in root.findall("shape"):
        emitter, reference = shape.find("emitter"), shape.find("ref")
        if shape.find("bsdf[@type='null']") is not None:
            continue
        thing = _new_shape(shape)
        thing.data.materials.clear()
        if emitter is not None:
            thing.data.materials.append(_lamp(emitter))
        else:
            thing.data.materials.append(
                _surface(shape) if reference is None else materials[reference.get("id")]
            )
    if copies:
        places = np.load(copies)
        points = bpy.data.meshes.new("places")
        points.vertices.add(len(places))
        points.vertices.foreach_set("co", places.ravel())
        thing.parent = _add(points, Matrix.Identity(4))
        thing.parent.instance_type = "VERTS"


def from_gltf(file: Path, eye: list[float], fov: float, sky: float, sun: list[float]) -> None:
    """The camera looks down -Z. `sun` is its direction times its irradiance. Both are in glTF's axes."""
    bpy.ops.import_scene.gltf(filepath=str(file))
    for light in list(bpy.data.lights):
        bpy.data.lights.remove(light)
    to_blender = Matrix.Rotation(math.pi / 2, 4, "X")
    _add_camera(to_blender @ Matrix.Translation(eye), fov)
    _set_sky([sky] * 3)
    _add_sun(to_blender @ Vector(sun), [Vector(sun).length] * 3)
