#include "base/archive.h"

#include <gmock/gmock.h>

#include <cstring>

#include "base/digest.h"
#include "base/files.h"
#include "support/files.h"

namespace lambent::testing {
namespace {

using Cause = ArchiveError::Cause;
constexpr ArchiveKind kKind{"sample", 2};

struct Padded {
  uint8_t flag;
  double value;
};

class Archive : public ::testing::Test {
 protected:
  static void fill(ArchiveWriter& writer) {
    writer.add<double>("values", std::vector<Padded>{{1, 0.5}, {2, -3}}, &Padded::value);
    writer.add<float>("none", std::vector<float>{});
    writer.add_texts("words", std::vector<std::string>{"a", "", "bc"});
  }

  std::optional<Cause> refusal(const ArchiveKind& kind = kKind) const {
    try {
      ArchiveReader(file, kind).verify();
      return {};
    } catch (const ArchiveError& failure) {
      return failure.cause;
    }
  }

  ScratchFolder folder;
  std::filesystem::path file = folder / "a.bin";
};

TEST_F(Archive, GivesBackWhatItWasGivenAlsoBehindACover) {
  write_archive(file, kKind, fill, [](const auto& temporary) { write_file(temporary, "a picture"); });
  EXPECT_THAT(read_file(file), ::testing::StartsWith("a picture"));
  EXPECT_EQ(archive_kind_of(file), "sample");
  const ArchiveReader reader(file, kKind);
  EXPECT_EQ(reader.read<double>("values"), (std::vector{0.5, -3.0}));
  EXPECT_TRUE(reader.read<float>("none").empty());
  EXPECT_THAT(reader.texts("words"), ::testing::ElementsAre("a", "", "bc"));
  EXPECT_THROW(reader.read<uint64_t>("values"), ArchiveError);
  EXPECT_THROW(reader.number<double>("values"), ArchiveError);
  EXPECT_THROW(reader.text("absent"), ArchiveError);
}

TEST_F(Archive, TellsStrangersAndNewerVersionsApart) {
  write_archive(file, kKind, fill);
  EXPECT_EQ(refusal({"sample", 3}), std::nullopt);
  EXPECT_EQ(refusal({"sample", 1}), Cause::kNewer);
  EXPECT_EQ(refusal({"other", 2}), Cause::kNotOurs);
  for (const std::string& bytes : {std::string(), std::string(500, 'x')}) {
    folder.write("a.bin", bytes);
    EXPECT_EQ(refusal(), Cause::kNotOurs);
    EXPECT_EQ(archive_kind_of(file), std::nullopt);
  }
}

TEST_F(Archive, EveryChangedByteAndEveryCutIsDamage) {
  write_archive(file, kKind, fill);
  const std::string whole = read_file(file);
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 0x40;
    folder.write("a.bin", changed);
    EXPECT_EQ(refusal(), Cause::kDamaged) << "byte " << i;
    folder.write("a.bin", whole.substr(0, std::max<size_t>(i, 8)));
    EXPECT_EQ(refusal(), Cause::kDamaged) << "length " << i;
  }
}

TEST_F(Archive, ASizeIsNotTrustedForItsChecksum) {
  write_archive(file, kKind, [](ArchiveWriter& writer) { writer.add_number("n", 1.f); });
  std::string bytes = read_file(file);
  constexpr size_t kDirectory = 32 + 4, kEntry = 32 + 1;
  bytes[kDirectory + 16 + 6] = 1;  // The section is now 2^48 bytes longer.
  const uint64_t checksum = digest_of(bytes.substr(0, 32) + bytes.substr(kDirectory, kEntry))[0];
  std::memcpy(&bytes[kDirectory + kEntry + 16], &checksum, sizeof checksum);
  folder.write("a.bin", bytes);
  EXPECT_THAT([&] { ArchiveReader(file, kKind); },
              ::testing::ThrowsMessage<ArchiveError>(::testing::HasSubstr("does not fit")));
}

}  // namespace
}  // namespace lambent::testing
