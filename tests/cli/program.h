#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <string>
#include <vector>

#include "support/files.h"

namespace lambent::testing {

using ::testing::HasSubstr;
using ::testing::Not;
using Arguments = std::vector<std::string>;

struct Outcome {
  int status;  // Minus the signal's number, if one ended it.
  std::string out, err;
};

// The real `lambent`, started in a folder. It is killed if the test leaves before it ends.
class Process {
 public:
  enum Messages { kToPipe, kToTerminal };

  Process(const std::filesystem::path& folder, Arguments arguments, Arguments environment = {},
          Messages messages = kToPipe);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Reads standard error until `words` have come; false if it ends without them.
  bool wait_for(std::string_view words);
  void send(int signal) const;
  // From now on it has the memory and the time of support/caps.h.
  void cap() const;
  Outcome finish();

 private:
  bool read_more();

  ScratchFolder logs_;
  pid_t pid_ = 0;
  int messages_ = -1;
  std::string err_;
};

// A folder with sky.toml: 16x8 pixels of one colour, (0.25, 0.5, 1).
class Program : public ::testing::Test {
 protected:
  Program();

  Outcome run(const Arguments& arguments, const Arguments& environment = {}) const {
    return Process(folder.path(), arguments, environment).finish();
  }
  // Fails the test unless the status is `status`. Gives standard error.
  std::string expect(int status, const Arguments& arguments) const;
  std::vector<std::string> files() const;

  ScratchFolder folder;
};

}  // namespace lambent::testing
