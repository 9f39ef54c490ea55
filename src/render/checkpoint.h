#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/archive.h"
#include "compile/fingerprint.h"
#include "render/part.h"

namespace lambent {

struct CompiledScene;
struct Headway;
namespace transport {
struct Limits;
}

// Every later release must open this version whole. Only what was learned may be dropped, with a note.
inline constexpr ArchiveKind kCheckpointKind{"checkpoint", 1};

// The file in which a render of one frame keeps its work. Give it to RenderControl::checkpoint: the render
// then goes on from it, to the pixels of an unbroken one, and saves to it every `checkpoint.interval` seconds
// and when it ends for any reason. A save that fails leaves the last one in place, and the render goes on.
class Checkpoint {
 public:
  // Is told where the render goes on from and why a save failed.
  using Listener = std::function<void(const std::string& note)>;

  // Throws Error, and leaves the file as it is, if it cannot be written, is an input of the scene, is
  // damaged, or was made for another scene or part. It need not exist.
  Checkpoint(std::filesystem::path file, const Scene& scene, const Part& part = {}, Listener on_note = {},
             FileDigests* known = nullptr);

  const std::filesystem::path& file() const { return file_; }
  double interval() const { return interval_; }
  // False if the last save failed.
  bool is_current() const { return is_current_; }

  // For the Renderer. The first throws Error.
  void restore(const CompiledScene& scene, const Part& part, const transport::Limits& limits,
               Headway& headway) const;
  void save(const CompiledScene& scene, const Headway& headway);

 private:
  std::optional<ArchiveReader> open() const;
  void note(const std::string& text) const;

  std::filesystem::path file_;
  Fingerprint fingerprint_;
  Part part_;
  double interval_;
  Listener on_note_;
  bool is_current_ = true;
};

}  // namespace lambent
