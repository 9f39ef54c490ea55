"""The process of Blender's that bakes. It builds each node tree and mesh again, in an empty file."""

import math
import os
import warnings
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .._meshes import Array, Table
from ._images import working_space
from ._link import Link

_ATLAS = "Lambent atlas"
_MARGIN = 4  # Texels around each island.
_SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)


def _set(owner: Any, settings: Table) -> None:
    for name, value in settings.items():
        setattr(owner, name, value)


def _linked(name: str, data: Any) -> Any:
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def _socket(sockets: Any, identifier: str) -> Any:
    return next(one for one in sockets if one.identifier == identifier)


def _configure(node: Any, settings: Table) -> None:
    if image := settings.pop("image", None):
        node.image = bpy.data.images.load(image["file"].replace("<UDIM>", "1001"))
        if "<UDIM>" in image["file"]:
            node.image.source = "TILED"
            node.image.reload()
        node.image.colorspace_settings.name, node.image.alpha_mode = image["space"], image["alpha"]
    if matrix := settings.pop("object", None):
        node.object = _linked("Space", None)
        node.object.matrix_world = Matrix(matrix)
    if stops := settings.pop("stops", None):
        _set(node.color_ramp, settings.pop("color_ramp"))
        elements = node.color_ramp.elements
        elements.remove(elements[1])
        elements[0].position = stops[0][0]
        for i, (position, color) in enumerate(stops):
            (elements.new(position) if i else elements[0]).color = color
    if curves := settings.pop("curves", None):
        _set(node.mapping, settings.pop("mapping"))
        for curve, points in zip(node.mapping.curves, curves, strict=True):
            while len(curve.points) < len(points):
                curve.points.new(0, 0)
            for point, (x, y, handle) in zip(curve.points, points, strict=True):
                point.location, point.handle_type = (x, y), handle
        node.mapping.update()
    _set(node, settings)


def _build(owner: Any, listed: Table, shader: str, port: str) -> Any:
    """Feeds the result of the nodes to that input of a shader."""
    owner.use_nodes = True
    tree, nodes = owner.node_tree, []
    for one in listed["nodes"]:
        nodes.append(tree.nodes.new("ShaderNode" + one["kind"]))
        _configure(nodes[-1], one["settings"])

    def feed(socket: Any, given: Any) -> None:
        if isinstance(given, dict):
            tree.links.new(_socket(nodes[given["node"]].outputs, given["output"]), socket)
        elif given is not None and socket.type in ("RGBA", "VECTOR"):
            socket.default_value = [*np.broadcast_to(given, 3), 1][: len(socket.default_value)]
        elif given is not None:
            socket.default_value = type(socket.default_value)(np.mean(given))

    for node, one in zip(nodes, listed["nodes"], strict=True):
        for identifier, given in one["inputs"].items():
            feed(_socket(node.inputs, identifier), given)
    end = tree.nodes.new(shader)
    feed(end.inputs[port], listed["result"])
    tree.links.new(end.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    return tree


def _object(arrays: Table) -> Any:
    mesh, faces = bpy.data.meshes.new("Mesh"), arrays["faces"]
    mesh.vertices.add(len(arrays["vertices"]))
    mesh.vertices.foreach_set("co", arrays["vertices"].ravel())
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", faces.ravel())
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype=np.int32))
    mesh.update()
    if arrays.get("normals") is None:
        mesh.shade_flat()
    else:
        mesh.normals_split_custom_set(arrays["normals"])
    if space := arrays.get("space"):
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = space
    for name, uvs in arrays["uv_maps"].items():
        mesh.uv_layers.new(name=name or "Lambent default").uv.foreach_set("vector", uvs.ravel())
    for name, colors in arrays.get("colors", {}).items():
        layer = mesh.color_attributes.new(name or "Lambent colours", "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", colors.ravel())
        if not name:
            mesh.color_attributes.default_color_name = layer.name
    made = bpy.context.view_layer.objects.active = _linked("Object", mesh)
    made.select_set(True)
    return made


def _pixels(image: Any) -> Array:
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


