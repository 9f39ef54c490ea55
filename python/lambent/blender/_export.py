"""Blender's evaluated scene as a document in the scene format."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .._meshes import Array, Table
from . import _geometry, _views
from ._bakes import Bakes
from ._geometry import Part
from ._images import Images
from ._lights import Lamps
from ._materials import Look, look_of
from ._motion import Motion, hair_systems
from ._passes import label_of, passes_of

_RAYS = {"camera": "camera", "diffuse": "diffuse", "specular": "glossy", "transmission": "transmission"}
_RAYS["shadow"] = "shadow"
_VIEWPORT_BAKE_SIZE = 256


@dataclass
class _Shape:
    """The parts of one piece of geometry, with the names of their meshes."""

    parts: list[tuple[Part, str]]
    owners: set[int]
    """What it must be read again after."""


@dataclass
class _Copies:
    pieces: list[Table]
    traits: Table
    matrices: list[Any] = field(default_factory=list)


class Exporter:
    """It keeps meshes and bakes between exports. `space` takes Blender's world to the document's."""

    def __init__(
        self, folder: Path, space: Array | None = None, pause: Callable[[str], None] = lambda _: None
    ) -> None:
        self.space, self.pause = np.eye(4) if space is None else space, pause
        self.notes: dict[str, None] = {}
        self.meshes: Table = {}
        """The hidden objects that those of the document are instances of. Other contents get another name."""
        self.images, self.bakes = Images(folder, self.note), Bakes(folder, pause)
        self.shapes: dict[object, _Shape] = {}
        self.numbers = itertools.count(1)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def forget(self) -> None:
        """All but the bakes."""
        self.notes, self.meshes, self.shapes = {}, {}, {}
        self.images.forget()

    def forget_changed(self, depsgraph: Any) -> None:
        changed = {one.id.original.session_uid for one in depsgraph.updates if one.is_updated_geometry}
        self.shapes = {key: shape for key, shape in self.shapes.items() if changed.isdisjoint(shape.owners)}

    def still(self, engine: Any, depsgraph: Any) -> Table:
        """For a final render, through the scene's camera."""
        motion = Motion(engine, depsgraph)
        scene = depsgraph.scene_eval
        document = self.scene(depsgraph, motion)
        document["film"] |= _views.film(scene)
        groups = {one.get("light_group") for kind in ("lights", "objects") for one in document[kind].values()}
        document["passes"] = passes_of(depsgraph.view_layer, groups)[0]
        camera = (engine.camera_override or scene.camera).evaluated_get(depsgraph)
        (width, height), render = document["film"]["resolution"], scene.render
        projection = camera.calc_matrix_camera(
            depsgraph, x=width, y=height, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
        )
        keys = _views.through(camera, _views.lens(np.array(projection), width, height), self.note)
        if keys["type"] != "perspective" and render.pixel_aspect_x != render.pixel_aspect_y:
            self.note("only a perspective camera has pixels that are not square")
        keys = _views.place(keys, self.space @ np.array(engine.camera_model_matrix(camera)))
        document["camera"] = keys | {"blur": motion.of_camera(camera)}
        return document

    def scene(self, depsgraph: Any, motion: Motion | None = None, view: Any = None) -> Table:
        """All but the camera, the film's size and the passes. `view` is the viewport's space."""
        scene = depsgraph.scene_eval
        self.bakes.size = _VIEWPORT_BAKE_SIZE if view else scene.lambent.bake_size
        self.bakes.keeps_texels = view is None
        walk = _Walk(self, depsgraph, motion, view)
        walk.run()
        self.shapes, self.meshes = walk.shapes, walk.meshes
        parts = {"objects": walk.objects, "lights": walk.lights, "materials": walk.materials}
        return _views.settings(scene, depsgraph.view_layer, view is not None) | parts


