#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "math/vector.h"

namespace lambent::ceng795 {

// An element or an attribute, from XML or JSON alike. An attribute is a child whose name starts with '_',
// as JSON spells it. A node remembers whether it was asked for, so that the rest can be named in warnings.
// Every accessor throws Error at the node's line.
class Node {
 public:
  std::string name;
  std::string text;
  const std::string* file = nullptr;
  int line = 0;
  std::vector<Node> children;

  Location location() const { return {*file, line}; }

  // The first child of that name, if any.
  const Node* find(std::string_view child) const;
  const Node& require(std::string_view child) const;
  std::vector<const Node*> all(std::string_view child) const;
  // The children called `child` of every child called `list`.
  std::vector<const Node*> all(std::string_view list, std::string_view child) const;
  // Counts the node as read, with or without all that is below it.
  void accept() const { asked_ = true; }
  void ignore() const;
  void ignore(std::initializer_list<std::string_view> names) const;

  std::string trimmed() const;
  std::vector<std::string> words() const;
  // All the numbers, in groups of `group`. T is float, double or int64_t.
  template <class T>
  std::vector<T> list(size_t group) const;
  // Exactly `count` numbers. Files with one too many or too few exist, so those only warn.
  std::vector<double> numbers(size_t count, Warnings& warnings) const;
  double number() const;
  int64_t whole() const;
  Vec3d vector(Warnings& warnings) const;
  // The position of the text in `choices`, in any letter case.
  size_t choice(std::initializer_list<std::string_view> choices) const;

  // Of a child that may be absent or empty.
  double number(std::string_view child, double absent) const;
  bool flag(std::string_view child, bool absent = false) const;
  std::string word(std::string_view child) const;

  void warn_of_unread(Warnings& warnings) const;

 private:
  mutable bool asked_ = false;
};

inline constexpr size_t kDeepestElement = 32;

// The element Scene of an XML or a JSON file, by its extension. `file` must outlive it. Throws Error.
Node read_document(const std::string& file);

}  // namespace lambent::ceng795
