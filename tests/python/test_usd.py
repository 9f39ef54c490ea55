import math
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import lambent

pytest.importorskip("pxr", reason="needs usd-core: pip install usd-core")

CORPUS = Path(__file__).parents[3] / "shared/corpus/usd"
PROGRAM = Path(lambent.__file__).parent / "bin/lambent"

# A white floor that faces +Z. The camera sees a speck of it, from below the lights.
FLOOR = """
def Plane "floor" { double width = 100\n double length = 100\n color3f[] primvars:displayColor = [(1, 1, 1)] }
def Camera "eye" {
  token projection = "orthographic"\n float horizontalAperture = 0.01\n float verticalAperture = 0.01
  float2 clippingRange = (0.01, 10)\n double3 xformOp:translate = (0, 0, 0.5)
  uniform token[] xformOpOrder = ["xformOp:translate"]
}
"""
ABOVE = 'double3 xformOp:translate = (0, 0, 2)\n uniform token[] xformOpOrder = ["xformOp:translate"]'
NORMALIZED = "\n bool inputs:normalize = 1"
SQUARE = """point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
  int[] faceVertexCounts = [4]\n int[] faceVertexIndices = [0, 1, 2, 3]\n token subdivisionScheme = "none"
"""


def write(folder: Path, prims: str, header: str = "metersPerUnit = 1") -> Path:
    file = folder / "stage.usda"
    file.write_text(f"#usda 1.0\n(\n{header}\n)\n" + prims.replace("{", "{\n").replace("}", "\n}\n"))
    return file


def at(x: float, y: float, z: float) -> str:
    return ABOVE.replace("(0, 0, 2)", str((x, y, z)))


def irradiance(file: Path) -> float:
    return math.pi * float(lambent.load(file).render(spp=256, resolution=(8, 8)).rgb.mean())


def under_square(half: float, height: float) -> float:
    x = half / math.hypot(half, height)
    return 4 * x * math.atan(x)


def under_tube(radius: float, length: float, height: float) -> float:
    """By the midpoint rule over its surface."""
    steps = (np.arange(400) + 0.5) / 400
    x, angle = np.meshgrid((steps - 0.5) * length, steps * 2 * np.pi)
    y, z = radius * np.cos(angle), height + radius * np.sin(angle)
    facing = np.maximum(-y * np.cos(angle) - z * np.sin(angle), 0)
    return float((facing * z / (x * x + y * y + z * z) ** 2).mean() * 2 * np.pi * radius * length)


@pytest.mark.parametrize(
    ("kind", "inputs", "expected"),
    [
        ("DomeLight", "float inputs:exposure = 2", 4 * math.pi),
        ("DistantLight", "float inputs:angle = 0", 1),
        ("DistantLight", "float inputs:angle = 60", math.pi / 4),
        ("DistantLight", "float inputs:angle = 60" + NORMALIZED, 1),
        ("SphereLight", "float inputs:radius = 0.5", math.pi / 16),
        ("SphereLight", "float inputs:radius = 0.25" + NORMALIZED, 1 / 16),
        ("SphereLight", "float inputs:radius = 0" + NORMALIZED, 1 / 16),
        ("SphereLight", "float inputs:shaping:cone:angle = 20", math.pi / 16),
        ("DiskLight", "float inputs:radius = 1", math.pi / 5),
        ("DiskLight", "float inputs:radius = 1" + NORMALIZED, 1 / 5),
        ("RectLight", "", under_square(0.5, 2)),
        (
            "RectLight",
            "float inputs:width = 2\n float inputs:height = 2" + NORMALIZED,
            under_square(1, 2) / 4,
        ),
        ("CylinderLight", "float inputs:length = 2", under_tube(0.5, 2, 2)),
        ("CylinderLight", "float inputs:length = 2" + NORMALIZED, under_tube(0.5, 2, 2) / (2 * math.pi)),
    ],
)
@pytest.mark.filterwarnings("ignore:.*becomes a spot light")
@pytest.mark.parametrize("header", ["metersPerUnit = 1", 'metersPerUnit = 0.01\n upAxis = "Z"'])
def test_lights_follow_usdlux(tmp_path: Path, kind: str, inputs: str, expected: float, header: str) -> None:
    light = f'def {kind} "light" {{ float inputs:intensity = 3\n {inputs}\n {ABOVE} }}'
    assert irradiance(write(tmp_path, FLOOR + light, header)) == pytest.approx(3 * expected, rel=0.01)


