#include "cli/printable.h"

#include <unicode/utf8.h>

namespace lambent::cli {

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    UChar32 code = 0;  // Negative if it is not UTF-8.
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
    U8_NEXT(text, end, text.size(), code);
    const bool is_plain = code == '\n' || code == '\t' || (code >= ' ' && code <= '~') || code >= 0xa0;
    for (const char byte : text.substr(start, end - start))
      shown += is_plain ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return shown;
}

}  // namespace lambent::cli
