#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "experiment/source.hpp"

namespace mirrorlab::cli {
namespace {

std::string as_json(const std::vector<BundledScenario>& scenarios) {
  std::vector<std::string> objects;
  for (const auto& [name, description] : scenarios) {
    objects.push_back(fmt::format(R"({{"name": {}, "description": {}}})", json_string(name), json_string(description)));
  }
  return fmt::format("{{\"scenarios\": [{}]}}\n", join(objects, ", "));
}

std::string as_text(const std::vector<BundledScenario>& scenarios) {
  report::Page::Rows rows;
  for (const auto& [name, description] : scenarios) rows.emplace_back(name, join(split(description, '\n'), " "));
  auto page = output_page();
  page.heading("Bundled scenarios");
  page.definitions(rows);
  page.gap();
  page.wrapped("", "Run one with `mirrorlab run NAME`; read it with `mirrorlab show NAME`.");
  return page.text();
}

Status list(const Arguments& arguments) {
  const auto scenarios = bundled_scenarios();
  print(arguments.has("json") ? as_json(scenarios) : as_text(scenarios));
  return Status::fine;
}

}  // namespace

Command list_command() {
  return {.name = "list", .summary = "Name the bundled scenarios", .example = "mirrorlab list", .run = list};
}

}  // namespace mirrorlab::cli
