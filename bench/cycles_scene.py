"""Makes a .blend file from a glTF file, or from what translation.py wrote. Its argument is a job in JSON."""

import importlib
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

Description = dict[str, Any]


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


def _color(tree: Any, color: list[float] | str) -> Any:
    if not isinstance(color, str):
        return [*color, 1]
    texture = _node(tree, "TexImage")
    texture.image = bpy.data.images.load(f"{color}.png", check_existing=True)
    return texture.outputs[0]


def _bsdf(tree: Any, material: Description) -> Any:
    """Microfacets scatter once, as Mitsuba's do."""
    color = _color(tree, material.get("color", [1, 1, 1]))
    roughness = material.get("roughness", math.sqrt(material.get("alpha", 0)))
    match material["kind"]:
        case "matte":
            return _node(tree, "BsdfDiffuse", Color=color).outputs[0]
        case "hair":
            node = _node(tree, "BsdfHairPrincipled", IOR=material["ior"], _4=material["absorption"])
            node.model, node.parametrization = "CHIANG", "ABSORPTION"
            return node.outputs[0]
        case "glass":
            node = _node(tree, "BsdfGlass", Color=color, Roughness=0, IOR=material["ior"])
        case "metal" if material["eta"]:
            node = _node(tree, "BsdfMetallic", Roughness=roughness, _2=material["eta"], _3=material["k"])
            node.fresnel_type = "PHYSICAL_CONDUCTOR"
        case "metal":
            node = _node(tree, "BsdfAnisotropic", Color=color, Roughness=roughness)
        case _:
            metallic, ior = material.get("metallic", 0), material.get("ior", 1.5)
            node = _node(tree, "BsdfPrincipled", _0=color, Metallic=metallic, Roughness=roughness, IOR=ior)
    node.distribution = (material.get("distribution") or "ggx").upper()
    return _node(tree, "MixShader", _0=material.get("tint", 1), _2=node.outputs[0]).outputs[0]


def _surface(part: Description) -> Any:
    material = _new_material()
    tree = material.node_tree
    shader = _bsdf(tree, part["material"])
    if opacity := part["material"].get("opacity"):
        clear = _node(tree, "BsdfTransparent").outputs[0]
        shader = _node(tree, "MixShader", _0=_color(tree, opacity), _1=clear, _2=shader).outputs[0]
    if "radiance" in part:
        front = _node(tree, "Math", _0=1, _1=_node(tree, "NewGeometry").outputs["Backfacing"])
        front.operation = "SUBTRACT"
        glow = _node(tree, "Emission", Color=[*part["radiance"], 1], Strength=front.outputs[0])
        shader = _node(tree, "AddShader", _0=shader, _1=glow.outputs[0]).outputs[0]
        material.cycles.emission_sampling = "FRONT"
    _node(tree, "OutputMaterial", Surface=shader)
    return material


def _add_cloud(cloud: Description) -> None:
    # Blender's own copy, which its wheel leaves off the path.
    sys.path += map(str, Path(bpy.utils.resource_path("LOCAL")).glob("python/lib/*/site-packages"))
    openvdb = importlib.import_module("openvdb")

    densities, grid = np.load(cloud["file"]).transpose().copy(), openvdb.FloatGrid()
    grid.name = "density"
    grid.copyFromArray(densities)
    volume = bpy.data.volumes.new("medium")
    volume.filepath = str(Path(cloud["file"]).with_suffix(".vdb"))
    openvdb.write(volume.filepath, grids=[grid])
    volume.render.space, volume.render.precision, volume.render.clipping = "WORLD", "FULL", 0
    to_unit = Matrix.Diagonal([*(1 / side for side in densities.shape), 1]) @ Matrix.Translation([0.5] * 3)
    _add(volume, Matrix(cloud["matrix"]) @ to_unit)

    material = _new_material()
    tree, color = material.node_tree, [*[cloud["albedo"]] * 3, 1]
    shader = _node(tree, "VolumePrincipled", Color=color, Density=cloud["scale"], Anisotropy=cloud["g"])
    _node(tree, "OutputMaterial", Volume=shader.outputs[0])
    volume.materials.append(material)


def _add_strands(file: Path) -> Any:
    strands = [
        np.array(text.split(), dtype=np.float32).reshape(-1, 4) for text in file.read_text().split("\n\n")
    ]
    curves, points = bpy.data.hair_curves.new("strands"), np.vstack(strands)
    curves.add_curves([len(strand) for strand in strands])
    curves.points.foreach_set("position", points[:, :3].ravel())
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", points[:, 3].copy())
    return _add(curves, Matrix.Identity(4))


