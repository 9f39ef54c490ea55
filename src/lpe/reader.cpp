#include "lpe/reader.h"

#include <algorithm>

#include "base/diagnostics.h"

namespace lambent::lpe {
namespace {

constexpr int kDeepestNesting = 64;
constexpr int kLargestCount = 1024;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string_view dialects_with(char token) {
  if (is_one_of(token, "E?")) return "heckbert and iray";
  if (is_one_of(token, "I^&$,:apem")) return "iray";
  if (is_one_of(token, "CO")) return "osl and renderman";
  if (is_one_of(token, "BAsx!")) return "osl";
  if (token == 'G') return "heckbert, iray and osl";
  if (token == '\'') return "iray, osl and renderman";
  if (token == 'U' || is_digit(token)) return "renderman";
  return {};
}

}  // namespace

std::string_view word_at(std::string_view text, size_t position) {
  text.remove_prefix(position);
  const auto end = std::ranges::find_if_not(text, [](char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
  return {text.begin(), end};
}

Expression Reader::expression() const {
  return {.text = std::string(text_), .dialect = dialect_, .labels = {labels_.begin(), labels_.end()}};
}

size_t Reader::position() {
  position_ = std::min(text_.find_first_not_of(kSpaces, position_), text_.size());
  return position_;
}

bool Reader::take(std::string_view token) {
  if (!text_.substr(position()).starts_with(token)) return false;
  position_ += token.size();
  return true;
}

char Reader::take_one_of(std::string_view letters) {
  return is_one_of(peek(), letters) ? text_[position_++] : '\0';
}

std::string_view Reader::take_word() {
  const std::string_view word = word_at(text_, position());
  position_ += word.size();
  return word;
}

std::string_view Reader::take_word_before(char mark) {
  const size_t start = position();
  const std::string_view word = take_word();
  if (!word.empty() && (mark == '\0' ? at_end() : take({&mark, 1}))) return word;
  position_ = start;
  return {};
}

std::optional<int> Reader::take_number() {
  if (!is_digit(peek())) return std::nullopt;
  int value = 0;
  while (is_digit(peek())) value = std::min(value * 10 + (text_[position_++] - '0'), kLargestCount + 1);
  return value;
}

Test Reader::take_label() {
  const size_t opened = position();
  std::string label;
  for (++position_; position_ < text_.size(); ++position_) {
    if (text_[position_] == '\'') {
      ++position_;
      labels_.insert(label);
      return label_test(label);
    }
    if (dialect_ == Dialect::kIray && text_[position_] == '\\' && position_ + 1 < text_.size()) ++position_;
    label += text_[position_];
  }
  fail(opened, "this quote is not closed");
}

Tree Reader::take_quantifier(Tree operand) {
  const size_t start = position();
  const bool has_option = dialect_ == Dialect::kHeckbert || dialect_ == Dialect::kIray;
  const char mark = take_one_of(has_option ? "*+{?" : "*+{");
  if (mark == '\0') return operand;
  if (operand->whole) fail(start, "'^', '&' and names work on whole paths only, which cannot be repeated");
  int least = mark == '+' ? 1 : 0;
  int most = mark == '?' ? 1 : Node::kUnbounded;
  if (mark == '{') {
    const std::optional<int> first = take_number();
    if (!first) fail(start, "this count has no minimum; write {n}, {n,} or {n,m}");
    least = *first;
    most = take(",") ? take_number().value_or(Node::kUnbounded) : least;
    if (!take("}")) fail(start, "this count is not closed; write {n}, {n,} or {n,m}");
    if (std::max(least, most) > kLargestCount) {
      fail(start, fmt::format("a count may be {} at most", kLargestCount));
    }
    if (most != Node::kUnbounded && most < least)
      fail(start, "this count is reversed; put the minimum first");
  }
  return repeat(std::move(operand), least, most);
}

void Reader::enter(size_t opened, char closer) {
  if (++nesting_ > kDeepestNesting) {
    fail(opened, fmt::format("brackets may be nested {} deep at most", kDeepestNesting));
  }
  if (peek() == closer) fail(opened, "these brackets are empty");
}

bool Reader::close(size_t opened, char closer) {
  if (at_end()) fail(opened, fmt::format("this '{}' is not closed by '{}'", text_[opened], closer));
  if (!take({&closer, 1})) return false;
  --nesting_;
  return true;
}

void Reader::fail(size_t at, std::string_view cause) const {
  std::string line(text_);
  std::ranges::replace_if(line, [](char c) { return c == '\0' || is_one_of(c, kSpaces); }, ' ');
  const size_t column = at - std::ranges::count_if(text_.substr(0, at), continues_character);
  throw Error("light path expression, read as {}, column {}: {}\n  {}\n  {}^", to_string(dialect_),
              column + 1, cause, line, std::string(column, ' '));
}

void Reader::fail_on_next_token() {
  if (at_end()) fail(position_, "an event is missing here");
  const char token = peek();
  size_t length = 1;
  while (position_ + length < text_.size() && continues_character(text_[position_ + length])) ++length;
  std::string cause = fmt::format("'{}' cannot stand here", text_.substr(position_, length));
  const std::string_view owners = dialects_with(token);
  if (!owners.empty() && owners.find(to_string(dialect_)) == std::string_view::npos) {
    cause += fmt::format("; it belongs to {}", owners);
    if (token == '?') cause += ", so write {0,1}";
  } else if (is_one_of(token, "*+?{")) {
    cause += "; one quantifier may follow an event or a group, outside < >";
  } else if (is_one_of(token, ")]>}")) {
    cause += "; it closes nothing, or an event is missing before it";
  } else if (token == '|') {
    cause += "; it needs an alternative on either side";
  } else if (is_one_of(token, "<([")) {
    cause += "; these brackets do not nest in this way";
  } else if (is_one_of(token, "^&")) {
    cause += "; it works on whole paths only";
  } else if (token == '-') {
    cause += "; it belongs to V-Ray, so write A & ^B in iray";
  }
  fail(position_, cause);
}

}  // namespace lambent::lpe
