#include "cli/messages.h"
#include "cli/verbs.h"
#include "lpe/automaton.h"
#include "lpe/explain.h"

namespace lambent::cli {
namespace {

std::optional<lpe::Dialect> dialect_of(const LpeOptions& options) {
  if (options.dialect.empty()) return {};
  try {
    return lpe::parse_dialect(options.dialect);
  } catch (const Error& failure) {
    throw UsageError(failure.what());
  }
}

lpe::Expression checked_expression(const LpeOptions& options) {
  lpe::Expression expression = lpe::parse(options.expression, dialect_of(options));
  ShownWarnings warnings;
  lpe::check(expression, {}, warnings);
  return expression;
}

}  // namespace

int lpe_match(const LpeOptions& options) {
  const lpe::Expression expression = checked_expression(options);
  fmt::print("{}\n", lpe::matches(expression, lpe::parse_path(options.path)) ? "match" : "no");
  return kDone;
}

int lpe_explain(const LpeOptions& options) {
  fmt::print("{}", lpe::explain(checked_expression(options)));
  return kDone;
}

}  // namespace lambent::cli
