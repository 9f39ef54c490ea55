"""Opens a stage and walks it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pxr import Ar, Tf, Usd, UsdGeom, UsdLux, UsdShade, UsdUtils

from .._core import Error
from .._foreign import Imported
from .._meshes import Array, Table
from .._values import FilePath
from ._geometry import add_geometry
from ._lights import add_light
from ._materials import Materials
from ._reading import Reading, children, instances, is_shown, own_moves, world
from ._views import add_camera, add_render_settings

_ROOT = "/"
_MOST_LIGHTS = 100_000
_WITHOUT_A_PICTURE = {"Material", "Shader", "NodeGraph", "GeomSubset"}


def read(file: FilePath, choices: Sequence[str] = (), folder: Path | None = None) -> Imported:
    """`choices` may hold `variant=NAME`, `variant=SET=NAME`, `frame=NUMBER` and `camera=PATH`."""
    chosen = [choice.partition("=")[::2] for choice in choices]
    frames = [float(value) for key, value in chosen if key == "frame"]
    diagnostics = UsdUtils.CoalescingDiagnosticDelegate()
    try:
        stage = Usd.Stage.Open(str(Path(file).absolute()), Usd.Stage.LoadAll)
        _select_variants(stage, [value for key, value in chosen if key == "variant"])
        if min(stage.GetFramesPerSecond(), stage.GetTimeCodesPerSecond()) <= 0:
            raise Error("framesPerSecond and timeCodesPerSecond must be positive")
        reading = Reading(stage, frames[-1] if frames else None, folder)
        _Walk(reading).run()
        add_render_settings(reading, [value for key, value in reversed(chosen) if key == "camera"])
    except Tf.ErrorException as failure:
        reasons = "; ".join(error.commentary.strip() for error in failure.args)
        raise Error(f"cannot read '{file}': {reasons}") from None
    except Error as failure:
        raise Error(f"{file}: {failure}") from None
    finally:
        complaints = [item.commentary.strip() for item in diagnostics.TakeUncoalescedDiagnostics()]
        del diagnostics
    layers = [layer.realPath for layer in stage.GetUsedLayers() if layer.realPath]
    sources = [Ar.SplitPackageRelativePathOuter(path)[0] for path in layers]
    codes = (stage.GetStartTimeCode(), stage.GetEndTimeCode())
    span = sorted(max(round(code / reading.codes_per_frame), 0) for code in codes)
    return Imported(
        {key: table for key, table in reading.document.items() if table},
        list(dict.fromkeys([str(file), *sources, *reading.images])),
        list(dict.fromkeys([*complaints, *reading.warnings.values()])),
        span if stage.HasAuthoredTimeCodeRange() else (),
        reading.is_one_frame,
    )


def _select_variants(stage: Usd.Stage, choices: list[str]) -> None:
    stage.SetEditTarget(stage.GetSessionLayer())
    for choice in choices:
        set_name, _, name = choice.rpartition("=")
        offered = {
            (prim.GetPath(), one, variant)
            for prim in stage.Traverse()
            for one in prim.GetVariantSets().GetNames()
            for variant in prim.GetVariantSet(one).GetVariantNames()
        }
        matches = sorted(item for item in offered if item[2] == name and set_name in ("", item[1]))
        if not matches:
            known = ", ".join(sorted({f"{one}={variant}" for _, one, variant in offered})) or "none"
            raise Error(f"there is no variant '{choice}'; the stage has {known}")
        for path, one, _ in matches:
            if (prim := stage.GetPrimAtPath(path)) and not prim.IsInstanceProxy():
                prim.GetVariantSet(one).SetVariantSelection(name)


class _Walk:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.materials = reading, Materials(reading)
        self.objects: Table = reading.document["objects"]
        self.prototypes: dict[object, str] = {}
        self.open: set[object] = set()
        # Those that have lights inside, which instances of objects do not carry.
        self.carriers: set[object] = set()
        self.carried = 0
        self.has_switched_light = False

    def run(self) -> None:
        root = self.reading.stage.GetPseudoRoot()
        self.objects[_ROOT] = {"shape": "group", "matrix": self.reading.to_scene.T[:3].tolist()}
        for prim in children(root):
            self.add(prim, str(prim.GetPath()), _ROOT)
        for count, (prim, name, after) in enumerate(self.lights(root, "", np.eye(4))):
            if count == _MOST_LIGHTS:
                raise Error(f"the stage has more than the limit of {_MOST_LIGHTS} lights")
            add_light(self.reading, prim, name, after)
        if self.has_switched_light:  # Or a frame with every light off would be given a studio.
            self.reading.document["lights"]["(dark)"] = {"type": "point", "hidden": True}
        for prim in self.reading.stage.Traverse():
            if prim.IsA(UsdGeom.Camera):
                add_camera(self.reading, prim)

    def add(self, prim: Usd.Prim, name: str, parent: str) -> None:
        reading, kind = self.reading, prim.GetTypeName()
        self.carried += _is_light(prim)
        if kind in _WITHOUT_A_PICTURE or kind.startswith("Render"):
            return
        if not is_shown(reading, prim):
            return
        table: Table = {"shape": "group", "parent": parent}
        if xformable := UsdGeom.Xformable(prim):
            table |= reading.keyed(
                own_moves(prim), lambda time: {"matrix": np.array(xformable.GetLocalTransformation(time))}
            )
            if xformable.GetResetXformStack() and not self.open:
                table["parent"] = _ROOT
        elif kind not in ("", "Scope"):
            reading.warn(prim, f"prims of the type {kind} are left out")
        if (_is_light(prim) or prim.IsA(UsdGeom.Camera)) and not children(prim):
            return
        self.objects[name] = table
        if prim.IsA(UsdGeom.PointInstancer):
            for number, (prototype, matrices) in enumerate(instances(reading, prim), 1):
                self.objects[f"{name}/{prototype.GetName()}.{number}"] = {
                    "instance": self.prototype(prototype.GetPath(), prototype, [prototype]),
                    "copies": matrices.transpose(0, 2, 1)[:, :3],
                    "parent": name,
                }
            return
        if prim.IsA(UsdGeom.Gprim):
            add_geometry(reading, self.materials, prim, name)
        if prim.IsInstance():
            source = self.prototype(self.look_of(prim), prim.GetPrototype(), children(prim))
            self.objects[f"{name}/(instance)"] = {"instance": source, "parent": name}
        else:
            for child in children(prim):
                self.add(child, f"{name}/{child.GetName()}", name)

    def look_of(self, instance: Usd.Prim) -> object:
        """Instances share their objects if they also inherit the same material and primvars."""
        material = UsdShade.MaterialBindingAPI(instance).ComputeBoundMaterial("full")[0].GetPrim()
        if material and material.IsInstanceProxy():
            material = material.GetPrimInPrototype()
        primvars = UsdGeom.PrimvarsAPI(instance).FindInheritablePrimvars()
        values = tuple((one.GetName(), str(one.Get(self.reading.time))) for one in primvars)
        return instance.GetPrototype().GetPath(), material.GetPath(), values

    def prototype(self, key: object, prim: Usd.Prim, members: list[Usd.Prim]) -> str:
        """The name of a hidden group of the members."""
        if key in self.open:
            raise Error(f"{prim.GetPath()} is an instance of itself; take it out of the cycle")
        if key not in self.prototypes:
            name = self.prototypes[key] = f"prototype {len(self.prototypes) + 1}"
            self.objects[name] = {"shape": "group", "hidden": True}
            before = self.carried
            self.open.add(key)
            for member in members:
                self.add(member, f"{name}/{member.GetName()}", name)
            self.open.remove(key)
            if self.carried > before:
                self.carriers.add(prim.GetPath())
        self.carried += prim.GetPath() in self.carriers
        return self.prototypes[key]

    def lights(self, prim: Usd.Prim, name: str, after: Array) -> Iterator[tuple[Usd.Prim, str, Array]]:
        """Each with the matrix that point instancers apply after its own way to the world."""
        time = self.reading.time
        if not is_shown(self.reading, prim):
            if (switch := prim.GetAttribute("visibility")) and switch.ValueMightBeTimeVarying():
                self.has_switched_light |= any(
                    map(_is_light, Usd.PrimRange(prim, Usd.TraverseInstanceProxies()))
                )
            return
        if _is_light(prim):
            yield prim, name, after
        if prim.IsA(UsdGeom.PointInstancer):
            for prototype, matrices in instances(self.reading, prim):
                if prototype.GetPath() not in self.carriers:
                    continue
                back = np.linalg.pinv(world(prototype.GetParent(), time))
                for number, matrix in enumerate(back @ matrices @ world(prim, time) @ after, 1):
                    copy = f"{name}{prototype.GetPath()}/{number}"
                    yield from self.lights(prototype, copy, matrix)
        elif not prim.IsInstance() or prim.GetPrototype().GetPath() in self.carriers:
            for child in children(prim):
                yield from self.lights(child, f"{name}/{child.GetName()}", after)


def _is_light(prim: Usd.Prim) -> bool:
    return bool(prim.HasAPI(UsdLux.LightAPI) and not prim.IsA(UsdGeom.Gprim))
