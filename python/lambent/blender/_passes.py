"""The passes of a view layer."""

import re
from collections.abc import Set
from typing import Any, NamedTuple

_DATA = {
    "use_pass_z": ("Depth", "depth", "Z", "VALUE"),
    "use_pass_normal": ("Normal", "normal", "XYZ", "VECTOR"),
    "use_pass_position": ("Position", "position", "XYZ", "VECTOR"),
    "use_pass_ambient_occlusion": ("Ambient Occlusion", "ao", "X", "VALUE"),
}
_MATTES = {"use_pass_cryptomatte_object": ("CryptoObject", "crypto_asset")}
_MATTES["use_pass_cryptomatte_material"] = ("CryptoMaterial", "crypto_material")
SWITCHES = [*_DATA, *_MATTES]


class Pass(NamedTuple):
    name: str
    """Blender's."""
    layer: str
    """That of Lambent's result."""
    channels: str
    socket: str


def passes_of(layer: Any, groups: Set[str] = frozenset()) -> tuple[dict[str, Any], list[Pass]]:
    """The scene's table of passes, and those that Blender gets. Only `groups` have lights in them."""
    table: dict[str, Any] = {}
    shown: list[Pass] = []
    taken = {"combined", "rgba", "rgb", "alpha", "noisy", "catcher_shadow", "catcher_light"}

    def add(name: str, what: Any, channels: str = "RGB", socket: str = "COLOR") -> None:
        # Lambent's names are ASCII words that differ in more than their case.
        key = re.sub(r"^(?=\d|noisy_|$)", "pass_", re.sub(r"\W", "_", name, flags=re.ASCII))[:40]
        while key.lower() in taken:
            key, name = key + "_", name + "_"
        taken.add(key.lower())
        table[key] = what
        shown.append(Pass(name or key, key, channels, socket))

    for switch, row in _DATA.items():
        if getattr(layer, switch):
            add(*row)
    if layer.lambent.use_albedo:
        add("Albedo", "albedo")
    if layer.lambent.use_catcher:
        shown += [
            Pass(f"Catcher {part}", f"catcher_{part.lower()}", "RGB", "COLOR") for part in ("Shadow", "Light")
        ]
    for switch, (name, kind) in _MATTES.items():
        if getattr(layer, switch):
            table[name] = kind
            shown += [Pass(f"{name}{i:02}", f"{name}{i:02}", "rgba", "COLOR") for i in range(3)]
    labels = ""
    for group in layer.lightgroups:
        label = f"'{name}'" if (name := label_of(group.name)) in groups else ""
        add(f"Combined_{group.name}", {"expression": f"C.*<L.{label}>", "dialect": "osl"} if label else None)
        labels += label
    if layer.lightgroups:
        add(
            "Combined_ungrouped",
            {"expression": f"C.*<L.[^{labels}]>" if labels else "C.*L", "dialect": "osl"},
        )
    for one in layer.lambent.expressions:
        if one.use and (text := one.expression.strip()):
            add(
                one.name,
                text if is_built_in(text) else {"expression": text, "dialect": dialect_of(one) or None},
            )
    return table, shown


def is_built_in(text: str) -> bool:
    return re.fullmatch("[a-z_]{3,}", text) is not None


def label_of(group: str) -> str:
    return group.replace("'", "_")


def dialect_of(expression: Any) -> str:
    return "" if expression.dialect == "auto" else str(expression.dialect)
