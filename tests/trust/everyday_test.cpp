// Files as people save them give the picture of clean ones.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <locale>

#include "base/files.h"
#include "cli/program.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "image/write.h"
#include "render/harness.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;

// Between them they read every text file of tests/samples.
constexpr std::array kScenes{"native.toml", "lit.toml",    "scene.pbrt", "mitsuba.xml",
                             "course.xml",  "course.json", "scene.gltf"};

Image picture_of(const fs::path& file) {
  Warnings warnings;
  Scene scene = read_scene(file, warnings);
  scene.settings.film.resolution = {8, 8};
  scene.settings.render.spp = 2;
  stage(scene);
  EXPECT_THAT(warnings.messages(), ::testing::IsEmpty());
  return render(still_at(scene, 0, warnings));
}

std::string replaced(std::string text, std::string_view old, std::string_view by) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += by.size())
    text.replace(at, old.size(), by);
  return text;
}

// Few machines have it installed.
bool compile_german_locale(const fs::path& target) {
  const std::array<const char*, 5> words{"localedef", "-ide_DE", "-fISO-8859-15", target.c_str(), nullptr};
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, words[0], nullptr, nullptr, const_cast<char* const*>(words.data()), environ) ==
             0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

class Everyday : public Program {
 protected:
  Everyday() {
    fs::copy(source_folder() / "tests/samples", home, fs::copy_options::recursive);
    for (const char* scene : kScenes) clean.push_back(picture_of(home / scene));
  }

  template <class Edit>
  void edit_each_file(const Edit& edit) const {
    for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(home), {})) {
      if (is_regular_file(file)) write_file(file, edit(read_file(file), file.extension()));
    }
  }

  // In the way that each format has to write it.
  void name_the_image(const std::string& name) const {
    edit_each_file([&](const std::string& text, const fs::path& type) {
      const bool escapes = type == ".toml" || type == ".json" || type == ".gltf" || type == ".pbrt";
      return replaced(text, "maps/tiles.ppm", escapes ? replaced(name, "\\", "\\\\") : name);
    });
  }

  void expect_the_same_pictures() const {
    for (size_t i = 0; i < kScenes.size(); ++i)
      EXPECT_EQ(largest_difference(picture_of(home / kScenes[i]), clean[i]), 0) << kScenes[i];
  }

  // And they are written so that they come back.
  void expect_numbers_to_survive() const {
    expect_the_same_pictures();
    Warnings warnings;
    write_native(read_scene(home / kScenes[0], warnings), folder / "converted.toml");
    EXPECT_LT(largest_difference(picture_of(folder / "converted.toml"), clean[0]), 1e-3);
  }

  const fs::path home = folder / "mes sc\u00e8nes";
  std::vector<Image> clean;
};

TEST_F(Everyday, TextFromNotepadWithTabs) {
  edit_each_file([](const std::string& text, const fs::path& /*type*/) {
    return "\xEF\xBB\xBF" + replaced(replaced(text, "  ", "\t"), "\n", " \r\n");
  });
  expect_the_same_pictures();
}

TEST_F(Everyday, PathsWithBackslashesInAnotherCase) {
  name_the_image(".\\Maps\\TILES.PPM");
  expect_the_same_pictures();
}

TEST_F(Everyday, AnMtlFileWithThePathsOfAnotherMachine) {
  write_file(home / "model.mtl",
             replaced(read_file(home / "model.mtl"), "maps/tiles.ppm", R"(C:\Users\me\maps\tiles.ppm)"));
  expect_the_same_pictures();
}

TEST_F(Everyday, ANameThatIsNotUtf8IsBlamedOnThat) {
  write_file(home / "model.mtl", replaced(read_file(home / "model.mtl"), "tiles.ppm", "\xe9t\xe9.ppm"));
  EXPECT_THAT([&] { picture_of(home / "lit.toml"); }, ::testing::ThrowsMessage<Error>(HasSubstr("as UTF-8")));
}

TEST_F(Everyday, EachFormatSurvivesConversion) {
  for (size_t i = 0; i < kScenes.size(); ++i) {
    Warnings warnings;
    write_native(read_scene(home / kScenes[i], warnings), folder / "converted.toml");
    EXPECT_LT(mean_difference(picture_of(folder / "converted.toml"), clean[i]),
              1e-3 * max_component(mean(clean[i])))
        << kScenes[i];
  }
}

