#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

// Reads measured_producer.tsv: what the real Java producer did in each fault.
namespace mirrorlab::measured {

struct Range {
  double least = 0;
  double most = 0;

  // The value for one of `runs`, spread evenly over the range.
  [[nodiscard]] double spread(int run, int runs) const { return least + (most - least) * run / (runs - 1); }
  // Widened at each end by a tenth, or by `slack` if that is more.
  [[nodiscard]] testing::Matcher<double> within_a_tenth_or(double slack) const {
    return testing::AllOf(testing::Ge(least - std::max(least / 10, slack)),
                          testing::Le(most + std::max(most / 10, slack)));
  }
};

struct Row {
  int line = 0;
  std::string fault;
  int delay_ms = 0;
  Range lasts;
  std::string client;
  std::optional<Range> first_failure;  // From the fault's start.
  std::string error;
  Range attempts;  // Of the first batch that failed; with none, the most of any.
  Range failed_records;
  bool out_of_order = false;  // Some failed with OutOfOrderSequenceException.
  Range recovery;             // From the fault's end to the first success.
  int reordered_runs = 0;
  int runs = 0;
  std::vector<std::string> settings;  // Each "key=value".

  // With several unnumbered batches in flight on loopback, how many go before the first error returns was up to the
  // real machine's scheduler, and that spread the retries over more batches. The model has no such noise, so it
  // spends one batch's retries sooner: see docs/clients.md.
  [[nodiscard]] bool races() const { return reordered_runs > 0 && delay_ms == 0; }
};

inline std::ostream& operator<<(std::ostream& out, const Row& row) {
  return out << "measured_producer.tsv:" << row.line;
}

inline Range range_in(const std::string& text) { return {std::stod(text), std::stod(text.substr(text.find('-') + 1))}; }

inline Row row_in(const std::string& text, int line) {
  std::istringstream in(text);
  const auto word = [&in]() -> std::string { return *std::istream_iterator<std::string>(in); };
  Row row{line, word(), std::stoi(word()), range_in(word()), word()};
  if (const auto failure = word(); failure != "-") row.first_failure = range_in(failure);
  row.error = word();
  row.attempts = range_in(word());
  row.failed_records = range_in(word());
  row.out_of_order = word() == "yes";
  row.recovery = range_in(word());
  char slash = 0;
  in >> row.reordered_runs >> slash >> row.runs;
  std::istringstream settings(word());
  for (std::string setting; std::getline(settings, setting, ',');) {
    if (setting != "-") row.settings.push_back(setting);
  }
  return row;
}

inline std::vector<Row> rows() {
  std::ifstream file(MIRRORLAB_SOURCE_DIR "/tests/scenarios/measured_producer.tsv");
  std::vector<Row> rows;
  int line = 0;
  for (std::string text; std::getline(file, text);) {
    ++line;
    if (!text.starts_with('#')) rows.push_back(row_in(text, line));
  }
  return rows;
}

inline std::string name_of_row(const testing::TestParamInfo<Row>& info) {
  return "line_" + std::to_string(info.param.line) + "_" + info.param.fault;
}

}  // namespace mirrorlab::measured
