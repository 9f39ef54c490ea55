"""LuxCore's properties for what translation.py wrote."""

from collections.abc import Mapping

import numpy as np
from translation import Description

Properties = dict[str, object]

COAT_TRANSMITTANCE = 0.955
"""The mean of what glossy2 leaves to its base, which goes by Schlick's term at the half vector."""
MARCHING_STEPS = 64


def text(properties: Mapping[str, object]) -> str:
    def words(value: object) -> str:
        return (
            f'"{value}"' if isinstance(value, str) else " ".join(map(str, np.ravel(np.asarray(value, float))))
        )

    return "".join(
        f"{key} = {value if isinstance(value, int) else words(value)}\n" for key, value in properties.items()
    )


def _under(prefix: str, properties: Mapping[str, object]) -> Properties:
    return {f"scene.{prefix}.{key}": value for key, value in properties.items()}


def _metal(material: Description) -> Properties:
    if not material["eta"]:
        return {"type": "mirror", "kr": [material["tint"]] * 3}
    eta, k = np.array(material["eta"]), np.array(material["k"])
    facing = material["tint"] * ((eta - 1) ** 2 + k**2) / ((eta + 1) ** 2 + k**2)
    if not material["alpha"]:
        return {"type": "mirror", "kr": facing}
    if material["tint"] < 1:  # It has no tint, so it gets the index that reflects as much head-on.
        eta, k = (1 + np.sqrt(facing)) / (1 - np.sqrt(facing)), np.full(3, 1e-3)
    return {
        "type": "metal2",
        "n": eta,
        "k": k,
        "uroughness": material["alpha"],
        "vroughness": material["alpha"],
    }


def _material(name: str, part: Description) -> Properties:
    material, textures = part["material"], {}

    def color(key: str, gain: float = 1) -> object:
        if not isinstance(material[key], str):
            return gain * np.array(material[key])
        picture = {"type": "imagemap", "file": f"{material[key]}.exr", "gamma": 1, "gain": gain}
        textures.update(_under(f"textures.{name}{key}", picture | {"mapping.uvscale": [1, -1]}))
        return f"{name}{key}"

    own: Properties
    match material["kind"]:
        case "matte":
            own = {"type": "matte", "kd": color("color")}
        case "plastic":
            own = {"type": "glossy2", "kd": color("color", material["through"] / COAT_TRANSMITTANCE)}
            own |= {"ks": [1, 1, 1], "index": material["ior"], "doublesided": 1}
            own |= {"uroughness": material["alpha"], "vroughness": material["alpha"]}
        case "metal":
            own = _metal(material)
        case "principled":
            own = {"type": "disney", "basecolor": color("color"), "specular": 0.5}
            own |= {key: material[key] for key in ("metallic", "roughness")}
        case _:
            own = {"type": "glass", "interiorior": material["ior"], "exteriorior": 1}
    if "opacity" in material:
        own["transparency"] = color("opacity")
    if "radiance" in part:
        # By default it never samples a lamp of over 256 triangles.
        own |= {"emission": part["radiance"], "emission.directlightsampling.type": "ENABLED"}
    return (
        textures
        | _under(f"materials.{name}", own)
        | _under(f"shapes.{name}", {"type": "mesh", "ply": part["file"]})
    )


def _light(light: Description) -> Properties:
    if light["kind"] == "constant":
        return _under("lights.sky", {"type": "constantinfinite", "color": light["radiance"]})
    if light["kind"] == "directional":
        return _under(
            "lights.sun",
            {"type": "sharpdistant", "direction": light["direction"], "color": light["irradiance"]},
        )
    from_its_map = np.array([[0, 1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])
    matrix = (light["matrix"] @ from_its_map).T
    # Its samples follow the texels, so the rim that filtering gives a sun would be fireflies.
    picture = {"file": light["file"], "gamma": 1, "filter": "nearest"}
    return _under("lights.sky", {"type": "infinite", "transformation": matrix} | picture)


def _cloud(cloud: Description) -> Properties:
    """The worker reads the densities."""
    sizes = dict(zip(("nz", "ny", "nx"), np.load(cloud["file"], mmap_mode="r").shape, strict=True))
    grid = {"type": "densitygrid", "data": cloud["file"], "wrap": "clamp", "storage": "float"} | sizes
    grid |= {"mapping.type": "globalmapping3d", "mapping.transformation": np.linalg.inv(cloud["matrix"]).T}
    properties = _under("textures.density", grid)
    for name, share in (("scattering", cloud["albedo"]), ("absorption", 1 - cloud["albedo"])):
        scaled = {"type": "scale", "texture1": "density", "texture2": share * cloud["scale"]}
        properties |= _under(f"textures.{name}", scaled)
    volume = {
        "type": "heterogeneous",
        "scattering": "scattering",
        "absorption": "absorption",
        "multiscattering": 1,
    }
    step = np.linalg.norm(np.array(cloud["matrix"])[:3, :3], axis=0).max() / MARCHING_STEPS
    volume |= {"asymmetry": [cloud["g"]] * 3, "steps.size": step, "steps.maxcount": 2 * MARCHING_STEPS}
    properties |= _under("volumes.cloud", volume)
    properties |= _under("materials.bounds", {"type": "null", "volume.interior": "cloud"})
    return properties | _under("objects.bounds", {"ply": cloud["bounds"], "material": "bounds"})


def depth_limits(depth: int) -> Properties:
    """It counts as Mitsuba does."""
    kinds = (f"path.pathdepth.{kind}" for kind in ("total", "diffuse", "glossy", "specular"))
    return dict.fromkeys([*kinds, "path.maxdepth", "light.maxdepth"], depth)


def properties(description: Description, aspect: float) -> Properties:
    """`aspect` is the image's height over its width."""
    _, up, ahead, eye = np.array(description["camera"]["matrix"])[:3].T
    camera = {
        "lookat.orig": eye,
        "lookat.target": eye + ahead,
        "up": up,
        "screenwindow": [-1, 1, -aspect, aspect],
    }
    scene = _under("camera", camera | {"fieldofview": description["camera"]["fov"]})
    for i, model in enumerate([{"parts": description["parts"], "places": [None]}, *description["models"]]):
        for j, part in enumerate(model["parts"]):
            name = f"part{i}_{j}"
            scene |= _material(name, part)
            for k, place in enumerate(model["places"]):
                placed = {"transformation": np.transpose(place)} if place else {}
                scene |= _under(f"objects.{name}_{k}", {"shape": name, "material": name} | placed)
    for light in description["lights"]:
        scene |= _light(light)
    for cloud in description["clouds"]:
        scene |= _cloud(cloud)
    return scene | depth_limits(description["max_depth"])