def test_instances_carry_lights_whose_area_is_that_in_the_world(tmp_path: Path) -> None:
    prims = f"""def PointInstancer "many" {{
      rel prototypes = </many/lamp>\n int[] protoIndices = [0, 0]\n int64[] invisibleIds = [1]
      point3f[] positions = [(0, 0, 2), (0, 0, 3)]\n float3[] scales = [(2, 2, 2), (1, 1, 1)]
      def DiskLight "lamp" {{ {NORMALIZED} }} }}"""
    assert irradiance(write(tmp_path, FLOOR + prims)) == pytest.approx(1 / 5, rel=0.01)


def test_a_dome_has_plus_z_at_its_centre_and_plus_x_to_the_left(tmp_path: Path) -> None:
    """Each texel is 1 plus its direction."""
    down, across = np.meshgrid((np.arange(128) + 0.5) / 128, (np.arange(256) + 0.5) / 256, indexing="ij")
    polar, longitude = np.pi * down, 2 * np.pi * (0.5 - across)
    ways = [np.sin(polar) * np.sin(longitude), np.cos(polar), np.sin(polar) * np.cos(longitude)]
    image = (1 + np.stack(ways, axis=-1)).astype(np.float32)
    lambent.write_image(tmp_path / "map.exr", image)
    scene = lambent.load(write(tmp_path, 'def DomeLight "sky" { asset inputs:texture:file = @map.exr@ }'))
    for way in [*np.eye(3), *-np.eye(3)]:
        scene.camera.update(position=(0, 0, 0), direction=way.tolist(), up=np.roll(way, 1).tolist(), fov=1)
        assert scene.render(spp=1, resolution=(2, 2)).rgb[0, 0] == pytest.approx(1 + way, abs=0.02)


def test_variants_instances_units_and_the_up_axis(tmp_path: Path) -> None:
    prims = f"""class Xform "model" {{ def Cube "box" {{ }} }}
    def Xform "set" (variants = {{ string place = "low" }} prepend variantSets = "place") {{
      variantSet "place" = {{ "low" {{ {at(0, 0, 0)} }} "high" {{ {at(0, 0, 10)} }} }}
      def "a" (instanceable = true\n references = </model>) {{ }}
      def Xform "b" (instanceable = true\n references = </model>) {{ {at(4, 0, 0)} }}
      def Sphere "guide" {{ double radius = 50\n token purpose = "guide" }} }}"""
    file = write(tmp_path, prims, 'metersPerUnit = 0.5\n upAxis = "Z"')
    low = np.array([[-0.5, -0.5, -0.5], [2.5, 0.5, 0.5]])
    assert lambent.load(file).bounds() == pytest.approx(low)
    assert lambent.load(file, assume={"variant": "high"}).bounds() == pytest.approx(low + np.array([0, 5, 0]))
    with pytest.raises(lambent.Error, match="place=high, place=low"):
        lambent.load(file, assume={"variant": "middle"})


@pytest.mark.parametrize("specifier", ["def", "over", "class"])
def test_prototypes_are_found_however_they_are_hidden(tmp_path: Path, specifier: str) -> None:
    prims = f"""def PointInstancer "many" {{
      rel prototypes = </many/store/box>\n int[] protoIndices = [0]\n point3f[] positions = [(5, 0, 0)]
      {specifier} "store" {{ def Xform "box" {{
        def Cube "shown" {{ }} over Sphere "idea" {{ {at(0, 9, 0)} }}
        class Sphere "kind" {{ {at(0, 0, 9)} }} }} }} }}"""
    assert lambent.load(write(tmp_path, prims)).bounds() == pytest.approx(np.array([[4, -1, -1], [6, 1, 1]]))


def test_subsets_and_holes_leave_a_subdivision_surface_in_its_shape(tmp_path: Path) -> None:
    """A creased torus, of which each part lacks most faces."""
    u, v = np.meshgrid(*[np.arange(6) * np.pi / 3] * 2)
    points = np.stack([(3 + np.cos(v)) * np.cos(u), (3 + np.cos(v)) * np.sin(u), np.sin(v)], -1).reshape(
        -1, 3
    )
    grid = np.arange(36).reshape(6, 6)
    faces = np.stack([np.roll(grid, step, (0, 1)) for step in ((0, 0), (0, -1), (-1, -1), (-1, 0))], -1)
    rays = np.pad(np.random.default_rng(1).uniform(-4, 4, (2000, 2)), ((0, 0), (0, 1)), constant_values=5)

    def distances(more: str) -> np.ndarray:
        prims = f"""def Mesh "ring" {{ point3f[] points = {[tuple(row) for row in points.tolist()]}
          int[] faceVertexCounts = {[4] * 36}\n int[] faceVertexIndices = {faces.ravel().tolist()}
          int[] creaseIndices = [6, 7, 8, 9, 10, 11, 6]\n int[] creaseLengths = [7]
          float[] creaseSharpnesses = [2]\n {more} }}"""
        return lambent.load(write(tmp_path, prims)).cast(rays, (0, 0, -1)).distance

    whole = distances("")
    subsets = (
        f'def GeomSubset "part{i}" {{ token familyName = "materialBind"\n int[] indices = {indices} }}'
        for i, indices in enumerate(([0, 1, 2], [7, 12], [10]))
    )
    assert distances("".join(subsets)) == pytest.approx(whole, abs=1e-4)
    holed = distances("int[] holeIndices = [6]")
    is_through = ~np.isclose(holed, whole, atol=1e-4)
    assert is_through.sum() > 20 and (holed[is_through] > whole[is_through]).all()
    assert (rays[is_through, :2] > 0).all()


