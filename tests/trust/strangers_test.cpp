// Scenes that are wrong, or that mean harm, through the real program.

#include <nlohmann/json.hpp>
#include <set>

#include "base/files.h"
#include "cli/program.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;

class Stranger : public Program {
 protected:
  // On one thread, since the stacks of many would count against the cap.
  std::string capped_refusal(Arguments command) const {
    command.emplace_back("--threads=1");
    Process process(folder.path(), command);
    process.cap();
    const Outcome outcome = process.finish();
    EXPECT_EQ(outcome.status, 1) << ::testing::PrintToString(command) << '\n' << outcome.err;
    return outcome.err;
  }

  std::string refusal_of(const std::string& name, const std::string& text) const {
    folder.write(name, text);
    return capped_refusal({"render", name, "--resolution", "4x4", "--spp", "1", "-o", "out.exr"});
  }

  void expect_refusal(const std::string& name, const std::string& text, const char* cause) const {
    EXPECT_THAT(refusal_of(name, text), AllOf(HasSubstr(name), HasSubstr(cause)));
  }

  // The files that a render leaves, which is started in out/ with no -o.
  std::vector<std::string> written_by(const std::string& name, const std::string& text) const {
    folder.write(name, text);
    fs::remove_all(folder / "out");
    fs::create_directory(folder / "out");
    const std::vector<std::string> before = files();
    const Outcome outcome = Process(folder / "out", {"render", "../" + name, "--spp", "1"}).finish();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(files(), before);
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder / "out")) names.insert(entry.path().filename());
    return {names.begin(), names.end()};
  }
};

std::string times(size_t count, const std::string& text) {
  std::string all;
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

TEST_F(Stranger, AllMissingImagesAreListedAtOnce) {
  const auto all = AllOf(HasSubstr("one.png"), HasSubstr("two.png"), HasSubstr("three.exr"));
  EXPECT_THAT(refusal_of("a.toml", R"(lights.sky = { type = "environment", file = "three.exr" }
    objects.a = { shape = "cube", displacement = { file = "one.png" } }
    objects.b = { shape = "cube", material = { type = "diffuse", color = { file = "two.png" } } })"),
              all);
  // The inverted texture and the map are read while the scene is.
  EXPECT_THAT(refusal_of("a.pbrt", R"(WorldBegin
    LightSource "infinite" "string filename" "three.exr"
    Texture "a" "spectrum" "imagemap" "string filename" "one.png" "bool invert" true
    Texture "b" "float" "imagemap" "string filename" "two.png"
    Material "diffuse" "texture reflectance" "a" "texture displacement" "b"
    Shape "sphere")"),
              all);
  folder.write("a.mtl", "newmtl a\nmap_Kd one.png\nbump two.png\nmap_d three.exr\n");
  EXPECT_THAT(refusal_of("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), all);
  EXPECT_THAT(refusal_of("a.xml", R"(<scene version="3.0.0">
    <emitter type="envmap"><string name="filename" value="three.exr"/></emitter>
    <shape type="sphere"><bsdf type="bumpmap">
      <texture type="bitmap"><string name="filename" value="one.png"/></texture>
      <bsdf type="diffuse">
        <texture type="bitmap" name="reflectance"><string name="filename" value="two.png"/></texture>
      </bsdf>
    </bsdf></shape></scene>)"),
              all);

  fs::copy(source_folder() / "tests/samples", folder.path(), fs::copy_options::recursive);
  auto model = nlohmann::json::parse(read_file(folder / "scene.gltf"));
  model["images"] = R"([{"uri": "one.png"}, {"uri": "two.png"}, {"uri": "three.exr"}])"_json;
  model["textures"] = R"([{"source": 0}, {"source": 1}, {"source": 2}])"_json;
  model["materials"][0]["normalTexture"]["index"] = 1;
  model["materials"][0]["emissiveTexture"]["index"] = 2;
  EXPECT_THAT(refusal_of("a.gltf", model.dump()), all);

  auto course = R"({"Scene": {"VertexData": "0 0 -3", "Materials": {"Material": {"_id": "1"}},
    "Textures": {
      "Images": {"Image": [{"_id": "1", "_data": "one.png"}, {"_id": "2", "_data": "two.png"},
                           {"_id": "3", "_data": "three.exr"}]},
      "TextureMap": [{"_id": "1", "_type": "image", "ImageId": "1", "DecalMode": "replace_kd"},
                     {"_id": "2", "_type": "image", "ImageId": "2", "DecalMode": "bump_normal"}]},
    "Lights": {"SphericalDirectionalLight": {"_id": "1", "ImageId": "3"}},
    "Objects": {"Sphere": {"_id": "1", "Material": "1", "Textures": "1 2", "Center": "1", "Radius": "1"}}}})"_json;
  course["Scene"]["Cameras"] = nlohmann::json::parse(read_file(folder / "course.json"))["Scene"]["Cameras"];
  EXPECT_THAT(refusal_of("a.json", course.dump()), all);
}

