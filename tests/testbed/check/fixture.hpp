#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "testbed/check/request.hpp"

// A fixture is a series of cases:
//
//   == What the case shows | --kafka 3.9        The options are optional.
//   -- source=server.properties                 Any number of files, each followed by its lines.
//   message.max.bytes=5000000
//   -- findings                                 Left out if the rule must stay quiet.
//   server.properties:1 warning words ... more  The place, the severity, and parts of "MESSAGE; fix: FIX" in order.
//
// <BOM> stands for a byte-order mark, and no output may hold the word hunter2.
namespace mirrorlab::check {

struct Case {
  std::string title;
  Request request;
  std::vector<std::string> expected;
};

inline Case case_headed(const std::string& line) {
  Case heading{line};
  const auto bar = line.find(" | ");
  std::istringstream words(bar == std::string::npos ? "" : line.substr(bar + 3));
  for (std::string name, value; words >> name >> value;) {
    if (name.starts_with("--")) heading.request.options.set(name.substr(2), value);
  }
  return heading;
}

// Empty if a line belongs to no case or no file.
inline std::vector<Case> cases_in(const std::string& fixture) {
  std::istringstream lines(fixture);
  std::vector<Case> cases;
  bool in_findings = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("<BOM>")) line.replace(0, 5, "\xEF\xBB\xBF");
    if (line.starts_with("== ")) {
      cases.push_back(case_headed(line));
      continue;
    }
    if (cases.empty()) return {};
    auto& files = cases.back().request.files;
    if (line.starts_with("-- ")) {
      in_findings = line == "-- findings";
      if (!in_findings) files.push_back(named_file(line.substr(3)));
    } else if (!in_findings) {
      if (files.empty()) return {};
      files.back().bytes += line + "\n";
    } else if (!line.empty()) {
      cases.back().expected.push_back(line);
    }
  }
  return cases;
}

}  // namespace mirrorlab::check
