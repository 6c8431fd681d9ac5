#include "cli/scenario_options.hpp"

#include "base/text.hpp"
#include "cli/caller.hpp"

namespace mirrorlab::cli {

Option set_option() {
  return {.name = "set",
          .value = "PATH=VALUE",
          .meaning = "Change or add a setting, such as dr.tasks=8; may be repeated, and the last wins",
          .repeats = true};
}

Option seed_option() { return {.name = "seed", .value = "N", .meaning = "Use this seed in place of the scenario's"}; }

ScenarioSource open_with_options(const std::string& file_or_name, const Arguments& arguments) {
  auto overrides = arguments.values("set");
  if (const auto text = arguments.value("seed")) {
    const auto seed = parse_integer(*text);
    if (!seed || *seed < 0) {
      throw usage_error("--seed is '" + *text + "', not a whole number from 0 to 2^63-1", "for example: --seed 7");
    }
    overrides.push_back("seed=" + std::to_string(*seed));
  }
  auto packed = scenario_from_caller(file_or_name);
  auto source = packed ? std::move(*packed) : open_scenario(file_or_name);
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  return source;
}

}  // namespace mirrorlab::cli
