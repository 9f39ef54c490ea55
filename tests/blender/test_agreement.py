"""Each scene is rendered by Lambent and by Cycles."""

import bpy
import numpy as np
import pytest
from conftest import BLUE, RED, Stage, assert_blocks_agree, stack

# The two engines filter differently, so edges must be a small part of an image.
PATCHES = np.random.default_rng(1).uniform(0.1, 0.9, (4, 4, 4)).repeat(48, 0).repeat(48, 1)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("POINT", {"shadow_soft_size": 0, "color": (1, 0.6, 0.3)}),
        ("POINT", {"shadow_soft_size": 0.5}),
        ("SPOT", {"shadow_soft_size": 0, "spot_size": 1.6, "spot_blend": 0.2}),
        ("SUN", {"angle": 0.2}),
        ("AREA", {"shape": "RECTANGLE", "size": 3, "size_y": 0.5}),
        ("AREA", {"shape": "ELLIPSE", "size": 1, "size_y": 2}),
    ],
)
def test_lights(stage: Stage, kind: str, settings: dict) -> None:
    stage.lamp(kind, **settings).scale = (1.5, 1.5, 1) if kind == "SPOT" else (1.5, 1, 1)
    stage.ball(stage.material(Base_Color=RED, Roughness=0.4))
    stage.agrees()


def test_a_large_lamp_lights_what_lies_within_it(stage: Stage) -> None:
    stage.lamp("POINT", (0, 0, 0.5), shadow_soft_size=1, energy=50)
    red = stage.render()["Combined.R"]
    assert red[24:32, 28:36].min() > red[44:].max() > 0


def test_nodes_that_ask_about_the_side_the_object_and_the_angle(stage: Stage) -> None:
    def one_sided():
        glow, clay = stage.node("Emission", Strength=2), stage.node("BsdfDiffuse", Color=BLUE)
        side = stage.node("NewGeometry").outputs["Backfacing"]
        return stage.node("MixShader", Fac=side, Shader=glow, Shader_001=clay)

    def pane():
        clear, mirror = stage.node("BsdfTransparent"), stage.node("BsdfAnisotropic", Roughness=0)
        return stage.node("MixShader", Fac=stage.node("Fresnel"), Shader=clear, Shader_001=mirror)

    def own_color():
        image = stage.node("TexImage", image=stage.image(PATCHES, "alpha.png"))
        image.image.alpha_mode, color = "NONE", stage.node("ObjectInfo").outputs["Color"]
        return stage.node("BsdfPrincipled", Base_Color=color, Alpha=image.outputs["Alpha"])

    stage.sky(strength=0.5)
    shared, sided = stage.material(own_color), stage.material(one_sided)
    stage.ball(shared, -1, 0.7).color, stage.ball(shared, 1, 0.7).color = RED, BLUE
    for x, turn in ((-1.2, 0), (1.2, np.pi)):
        stage.shape("plane", sided, location=(x, -1.5, 0.5), rotation=(turn, 0, 0), size=1)
    glass = stage.shape("plane", stage.material(pane), location=(0, 3, 1), size=4)
    glass.visible_shadow = glass.visible_diffuse = False  # From behind, the Fresnel node reflects totally.
    stage.agrees()


def test_a_bake_follows_its_image_file(stage: Stage) -> None:
    stage.sky()
    image = stage.image(np.ones((4, 4, 3)) * RED[:3], "paint.png")
    stage.floor.data.materials[0] = stage.material(
        lambda: stage.node("Emission", Color=stage.node("Gamma", Color=stage.node("TexImage", image=image)))
    )
    assert stack(stage.render(), "Combined")[30, 30].argmax() == 0
    stage.image(np.ones((4, 4, 3)) * BLUE[:3], "paint.png")
    assert stack(stage.render(), "Combined")[30, 30].argmax() == 2


def test_a_lamp_shows_in_a_mirror_and_hides_nothing(stage: Stage) -> None:
    stage.sky()
    stage.lamp("AREA", (0, 3, 2.5), (-0.9, 0, 0), size=3, energy=20)
    stage.floor.data.materials[0] = stage.material(Metallic=1, Roughness=0.05)
    stage.agrees()


