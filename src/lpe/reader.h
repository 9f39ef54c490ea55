// What the parsers share: a cursor that skips white space, labels, counts and error messages.
#pragma once

#include <set>

#include "lpe/expression.h"

namespace lambent::lpe {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// The run of letters, digits and underscores that starts at `position`.
std::string_view word_at(std::string_view text, size_t position);

class Reader {
 public:
  Reader(std::string_view text, Dialect dialect) : text_(text), dialect_(dialect) {}

  Dialect dialect() const { return dialect_; }
  std::string_view since(size_t start) const { return text_.substr(start, position_ - start); }
  // An expression with the text, the dialect and the labels read so far.
  Expression expression() const;

  size_t position();  // of the next token
  bool at_end() { return position() == text_.size(); }
  char peek() { return at_end() ? '\0' : text_[position_]; }
  bool take(std::string_view token);
  char take_one_of(std::string_view letters);  // '\0' if none is next
  std::string_view take_word();
  // The next word if `mark` follows it, taking both; otherwise empty. '\0' is the end.
  std::string_view take_word_before(char mark);
  std::optional<int> take_number();
  Test take_label();
  Tree take_quantifier(Tree operand);

  // Calls `item` once or more, up to the bracket that closes the one at `opened`.
  template <class ReadItem>
  void until_closed(size_t opened, char closer, ReadItem item) {
    enter(opened, closer);
    while (!close(opened, closer)) item();
  }

  [[noreturn]] void fail(size_t at, std::string_view cause) const;
  [[noreturn]] void fail_on_next_token();

 private:
  void enter(size_t opened, char closer);
  bool close(size_t opened, char closer);

  std::string_view text_;
  Dialect dialect_;
  size_t position_ = 0;
  int nesting_ = 0;
  std::set<std::string> labels_;
};

std::vector<Expression> read_iray(Reader& reader);  // also heckbert
Expression read_osl(Reader& reader);                // also arnold, karma and renderman

}  // namespace lambent::lpe