class _Walk:
    def __init__(self, exporter: Exporter, depsgraph: Any, motion: Motion | None, view: Any) -> None:
        self.exporter, self.depsgraph, self.motion, self.view = exporter, depsgraph, motion, view
        self.layer, self.note = depsgraph.view_layer, exporter.note
        self.lamps = Lamps(exporter.images, exporter.bakes, exporter.note)
        self.groups = {label_of(group.name) for group in self.layer.lightgroups}
        self.objects: Table = {}
        self.materials: Table = {}
        self.meshes: Table = {}
        # A scene with no light at all would be given a studio.
        self.lights: Table = {"(dark)": {"type": "point", "hidden": True}}
        self.shapes: dict[object, _Shape] = {}
        self.looks: dict[str, Look] = {}
        self.variants: dict[str, dict[str, str]] = defaultdict(dict)
        self.uses: dict[str, int] = defaultdict(int)
        self.names: dict[str, list[str]] = defaultdict(list)
        self.linked: list[tuple[Table, Any]] = []

    def run(self) -> None:
        copies: dict[object, _Copies] = {}
        for count, instance in enumerate(self.depsgraph.object_instances):
            source, parent = instance.object, instance.parent
            if count % 4096 == 0 or not parent:
                self.exporter.pause("Exporting")
            if self.view and not (parent or source).visible_in_viewport_get(self.view):
                continue
            if source.type == "LIGHT":
                self.add_lamp(instance)
                continue
            blur = self.motion and self.motion.of(instance)
            if not parent or blur:
                self.add_object(instance, self.pieces(instance), blur)
                continue
            key = parent.as_pointer(), source.original.as_pointer(), source.data and source.data.as_pointer()
            if key not in copies:
                copies[key] = _Copies(self.pieces(instance), self.traits(instance))
                copies[key].traits["owners"] = parent.name_full, source.name_full
            copies[key].matrices.append(instance.matrix_world.copy())
        for one in copies.values():
            self.add_copies(one)
        self.add_world()
        for table, collection in self.linked:
            table |= self.links(collection)

    def name(self, wanted: str, *owners: str) -> str:
        """A new one, which light links find under each of the owners."""
        name = wanted
        while self.uses[name]:
            self.uses[wanted] += 1
            name = f"{wanted} #{self.uses[wanted]}"
        self.uses[name] = 1
        for owner in owners:
            self.names[owner].append(name)
        return name

    def rows(self, matrix: Any) -> list[list[float]]:
        return (self.exporter.space @ np.asarray(matrix))[:3].tolist()  # type: ignore[no-any-return]

    def group(self, chosen: str, name: str) -> str | None:
        """A light's name is its group by default, which must not put it in one of Blender's."""
        return label_of(chosen) or (f"{name} (ungrouped)" if name in self.groups else None)

    def traits(self, instance: Any) -> Table:
        source, layer = instance.object, self.layer
        owners = [source.original, *([instance.parent.original] if instance.parent else [])]
        seen = {ray: all(getattr(one, f"visible_{name}") for one in owners) for ray, name in _RAYS.items()}
        is_hole = any(one.is_holdout for one in owners) or owners[-1].holdout_get(view_layer=layer)
        seen["camera"] &= is_hole or not owners[-1].indirect_only_get(view_layer=layer)
        return {
            "visibility": {ray: False for ray in seen if not seen[ray]} or None,
            "holdout": is_hole or None,
            "shadow_catcher": (not is_hole and any(one.is_shadow_catcher for one in owners)) or None,
            "light_group": label_of(source.lightgroup or owners[-1].lightgroup) or None,
        }

    def link(self, table: Table, source: Any) -> None:
        linking = source.original.light_linking
        if linking.receiver_collection:
            self.linked.append((table, linking.receiver_collection))
        if linking.blocker_collection:
            self.note(f"object '{source.name}': its shadow linking is left out")

    def links(self, collection: Any) -> Table:
        chosen: dict[str, list[str]] = {}
        members = [[one] for one in collection.objects] + [one.all_objects for one in collection.children]
        for objects, rule in zip(
            members, [*collection.collection_objects, *collection.collection_children], strict=True
        ):
            key = "shines_on" if rule.light_linking.link_state == "INCLUDE" else "never_shines_on"
            chosen.setdefault(key, []).extend(name for one in objects for name in self.names[one.name_full])
        return {"hidden": True} if chosen.get("shines_on") == [] else chosen

    def add_lamp(self, instance: Any) -> None:
        source = instance.object
        if not (table := self.lamps.lamp(source.data, np.array(instance.matrix_world))):
            return
        name, traits = self.name(source.name_full), self.traits(instance)
        seen = (traits["visibility"] or {}) | table.get("visibility", {}) | {"shadow": source.data.use_shadow}
        table |= {"matrix": self.rows(table["matrix"]), "visibility": seen}
        table["light_group"] = self.group(traits["light_group"] or "", name) or name
        if "material" in table and not seen["shadow"]:  # Only a light can shine through everything.
            glow = table.pop("material")
            table |= {"type": "area", "color": glow["emission"], "flip_normals": None}
            table["intensity"] = 2 if glow.get("emission_two_sided") else 1
        (self.objects if "material" in table else self.lights)[name] = table
        self.link(table, source)

    def add_world(self) -> None:
        world = self.layer.world_override or self.depsgraph.scene_eval.world
        world = world and world.evaluated_get(self.depsgraph)
        for table in self.lamps.world(world):
            name, rays = self.name(world.name), getattr(world, "cycles_visibility", None)
            unseen = {ray: False for ray, own in _RAYS.items() if not getattr(rays, own, True)}
            table["matrix"] = self.rows(table.get("matrix", np.eye(4)))
            table["visibility"] = table.get("visibility", {}) | unseen
            table["light_group"] = self.group(world.lightgroup, world.name) or world.name
            self.lights[name] = table | {"hidden": not any(table["color"])}

    def add_object(self, instance: Any, pieces: list[Table], blur: Any) -> None:
        if not pieces:
            return
        source, traits = instance.object, self.traits(instance)
        owners = [one.name_full for one in (source, instance.parent) if one]
        name = self.name(source.name_full, *owners)
        table = {"shape": "group", "matrix": self.rows(instance.matrix_world), "blur": blur or None}
        self.objects[name] = table
        self.link(table, source)
        if len(pieces) == 1:
            table |= {"shape": None} | _merged(pieces[0], traits)
            return
        for number, piece in enumerate(pieces, 1):
            self.objects[self.name(f"{name}/{number}")] = _merged(piece, traits) | {"parent": name}

    def add_copies(self, copies: _Copies) -> None:
        parent, source = copies.traits.pop("owners")
        numbers = itertools.chain.from_iterable(
            itertools.chain.from_iterable(one.col) for one in copies.matrices
        )
        matrices = (self.exporter.space @ np.fromiter(numbers, float).reshape(-1, 4, 4).swapaxes(1, 2))[:, :3]
        for piece in copies.pieces:
            name = self.name(
                f"{parent}: {source}" if parent != source else f"{parent}: instances", parent, source
            )
            self.objects[name] = _merged(piece, copies.traits) | {"copies": matrices}

    def look(self, material: Any, instance: Any) -> Look:
        name = material.name_full if material else "(no material)"
        if name not in self.looks or self.looks[name].depends_on_owner:
            exporter = self.exporter
            material = material and material.evaluated_get(self.depsgraph)
            self.looks[name] = look_of(
                material, name, instance.object, exporter.images, exporter.bakes, self.note
            )
        if instance.parent and self.looks[name].depends_on_owner:
            self.note(f"material '{name}': Object Info gives all instances the values of the first")
        return self.looks[name]

    def pieces(self, instance: Any) -> list[Table]:
        """The keys of an instance of each of its meshes."""
        source = instance.object
        if source.type in ("VOLUME", "GREASEPENCIL", "GPENCIL") and instance.show_self:
            self.note(f"object '{source.name}': volumes and Grease Pencil are left out")
        # Curves, text and metaballs come again, as meshes.
        if source.type not in ("MESH", "CURVES", "POINTCLOUD"):
            return []
        materials = [slot.material for slot in source.material_slots] or [None]
        looks = [self.look(self.layer.material_override or one, instance) for one in materials]
        needs = repr(
            [(one.uv_map, one.attributes, one.atlas_is_uv, one.relief, one.reads()) for one in looks]
        )
        pieces = []
        for system, parts in self.sources(instance, looks):
            key = (
                source.original.data.session_uid if source.original.data else 0,
                source.data.as_pointer(),
                system,
                needs,
            )
            shape = self.shapes.get(key) or self.exporter.shapes.get(key)
            if shape is None:
                steps = self.motion.points(instance, system) if self.motion else []
                named = [
                    (part, f"{source.data.name} (mesh {next(self.exporter.numbers)})") for part in parts()
                ]
                for part, _ in named:
                    if steps and part.moved:
                        part.keys["blur_vertices"] = [part.moved(points) for points in steps]
                shape = _Shape(named, set())
            self.shapes[key] = shape
            owners = source.original, source.original.data, instance.parent and instance.parent.original
            shape.owners |= {one.session_uid for one in owners if one}
            pieces += [self.piece(part, mesh, looks[part.slot], instance) for part, mesh in shape.parts]
        return pieces

    def sources(self, instance: Any, looks: list[Look]) -> Iterator[tuple[int, Callable[[], Iterator[Part]]]]:
        """Its own geometry as number 0, and then that of each system of hair."""
        source, bakes = instance.object, self.exporter.bakes
        if instance.show_self:
            yield (
                0,
                {
                    "MESH": lambda: _geometry.mesh_parts(source.data, looks, bakes, self.note),
                    "CURVES": lambda: _geometry.strand_parts(_geometry.curve_strands(source.data), looks),
                    "POINTCLOUD": lambda: _geometry.point_parts(source.data),
                }[source.type],
            )
        for number, system in enumerate(hair_systems(instance), 1):
            yield (
                number,
                lambda system=system: _geometry.strand_parts(  # type: ignore[misc]
                    _geometry.particle_strands(source, system, self.view is None), looks
                ),
            )

    def piece(self, part: Part, mesh: str, look: Look, instance: Any) -> Table:
        material, table, relief = look.name, look.table, look.relief
        if look.unbaked or part.is_hair or look.depends_on_owner:
            matrix = np.array(instance.matrix_world)
            table, relief = look.fitted(part.surface, matrix, part.is_hair, self.exporter.bakes)
            known = self.variants[look.name]
            material = known.setdefault(repr(table), f"{look.name} #{len(known) + 1}")
            table["labels"] = [look.name]
        self.materials[material] = table
        self.meshes[mesh] = part.keys | (relief if "vertices" in part.keys else {}) | {"hidden": True}
        return {
            "instance": mesh,
            "material": material,
            "light_group": self.group("", look.name),
            **look.traits,
        }


def _merged(piece: Table, traits: Table) -> Table:
    unseen = {
        ray: False
        for one in (piece, traits)
        for ray, seen in (one.get("visibility") or {}).items()
        if not seen
    }
    table = piece | {key: value for key, value in traits.items() if value} | {"visibility": unseen or None}
    return table | {"shadow_catcher": None} if table.get("holdout") else table | {"holdout": None}