def hdri(stage: Stage):
    pixels = PATCHES[..., :3].repeat(2, 1).copy()
    pixels[144:162, 60:84] = 40, 30, 20
    turn = stage.node("Mapping", Vector=stage.node("TexCoord"), Rotation=(0.2, 0, 1))
    return stage.node("TexEnvironment", image=stage.image(pixels, "map.exr"), Vector=turn)


@pytest.mark.parametrize("world", ["hdri", "tinted", "sky"])
def test_worlds(stage: Stage, world: str) -> None:
    colors = {
        "hdri": lambda: hdri(stage),
        "tinted": lambda: stage.node("HueSaturation", Hue=0.7, Color=hdri(stage)),
        "sky": lambda: stage.node("TexSky", sun_elevation=0.6, sun_rotation=2),
    }
    stage.sky(colors[world], 0.3)
    if world == "sky":
        stage.scene.lambent.property_unset("bake_size")  # The horizon's sharp edge needs the default.
    stage.camera.rotation_euler.x = 1.3
    stage.ball(stage.material(Base_Color=BLUE))
    stage.agrees()


def test_textured_principled_materials(stage: Stage, capfd: pytest.CaptureFixture[str]) -> None:
    def painted():
        place = stage.node("Mapping", Vector=stage.node("UVMap"), Rotation=(0, 0, 0.5), Scale=(2, 3, 1))
        color = stage.node("TexImage", image=stage.image(PATCHES[..., :3], "color.png"), Vector=place)
        data = stage.node("TexImage", image=stage.image(PATCHES[::-1], is_data=True))
        data.image.alpha_mode = "CHANNEL_PACKED"
        tinted = stage.node(
            "Mix", data_type="RGBA", blend_type="MULTIPLY", A_Color=color, B_Color=(1, 0.7, 0.4, 1)
        )
        return stage.node(
            "BsdfPrincipled",
            Base_Color=tinted,
            Roughness=stage.node("Invert", Color=stage.node("SeparateColor", Color=data).outputs["Green"]),
            Metallic=stage.node("Math", operation="MULTIPLY", Value=data.outputs["Alpha"], Value_001=0.5),
        )

    stage.sky(strength=0.3)
    stage.lamp("AREA", (3, 0, 3), (0, 0.8, 0), size=2)
    stage.ball(stage.material(painted))
    stage.floor.data.materials[0] = bpy.context.object.data.materials[0]
    stage.agrees()
    assert "baked" not in capfd.readouterr().out


def leave_normals_alone(stage: Stage, material) -> None:
    """Each engine has its own remedy for normals that face away."""
    material.cycles.use_bump_map_correction = False
    stage.scene.lambent.more = "render.correct_normals = false"


def test_normal_maps(stage: Stage) -> None:
    slopes = stage.image(0.5 + (PATCHES[..., :3] - 0.5) * (0.4, 0.4, 0) + (0, 0, 0.48), is_data=True)
    slopes.pack()
    material = stage.floor.data.materials[0] = stage.material(
        lambda: stage.node(
            "BsdfPrincipled", Normal=stage.node("NormalMap", Color=stage.node("TexImage", image=slopes))
        )
    )
    leave_normals_alone(stage, material)
    stage.sky(strength=0.3)
    stage.lamp("AREA", (3, 0, 3), (0, 0.8, 0), size=2)
    stage.ball(material)
    stage.agrees()


@pytest.mark.parametrize(
    "inputs",
    [
        {"Metallic": 1, "Roughness": 0.3},
        {"Specular_IOR_Level": 1, "Roughness": 0.2, "Specular_Tint": BLUE},
        {"Coat_Weight": 1, "Coat_Tint": (1, 0.8, 0.6, 1)},
        {"Sheen_Weight": 0.6},
        {"Transmission_Weight": 1, "Roughness": 0},
        {"Transmission_Weight": 1, "Roughness": 0.3},
        {"Subsurface_Weight": 1, "Subsurface_Scale": 0.3, "subsurface_method": "BURLEY"},
        {"Alpha": 0.4, "Emission_Color": BLUE, "Emission_Strength": 2},
    ],
    ids=str,
)
def test_layers(stage: Stage, inputs: dict) -> None:
    stage.sky()
    stage.ball(stage.material(Base_Color=(0.8, 0.5, 0.3, 1), **inputs), radius=1.3)
    stage.agrees()


