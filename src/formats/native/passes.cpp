#include "formats/native/passes.h"

#include <algorithm>

namespace lambent::native {
namespace {

Pass read_pass(const Value& value) {
  Pass pass{value.key, value.location(), "", ""};
  if (value.kind == Value::Kind::kBool) return pass;
  const Value* expression = &value;
  if (value.kind == Value::Kind::kTable) {
    Table table(value);
    expression = table.take("expression");
    if (const Value* dialect = table.take("dialect")) pass.dialect = dialect->as_text();
    table.refuse_the_rest(fmt::format("the pass '{}' (write _ for a dot in a name)", value.key));
    table.require("expression");
  }
  if (expression->text.empty()) expression->expected("an expression in quotes, or true for a built-in pass");
  pass.expression = expression->text;
  return pass;
}

void put(Pass pass, std::vector<Pass>& passes) {
  const auto earlier = std::ranges::find(passes, pass.name, &Pass::name);
  (earlier != passes.end() ? *earlier : passes.emplace_back()) = std::move(pass);
}

}  // namespace

void read_passes(const Value& section, std::vector<Pass>& passes) {
  if (section.kind != Value::Kind::kTable) {
    for (const Value& name : section.one_or_more()) put({name.as_text(), name.location(), "", ""}, passes);
    return;
  }
  for (const Value& item : section.as_table()) {
    if (item.kind != Value::Kind::kBool || item.as_bool()) {
      put(read_pass(item), passes);
    } else {
      std::erase_if(passes, [&](const Pass& pass) { return pass.name == item.key; });
    }
  }
}

}  // namespace lambent::native
