#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "experiment/source.hpp"

namespace mirrorlab::cli {
namespace {

// Never a user's own files, which can hold secrets.
ScenarioSource open_bundled(const std::string& name) {
  auto source = open_scenario(name);
  if (!source.bundled) throw usage_error("'" + name + "' is a file, not a bundled scenario", "see mirrorlab list");
  read_scenario(source);
  return source;
}

std::string as_json(const ScenarioSource& source) {
  std::vector<std::string> files;
  for (const auto& [path, text] : source.files) files.push_back(json_string(path) + ": " + json_string(text));
  return fmt::format("{{\"name\": {}, \"scenario\": {}, \"files\": {{{}}}}}\n", json_string(source.name),
                     json_string(source.text), join(files, ", "));
}

std::string as_text(const ScenarioSource& source) {
  auto all = source.text;
  for (const auto& [path, text] : source.files) {
    all += fmt::format("\n# ---- Save what follows as {}, beside the scenario ----\n{}", path, text);
  }
  return all;
}

Status show(const Arguments& arguments) {
  const auto source = open_bundled(arguments.operands.front());
  print(arguments.has("json") ? as_json(source) : as_text(source));
  return Status::fine;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .operand = "NAME",
          .summary = "Print a bundled scenario and its config files, to start your own from",
          .example = "mirrorlab show broker-crash",
          .run = show};
}

}  // namespace mirrorlab::cli
