#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "experiment/result.hpp"
#include "experiment/source.hpp"
#include "testbed/run/runner.hpp"

// Runs scenarios in the real engine, and reads their results.
namespace mirrorlab::runs {

using Overrides = std::vector<std::string>;

inline Overrides operator+(Overrides first, const Overrides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Result run(ScenarioSource source, const Overrides& overrides = {}) {
  static Runner runner;
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  return runner.run(source);
}

inline Result run_text(std::string yaml, const Overrides& overrides = {}) {
  return run({.name = "test.yaml", .text = std::move(yaml)}, overrides);
}

// `path` starts at the project's root.
inline Result run_file(const std::string& path, const Overrides& overrides = {}) {
  return run(open_scenario(MIRRORLAB_SOURCE_DIR "/" + path), overrides);
}

inline const Value& metric(const Result& result, const std::string& name) {
  const Value* value = find_field(result.metrics, name);
  if (value == nullptr) throw std::out_of_range("no metric " + name);
  return *value;
}

inline double number(const Result& result, const std::string& name) {
  const auto found = number_in(metric(result, name));
  if (!found) throw std::out_of_range(name + " is not a number");
  return *found;
}

inline std::string word(const Result& result, const std::string& name) {
  return std::get<std::string>(metric(result, name));
}

// Of the first pipeline.
inline std::string explanation(const Result& result) { return result.explanations.front().second; }

inline std::vector<double> times_of(const Result& result, const std::string& event_kind) {
  std::vector<double> times;
  for (const RunEvent& event : result.events) {
    if (event.kind == event_kind) times.push_back(event.at);
  }
  return times;
}

// One line for each expectation that is not met, with the actual value.
inline std::vector<std::string> unmet(const Result& result) {
  std::vector<std::string> lines;
  for (const Verdict& verdict : result.expectations) {
    if (verdict.met) continue;
    std::string actual = "null";
    if (const auto figure = number_in(verdict.actual)) actual = std::to_string(*figure);
    if (const auto* text = std::get_if<std::string>(&verdict.actual)) actual = *text;
    if (const auto* flag = std::get_if<bool>(&verdict.actual)) actual = *flag ? "true" : "false";
    lines.push_back(verdict.expectation.metric + " is " + actual);
  }
  return lines;
}

}  // namespace mirrorlab::runs
