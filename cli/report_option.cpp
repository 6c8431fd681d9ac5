#include "cli/report_option.hpp"

#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/caller.hpp"
#include "testbed/report/repeat.hpp"

namespace mirrorlab::cli {

Option report_option() {
  return {.name = "report", .value = "FILE.html", .meaning = "Also write a report with charts, as one offline page"};
}

std::optional<std::string> read_report_option(const Arguments& arguments) {
  auto path = arguments.value("report");
  if (!path) return path;
  require_writable(*path, {"--report"});
  // A slip of tab completion must not cost a scenario or a config file.
  const auto suffix = lowercase(std::filesystem::path(*path).extension().string());
  std::error_code ignored;
  if (suffix != ".html" && suffix != ".htm" && std::filesystem::is_regular_file(*path, ignored)) {
    throw InputError({"--report"}, "this would overwrite '" + *path + "', which is not named as a report",
                     "use a name that ends in .html");
  }
  return path;
}

std::string command_line(const std::string& command, const Arguments& arguments) {
  report::ShellOptions options;
  for (const auto& [name, values] : arguments.options) {
    if (name == "report" || name == "json") continue;
    if (values.empty()) options.emplace_back(name, std::nullopt);
    for (const auto& value : values) options.emplace_back(name, value);
  }
  if (const auto source = arguments.operands.empty() ? std::nullopt : scenario_from_caller(arguments.operands[0])) {
    std::erase_if(options, [](const auto& option) { return option.first == "live"; });  // It may be a temporary file.
    return report::command_repeating(command, *source, options);
  }
  return report::shell_command(command, arguments.operands, options);
}

}  // namespace mirrorlab::cli