def test_a_light_follows_its_connections(tmp_path: Path) -> None:
    light = """def DomeLight "sky" { float inputs:dial = 0.25
      float inputs:intensity.connect = </sky.inputs:dial> }"""
    assert irradiance(write(tmp_path, FLOOR + light)) == pytest.approx(math.pi / 4, rel=0.01)


def test_each_frame_has_its_own_visibility_and_the_chosen_cameras_film(tmp_path: Path) -> None:
    prims = """def Xform "rig" { token visibility.timeSamples = { 1: "inherited", 2: "invisible" }
      def DomeLight "sky" { } }
    def Camera "first" { }
    def Camera "strip" { float horizontalAperture = 320\n float verticalAperture = 1
      float exposure = -2 }"""
    options = ["--camera", "/strip", "--frames", "1:2", "--spp", "1", "--set", "color.view=standard"]
    subprocess.run(
        [PROGRAM, "render", write(tmp_path, prims), *options, "-o", tmp_path / "####.png"], check=True
    )
    lit, dark = (lambent.read_image(tmp_path / f"{frame:04}.png")[..., :3] for frame in (1, 2))
    assert lit.shape == (4, 1280, 3)
    assert lit.mean() == pytest.approx(0.25, abs=0.01)
    assert dark.mean() < 1e-3


@pytest.mark.parametrize(
    ("prim", "message"),
    [
        ('def Points "odd" { point3f[] points = [(nan, 0, 0)] }', "not finite"),
        ('def PointInstancer "odd" { color3f[] primvars:displayColor (interpolation = "vertex") }', "each"),
    ],
)
def test_what_is_left_out_is_named(tmp_path: Path, prim: str, message: str) -> None:
    with pytest.warns(lambent.SceneWarning, match=f"/odd: .*{message}"):
        lambent.load(write(tmp_path, FLOOR + prim))


def test_time_samples_become_keyframes(tmp_path: Path) -> None:
    prims = """def Sphere "ball" { double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 48: (8, 0, 0) }
      uniform token[] xformOpOrder = ["xformOp:translate"] }"""
    scene = lambent.load(write(tmp_path, prims, "metersPerUnit = 1\n timeCodesPerSecond = 48"))
    scene.settings["animation.frame"] = 6
    assert scene.bounds() == pytest.approx(np.array([[1, -1, -1], [3, 1, 1]]), abs=1e-4)


def test_points_curves_and_mixed_polygons_stand_where_they_should(tmp_path: Path) -> None:
    prims = """def Points "dots" { point3f[] points = [(0, 0, 0), (3, 0, 0)]\n float[] widths = [1, 2] }
    def BasisCurves "arc" { int[] curveVertexCounts = [4]\n float[] widths = [0.2]
      point3f[] points = [(5, 0, 0), (6, 0, 4), (7, 0, 4), (8, 0, 0)] }
    def Mesh "mixed" { int[] faceVertexCounts = [4, 3]\n int[] faceVertexIndices = [0, 1, 2, 3, 1, 4, 2]
      point3f[] points = [(10, -1, 2), (11, -1, 2), (11, 1, 2), (10, 1, 2), (12, 0, 2)]
      token subdivisionScheme = "none"\n color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (
        interpolation = "uniform") }"""
    scene = lambent.load(write(tmp_path, prims))
    hits = scene.cast([(x, 0, 9) for x in (0, 3, 6.5, 10.2, 11.5)], (0, 0, -1))
    assert hits.position[:, 2] == pytest.approx([0.5, 1, 3.1, 2, 2], abs=0.02)


