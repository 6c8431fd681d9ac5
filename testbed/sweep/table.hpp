#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/metrics.hpp"
#include "testbed/sweep/points.hpp"

namespace mirrorlab::sweep {

struct Row {
  Point point;  // In the order of the table's paths, though it may lack some.
  std::uint64_t seed = 0;
  bool passed = false;
  std::string error;           // Why the run could not be carried out.
  std::vector<Value> metrics;  // One for each of the table's.
  std::string fingerprint;     // Of the format, the release and the scenario.
  int line = 0;                // Where it was read.

  // Null if its point leaves that path alone.
  [[nodiscard]] const std::string* setting(std::string_view path) const;
};

// One row a run.
struct Rows {
  std::vector<std::string> paths;
  std::vector<std::string> metrics;
  std::vector<Row> rows;

  // The paths, seed, passed, error and the metrics.
  [[nodiscard]] std::vector<std::string> columns() const;
};

// The catalogue's entry for "dr.lost" or "dr.topics[orders].lost", or null.
const Metric* metric_at(std::string_view path);

// One line each, with its newline. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_header(const Rows& table);
std::string csv_line(const Rows& table, const Row& row);

// What those wrote, also after a spreadsheet or pandas has saved it again. A last line that was cut short is left
// out. Throws InputError.
Rows read_csv(std::string_view bytes, const std::string& file);

}  // namespace mirrorlab::sweep