TEST_F(Stranger, CyclesAreRefused) {
  expect_refusal("a.toml", "include = 'a.toml'", "itself");
  expect_refusal("b.toml", "objects.a.instance = 'b'\nobjects.b.instance = 'a'", "itself");
  expect_refusal("a.pbrt", R"(Include "a.pbrt")", "itself");
  expect_refusal("a.xml", R"(<scene version="3.0.0"><include filename="a.xml"/></scene>)", "itself");
  expect_refusal("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
                               "nodes": [{"children": [1]}, {"children": [0]}]})",
                 "cycle");
  fs::copy(source_folder() / "tests/samples", folder.path(), fs::copy_options::recursive);
  std::string course = read_file(folder / "course.xml");
  const std::string base = R"(baseMeshId="2")";
  expect_refusal("b.xml", course.replace(course.find(base), base.size(), R"(baseMeshId="3")"),
                 "its own base");
}

TEST_F(Stranger, DeepNestingOverflowsNoStack) {
  constexpr size_t kDepth = 200'000;
  const std::string list = times(kDepth, "[") + times(kDepth, "]");
  expect_refusal("a.toml", "passes = " + list, "depth");
  expect_refusal("a.gltf", R"({"asset": {"version": "2.0"}, "nodes": )" + list + "}", "must be an object");
  expect_refusal("a.json", times(kDepth, R"({"Scene": )") + "1" + times(kDepth, "}"), "limit");
  expect_refusal("a.xml", times(kDepth, "<Scene>") + times(kDepth, "</Scene>"), "limit");
  expect_refusal("b.xml",
                 R"(<scene version="3.0.0">)" + times(kDepth, R"(<bsdf type="twosided">)") +
                     times(kDepth, "</bsdf>") + "</scene>",
                 "limit");
  expect_refusal("b.toml", "passes.a = 'C" + times(5000, "(") + "D" + times(5000, ")") + "L'", "64");
  folder.write("lights.json", R"({"lights": )" + list + "}");
  EXPECT_THAT(capped_refusal({"render", "sky.toml", "--env", "lights.json"}), HasSubstr("lights.json"));
}

TEST_F(Stranger, WhatIsPastALimitIsRefused) {
  expect_refusal("a.toml", "film.resolution = [65536, 65536]", "268435456");
  expect_refusal("b.toml", "objects.a = { shape = 'cube', subdivisions = 11 }", "10");
  EXPECT_THAT(refusal_of("c.toml", "passes.a = 'L.{30}D.*E'"), HasSubstr("too large an automaton"));
  folder.write("vast.ppm", "P6 60000 60000 255\n");
  EXPECT_THAT(capped_refusal({"render", "sky.toml", "--env", "vast.ppm"}), HasSubstr("vast.ppm"));
  expect_refusal("a.ply",
                 "ply\nformat binary_little_endian 1.0\nelement vertex 2000000000\nproperty float x\n"
                 "property float y\nproperty float z\nelement face 1\n"
                 "property list uchar int vertex_indices\nend_header\n",
                 "2000000000");
  expect_refusal("a.pbrt", R"(WorldBegin
    MakeNamedMedium "fog" "string type" "uniformgrid" "integer nx" 2 "float density" [ 1e11 0.5 ]
    MediumInterface "fog" ""
    Shape "sphere")",
                 "free paths");
}

// Those that are too many would take minutes and gigabytes to reach the limit one by one.
TEST_F(Stranger, RefinementsOfOneMeshCountApartOnlyIfTheyDiffer) {
  std::string same, different;
  for (int i = 1; i <= 4100; ++i) {
    same += fmt::format("objects.a{0} = {{ shape = 'cube', subdivisions = 6, position = [{0}, 0, 0] }}\n", i);
    different +=
        fmt::format("objects.a{0} = {{ shape = 'cube', subdivisions = 6, crease_angle = 90.{0:04} }}\n", i);
  }
  expect_refusal("a.toml", different, "200 million");
  folder.write("a.toml", same);
  expect(0, {"render", "sky.toml", "a.toml"});
}

