#include "experiment/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/text.hpp"
#include "experiment/bundle.hpp"
#include "experiment/reader/node.hpp"
#include "experiment/reader/yaml.hpp"

namespace mirrorlab {
namespace {

namespace fs = std::filesystem;

// YAML in a subfolder is something that a scenario names, such as a calibration.
std::optional<std::string> scenario_name(const BundledFile& file) {
  const fs::path path(file.path);
  if (path.has_parent_path() || path.extension() != ".yaml") return std::nullopt;
  return path.stem().string();
}

}  // namespace

ScenarioSource open_scenario(const std::string& file_or_name) {
  std::error_code ignored;
  const auto status = fs::status(file_or_name, ignored);
  if (status.type() == fs::file_type::not_found || fs::is_directory(status)) {
    std::vector<std::string> names;
    for (const auto& file : bundled_files()) {
      const auto name = scenario_name(file);
      if (name == file_or_name) {
        return {.name = file_or_name, .text = std::string(file.bytes), .folder = ".", .bundled = true};
      }
      if (name) names.push_back(*name);
    }
    const auto near = nearest(fs::path(file_or_name).stem().string(), names);
    throw InputError({}, fmt::format("'{}' is neither a file nor a bundled scenario", file_or_name),
                     near ? fmt::format("did you mean the bundled '{}'?", *near)
                          : "check the path; `mirrorlab list` names the bundled scenarios");
  }
  return {.name = file_or_name,
          .text = read_file(file_or_name, {}),
          .folder = fs::absolute(file_or_name).parent_path().string()};
}

std::vector<BundledScenario> bundled_scenarios() {
  std::vector<BundledScenario> scenarios;
  for (const auto& file : bundled_files()) {
    const auto name = scenario_name(file);
    if (!name) continue;
    const auto root = reader::parse_yaml(file.bytes, *name);
    const auto* description = root.find("description");
    scenarios.push_back({*name, description != nullptr ? std::string(trim(description->text)) : ""});
  }
  std::ranges::sort(scenarios, {}, &BundledScenario::name);
  return scenarios;
}

}  // namespace mirrorlab