class _Baker:
    def __init__(self) -> None:
        self.atlases: dict[tuple[str, int], Array] = {}

    def answer(self, task: Table) -> Table:
        data = bpy.data
        data.batch_remove([*data.objects, *data.meshes, *data.materials, *data.worlds, *data.images])
        if task["space"] != working_space():
            bpy.ops.wm.set_working_color_space(working_space=task["space"], convert_colors=False)
        bpy.context.scene.cycles.samples = 1
        if task["task"] == "world":
            return _world(task)
        if task["task"] == "tile":
            square = {"vertices": _SQUARE, "faces": np.arange(4, dtype=np.int32)[None]}
            return _bake(_object(square | {"uv_maps": {"": _SQUARE[:, :2]}}), task)
        made = _object(task["arrays"])
        uvs = self.unwrap(made, (task["mesh"], task["size"]))
        if task["task"] == "atlas":
            return {"uvs": uvs}
        made.matrix_world = Matrix(task["matrix"])
        return _bake(made, task)

    def unwrap(self, made: Any, key: tuple[str, int]) -> Array:
        """Gives it the atlas as its active UV map. Nodes go on reading the first."""
        layers = made.data.uv_layers
        layers.active = layers.new(name=_ATLAS)
        if key not in self.atlases:
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.mesh.select_all(action="SELECT")
            bpy.ops.uv.smart_project(island_margin=_MARGIN / key[1], scale_to_bounds=True)
            bpy.ops.object.mode_set(mode="OBJECT")
            self.atlases[key] = np.empty((len(made.data.loops), 2), np.float32)
            layers[_ATLAS].uv.foreach_get("vector", self.atlases[key].ravel())
        layers[_ATLAS].uv.foreach_set("vector", self.atlases[key].ravel())
        return self.atlases[key]


def _bake(made: Any, task: Table) -> Table:
    is_normal, material = task["task"] == "normal", bpy.data.materials.new("Material")
    end = ("ShaderNodeBsdfDiffuse", "Normal") if is_normal else ("ShaderNodeEmission", "Color")
    nodes = _build(material, task["tree"], *end).nodes
    made.data.materials.append(material)
    size = task["size"]
    if task.get("keeps_texels"):
        side = max([1, *(side for image in bpy.data.images for side in image.size)])
        size = math.ceil(size / side) * side
    target = nodes.active = nodes.new("ShaderNodeTexImage")
    image = target.image = bpy.data.images.new("Bake", size, size, float_buffer=True, is_data=True)
    bpy.ops.object.bake(type="NORMAL" if is_normal else "EMIT", margin=2 * _MARGIN, margin_type="EXTEND")
    image.save_render(task["file"])
    return {"file": task["file"], "mean": _pixels(image)[..., :3].mean(axis=(0, 1)).tolist()}


def _photograph(file: str, width: int, height: int) -> None:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = width, height
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(file)


def _world(task: Table) -> Table:
    """The sun of a sky is too small for a map, so it is measured apart."""
    scene, file = bpy.context.scene, task["file"]
    scene.world = bpy.data.worlds.new("World")
    scene.world.cycles.sampling_method = "NONE"
    tree = _build(scene.world, task["tree"], "ShaderNodeBackground", "Color")
    camera = scene.camera = _linked("Camera", bpy.data.cameras.new("Camera"))
    suns = []
    for sky in tree.nodes:
        if sky.type != "TEX_SKY" or not sky.sun_disc or sky.sky_type in ("PREETHAM", "HOSEK_WILKIE"):
            continue
        up, around = sky.sun_elevation, sky.sun_rotation
        way = Vector((math.cos(up) * math.sin(around), math.cos(up) * math.cos(around), math.sin(up)))
        camera.rotation_euler = way.to_track_quat("-Z", "Y").to_euler()
        camera.data.sensor_width, camera.data.lens = 2 * 100 * math.tan(min(0.6 * sky.sun_size, 1.5)), 100
        means = []
        for sky.sun_disc in (True, False):
            _photograph(file, 64, 64)
            means.append(_pixels(bpy.data.images.load(file))[..., :3].mean(axis=(0, 1)))
        irradiance = (means[0] - means[1]).clip(0) * (camera.data.sensor_width / camera.data.lens) ** 2
        suns.append({"direction": list(-way), "color": irradiance.tolist(), "angle": sky.sun_size})
    camera.data.type, camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    camera.rotation_euler = math.pi / 2, 0, -math.pi / 2  # As an Environment Texture lies.
    _photograph(file, 2 * task["size"], task["size"])
    return {"file": file, "suns": suns}


def main() -> None:
    link, baker = Link.to_parent(), _Baker()
    warnings.simplefilter("ignore", DeprecationWarning)
    scene = bpy.context.scene
    _set(scene.render, {"engine": "CYCLES", "resolution_percentage": 100})
    _set(scene.render.image_settings, {"file_format": "OPEN_EXR", "color_mode": "RGB", "exr_codec": "NONE"})
    _set(scene.cycles, {"use_denoising": False, "use_adaptive_sampling": False, "filter_width": 0.01})
    try:
        while True:
            task = link.receive()
            try:
                link.send(baker.answer(task))
            except (RuntimeError, TypeError) as failure:
                link.send({"error": str(failure)})
    except (EOFError, OSError):
        os._exit(0)
