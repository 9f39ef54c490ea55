#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "render/finish.h"
#include "render/pass_header.h"
#include "viewer/changes.h"

namespace lambent::viewer {

// A render so far, not yet finished.
struct Frame {
  RenderResult result;
  // The staged still that it shows, at its full size and without the changes of the look. For an image file,
  // the settings alone.
  std::shared_ptr<const Scene> scene;
  Guides guides;
  uint64_t take = 0;
  bool is_preview = false;
  // Of its take. The first is shown even if it is outdated: while the camera moves, there is no other.
  bool is_first = false, is_last = false;
};

// What is shown of a frame, once it is denoised.
struct Clean {
  std::shared_ptr<const Frame> frame;
  uint64_t mix;
  Image image;
};

// A copy is cheap, and can be read without the lock.
struct State {
  std::shared_ptr<const Scene> scene;  // As its files have it. Null for an image file.
  Changes changes;
  std::string pass;  // The one that is shown; empty for the beauty.
  bool wants_grid = false;
  bool can_denoise = true;

  // Each counts the changes that outdate something: the samples, the denoised image, the picture's bytes, and
  // the page.
  uint64_t take = 1, mix = 1, look = 1, revision = 1;

  std::shared_ptr<const Frame> frame, full_frame;  // The newest, and the newest that is no preview.
  std::shared_ptr<const Clean> clean;

  std::string load_error, render_error;
  std::vector<std::string> load_warnings, render_warnings;
  bool closing = false;
};

// All that the viewer's threads share.
class Board {
 public:
  explicit Board(State first) : state_(std::move(first)) {}

  State read() const {
    const std::scoped_lock lock(mutex_);
    return state_;
  }

  // Whether `test(state)` holds now.
  template <class Test>
  bool shows(const Test& test) const {
    const std::scoped_lock lock(mutex_);
    return test(state_);
  }

  // Until `ready(state)`, closing, or the end of one's patience.
  template <class Ready>
  State wait(const Ready& ready, std::chrono::milliseconds patience = std::chrono::hours(1)) const {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [&] { return state_.closing || ready(state_); });
    return state_;
  }

  // If `change(state)` throws, nothing changes.
  template <class Change>
  void write(const Change& change) {
    const std::scoped_lock lock(mutex_);
    State next = state_;
    change(next);
    ++next.revision;
    state_ = std::move(next);
    changed_.notify_all();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  State state_;
};

}  // namespace lambent::viewer
