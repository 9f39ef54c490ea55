"""What a .blend file keeps for Lambent. docs/settings.md has the settings that these stand for."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ._link import Failure
from ._passes import dialect_of, is_built_in
from ._renderer import ask


def choices(*names: str) -> list[tuple[str, str, str]]:
    return [(name, name.replace("_", " ").title(), "") for name in names]


def _update_passes(_: Any, context: Any) -> None:
    context.view_layer.update_render_passes()


def _check(expression: Any, context: Any) -> None:
    text, dialect = expression.expression.strip(), dialect_of(expression)
    try:
        if is_built_in(text):
            members = ask({"built_in": text})["passes"]
            if text not in members:
                raise Failure(f"'{text}' is a set of passes; add it from the menu beside the list")
            text, dialect = members[text], ""
        expression.meaning, expression.is_faulty = ask({"explain": text, "dialect": dialect})["text"], False
    except Failure as failure:
        expression.meaning, expression.is_faulty = str(failure), True
    _update_passes(expression, context)


def _group(name: str, /, **properties: Any) -> Any:
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": properties})


_Settings = _group(
    "LambentSettings",
    samples=IntProperty(name="Samples", description="For each pixel", default=256, min=1, max=1 << 24),
    viewport_samples=IntProperty(name="Viewport Samples", default=64, min=1, max=1 << 24),
    time=FloatProperty(name="Time Limit", description="0 is none", min=0, max=1e8, unit="TIME_ABSOLUTE"),
    noise=FloatProperty(
        name="Noise Limit",
        description="A pixel stops at this relative error. 0 is never",
        min=0,
        max=1,
        precision=3,
    ),
    denoise=BoolProperty(name="Denoise", description="The beauty and each light pass"),
    viewport_denoise=BoolProperty(name="Denoise Viewport", description="Once it has all its samples"),
    max_depth=IntProperty(name="Bounces", description="1 is direct light", default=64, min=0, max=1024),
    clamp=FloatProperty(
        name="Clamp", description="Trades fireflies for lost light. 0 is none", min=0, max=1e9
    ),
    caustics=EnumProperty(name="Photons", description="For caustics", items=choices("auto", "on", "off")),
    device=EnumProperty(name="Device", items=[("cpu", "CPU", ""), ("cuda", "CUDA", "")]),
    seed=IntProperty(name="Seed", min=0, max=1 << 30),
    vary_seed=BoolProperty(name="Animated Seed", description="Each frame has its own noise"),
    filter=EnumProperty(name="Pixel Filter", items=choices("blackman-harris", "gaussian", "tent", "box")),
    bake_size=IntProperty(
        name="Bake Size",
        description="Of textures for nodes that are not translated",
        default=1024,
        min=16,
        max=8192,
    ),
    more=StringProperty(
        name="More", description="Any of Lambent's settings: render.learning = false; bloom.strength = 0.2"
    ),
)
_Expression = _group(
    "LambentExpression",
    name=StringProperty(name="Name", description="Of the pass", maxlen=48, update=_update_passes),
    use=BoolProperty(name="Use", default=True, update=_update_passes),
    expression=StringProperty(name="Expression", update=_check),
    dialect=EnumProperty(
        name="Dialect",
        items=choices("auto", "osl", "arnold", "karma", "renderman", "iray", "heckbert"),
        update=_check,
    ),
    meaning=StringProperty(),
    is_faulty=BoolProperty(),
)
_Layer = _group(
    "LambentLayer",
    expressions=CollectionProperty(type=_Expression),
    active=IntProperty(name="Active Expression"),
    use_albedo=BoolProperty(name="Albedo", update=_update_passes),
    use_catcher=BoolProperty(
        name="Shadow Catcher",
        description="Gives what catchers caught as passes, and leaves it out of Combined",
        update=_update_passes,
    ),
)
_register, _unregister = bpy.utils.register_classes_factory([_Settings, _Expression, _Layer])


def register() -> None:
    _register()
    bpy.types.Scene.lambent = PointerProperty(type=_Settings)
    bpy.types.ViewLayer.lambent = PointerProperty(type=_Layer)


def unregister() -> None:
    del bpy.types.Scene.lambent, bpy.types.ViewLayer.lambent
    _unregister()