def test_glass_mixes_groups_and_volumes(stage: Stage) -> None:
    def grouped():
        outer, stage.nodes = stage.nodes, bpy.data.node_groups.new("Group", "ShaderNodeTree")
        stage.nodes.interface.new_socket("Tint", socket_type="NodeSocketColor")
        stage.nodes.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketShader")
        tint, end = (stage.nodes.nodes.new(f"NodeGroup{side}") for side in ("Input", "Output"))
        muted = stage.node("Invert", mute=True, Color=tint)
        parts = stage.node("BsdfDiffuse", Color=muted), stage.node("BsdfAnisotropic", Roughness=0.2)
        stage.feed(end.inputs[0], stage.node("MixShader", Fac=0.3, Shader=parts[0], Shader_001=parts[1]))
        inner, stage.nodes = stage.nodes, outer
        group = stage.node("Group", node_tree=inner)
        group.inputs[0].default_value = RED
        return group

    stage.sky()
    stage.ball(stage.material("BsdfGlass", Color=(0.7, 0.9, 1, 1)), -1.6, 0.8)
    stage.ball(stage.material(grouped), 0, 0.8)
    stage.ball(stage.material("VolumePrincipled", "Volume", Color=BLUE, Density=2), 1.6, 0.8)
    stage.agrees()


def test_other_nodes_are_baked_and_the_user_is_told(stage: Stage, capfd: pytest.CaptureFixture[str]) -> None:
    def ramped(source):
        ramp = stage.node("ValToRGB", Fac=source)
        for stop, place, color in zip(ramp.color_ramp.elements, (0.4, 0.6), (RED, BLUE), strict=True):
            stop.position, stop.color = place, color
        return ramp

    def marbled():
        noise = stage.node("TexNoise", Scale=2, Detail=0)
        bumps = stage.node("Bump", Height=noise, Distance=0.2)
        return stage.node("BsdfDiffuse", Color=ramped(noise), Normal=bumps)

    picture = stage.image(PATCHES[..., :3], "color.png")
    stage.lamp("SUN")
    stage.ball(stage.material(marbled), radius=1.3).data.materials[0].name = "Marble"
    leave_normals_alone(stage, bpy.data.materials["Marble"])
    stage.floor.data.materials[0] = stage.material(
        lambda: stage.node("BsdfDiffuse", Color=ramped(stage.node("TexImage", image=picture)))
    )
    counts = len(bpy.data.images), len(bpy.data.objects)
    stage.agrees()
    assert "material 'Marble': baked to textures: color, normal" in "".join(capfd.readouterr())
    assert (len(bpy.data.images) - 1, len(bpy.data.objects)) == counts  # But for the render's own.


def test_modifiers_instances_slots_and_text(stage: Stage) -> None:
    stage.sky()
    head = stage.shape("monkey", stage.material(Base_Color=RED), location=(-1.5, 0, 1))
    head.modifiers.new("", "SUBSURF").levels = 0
    head.data.materials.append(stage.material(Base_Color=BLUE))
    head.data.polygons.foreach_set("material_index", [face.center.x > 0 for face in head.data.polygons])
    stage.add(head.data, (1.5, 2, 1)).scale.x = -1
    hidden = stage.shape("cube", None, size=5)
    hidden.hide_render = True
    spots = stage.shape("circle", None, vertices=7, location=(1, -1, 0.3))
    spots.instance_type = "VERTS"
    stage.shape("ico_sphere", head.data.materials[1], radius=0.3).parent = spots
    collection = bpy.data.collections.new("Far")
    collection.objects.link(head)
    copy = stage.add(None, (0, 3, 0))
    copy.instance_type, copy.instance_collection = "COLLECTION", collection
    text = stage.add(bpy.data.curves.new("Text", "FONT"), (-2, -2, 0.1))
    text.data.body = "HHH"
    text.data.materials.append(stage.material("Emission", Strength=3))
    stage.agrees()


