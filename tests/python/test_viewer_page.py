"""Drives each control in Chromium, and checks the pixels on the page's canvases."""

import shutil

import numpy as np
import pytest

import lambent

playwright = pytest.importorskip("playwright.sync_api", reason="it needs Playwright, which .ci/run installs")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="it needs Chromium, which .ci/run installs")
expect = playwright.expect
expect.set_options(timeout=60_000)

MIDDLE, SKY, BULB = (32, 48), (60, 4), (13, 16)


def srgb(*linear):
    return pytest.approx([255 * (1.055 * c ** (1 / 2.4) - 0.055) if c else 0 for c in linear], abs=6)


class Page:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def pixels(self, canvas="#picture"):
        expect(self["body"]).to_have_attribute("aria-busy", "false")
        read = "c => [c.height, c.width, ...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"
        height, width, *values = self[canvas].evaluate(f"c => ({read})(c).join()").split(",")
        return np.array(values, int).reshape(int(height), int(width), 4)[..., :3]

    def open(self, address, denoise=False):
        self.page.goto(address)
        self.pixels()
        self["#denoise"].set_checked(denoise)
        return self.pixels()

    def place(self, row, column):
        box = self["#picture"].bounding_box()
        return box["x"] + box["width"] * (column + 0.5) / 96, box["y"] + box["height"] * (row + 0.5) / 64

    def drag(self, start, end, button="left"):
        self.page.mouse.move(*self.place(*start))
        self.page.mouse.down(button=button)
        self.page.mouse.move(*self.place(*end), steps=3)
        self.page.mouse.up(button=button)

    def save(self, label, folder):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label, exact=True).click()
        download.value.save_as(folder / download.value.suggested_filename)
        return folder / download.value.suggested_filename


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def ui(browser, view):
    with browser.new_context(viewport={"width": 900, "height": 760}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "request",
            lambda request: request.url.startswith(("http://127.0.0.1:", "blob:")) or errors.append(request),
        )
        yield Page(page)
    assert not errors


def ball(pixels):
    """The middle of what the red light reaches, as row and column, and its area."""
    rows, columns = np.nonzero(pixels[..., 0] > 60)
    return rows.mean(), columns.mean(), len(rows)


def test_the_camera_orbits_pans_zooms_and_aims(ui, view, scene_file):
    first = ui.open(view(scene_file))
    assert first[MIDDLE] == srgb(0.5, 0, 0.125) and first[SKY] == srgb(0, 0, 0.25)
    ui.drag(MIDDLE, (32, 68), "right")
    assert ball(ui.pixels())[:2] == pytest.approx((31.5, 50 + 17.5), abs=3)
    ui["#home"].click()
    assert np.array_equal(ui.pixels(), first)
    ui.page.mouse.move(*ui.place(*MIDDLE))
    ui.page.mouse.wheel(0, -300)
    expect(ui["#home"]).to_be_enabled()
    assert ball(ui.pixels())[2] > 1.5 * ball(first)[2]
    ui["#home"].click()
    ui.pixels()
    ui.drag(MIDDLE, (32, 90))  # A quarter turn about the ball's lit front, which then faces right.
    turned = ui.pixels()[32, :, 0]
    assert turned[47] > 1.5 * turned[32] > 0 and not turned[54:].any()
    ui["#home"].click()
    ui.pixels()
    ui.page.mouse.dblclick(*ui.place(*BULB))
    expect(ui["#home"]).to_be_enabled()
    assert ui.pixels()[MIDDLE] == srgb(0, 0.5, 0)


def test_the_scenes_other_camera_can_be_chosen(ui, view, scene_file):
    aside = "[cameras.aside]\nposition = [-1.2, 0.7, 5]\nlook_at = [-1.2, 0.7, 0]\n"
    scene_file.write_text(scene_file.read_text().replace("[camera]", "[cameras.front]") + aside)
    assert ui.open(view(scene_file))[MIDDLE] == srgb(0.5, 0, 0.125)
    ui["#camera"].select_option(index=1)
    assert ui.pixels()[MIDDLE] == srgb(0, 0.5, 0)