def _add_part(part: Description) -> Any:
    if sphere := part.get("sphere"):  # Cycles samples a lamp of its own better than a mesh.
        lamp, peak = bpy.data.lights.new("lamp", "POINT"), max(part["radiance"])
        lamp.shadow_soft_size, lamp.use_soft_falloff = sphere["radius"], False
        lamp.energy = peak * 4 * (math.pi * sphere["radius"]) ** 2
        lamp.color = [channel / peak for channel in part["radiance"]]
        thing = _add(lamp, Matrix.Translation(sphere["center"]))
        thing.visible_camera = True
        return thing
    if part["file"].endswith(".ply"):
        bpy.ops.wm.ply_import(filepath=part["file"], forward_axis="Y", up_axis="Z")
        thing = bpy.context.selected_objects[0]
    else:
        thing = _add_strands(Path(part["file"]))
    thing.data.materials.append(_surface(part))
    return thing


def _add_instances(model: Description) -> None:
    """One on each face of a hidden mesh, which Blender handles far sooner than as many objects."""
    square = np.array([(-0.5, -0.5, 0, 1), (0.5, -0.5, 0, 1), (0.5, 0.5, 0, 1), (-0.5, 0.5, 0, 1)])
    corners = (square @ np.transpose(model["places"], (0, 2, 1)))[..., :3].reshape(-1, 3)
    faces = bpy.data.meshes.new("places")
    faces.from_pydata(corners.tolist(), [], np.arange(len(corners)).reshape(-1, 4).tolist())
    parent = _add(faces, Matrix.Identity(4))
    parent.instance_type, parent.use_instance_faces_scale, parent.show_instancer_for_render = (
        "FACES",
        True,
        False,
    )
    for part in model["parts"]:
        _add_part(part).parent = parent


def _set_map(light: Description) -> None:
    _set_sky([1, 1, 1])
    tree = bpy.context.scene.world.node_tree
    to_blenders_map = Matrix([(0, 0, 1), (1, 0, 0), (0, 1, 0)]) @ Matrix(light["matrix"]).to_3x3().inverted()
    direction = _node(tree, "TexCoord").outputs["Generated"]
    turned = _node(tree, "Mapping", Vector=direction, Rotation=to_blenders_map.to_euler())
    texture = _node(tree, "TexEnvironment", Vector=turned.outputs[0])
    texture.image = bpy.data.images.load(light["file"])
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs["Color"])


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


def from_description(description: Description, copies: str | None) -> None:
    """`copies` is a .npy of places for the last part."""
    camera = description["camera"]
    _add_camera(Matrix(camera["matrix"]) @ Matrix.Diagonal([-1, 1, -1, 1]), camera["fov"])
    for light in description["lights"]:
        if light["kind"] == "envmap":
            _set_map(light)
        elif light["kind"] == "constant":
            _set_sky(light["radiance"])
        else:
            _add_sun(light["direction"], light["irradiance"])
    for cloud in description["clouds"]:
        _add_cloud(cloud)
    things = [_add_part(part) for part in description["parts"]]
    for model in description["models"]:
        _add_instances(model)
    if copies:
        places = np.load(copies)
        points = bpy.data.meshes.new("places")
        points.vertices.add(len(places))
        points.vertices.foreach_set("co", places.ravel())
        things[-1].parent = _add(points, Matrix.Identity(4))
        things[-1].parent.instance_type = "VERTS"


def from_gltf(file: Path, eye: list[float], fov: float, sky: float, sun: list[float]) -> None:
    """The camera looks down -Z. `sun` is its direction times its irradiance. Both are in glTF's axes."""
    bpy.ops.import_scene.gltf(filepath=str(file))
    for light in list(bpy.data.lights):
        bpy.data.lights.remove(light)
    to_blender = Matrix.Rotation(math.pi / 2, 4, "X")
    _add_camera(to_blender @ Matrix.Translation(eye), fov)
    _set_sky([sky] * 3)
    _add_sun(to_blender @ Vector(sun), [Vector(sun).length] * 3)


def main() -> None:
    job = json.loads(sys.argv[1])
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bounces = 63
    if "stage" in job:
        from_gltf(Path(job["source"]), **job["stage"])
    else:
        description = json.loads(Path(job["source"]).read_text())
        from_description(description, job.get("copies"))
        bounces = description["max_depth"] - 2
    cycles = bpy.context.scene.cycles
    for kind in ("max", "diffuse", "glossy", "transmission", "volume"):
        setattr(cycles, f"{kind}_bounces", bounces)
    cycles.transparent_max_bounces = 1024
    bpy.ops.wm.save_as_mainfile(filepath=job["blend"], compress=False)


if __name__ == "__main__":
    main()
