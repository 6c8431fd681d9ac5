#pragma once

#include <array>
#include <map>

#include "experiment/source.hpp"
#include "testbed/plan/search/knob.hpp"

namespace mirrorlab::plan {

// A notch for each knob.
using Choice = std::vector<int>;

// The sum for each Price, then the number of changes, then how far they go.
using Cost = std::array<double, static_cast<std::size_t>(Price::none) + 2>;

// All the settings among which a plan chooses, and what the estimate says of each.
class Space {
 public:
  // `base` holds all its files. Throws InputError if a knob that --vary names has no value that can be used.
  Space(ScenarioSource base, std::vector<Knob> knobs, std::vector<std::string>& warnings);

  [[nodiscard]] const std::vector<Knob>& knobs() const { return knobs_; }
  [[nodiscard]] const Knob& knob(int index) const { return knobs_[index]; }
  [[nodiscard]] int size() const { return static_cast<int>(knobs_.size()); }
  [[nodiscard]] const Choice& as_is() const { return as_is_; }
  // The same, but for values that --vary rules out.
  [[nodiscard]] Choice start() const;
  [[nodiscard]] Cost cost(const Choice& choice) const;

  [[nodiscard]] ScenarioSource source(const Choice& choice) const;
  // Null if it cannot be read. Valid until the next call of a member.
  const Scenario* scenario(const Choice& choice);

  // The estimate's load limit for each pipeline. Empty if the choice is none that a plan may make.
  const std::vector<double>& limits(const Choice& choice);
  bool admits(const Choice& choice) { return !limits(choice).empty(); }

 private:
  void try_out(int index, std::vector<std::string>& warnings);
  bool is_safe(const Choice& choice, const Scenario& scenario) const;

  ScenarioSource base_;
  Scenario original_;
  std::vector<Knob> knobs_;
  Choice as_is_;
  std::map<Choice, std::optional<Scenario>> scenarios_;
  std::map<Choice, std::vector<double>> limits_;
};

inline Choice with(Choice choice, int knob, int notch) {
  choice[knob] = notch;
  return choice;
}

// Whether `changed` lets records be reordered or lost where `before` does not.
bool risks_more(const Pipeline& changed, const Pipeline& before);

}  // namespace mirrorlab::plan