def test_the_look_and_the_mixer_need_no_new_render(ui, view, scene_file):
    address = view(scene_file)
    first = ui.open(address)

    def take():
        return ui.page.request.get(address + "state?after=0").json()["take"]

    before = take()
    ui["#exposure"].fill("-1")
    assert ui.pixels()[MIDDLE] == srgb(0.25, 0, 0.0625)
    ui["#exposure"].fill("0")
    ui["#view"].select_option("aces")
    assert ui.pixels()[SKY] == pytest.approx(lambent.tonemap([[[0, 0, 0.25]]], view="aces")[0, 0], abs=1)
    ui["#view"].select_option("standard")
    ui.page.get_by_title("Gain of key").fill("-2")
    assert ui.pixels()[MIDDLE] == srgb(0.125, 0, 0.125)
    ui.page.get_by_title("Colour of sky").fill("#ffff00")
    assert ui.pixels()[SKY] == srgb(0, 0, 0)
    ui.page.get_by_title("Mute glow").click()
    assert first[BULB] == srgb(0, 0.5, 0) and ui.pixels()[BULB] == srgb(0, 0, 0)
    ui.page.get_by_title("Solo glow").click()
    noisy = ui.pixels()
    assert noisy[BULB] == srgb(0, 0.5, 0) and noisy[MIDDLE][0] == 0
    ui["#denoise"].check()
    lit_by_bulb = np.s_[22:30, 36:42, 1]
    roughness = [np.abs(np.diff(picture[lit_by_bulb], 2, 0)).mean() for picture in (ui.pixels(), noisy)]
    assert roughness[0] < roughness[1]
    expect(ui["#status"]).to_contain_text("denoised")
    assert take() == before


def test_a_light_named_in_markup_shows_as_text(ui, view, scene_file):
    text = scene_file.read_text().replace("[lights.key]", '[lights."<b>x</b>"]')
    scene_file.write_text(text)
    ui.open(view(scene_file))
    expect(ui.page.get_by_title("Gain of _b_x__b_")).to_be_visible()  # The name of its pass.
    scene_file.write_text(text.replace("intensity", "shine"))
    expect(ui["#error"]).to_contain_text("the directional light '<b>x</b>' has no key")
    assert ui["b:text-is('x')"].count() == 0


def test_expressions_passes_and_picking(ui, view, scene_file):
    ui.open(view(scene_file))
    ui.page.mouse.click(*ui.place(*MIDDLE))
    expect(ui["#pixel"]).to_contain_text("object<img src=x>materialclay")
    expect(ui["#pixel"]).to_contain_text("depth4.4")
    assert ui["img"].count() == 0
    ui["#dialect"].select_option("osl")
    ui["#expression"].fill("C<RD><L.'key'>")
    expect(ui["#explanation"]).to_contain_text("diffuse")
    selected = ui.pixels()
    assert selected[MIDDLE] == srgb(0.5, 0, 0) and selected[SKY] == srgb(0, 0, 0)
    ui["#expression"].fill("C<RD")
    expect(ui["#explanation.wrong"]).to_contain_text("^")
    assert np.array_equal(ui.pixels(), selected)
    ui["#pass"].select_option("albedo")
    assert ui.pixels()[MIDDLE] == srgb(0.5, 0.5, 0.5)
    ui["#show-grid"].click()
    assert ui.pixels("#grid button:text-is('light_sky') canvas")[MIDDLE] == srgb(0, 0, 0.125)
    ui["#grid button:text-is('normal')"].click()
    assert ui.pixels()[MIDDLE] == pytest.approx([128, 128, 255], abs=8)
    ui["#show-grid"].click()
    expect(ui["#grid"]).to_be_visible()
    ui["#show-picture"].click()
    expect(ui["#grid"]).to_be_hidden()


