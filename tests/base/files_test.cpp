#include "base/files.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Files : public ::testing::Test {
 protected:
  auto entries() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  testing::ScratchFolder folder;
};

TEST_F(Files, BytesComeBackAsWritten) {
  for (const std::string& bytes : {std::string("a\r\n\0\xff", 5), std::string()}) {
    write_file(folder / "café 1.bin", bytes);
    EXPECT_EQ(read_file(folder / "café 1.bin"), bytes);
  }
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, AFailedReadNamesTheFileAndWhereItWasCited) {
  const auto read_missing = [&] { read_file(folder / "gone.obj", {"scene.toml", 7}); };
  EXPECT_THAT(read_missing, ThrowsMessage<Error>(AllOf(HasSubstr("scene.toml:7: "), HasSubstr("gone.obj"))));
  EXPECT_THROW(read_file(folder.path()), Error);
}

TEST_F(Files, NamesTypedOnWindowsAreFound) {
  const fs::path file = folder.write("Maps/Oak Wood.PNG", "");
  EXPECT_EQ(find_file(folder.path(), "maps\\oak wood.png"), file);
  EXPECT_EQ(find_file(folder.path(), "maps\\pine.png"), folder / "maps\\pine.png");
  EXPECT_EQ(lower_extension(file), ".png");
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const fs::path file = folder.write("image.exr", "old");
  const auto fail_half_way = [&](const fs::path& temporary) {
    EXPECT_EQ(temporary.extension(), ".exr");
    folder.write(temporary, "half");
    throw Error("the disk is full");
  };
  EXPECT_THROW(write_atomically(file, fail_half_way), Error);
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, WritabilityIsCheckedWithoutATrace) {
  check_writable(folder / "new.png");
  EXPECT_THROW(check_writable(folder / "nowhere" / "new.png"), Error);
  EXPECT_THROW(check_writable(folder.path()), Error);
  EXPECT_EQ(entries(), 0);
}

}  // namespace
}  // namespace lambent
