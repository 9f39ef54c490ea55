#include "render/finished_frames.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "scene/settings_table.h"

namespace lambent {

namespace fs = std::filesystem;

namespace {

// The outputs that exist, with the files of their separate passes.
std::set<fs::path> files_of(const FinishedFrames::Order& order) {
  std::set<fs::path> files;
  for (const fs::path& output : order.outputs) {
    if (fs::is_regular_file(output)) files.insert(fs::absolute(output));
    if (!order.separates_passes) continue;
    const std::string start = output.stem().string() + '.';
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(output).parent_path())) {
      const fs::path& file = entry.path();
      if (file.stem().string().starts_with(start) && file.extension() == output.extension() &&
          entry.is_regular_file())
        files.insert(file);
    }
  }
  return files;
}

// It changes if the request does, or if a file is removed, replaced or cut short.
std::string seal_of(const FinishedFrames::Order& order) {
  std::string text = order.request;
  for (const fs::path& file : files_of(order))
    text += file.filename().string() + to_string(digest_of_file(file));
  return to_string(digest_of(text));
}

// On the folder, since the list itself is replaced. Where the file system has no such locks, there is none.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& file)
      : descriptor_(open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace

FinishedFrames::Order::Order(uint32_t number, const Scene& scene, const Part& part,
                             std::vector<fs::path> files, FileDigests* known)
    : frame(number),
      fingerprint(fingerprint_of(scene, known)),
      outputs(std::move(files)),
      separates_passes(scene.settings.film.separate_passes) {
  Settings settings = scene.settings;
  const Settings usual;
  settings.render.threads = usual.render.threads;
  settings.render.device = usual.render.device;
  settings.render.isa = usual.render.isa;
  settings.checkpoint = usual.checkpoint;
  settings.cluster = usual.cluster;
  std::vector<std::string> words{to_string(part)};
  for (const Setting& setting : settings_table()) {
    if (const std::string value = setting.print(settings); !setting.is_path && value != setting.print(usual))
      words.push_back(fmt::format("{}={}", setting.key, value));
  }
  for (const fs::path& file : outputs) words.push_back(file.filename().string());
  std::ranges::sort(words);
  request = to_string(digest_of(fmt::to_string(fmt::join(words, "\n"))));
}

FinishedFrames::FinishedFrames(fs::path file) : file_(std::move(file)) { read(); }

void FinishedFrames::read() {
  if (!fs::exists(file_)) return;
  const ArchiveReader stored(file_, kFinishedFramesKind);
  for (const uint32_t frame : stored.read<uint32_t>("frames")) {
    entries_[frame] = stored.texts(fmt::format("frame.{}", frame));
    if (entries_[frame].empty()) stored.fail("an entry is empty");
  }
}

bool FinishedFrames::has(const Order& order) const {
  const auto found = entries_.find(order.frame);
  if (found == entries_.end()) return false;
  const std::vector<std::string>& entry = found->second;
  if (const std::string causes = differences({entry.begin(), entry.end() - 1}, order.fingerprint);
      !causes.empty()) {
    throw Error(
        "'{}' has the frame {} from another render: {}. It is left as it is; undo the change, name another "
        "checkpoint, or delete this one to start again",
        file_.string(), order.frame, causes);
  }
  return entry.back() == seal_of(order);
}

void FinishedFrames::add(const Order& order) {
  // Or a power cut could cost a frame whose samples are already deleted.
  for (const fs::path& file : files_of(order)) flush_to_disk(file);
  const std::string seal = seal_of(order);
  const FolderLock lock(file_);  // Another process may be at work on other frames.
  read();
  (entries_[order.frame] = order.fingerprint).push_back(seal);
  write_archive(file_, kFinishedFramesKind, [&](ArchiveWriter& file) {
    file.add<uint32_t>("frames", frames());
    for (const auto& [frame, entry] : entries_) file.add_texts(fmt::format("frame.{}", frame), entry);
  });
}

std::vector<uint32_t> FinishedFrames::frames() const {
  const auto numbers = std::views::keys(entries_);
  return {numbers.begin(), numbers.end()};
}

}  // namespace lambent