TEST_F(Stranger, AnStlFileThatEndsEarlyIsRefused) {
  const std::string facet =
      "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
  expect_refusal("a.stl", "solid a\n" + facet, "cut short");
  folder.write("a.stl", "solid a\n" + facet + "endsolid a\n");
  EXPECT_THAT(expect(0, {"render", "sky.toml", "a.stl"}), Not(HasSubstr("warning")));
}

TEST_F(Stranger, AnIndexOutOfRangeInAnOffFileIsRefused) {
  expect_refusal("a.off", "OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 1 99\n", "out of range");
}

TEST_F(Stranger, ALightTooFaintToDivideByLeavesSpritesFinite) {
  folder.write("faint.toml", R"(change.lights.sky.hidden = true
    lights.sun = { type = "directional", direction = [1, -2, -1], intensity = 1e-39 }
    effects = [{ type = "smoke", burst = 20, size = 1, opacity = 1 }]
    animation.frame = 6)");
  expect(0, {"render", "sky.toml", "faint.toml", "-o", "out.exr"});
  EXPECT_THAT(run({"info", "out.exr"}).out, AllOf(HasSubstr("mean"), Not(HasSubstr("NaN"))));
}

TEST_F(Stranger, ImagesStayInTheOutputFolder) {
  const std::string absolute = folder / "b.png";
  EXPECT_THAT(written_by("a.toml", fmt::format(R"(include = "sky.toml"
    change.camera.outputs = ["../a.png", "{}", '..\c.png'])",
                                               absolute)),
              ElementsAre("a.png", "b.png", "c.png"));
  EXPECT_THAT(written_by("b.toml", R"(include = "sky.toml"
    change.camera.outputs = ["a.png"]
    film.separate_passes = true
    passes."/../../x" = "depth")"),
              ElementsAre(::testing::MatchesRegex("a\\.[a-z_]+\\.png"), "a.png"));
  EXPECT_THAT(written_by("a.pbrt", R"(
    Film "rgb" "integer xresolution" 4 "integer yresolution" 4 "string filename" "../a.exr"
    WorldBegin
    Shape "sphere")"),
              ElementsAre("a.exr"));
}

TEST_F(Stranger, AnImageNameReplacesNoInputEvenByALink) {
  const std::string image = "P3 1 1 255 9 9 9\n";
  folder.write("a.ppm", image);
  fs::create_symlink("sky.toml", folder / "b.ppm");
  fs::create_symlink(folder.write("private/notes", "mine"), folder / "c.ppm");
  const std::string scene = read_file(folder / "sky.toml");
  folder.write("a.toml", R"(include = "sky.toml"
    change.lights.sky = { file = "a.ppm", mapping = "latlong" }
    change.camera.outputs = ["a.ppm", "b.ppm", "c.ppm"])");
  expect(0, {"render", "a.toml"});
  EXPECT_EQ(read_file(folder / "a.ppm"), image);
  EXPECT_EQ(read_file(folder / "b.ppm"), scene);
  EXPECT_EQ(read_file(folder / "private/notes"), "mine");
}

TEST_F(Stranger, ANameThatNobodyTypedSparesTheImagesOfOtherPrograms) {
  folder.write("a.toml", R"(include = "sky.toml"
    change.camera.outputs = ["b.jpg", "c.jpg", "d.exr", "e.ppm", "f.hdr"])");
  const std::array foreign{"sky.png", "b.jpg", "d.exr", "e.ppm", "f.hdr"};
  for (const char* name : foreign) folder.write(name, "P3 1 1 255 9 9 9\n");
  for (int turn = 0; turn < 2; ++turn) {
    expect(0, {"render", "sky.toml"});
    expect(0, {"render", "a.toml"});
  }
  for (const char* name : foreign) EXPECT_EQ(read_file(folder / name), "P3 1 1 255 9 9 9\n");
  EXPECT_THAT(files(), ::testing::UnorderedElementsAre("a.toml", "sky.toml", "sky.png", "b.jpg", "d.exr",
                                                       "sky.render.png", "sky.render.exr", "b-2.jpg", "c.jpg",
                                                       "d-2.exr", "e.ppm", "e-2.ppm", "f.hdr", "f-2.hdr"));
}

TEST_F(Stranger, TheFilesOfItsPassesSpareThemToo) {
  folder.write("a.toml", R"(include = "sky.toml"
    film.separate_passes = true
    passes.albedo = true)");
  const std::array foreign{"b.albedo.png", "b.noisy.png"};
  for (const char* name : foreign) folder.write(name, "mine");
  for (int turn = 0; turn < 2; ++turn)
    EXPECT_THAT(expect(0, {"render", "a.toml", "--denoise", "-o", "b.png"}), HasSubstr("is b.noisy-2.png"));
  for (const char* name : foreign) EXPECT_EQ(read_file(folder / name), "mine");
  EXPECT_THAT(files(),
              AllOf(::testing::Contains("b.albedo-2.png"), Not(::testing::Contains("b.albedo-3.png"))));
  EXPECT_THAT(expect(2, {"render", "a.toml", "-o", "c.png", "-o", "c.albedo.png"}), HasSubstr("both"));
}