@pytest.mark.filterwarnings("ignore:.*the light path expression")
def test_render_variables_become_passes(tmp_path: Path) -> None:
    prims = """def DomeLight "sky" { }
    def RenderSettings "settings" { rel products = </product>\n int2 resolution = (6, 4) }
    def RenderProduct "product" { rel orderedVars = [</matte>, </shine>, </odd>] }
    def RenderVar "matte" { token sourceType = "lpe"\n string sourceName = "C<RD>.*" }
    def RenderVar "shine" { token sourceType = "lpe"\n string sourceName = "lpe:C<RS>.*[LO]" }
    def RenderVar "odd" { string sourceName = "cpuTime" }"""
    with pytest.warns(lambent.SceneWarning, match="/odd: .*cpuTime"):
        scene = lambent.load(write(tmp_path, FLOOR + prims))
    result = scene.render(spp=64)
    assert result["matte"].shape[:2] == (4, 6)
    assert result["matte"][..., :3].mean() == pytest.approx(1, rel=0.02)
    assert not result["shine"][..., :3].any()


def test_a_package_keeps_its_texture_through_python_and_the_program(tmp_path: Path) -> None:
    from pxr import UsdUtils

    texels = (
        np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8).repeat(8, 0).repeat(8, 1)
    )
    lambent.write_image(tmp_path / "map.png", texels, view="standard")
    prims = f"""def Mesh "card" (apiSchemas = ["MaterialBindingAPI"]) {{ {SQUARE}
      texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "faceVarying")
      rel material:binding = </glow> }}
    def Material "glow" {{ token outputs:surface.connect = </glow/surface.outputs:surface>
      def Shader "surface" {{ token info:id = "UsdPreviewSurface"\n token outputs:surface
        color3f inputs:emissiveColor.connect = </glow/map.outputs:rgb> }}
      def Shader "map" {{ token info:id = "UsdUVTexture"\n asset inputs:file = @map.png@
        float4 inputs:scale = (1, 2, 3, 1)\n float3 outputs:rgb }} }}"""
    package, overlay = tmp_path / "card.USDZ", tmp_path / "view.toml"
    UsdUtils.CreateNewUsdzPackage(str(write(tmp_path, prims)), str(tmp_path / "card.usdz"))
    (tmp_path / "card.usdz").rename(package)
    (tmp_path / "map.png").unlink()
    overlay.write_text(
        '[camera]\ntype = "orthographic"\nposition = [0, 0, 1]\n'
        "[film]\nresolution = [16, 16]\n[render]\nspp = 1"
    )
    subprocess.run([PROGRAM, "render", package, overlay], cwd=tmp_path, check=True)
    subprocess.run([PROGRAM, "convert", package, overlay, "-o", tmp_path / "out.toml"], check=True)
    scenes = lambent.load(package, overlay), lambent.load(tmp_path / "out.toml")
    for image in (*(scene.render().rgb for scene in scenes), lambent.read_image(tmp_path / "card.exr")):
        assert image[4::8, 4::8, :3] == pytest.approx(texels[::8, ::8] / 255 * (1, 2, 3), abs=0.02)


def test_the_program_spares_layers_and_images_and_names_a_damaged_file(tmp_path: Path) -> None:
    prims = """def Sphere "ball" (apiSchemas = ["MaterialBindingAPI"]) { rel material:binding = </paint> }
    def Material "paint" { token outputs:surface.connect = </paint/surface.outputs:surface>
      def Shader "surface" { token info:id = "UsdPreviewSurface"\n token outputs:surface
        color3f inputs:diffuseColor.connect = </paint/map.outputs:rgb> }
      def Shader "map" { token info:id = "UsdUVTexture"\n asset inputs:file = @map.png@
        float3 outputs:rgb } }"""
    layer = write(tmp_path, FLOOR + prims)
    lambent.write_image(tmp_path / "map.png", np.ones((2, 4, 3), np.float32))
    (tmp_path / "top.usda").write_text("#usda 1.0\n(\nsubLayers = [@stage.usda@]\n)\n")
    (tmp_path / "link.exr").symlink_to(layer)
    (tmp_path / "bad.usda").write_text("#usda 1.0\ndef {")
    for arguments, message in (
        (["render", "top.usda", "-o", "link.exr"], "the scene reads that file"),
        (["render", "top.usda", "-o", "map.png"], "the scene reads that file"),
        (["info", "bad.usda"], "cannot read 'bad.usda'"),
    ):
        run = subprocess.run([PROGRAM, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 1
        assert message in run.stderr


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the public test files in ../shared/corpus")
def test_the_corpus_renders() -> None:
    files = [file for file in sorted(CORPUS.rglob("*.usd*")) if file.parent.name != "materials"]
    assert files
    for file in files:
        with warnings.catch_warnings(action="ignore", category=lambent.SceneWarning):
            result = lambent.load(file).render(spp=1, resolution=(32, 24), passes=["object_id"])
        if file.name != "mtl.usda":
            assert np.isfinite(result.rgb).all() and result.rgb.any() and result["object_id"].any(), file