@pytest.mark.parametrize("kind", ["curves", "particles"])
def test_hair(stage: Stage, kind: str) -> None:
    stage.sky()
    brown = stage.material("BsdfDiffuse", Color=(0.2, 0.1, 0.05, 1))
    if kind == "particles":
        scalp = stage.ball(brown, radius=0.4)
        scalp.modifiers.new("", "PARTICLE_SYSTEM")
        hair = scalp.particle_systems[0].settings
        hair.type, hair.count, hair.hair_length, hair.radius_scale = "HAIR", 150, 1.5, 0.05
    else:
        curves = bpy.data.hair_curves.new("Hair")
        curves.add_curves([4] * 60)
        roots = np.random.default_rng(2).uniform(-1.5, 1.5, (60, 1, 3)) * (1, 1, 0)
        points = roots + np.array([(0, 0, 0), (0, 0, 0.6), (0.2, 0, 1.2), (0.6, 0, 1.6)])
        curves.attributes["position"].data.foreach_set("vector", points.ravel())
        curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.02] * 240)
        curves.materials.append(brown)
        stage.add(curves)
    stage.scene.cycles_curves.shape = "THICK"
    stage.agrees()


@pytest.mark.parametrize(
    "settings",
    [
        {"lens": 30, "shift_x": 0.1, "shift_y": -0.1, "sensor_fit": "VERTICAL"},
        {"type": "ORTHO", "ortho_scale": 7, "shift_y": 0.1},
        {"type": "PANO", "panorama_type": "EQUIRECTANGULAR"},
        {"pixel_aspect_x": 2, "shift_x": 0.1, "shift_y": 0.05},
        {"use_dof": True, "focus_distance": 1, "aperture_fstop": 0.2},
    ],
    ids=str,
)
def test_cameras(stage: Stage, settings: dict) -> None:
    for name, value in settings.items():
        owners = stage.camera.data, stage.camera.data.dof, stage.scene.render
        setattr(next(one for one in owners if hasattr(one, name)), name, value)
    stage.sky(lambda: BLUE)
    stage.ball(stage.material("Emission", Color=RED), 1, 1.3)
    stage.agrees()


def test_motion_blur_of_objects_and_of_their_vertices(stage: Stage) -> None:
    stage.sky()
    black = stage.material("BsdfDiffuse", Color=(0.02, 0.02, 0.02, 1))
    mover, morph = stage.ball(black, radius=0.6), stage.shape("cube", black, location=(0, -2, 1), size=0.8)
    morph.shape_key_add()
    key = morph.shape_key_add()
    for point in key.data:
        point.co.x += 4
    for frame, share in ((0, 0), (2, 1)):
        mover.location.x, key.value = 4 - 8 * share, share
        mover.keyframe_insert("location", frame=frame)
        key.keyframe_insert("value", frame=frame)
    morph.location.x, stage.scene.render.use_motion_blur = -2, True
    stage.agrees()


@pytest.mark.parametrize("is_transparent", [True, False])
def test_holdouts_and_shadow_catchers(stage: Stage, is_transparent: bool) -> None:
    """Over the sky. The ball is black, as Lambent adds bounce light where Cycles only lifts the shadow."""
    stage.sky(strength=0.3)
    stage.lamp("SUN")
    stage.ball(stage.material("BsdfDiffuse", Color=(0, 0, 0, 1)), -1)
    stage.floor.is_shadow_catcher = True
    stage.scene.render.film_transparent = is_transparent
    if is_transparent:
        hole = stage.shape("cube", None, location=(-0.6, -3, 2.5), size=0.4)
        hole.is_holdout, hole.visible_shadow, hole.visible_diffuse = True, False, False
    ours = stage.render()
    stage.scene.render.film_transparent = True  # Or Cycles gives the ball a dark fringe.
    both = ours, stage.render("CYCLES")
    assert_blocks_agree(*(stack(one, "Combined") + 0.3 * (1 - stack(one, "Combined", "A")) for one in both))
    assert ours["Combined.A"].min() == (0 if is_transparent else 1)


def test_light_links_and_ray_visibility(stage: Stage) -> None:
    stage.sky(strength=0.1)
    lit, unseen = stage.ball(stage.material(), -1.2), stage.ball(stage.material(), 1.2)
    unseen.visible_camera = False
    stage.lamp("SUN", color=(0.2, 0.2, 1))
    linked = stage.lamp("AREA").light_linking.receiver_collection = bpy.data.collections.new("Lit")
    linked.objects.link(lit)
    stage.agrees()
