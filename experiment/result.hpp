#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace mirrorlab {

// Numbers are bytes, seconds and records. The empty state is what did not occur.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

// The number that a value holds, if it holds a finite one.
std::optional<double> number_in(const Value& value);

// Named values, in the order in which they are shown.
using Fields = std::vector<std::pair<std::string, Value>>;

const Value* find_field(const Fields& fields, std::string_view name);

struct Expectation {
  std::string metric;  // "dr.lost", or "dr.topics[orders].rpo_max".
  std::optional<Value> equals;
  std::optional<double> min;
  std::optional<double> max;
};

struct Verdict {
  Expectation expectation;
  Value actual;
  bool met = false;
};

struct RunEvent {
  double at = 0;
  std::string kind;
  std::string where;
  std::string message;
};

struct Table {
  std::string name;  // "dr.tasks"; or "dr.topics", whose rows are named by their field "topic".
  std::vector<Fields> rows;
};

struct Series {
  std::string name;
  std::vector<double> values;  // One for each value of the series "time"; NaN where there is none.
};

struct RunFacts {
  double simulated_time = 0;
  double wall_time = 0;
  std::int64_t requests = 0;
};

struct Result {
  std::string backend = "sim";
  std::string scenario;
  std::uint64_t seed = 0;
  Fields versions;  // "primary": "3.9", "dr": "java-3.9".
  Fields metrics;
  std::vector<Verdict> expectations;
  std::vector<std::pair<std::string, std::string>> explanations;  // By pipeline; paragraphs end in a newline.
  std::vector<RunEvent> events;
  std::vector<Table> tables;
  std::vector<Series> timeline;
  std::vector<std::string> warnings;
  std::vector<std::string> not_modelled;  // What this run leaves out, whatever its settings.
  RunFacts run;

  [[nodiscard]] bool passed() const;
};

// Holds a result's metrics and tables against what the scenario expects.
std::vector<Verdict> judge(const std::vector<Expectation>& expectations, const Result& result);

}  // namespace mirrorlab
