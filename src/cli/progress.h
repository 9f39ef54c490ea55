#pragma once

#include <chrono>
#include <optional>

namespace lambent::cli {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// On a terminal, a bar with the time left that is erased at the end. In a log, a line now and then.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(double fraction);
  // Makes room for a message.
  void erase() const;

 private:
  bool on_terminal_;
  Stopwatch stopwatch_;
  double next_update_;
  std::optional<double> first_fraction_;  // A render that goes on from a checkpoint starts above 0.
};

}  // namespace lambent::cli