TEST_F(Everyday, AccentsAsAMacStoresThemAndInAnotherCase) {
  fs::rename(home / "maps/tiles.ppm", home / "maps/E\u0301te\u0301 doux.ppm");
  name_the_image("maps/\u00e9t\u00e9 doux.ppm");
  expect_the_same_pictures();
  fs::rename(home / "maps/E\u0301te\u0301 doux.ppm", home / "maps/ete doux.ppm");
  EXPECT_THROW(picture_of(home / "lit.toml"), Error);
}

TEST_F(Everyday, ExtensionsInCapitals) {
  for (size_t i = 0; i < kScenes.size(); ++i) {
    std::string name = kScenes[i];
    for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    fs::rename(home / kScenes[i], home / name);
    EXPECT_EQ(largest_difference(picture_of(home / name), clean[i]), 0) << name;
  }
}

// The program never takes up a locale, but one that uses the library may.
TEST_F(Everyday, ADecimalCommaInTheLocaleOfStreams) {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale usual = std::locale::global({std::locale::classic(), new Comma});
  EXPECT_NO_THROW(expect_numbers_to_survive());
  std::locale::global(usual);
}

TEST_F(Everyday, ADecimalCommaInTheLocaleOfC) {
  if (!compile_german_locale(folder / "de_DE"))
    GTEST_SKIP() << "needs Debian's locales, which .ci/run installs";
  setenv("LOCPATH", folder.path().c_str(), 1);
  const bool is_set = std::setlocale(LC_NUMERIC, "de_DE") != nullptr;
  unsetenv("LOCPATH");
  ASSERT_TRUE(is_set);
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_NO_THROW(expect_numbers_to_survive());
  EXPECT_NE(std::setlocale(LC_NUMERIC, "C"), nullptr);
}

TEST_F(Everyday, AnyWorkingDirectory) {
  const auto seen_from = [&](const fs::path& place, const std::string& scene) {
    const Arguments command{"render", scene, "-o", folder / "out.ppm"};
    const Outcome outcome = Process(place, command).finish();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_file(folder / "out.ppm");
  };
  for (const std::string scene : {"native.toml", "scene.pbrt", "mitsuba.xml", "course.xml"})
    EXPECT_EQ(seen_from(home, scene), seen_from(home / "maps", "../" + scene)) << scene;
}

TEST_F(Program, AnExrWithAnUnknownColourIdRendersWithAWarning) {
  write_image(folder / "a.exr", Image(4, 2, {1, 1, 1, 1}));
  write_file(folder / "a.exr", replaced(read_file(folder / "a.exr"), "lin_rec709_scene", "studio:own_space"));
  folder.write("ball.toml",
               "objects.a = { shape = 'sphere', material = { type = 'diffuse', color.file = 'a.exr' } }");
  for (const char* use : {"ball.toml", "--env=a.exr"})
    EXPECT_THAT(expect(0, {"render", "sky.toml", use, "-o", "b.exr"}),
                HasSubstr("'studio:own_space' is unknown"))
        << use;
}

TEST_F(Program, TonemapShowsTheDisplayWindowOfAnotherProgramsExr) {
  WriteOptions options;
  options.crop = {{2, 1}, {8, 6}};
  write_image(folder / "a.exr", Image(4, 3, {1, 1, 1, 1}), options);
  expect(0, {"tonemap", "a.exr", "-o", "a.png"});
  EXPECT_THAT(run({"info", "a.png"}).out, HasSubstr("8x6"));
}

TEST_F(Program, ADamagedLuminanceChromaExrGetsOneLine) {
  SKIP_WITHOUT_CORPUS();
  const std::string whole = read_file(corpus_folder() / "images/XYZ_YC.exr");
  for (const std::string& bytes : {whole.substr(0, 700), whole.substr(0, whole.size() / 2),
                                   std::string(whole).replace(whole.size() / 2, 40'000, 40'000, '\xff')}) {
    folder.write("bad.exr", bytes);
    EXPECT_EQ(expect(1, {"info", "bad.exr"}), "error: cannot read 'bad.exr': it is cut short or damaged\n");
  }
}

}  // namespace
}  // namespace lambent::testing
