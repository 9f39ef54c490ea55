"""The add-on's panels and buttons."""

import textwrap
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import EnumProperty

from ._link import Failure
from ._passes import SWITCHES
from ._properties import choices
from ._renderer import ask

_ENGINE = "LAMBENT"
_SETS = ("classic", "cycles", "lobes", "bounces", "modes", "lightkinds", "caustics_split")
_LINES_OF_MEANING = 8
_classes: list[Any] = []


def _panel(tab: str, label: str, needs: Callable[[Any], object] = bool) -> Callable[[Any], None]:
    def define(draw: Callable[[Any, Any], None]) -> None:
        def laid_out(self: Any, context: Any) -> None:
            self.layout.use_property_split, self.layout.use_property_decorate = True, False
            draw(self.layout, context)

        fields = {
            "bl_space_type": "PROPERTIES",
            "bl_region_type": "WINDOW",
            "bl_context": tab,
            "bl_label": label,
        }
        poll: Any = classmethod(lambda _, context: context.engine == _ENGINE and bool(needs(context)))
        name = f"LAMBENT_PT{draw.__name__}"
        _classes.append(type(name, (bpy.types.Panel,), fields | {"draw": laid_out, "poll": poll}))

    return define


def _show(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column()
    for name in names:
        if hasattr(owner, name):
            column.prop(owner, name)


def _show_nodes(layout: Any, owner: Any) -> None:
    if output := owner.node_tree and owner.node_tree.get_output_node("CYCLES"):
        layout.template_node_view(owner.node_tree, output, output.inputs["Surface"])


def _show_group(layout: Any, owner: Any, context: Any) -> None:
    layout.prop_search(owner, "lightgroup", context.view_layer, "lightgroups", text="Light Group")


@_panel("render", "Sampling")
def _sampling(layout: Any, context: Any) -> None:
    _show(layout, context.scene.lambent, "device", "samples", "time", "noise", "denoise", "seed", "vary_seed")
    _show(layout, context.scene.lambent, "viewport_samples", "viewport_denoise")


@_panel("render", "Light Paths and Nodes")
def _paths(layout: Any, context: Any) -> None:
    _show(layout, context.scene.lambent, "max_depth", "clamp", "caustics", "bake_size", "more")


@_panel("render", "Film")
def _film(layout: Any, context: Any) -> None:
    _show(layout, context.scene.lambent, "filter")
    blur = "use_motion_blur", "motion_blur_shutter", "motion_blur_position"
    _show(layout, context.scene.render, "film_transparent", *blur)


@_panel("view_layer", "Light Path Expressions")
def _expressions(layout: Any, context: Any) -> None:
    own, row = context.view_layer.lambent, layout.row()
    row.template_list("LAMBENT_UL_expressions", "", own, "expressions", own, "active")
    buttons = row.column(align=True)
    buttons.operator("lambent.add_expression", icon="ADD", text="")
    buttons.operator("lambent.remove_expression", icon="REMOVE", text="")
    buttons.operator_menu_enum("lambent.add_set", "set", icon="DOWNARROW_HLT", text="")
    if 0 <= own.active < len(own.expressions):
        chosen = own.expressions[own.active]
        _show(layout, chosen, "expression", "dialect")
        column = layout.column(align=True)
        column.alert = chosen.is_faulty
        lines = [part for line in chosen.meaning.splitlines() for part in textwrap.wrap(line, 60)]
        for line in lines[:_LINES_OF_MEANING]:
            column.label(text=line)


@_panel("view_layer", "Light Groups")
def _groups(layout: Any, context: Any) -> None:
    layer, row = context.view_layer, layout.row()
    row.template_list("UI_UL_list", "lightgroups", layer, "lightgroups", layer, "active_lightgroup_index")
    buttons = row.column(align=True)
    buttons.operator("scene.view_layer_add_lightgroup", icon="ADD", text="")
    buttons.operator("scene.view_layer_remove_lightgroup", icon="REMOVE", text="")
    buttons.operator("scene.view_layer_add_used_lightgroups", icon="LIGHT", text="")


@_panel("view_layer", "Data Passes")
def _data(layout: Any, context: Any) -> None:
    _show(layout, context.view_layer, *SWITCHES)
    _show(layout, context.view_layer.lambent, "use_albedo", "use_catcher")


@_panel("data", "Light", lambda context: context.light)
def _light(layout: Any, context: Any) -> None:
    light = context.light
    sizes = {"AREA": ("shape", "size", "size_y"), "SUN": ("angle",)}.get(light.type, ("shadow_soft_size",))
    _show(layout, light, "type", "color", "use_temperature", "temperature", "energy", "exposure", "normalize")
    _show(layout, light, *sizes, "spot_size", "spot_blend", "use_shadow")


@_panel("material", "Surface", lambda context: context.material)
def _surface(layout: Any, context: Any) -> None:
    _show_nodes(layout, context.material)
    _show(layout, context.material, "displacement_method")


@_panel("world", "Surface", lambda context: context.world)
def _world(layout: Any, context: Any) -> None:
    _show_nodes(layout, context.world)
    _show_group(layout, context.world, context)


@_panel("object", "Rays", lambda context: context.object)
def _rays(layout: Any, context: Any) -> None:
    rays = (f"visible_{ray}" for ray in ("camera", "diffuse", "glossy", "transmission", "shadow"))
    _show(layout, context.object, *rays, "is_holdout", "is_shadow_catcher")
    _show_group(layout, context.object, context)


class LAMBENT_UL_expressions(bpy.types.UIList):  # type: ignore[misc]
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        layout.alert = item.is_faulty
        layout.prop(item, "use", text="")
        layout.prop(item, "name", text="", emboss=False)
        layout.prop(item, "expression", text="")


def _add(layer: Any, name: str, expression: str) -> None:
    added = layer.lambent.expressions.add()
    added.name, added.expression = name, expression
    layer.lambent.active = len(layer.lambent.expressions) - 1


def _button(name: str, label: str, **properties: Any) -> Callable[[Any], None]:
    def define(act: Callable[[Any, Any], None]) -> None:
        def execute(self: Any, context: Any) -> set[str]:
            try:
                act(self, context.view_layer)
            except Failure as failure:
                self.report({"ERROR"}, str(failure))
                return {"CANCELLED"}
            context.view_layer.update_render_passes()
            return {"FINISHED"}

        fields = {
            "bl_idname": f"lambent.{name}",
            "bl_label": label,
            "bl_description": label,
            "bl_options": {"UNDO"},
        }
        members = fields | {"execute": execute, "__annotations__": properties}
        _classes.append(type(f"LAMBENT_OT_{name}", (bpy.types.Operator,), members))

    return define


@_button("add_expression", "Add an Expression")
def _add_expression(_: Any, layer: Any) -> None:
    _add(layer, f"Expression {len(layer.lambent.expressions) + 1}", "C.*")


@_button("remove_expression", "Remove the Expression")
def _remove_expression(_: Any, layer: Any) -> None:
    own = layer.lambent
    if 0 <= own.active < len(own.expressions):
        own.expressions.remove(own.active)
        own.active = max(min(own.active, len(own.expressions) - 1), 0)


@_button("add_set", "Add a Set of Passes That Add Up", set=EnumProperty(items=choices(*_SETS)))
def _add_set(button: Any, layer: Any) -> None:
    for name in ask({"built_in": button.set})["passes"]:
        if name not in layer.lambent.expressions:
            _add(layer, name, name)


def _common_panels() -> list[Any]:
    """Blender's own that suit any engine."""
    names = (name for name in dir(bpy.types) if "_PT_" in name)
    panels = [one for one in (getattr(bpy.types, name) for name in names) if hasattr(one, "COMPAT_ENGINES")]
    replaced = ("DATA_PT_light", "DATA_PT_area", "DATA_PT_spot", "DATA_PT_preview", "RENDER_PT_freestyle")
    return [
        one
        for one in panels
        if ("BLENDER_RENDER" in one.COMPAT_ENGINES and not one.__name__.startswith(replaced))
        or one.__name__ in ("EEVEE_MATERIAL_PT_context_material", "VIEWLAYER_PT_override")
    ]


def register() -> None:
    for one in (LAMBENT_UL_expressions, *_classes):
        bpy.utils.register_class(one)
    for panel in _common_panels():
        panel.COMPAT_ENGINES.add(_ENGINE)


def unregister() -> None:
    for panel in _common_panels():
        panel.COMPAT_ENGINES.discard(_ENGINE)
    for one in (LAMBENT_UL_expressions, *_classes):
        bpy.utils.unregister_class(one)
