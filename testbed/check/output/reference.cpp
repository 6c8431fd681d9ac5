#include <fmt/core.h>

#include "testbed/check/output.hpp"
#include "testbed/check/rules.hpp"

namespace mirrorlab::check {

std::string rule_reference() {
  std::string page;
  for (const auto& rule : rules()) {
    page += fmt::format("\n### {}: {}\n\n`{}`. {}\n", rule.code, rule.summary, rule.name, rule.why);
  }
  return page;
}

}  // namespace mirrorlab::check
