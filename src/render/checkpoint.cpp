#include "render/checkpoint.h"

#include <algorithm>
#include <cmath>

#include "render/outputs.h"
#include "render/state_file.h"

namespace lambent {
namespace {

const std::string kFork = "fork.";

// Whether going back to the fork is the way to what the limits now ask for.
bool outgrows_short_iteration(const ArchiveReader& file, const transport::Limits& limits,
                              const Headway& headway) {
  const auto [goal, seconds] = headway.position;
  const uint32_t wanted = transport::samples_within(limits, file.number<uint32_t>(kFork + "samples"), seconds,
                                                    seconds / std::max(goal, 1u));
  // A limit on samples reaches its goal in one short iteration; the clock may have taken several.
  return wanted > goal || (wanted == goal && limits.seconds == 0 && headway.short_iterations > 1);
}

}  // namespace

Checkpoint::Checkpoint(std::filesystem::path file, const Scene& scene, const Part& part, Listener on_note,
                       FileDigests* known)
    : file_(std::move(file)),
      fingerprint_(fingerprint_of(scene, known)),
      part_(part),
      interval_(scene.settings.checkpoint.interval),
      on_note_(std::move(on_note)) {
  check_output(scene, file_);
  try {
    if (const std::optional<ArchiveReader> stored = open()) stored->verify();
  } catch (const ArchiveError& refusal) {
    throw ArchiveError(
        refusal.cause,
        fmt::format(
            "{}. It is left as it is; name another checkpoint{}", refusal.what(),
            refusal.cause == ArchiveError::Cause::kDamaged ? ", or delete this one to start again" : ""));
  }
}

std::optional<ArchiveReader> Checkpoint::open() const {
  if (!std::filesystem::exists(file_)) return {};
  ArchiveReader stored(file_, kCheckpointKind);
  std::string causes = differences(stored.texts("fingerprint"), fingerprint_);
  if (const std::string part = stored.text("part"); causes.empty() && part != to_string(part_))
    causes = fmt::format("it holds the part {}, not {}", part, to_string(part_));
  if (!causes.empty()) {
    throw Error(
        "'{}' is the checkpoint of another render: {}. It is left as it is; undo the change, name another "
        "checkpoint, or delete this one to start again",
        file_.string(), causes);
  }
  return stored;
}

void Checkpoint::note(const std::string& text) const {
  if (on_note_) on_note_(text);
}

void Checkpoint::restore(const CompiledScene& scene, const Part& part, const transport::Limits& limits,
                         Headway& headway) const {
  if (part != part_)
    throw Error("'{}' was opened for the part {}, not {}", file_.string(), to_string(part_), to_string(part));
  const std::optional<ArchiveReader> stored = open();
  if (!stored) return;
  transport::RenderState& state = headway.state;
  transport::Position& position = headway.position;
  position = {stored->number<uint32_t>("goal"), stored->number<double>("seconds")};
  if (!std::isfinite(position.seconds) || position.seconds < 0) stored->fail("its time is out of range");
  headway.short_iterations = stored->number<uint32_t>("short_iterations");

  const bool goes_back = headway.short_iterations > 0 && outgrows_short_iteration(*stored, limits, headway);
  if (headway.short_iterations > 0 && !goes_back)
    read_state(*stored, kFork, scene, headway.fork.emplace(scene));
  const bool keeps_learning = read_state(*stored, goes_back ? kFork : "", scene, state);
  // Only the fork of a glance lies before the first sample.
  if (!goes_back && state.samples == 0) stored->fail("it has no samples");
  if (goes_back) {
    position.goal = state.samples;
    headway.short_iterations = 0;
  }
  if (position.goal < state.samples ||
      position.goal > std::max(transport::iteration_end(state.samples), transport::kLongestGlance))
    stored->fail("its counts of samples disagree");

  note(fmt::format("Going on from {} {} per pixel in {}{}.", state.samples,
                   state.samples == 1 ? "sample" : "samples", file_.string(),
                   position.goal > limits.samples ? ", and keeping those past the limit" : ""));
  if (!keeps_learning && state.samples > 0) {
    note(
        "The checkpoint's samples are kept, but another release learned from them in its own way. "
        "Learning starts again, so the noise will differ from an unbroken render's.");
  }
}

void Checkpoint::save(const CompiledScene& scene, const Headway& headway) {
  try {
    write_archive(file_, kCheckpointKind, [&](ArchiveWriter& file) {
      file.add_texts("fingerprint", fingerprint_);
      file.add_text("part", to_string(part_));
      file.add<uint32_t>("size", std::array{scene.window.width, scene.window.height});
      file.add_number("goal", headway.position.goal);
      file.add_number("seconds", headway.position.seconds);
      file.add_number("short_iterations", headway.short_iterations);
      write_state(file, "", scene, headway.state);
      if (headway.fork) write_state(file, kFork, scene, *headway.fork);
    });
    is_current_ = true;
  } catch (const Error& failure) {
    is_current_ = false;
    note(fmt::format("The checkpoint is not saved, and an earlier one stays as it was: {}", failure.what()));
  }
}

}  // namespace lambent
