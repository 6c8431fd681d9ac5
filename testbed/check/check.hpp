#pragma once

#include <string>
#include <vector>

#include "testbed/check/effective.hpp"
#include "testbed/check/finding.hpp"
#include "testbed/check/request.hpp"

namespace mirrorlab::check {

struct CheckedFile {
  std::string name;
  std::string kind;     // As --kind names it.
  std::string version;  // That it was checked for, if one applies.
};

struct Report {
  std::vector<CheckedFile> files;
  std::vector<Finding> findings;  // By file, then line.
  std::vector<Effective> effective;
  std::vector<Diagnostic> unreadable;  // Each is also a finding, which cannot be ignored.
  int flows = 0;                       // Of mirrors, in all the files.

  [[nodiscard]] int count(Severity severity) const;
};

// Runs every rule. Throws InputError for a bad option; a bad file does not keep the others from being checked.
Report check_files(const Request& request);

// Adds findings from elsewhere, such as a scenario's battery, but for those that the request ignores.
void add_findings(Report& report, std::vector<Finding> findings, const Request& request);

}  // namespace mirrorlab::check
