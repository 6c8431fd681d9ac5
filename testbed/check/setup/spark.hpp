#pragma once

#include <vector>

#include "settings/spark/config.hpp"
#include "testbed/check/effective.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

struct Options;

struct SparkFile {
  std::string name;
  settings::Entries entries;
  settings::Warnings misreadings;  // Where the file does not say what it seems to.
  settings::spark::Problems problems;
  settings::spark::Config config;

  // The first line whose key starts so, whatever its value. Keys are given without "spark.".
  [[nodiscard]] const settings::Entry* first_of(std::string_view start) const;
  // Whether a line sets the key to something that cannot be read here, such as a placeholder.
  [[nodiscard]] bool is_unknown(std::string_view key) const;
  // The line that sets the key, or else the file.
  [[nodiscard]] Place place_of(std::string_view key) const;
};

// What the rules for spark-defaults.conf read.
struct SparkSetup {
  std::vector<SparkFile> files;
  std::vector<Effective> effective;

  void report(settings::spark::Problem::Kind kind, Severity severity, Findings& findings) const;
};

SparkSetup read_spark(FileSetup& files, const Options& options);

// A line's place. Its key is left out if it may be part of a secret.
Place place_of_line(const settings::Entry& entry);

}  // namespace mirrorlab::check
