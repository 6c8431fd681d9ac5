#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/scenario.hpp"

namespace mirrorlab {

// A scenario as its user gave it. Once read, it holds every file that it names, so it can travel to a process or a
// machine that shares no files.
struct ScenarioSource {
  std::string name;  // The path or bundled name, as errors show it.
  std::string text;
  std::vector<std::string> overrides;        // Each "path=value", as for --set; the later wins.
  std::map<std::string, std::string> files;  // Contents, by the path as the scenario writes it.
  std::optional<std::string> folder;         // Where to look for a file that `files` lacks. Does not travel.
  bool bundled = false;                      // The files that it names are in the bundle too.
};

// A file if there is one by that name, else a bundled scenario.
ScenarioSource open_scenario(const std::string& file_or_name);

// Checks and resolves everything, and adds the files that it opens to `source`. Throws InputError.
Scenario read_scenario(ScenarioSource& source);

// The whole of a user's file. Throws InputError, citing `named_at`.
std::string read_file(const std::string& path, const Location& named_at);

struct BundledScenario {
  std::string name;
  std::string description;
};
std::vector<BundledScenario> bundled_scenarios();

// For the pipe to the engine. Any bytes survive, UTF-8 or not.
std::string encode(const ScenarioSource& source);
ScenarioSource decode_source(std::string_view bytes);

}  // namespace mirrorlab