def test_environments_integrators_and_the_timeline(ui, view, scene_file):
    sky = np.zeros((16, 32, 3))
    sky[:, 8:24, 1] = 0.5  # Green ahead of the camera, and black behind it.
    lambent.ibl.write(scene_file.with_name("half.exr"), sky)
    first = ui.open(view(scene_file))
    ui["#time"].fill("12")
    assert ball(ui.pixels())[1] == pytest.approx(47.5 + 1.2 / 5 * 48 / np.tan(np.radians(20)), abs=2)
    ui["#time"].fill("0")
    ui["#play"].click()
    expect(ui["#time"]).not_to_have_value("0")
    ui["#play"].click()
    ui["#time"].fill("0")
    assert np.array_equal(ui.pixels(), first)

    ui["#integrator"].select_option("gather")
    previewed = ui.pixels()
    ui["#preset"].select_option("final")
    assert previewed[MIDDLE] == srgb(0.5, 0, 0.125) and ui.pixels()[MIDDLE] == srgb(0.5, 0, 0.125)
    ui["#integrator"].select_option("whitted")
    assert not np.array_equal(ui.pixels(), first)
    ui["#samples"].fill("2")
    ui["#samples"].press("Enter")
    expect(ui["#status"]).to_contain_text("2 samples")

    ui["#map"].select_option(label="half.exr")
    assert ui.pixels()[SKY] == srgb(0, 0.5, 0)
    ui["#strength"].fill("-1")
    assert ui.pixels()[SKY] == srgb(0, 0.25, 0)
    ui["#rotation"].fill("90")  # The green half now lies to the left.
    turned = ui.pixels()
    assert turned[SKY] == srgb(0, 0.25, 0) and turned[60, 91] == srgb(0, 0, 0)
    expect(ui["#map-view"]).to_be_visible()
    with ui.page.expect_response("**/lights?count=4"):
        ui["#count"].select_option("4")
    ui["#use-lights"].check()
    assert not np.array_equal(ui.pixels(), turned)
    for canvas in ("#map-picture", "#map-lights"):
        shown = ui.pixels(canvas)
        assert shown[:, 20:236].any() and not shown[:, 276:492].any()


def test_effects_follow_the_timeline_and_hide_behind_objects(ui, view, scene_file):
    effect = (
        'type = "particles"\nposition = [0, -0.2, -1]\ncone = 0\nsize = 0.2\nglow = 5\nglow_color = [0, 1, 0]'
    )
    scene_file.write_text(f"{scene_file.read_text()}\n[[effects]]\n{effect}")
    above = (10, 48)
    assert ui.open(view(scene_file))[above] == srgb(0, 0, 0.25)
    ui["#time"].fill("2")
    assert ui.pixels()[MIDDLE][1] < 30
    ui["#time"].fill("36")
    assert ui.pixels()[above][1] > 200
    unbloomed = ui.pixels()
    ui["#bloom"].fill("0.5")
    assert ui.pixels()[10, 56:64, 1].sum() > unbloomed[10, 56:64, 1].sum()


def test_saving_the_scene_reloads_it_and_an_error_keeps_the_picture(ui, view, scene_file):
    first, text = ui.open(view(scene_file)), scene_file.read_text()
    scene_file.write_text(text.replace("color = 0.5", "colour = 0.5"))
    expect(ui["#error"]).to_contain_text("stage.toml:20: ")
    assert np.array_equal(ui.pixels(), first)
    scene_file.write_text(text.replace("color = 0.5", "color = 0.25"))
    expect(ui["#error"]).to_be_hidden()
    assert ui.pixels()[MIDDLE] == srgb(0.25, 0, 0.0625)


def test_render_reproduces_what_is_saved_and_the_exr_opens_again(ui, view, scene_file, tmp_path):
    lambent.ibl.write(tmp_path / "grey.exr", np.full((8, 16, 3), 0.2))
    ui.open(view(scene_file, "--spp", "64"))
    ui["#map"].select_option(label="grey.exr")
    ui.drag(MIDDLE, (36, 56))
    ui["#time"].fill("3")
    ui["#exposure"].fill("0.5")
    for group in ("key", "glow", "environment"):
        ui.page.get_by_title(f"Gain of {group}").fill("-1")
    shown = ui.pixels()
    png, exr, overlay = (ui.save(label, tmp_path) for label in ("PNG", "EXR", "Overlay"))
    assert np.abs(lambent.tonemap(lambent.read_image(png)) - shown).max() <= 1
    again = lambent.load(scene_file, overlay).render()
    assert again.samples_per_pixel == 64
    assert (
        np.abs(again.picture() - shown).mean() < 0.5
    )  # Other gains choose other lights, and so other noise.
    assert lambent.compare(again.image, lambent.read_render(exr).image).relative_mse < 1e-3

    assert np.abs(ui.open(view(exr)) - shown).max() <= 1
    expect(ui["#expression"]).to_be_hidden()
    ui.page.get_by_title("Solo environment").click()
    assert ui.pixels()[SKY] == srgb(*[0.1 * 2**0.5] * 3) and np.ptp(ui.pixels(), axis=-1).max() <= 1
