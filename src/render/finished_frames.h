#pragma once

#include <map>
#include <span>

#include "base/archive.h"
#include "compile/fingerprint.h"
#include "render/part.h"

namespace lambent {

inline constexpr ArchiveKind kFinishedFramesKind{"list of frames", 1};

// The frames of a sequence whose files are written, so that the same command can skip them.
class FinishedFrames {
 public:
  // What a frame is to be.
  struct Order {
    // `scene` is the frame's still. Throws Error.
    Order(uint32_t number, const Scene& scene, const Part& part, std::vector<std::filesystem::path> files,
          FileDigests* known = nullptr);

    uint32_t frame;
    Fingerprint fingerprint;
    std::vector<std::filesystem::path> outputs;
    bool separates_passes;
    std::string request;  // A digest of what else shapes the outputs: the limits, the view, the names.
  };

  // It need not exist. Throws Error if it is something else, or is damaged.
  explicit FinishedFrames(std::filesystem::path file);

  // Whether it was finished just so, and its files are as they were. Throws Error if it was of another scene.
  bool has(const Order& order) const;

  // Saves the list at once. Throws Error.
  void add(const Order& order);

  std::vector<uint32_t> frames() const;

 private:
  void read();

  std::filesystem::path file_;
  std::map<uint32_t, std::vector<std::string>> entries_;  // The fingerprint, and then a seal.
};

}  // namespace lambent