TEST_F(Stranger, NumberedNamesSpareThemToo) {
  folder.write("a.toml", R"(include = "sky.toml"
    change.camera.outputs = ["b##.png"])");
  for (const char* name : {"sky.0001.png", "b00.png"}) folder.write(name, "P3 1 1 255 9 9 9\n");
  EXPECT_THAT(expect(0, {"render", "sky.toml", "--frames", "0:1"}), HasSubstr("Wrote sky.render.0001.png"));
  EXPECT_THAT(expect(0, {"render", "a.toml"}), HasSubstr("Wrote b00-2.png"));
}

TEST_F(Stranger, AnImageNameSparesAnImageThatNoTextureUses) {
  folder.write("a.ppm", "P3 1 1 255 9 9 9\n");
  folder.write("a.xml",
               R"(<Scene><Cameras><Camera id="1"><Position>0 0 1</Position><Gaze>0 0 -1</Gaze><Up>0 1 0</Up>
    <NearPlane>-1 1 -1 1</NearPlane><NearDistance>1</NearDistance><ImageResolution>4 4</ImageResolution>
    <ImageName>a.ppm</ImageName></Camera></Cameras>
    <Textures><Images><Image id="1">a.ppm</Image></Images></Textures></Scene>)");
  EXPECT_THAT(expect(0, {"render", "a.xml"}), HasSubstr("Wrote a-2.ppm"));
}

TEST_F(Stranger, APassThatWouldReplaceAnInputIsRefusedBeforeTheRender) {
  folder.write("a.albedo.ppm", "P3 1 1 255 9 9 9\n");
  folder.write("a.toml", R"(include = "sky.toml"
    change.lights.sky = { file = "a.albedo.ppm", mapping = "latlong" }
    film.separate_passes = true
    passes.albedo = true)");
  EXPECT_THAT(expect(1, {"render", "a.toml", "-o", "a.ppm"}),
              AllOf(HasSubstr("the scene reads"), Not(HasSubstr("Rendering"))));
}

TEST_F(Stranger, ACacheDoesNotLeaveItsFolderByALink) {
  fs::create_directories(folder / "private");
  fs::create_directories(folder / "scene/caches");
  fs::create_directory_symlink("../private", folder / "scene/link");
  const std::string start = "include = '../sky.toml'\nrender.integrator = 'gather'\n";
  for (const char* key : {"gi.cache", "change.camera.settings.gi.cache"}) {
    for (const char* name : {"link/a.gi", "LINK/a.gi", "caches/../../a.gi"}) {
      folder.write("scene/a.toml", fmt::format("{}{} = '{}'", start, key, name));
      run({"render", "scene/a.toml"});
      EXPECT_TRUE(fs::is_empty(folder / "private") && !exists(folder / "a.gi")) << key << ' ' << name;
    }
  }
  folder.write("scene/a.toml", start + "gi.cache = 'caches/a.gi'");
  expect(0, {"render", "scene/a.toml"});
  EXPECT_TRUE(exists(folder / "scene/caches/a.gi"));
}

TEST_F(Stranger, NoLibraryIsLoadedFromTheCurrentFolder) {
  for (const char* name : {"libstdc++.so.6", "libm.so.6", "libembree4.so.4", "libassimp.so.6", "libz.so.1"})
    folder.write(name, "not a library");
  folder.write("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
  expect(0, {"render", "sky.toml", "a.off"});
}

TEST_F(Stranger, NamesReachTheTerminalAsText) {
  folder.write("a.obj",
               "o \x1b[2J\xc2\x9b\xe9t\xc3\xa9\nusemtl \x1b[2J\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
  folder.write("a.toml", "include = 'a.obj'\nchange.objects.none.hidden = true");
  for (const Arguments& command :
       {Arguments{"info", "a.obj"}, {"trace", "sky.toml", "a.obj", "--pixel", "8,4"}, {"render", "a.toml"}}) {
    const Outcome outcome = run(command);
    EXPECT_THAT(outcome.out + outcome.err,
                AllOf(HasSubstr("\\x1b[2J\\xc2\\x9b\\xe9t\xc3\xa9"), Not(HasSubstr("\x1b"))));
  }
}

}  // namespace
}  // namespace lambent::testing
