import ast
import gc
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import lambent
from lambent import _core, ibl, lpe


def test_arrays_are_the_renders_own_memory(furnace, tmp_path):
    result = furnace.render(passes=["depth"], half=False)
    assert not result.image.flags.owndata
    result["depth"][0, 0] = 7
    result.save(tmp_path / "a.exr")
    assert lambent.read_render(tmp_path / "a.exr")["depth"][0, 0] == 7
    depth = result["depth"]
    del result
    gc.collect()
    furnace.render(passes=["depth"])
    assert depth[0, 0] == 7


def test_masks_and_relighting(furnace):
    result = furnace.render(passes=["object_id", "lightgroups"])
    assert result.mask("ball")[8, 8] and not result.mask("ball")[0, 0]
    assert result.relight({"light_*": (2, 1, 0)}).rgb[0, 0] == pytest.approx([2, 1, 0])


def test_ctrl_c_stops_a_render_that_lets_other_threads_run(furnace):
    expected = furnace.render().image
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        furnace.render(time=60)
    assert time.monotonic() - start < 20
    assert np.array_equal(furnace.render().image, expected)


def test_a_checkpoint_goes_on_to_the_pixels_of_an_unbroken_render(furnace, tmp_path):
    furnace.render(spp=4, checkpoint=tmp_path / "work.lcp")
    saved = (tmp_path / "work.lcp").read_bytes()
    assert np.array_equal(furnace.render(checkpoint=tmp_path / "work.lcp").image, furnace.render().image)
    assert (tmp_path / "work.lcp").read_bytes() != saved


def test_progress_rises_to_one(furnace):
    shares = []
    furnace.render(time=0.35, progress=shares.append)
    assert len(shares) > 1 and shares == sorted(shares) and shares[0] < shares[-1] == 1


def test_jupyter_gets_the_picture(furnace, tmp_path):
    result = furnace.render()
    assert result.picture()[8, 8, 0] == pytest.approx(188, abs=2)  # sRGB of 0.5.
    (tmp_path / "shown.png").write_bytes(result._repr_png_())
    assert lambent.read_image(tmp_path / "shown.png") == pytest.approx(result.image, abs=0.01)


def test_tone_mapping_and_comparing():
    assert lambent.tonemap(np.full((2, 3), 0.25), exposure=1).tolist() == [[[188] * 3] * 3] * 2
    assert lambent.compare(np.full((4, 4), 0.2), np.full((4, 4), 0.1)).relative_mse == pytest.approx(0.5)


def test_bloom_spreads_light_and_keeps_its_sum():
    image = np.zeros((32, 32))
    image[16, 16] = 100
    glowing = lambent.bloom(image, 0.5, radius=0.2)[..., 0]
    assert glowing[16, 18] > 0 and glowing.sum() == pytest.approx(100, rel=1e-3)


def test_effects_are_added_changed_simulated_and_drawn(furnace):
    plain = furnace.render().rgb
    furnace.settings["effects.lead_in"] = 1
    sparks = furnace.effects.add("sparks", type="particles", position=(0, 0, 2), rate=10, life=100)
    sparks.update(rate=50, glow=20)
    assert sparks.rate == 50
    assert furnace.simulate(0, 24)[-1].particles == pytest.approx(100, abs=3)
    assert furnace.render().rgb.sum() > plain.sum() + 1
    sparks.remove()
    assert np.array_equal(furnace.render().rgb, plain)


def test_maps_keep_their_light(tmp_path):
    sky = np.full((16, 32, 3), 2.0)
    lights = ibl.extract(sky, 8)
    assert lights.irradiance.sum(0) == pytest.approx([8 * np.pi] * 3, rel=1e-3)
    assert ibl.convolve(sky, width=8) == pytest.approx(2, rel=1e-3)
    assert ibl.convolve(sky, 0.5, width=8) == pytest.approx(2, rel=1e-3)
    assert ibl.harmonics(sky)[0] == pytest.approx([2 * (4 * np.pi) ** 0.5] * 3, rel=1e-3)
    ibl.write(tmp_path / "cross.exr", sky, "cross")
    assert ibl.resize(ibl.read(tmp_path / "cross.exr"), 4) == pytest.approx(np.full((2, 4, 3), 2), rel=1e-3)
    lambent.Scene().lights.add("sky", type="environment", lights=lights.to_list())
    with pytest.raises(lambent.Error, match="median-cut"):
        ibl.extract(sky, 8, "median")


def test_expressions():
    assert lpe.matches("C<RD>L", "C RD La") and not lpe.matches("C<RD>L", "C RS La")
    assert "diffuse" in lpe.explain("C<RD>L")
    assert "diffuse_direct" in lpe.built_in("diffuse_direct")
    with pytest.raises(lambent.Error):
        lpe.explain("C<RD")


def test_the_stub_names_what_the_module_has():
    def declared(node):
        return {item.name: item for item in node.body if isinstance(item, ast.FunctionDef | ast.ClassDef)}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = declared(ast.parse(Path(lambent.__file__).with_name("_core.pyi").read_text()))
    assert public(stub) == public(vars(_core)) - {"version"}
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert public(declared(node)) == public(vars(getattr(_core, name)))


def test_slips_lose_no_work(furnace, tmp_path):
    furnace.render().save(tmp_path / "a.exr")
    with pytest.raises(lambent.Error, match="read from it"):
        lambent.read_render(tmp_path / "a.exr").save(tmp_path / "a.exr")
    numbered = furnace.objects.add("1", shape="cube")
    numbered.remove()
    with pytest.raises(KeyError):
        numbered.remove()
    assert list(furnace.objects) == ["ball"]
    with pytest.raises(lambent.Error, match="is rendering"):
        furnace.render(time=30, progress=lambda _: furnace.render())


def test_bytes_are_srgb_and_other_integers_are_refused(furnace):
    assert lambent.tonemap(np.full((1, 1), 128, np.uint8)).tolist() == [[[128] * 3]]
    with pytest.raises(TypeError, match="no known white"):
        furnace.lights["sky"].pixels = np.ones((2, 4), np.uint16)


def test_none_stands_for_no_file(furnace):
    assert np.array_equal(furnace.render(env=None, checkpoint=None).image, furnace.render().image)


@pytest.mark.parametrize("spp", [3, 4, 12, 16])
def test_the_lessons_that_a_last_iteration_skips_change_no_pixel(furnace, tmp_path, spp):
    furnace.objects.add("floor", shape="rectangle", scale=3, position=(0, 0, -1))
    options = {"resolution": (128, 128), "spp": spp}
    kept = furnace.render(checkpoint=tmp_path / "work.lcp", **options)
    assert np.array_equal(furnace.render(**options).image, kept.image)
    options["spp"] += 1
    longer = furnace.render(checkpoint=tmp_path / "work.lcp", **options)
    assert np.array_equal(furnace.render(**options).image, longer.image)
