#pragma once

#include <map>
#include <string>

#include "base/diagnostics.h"

namespace lambent::compiler {

// ASCII letters, digits and _, not starting with a digit. A dot would start another level of layers.
std::string layer_name(std::string_view name);

// The layers of one image. Letter case tells no two apart, since each may become a file.
class PassNames {
 public:
  struct Claim {
    std::string name;
    bool is_new;  // If not, the same pass was asked for before.
  };

  explicit PassNames(Warnings& warnings);

  // Warns if the name has to change. Throws Error if it stands for something other than `meaning`.
  Claim claim(const std::string& asked, const std::string& meaning, const Location& where);
  // A Cryptomatte pass also has the layers NAME00, NAME01 and so on.
  void reserve_ranks(const std::string& name, const Location& where);
  // A name like `wanted` that `claim` takes without complaint.
  std::string unused(const std::string& wanted, const std::string& meaning) const;

 private:
  struct Use {
    std::string name, meaning;
  };

  Warnings& warnings_;
  std::map<std::string, Use> uses_;  // By the name in small letters.
};

}  // namespace lambent::compiler
