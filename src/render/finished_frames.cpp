#include "render/finished_frames.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "scene/settings_table.h"

namespace lambent {

namespace fs = std::filesystem;

FinishedFrames::Order::Order(uint32_t number, const Scene& scene, const Part& part,
                             std::vector<fs::path> files, FileDigests* known)
    : frame(number), fingerprint(fingerprint_of(scene, known)), outputs(std::move(files)) {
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
  return entry.back() == order.request &&
         std::ranges::all_of(order.outputs, [](const fs::path& file) { return fs::exists(file); });
}

void FinishedFrames::add(const Order& order) {
  read();  // Another process may be at work on other frames.
  (entries_[order.frame] = order.fingerprint).push_back(order.request);
  // Or a power cut could leave a frame that is listed and empty.
  for (const fs::path& file : order.outputs) flush_to_disk(file);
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
