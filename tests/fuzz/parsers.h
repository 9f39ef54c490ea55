#pragma once

// Each parser that the project wrote, behind one interface for libFuzzer and for the seeded mutator.

#include <optional>
#include <string>
#include <vector>

#include "image/image.h"
#include "support/files.h"

namespace lambent::testing {

std::vector<std::string> parser_names();

struct Parser;

// A copy of tests/samples, in which one file is replaced again and again.
class Trial {
 public:
  explicit Trial(std::string_view parser_name);

  // An input that the parser accepts.
  const std::string& sample() const { return sample_; }

  // Both throw Error for a refusal. Anything else that they throw is a fault.
  void read(const std::string& input) const;
  // Goes on to a tiny picture, where the input leads to one that must be finite.
  std::optional<Image> render(const std::string& input) const;

 private:
  std::optional<Image> run(const std::string& input, bool renders) const;

  const Parser& parser_;
  ScratchFolder folder_;
  std::string sample_;
};

}  // namespace lambent::testing
