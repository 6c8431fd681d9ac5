#include "testbed/report/repeat.hpp"

namespace mirrorlab::report {

std::string command_repeating(const std::string& command, const ScenarioSource& source, const ShellOptions& options) {
  ShellOptions all;
  for (const auto& setting : source.overrides) all.emplace_back("set", setting);
  all.insert(all.end(), options.begin(), options.end());
  if (source.name != "<dict>" && source.name != "<text>") return shell_command(command, {source.name}, all);
  return "# This scenario was made in Python. Save its .text as scenario.yaml first.\n" +
         shell_command(command, {"scenario.yaml"}, all);
}

}  // namespace mirrorlab::report
