#include "formats/ceng795/document.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "base/scanning.h"
#include "base/text.h"
#include "scene/names.h"

namespace lambent::ceng795 {
namespace {

bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  for (const char *at = text.begin(), *end = text.end(); (at = std::find_if_not(at, end, is_space)) != end;) {
    const char* stop = std::find_if(at, end, is_space);
    visit(std::string_view(at, stop));
    at = stop;
  }
}

std::string title(const Node& node) {
  return node.name.starts_with('_') ? "the attribute " + node.name.substr(1) : node.name;
}

}  // namespace

const Node* Node::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Node::name);
  if (found == children.end()) return nullptr;
  found->accept();
  return &*found;
}

const Node& Node::require(std::string_view child) const {
  if (const Node* found = find(child)) return *found;
  throw Error(location(), "this {} has no {}; add one", name, child.substr(child.starts_with('_') ? 1 : 0));
}

std::vector<const Node*> Node::all(std::string_view child) const {
  std::vector<const Node*> found;
  for (const Node& node : children) {
    if (node.name != child) continue;
    node.accept();
    found.push_back(&node);
  }
  return found;
}

std::vector<const Node*> Node::all(std::string_view list, std::string_view child) const {
  std::vector<const Node*> found;
  for (const Node* node : all(list)) std::ranges::copy(node->all(child), std::back_inserter(found));
  return found;
}

void Node::ignore() const {
  accept();
  for (const Node& child : children) child.ignore();
}

void Node::ignore(std::initializer_list<std::string_view> names) const {
  for (const Node& child : children) {
    if (std::ranges::count(names, child.name) > 0) child.ignore();
  }
}

std::string Node::trimmed() const {
  const auto first = std::ranges::find_if_not(text, is_space);
  return {first, std::find_if_not(text.rbegin(), std::make_reverse_iterator(first), is_space).base()};
}

std::vector<std::string> Node::words() const {
  std::vector<std::string> found;
  for_each_word(text, [&](std::string_view word) { found.emplace_back(word); });
  return found;
}

template <class T>
std::vector<T> Node::list(size_t group) const {
  std::vector<T> values;
  for_each_word(text, [&](std::string_view word) {
    T value{};
    const auto [stop, failure] = fast_float::from_chars(after_plus(word), word.end(), value);
    const bool underflows = std::is_floating_point_v<T> && value == 0;
    if (stop != word.end() || (failure != std::errc() && !underflows) || !std::isfinite(value)) {
      const Location where{
          *file, line + static_cast<int>(std::count(std::string_view(text).begin(), word.begin(), '\n'))};
      throw Error(where, "'{:.40}' in {} is not a {} number{}", word, title(*this),
                  std::is_integral_v<T> ? "whole" : "finite",
                  word.find(',') == std::string_view::npos
                      ? ""
                      : "; write decimals with a point, and put spaces between numbers");
    }
    values.push_back(value);
  });
  if (values.size() % group != 0) {
    throw Error(location(), "{} has {} numbers; it takes them in groups of {}", name, values.size(), group);
  }
  return values;
}
template std::vector<float> Node::list(size_t) const;
template std::vector<double> Node::list(size_t) const;
template std::vector<int64_t> Node::list(size_t) const;

std::vector<double> Node::numbers(size_t count, Warnings& warnings) const {
  std::vector<double> values = list<double>(1);
  if (values.size() < 2 || values.size() + 1 < count) {
    throw Error(location(), "{} needs {} numbers, not {}", name, count, values.size());
  }
  if (values.size() != count) {
    warnings.add(location(), "{} has {} numbers in place of {}; {}", name, values.size(), count,
                 values.size() > count ? "the rest are ignored" : "the last is taken as 0");
  }
  values.resize(count);
  return values;
}

double Node::number() const {
  const std::vector<double> values = list<double>(1);
  if (values.size() != 1) throw Error(location(), "{} needs one number, not {}", title(*this), values.size());
  return values[0];
}

int64_t Node::whole() const {
  const double value = number();
  if (value != std::trunc(value) || std::abs(value) > UINT32_MAX) {
    throw Error(location(), "{} is {}; it must be a whole number of at most {}", title(*this), value,
                UINT32_MAX);
  }
  return static_cast<int64_t>(value);
}

Vec3d Node::vector(Warnings& warnings) const {
  const std::vector<double> v = numbers(3, warnings);
  return {v[0], v[1], v[2]};
}

size_t Node::choice(std::initializer_list<std::string_view> choices) const {
  const auto* found = std::ranges::find(choices, lower_case(trimmed()), lower_case);
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  throw Error(location(), "{} cannot be '{:.40}'; it must be {}", title(*this), trimmed(),
              list_of_choices({choices.begin(), choices.end()}));
}

double Node::number(std::string_view child, double absent) const {
  return word(child).empty() ? absent : require(child).number();
}

bool Node::flag(std::string_view child, bool absent) const {
  return word(child).empty() ? absent : require(child).choice({"false", "true", "0", "1"}) % 2 == 1;
}

std::string Node::word(std::string_view child) const {
  const Node* found = find(child);
  return found != nullptr ? found->trimmed() : "";
}

void Node::warn_of_unread(Warnings& warnings) const {
  for (const Node& child : children) {
    if (child.asked_) {
      child.warn_of_unread(warnings);
    } else if (child.name != "_id") {
      warnings.add(child.location(), "{} in {} is ignored: it is unknown, repeated or of no use here",
                   title(child), name);
    }
  }
}

}  // namespace lambent::ceng795
