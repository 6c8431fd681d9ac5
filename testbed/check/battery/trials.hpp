#pragma once

#include <string>
#include <vector>

#include "experiment/scenario.hpp"

namespace mirrorlab::check {

// One run of the battery.
struct Trial {
  std::string title;  // As in "a crash of broker backup/1 for 30 s".
  std::vector<std::string> overrides;
  Duration outage{};           // How long any one thing is away.
  std::optional<int> cluster;  // Whose brokers it strikes.
  Result result;
  Duration duration{};  // Of its loads, at first.

  [[nodiscard]] bool is_calm() const { return outage == Duration{}; }
};

// The calm run, and then one for each fault that can befall these pipelines.
std::vector<Trial> trials_for(const Scenario& scenario, const std::vector<int>& pipelines);

}  // namespace mirrorlab::check
