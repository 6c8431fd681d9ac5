// Runs fixtures/RULE.txt for each rule. A fixture is a series of cases:
//
//   == What the case shows | --kafka 3.9        The options are optional.
//   -- source=server.properties                 Any number of files, each followed by its lines.
//   message.max.bytes=5000000
//   -- findings                                 Left out if the rule must stay quiet.
//   server.properties:1 warning words ... more  The place, the severity, and parts of "MESSAGE; fix: FIX" in order.
//
// Only the findings of the fixture's own rule are compared. <BOM> stands for a byte-order mark, and no output may hold
// the word hunter2.

#include "testbed/check/rules.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "testbed/check/output.hpp"

namespace mirrorlab::check {
namespace {

struct Case {
  std::string title;
  Request request;
  std::vector<std::string> expected;
};

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

Case case_headed(const std::string& line) {
  Case heading{line};
  const auto bar = line.find(" | ");
  std::istringstream words(bar == std::string::npos ? "" : line.substr(bar + 3));
  for (std::string name, value; words >> name >> value;) heading.request.options.set(name.substr(2), value);
  return heading;
}

std::vector<Case> cases_of(const NamedRule& rule) {
  std::istringstream lines(
      contents_of(MIRRORLAB_SOURCE_DIR "/tests/testbed/check/fixtures/" + std::string(rule.name) + ".txt"));
  std::vector<Case> cases;
  bool in_findings = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("<BOM>")) line.replace(0, 5, "\xEF\xBB\xBF");
    if (line.starts_with("== ")) {
      cases.push_back(case_headed(line));
    } else if (line.starts_with("-- ")) {
      in_findings = line == "-- findings";
      if (!in_findings) cases.at(cases.size() - 1).request.files.push_back(named_file(line.substr(3)));
    } else if (!in_findings) {
      auto& files = cases.at(cases.size() - 1).request.files;
      files.at(files.size() - 1).bytes += line + "\n";
    } else if (!line.empty()) {
      cases.back().expected.push_back(line);
    }
  }
  return cases;
}

std::string text_of(const Finding& finding) {
  return finding.where.text() + " " + std::string(name_of(finding.severity)) + " " + finding.message +
         "; fix: " + finding.fix;
}

bool matches(std::string_view actual, std::string_view expected) {
  const auto head = expected.substr(0, expected.find(' ', expected.find(' ') + 1));
  if (!actual.starts_with(head)) return false;
  for (auto rest = expected.substr(head.size()); !rest.empty();) {
    const auto part = rest.substr(1, rest.find(" ... ") - 1);
    const auto at = actual.find(part);
    if (at == std::string_view::npos) return false;
    actual.remove_prefix(at + part.size());
    rest.remove_prefix(std::min(rest.size(), part.size() + 5));
  }
  return true;
}

void expect_findings(const NamedRule& rule, const Case& fixture) {
  SCOPED_TRACE(std::string(rule.name) + " " + fixture.title);
  const auto report = check_files(fixture.request);
  if (rule.code != unreadable_code && !report.unreadable.empty()) ADD_FAILURE() << report.unreadable.front().text();
  std::vector<std::string> actual;
  std::string listing;
  for (const auto& finding : report.findings) {
    if (finding.code == rule.code) listing += actual.emplace_back(text_of(finding)) + "\n";
  }
  EXPECT_TRUE(std::ranges::equal(actual, fixture.expected, matches)) << "found:\n" << listing;
  EXPECT_EQ(to_json(report).find("hunter2"), std::string::npos);
}

TEST(Rules, EachFiresAndStaysQuietAsItsFixtureSays) {
  for (const auto& rule : rules()) {
    if (rule.check == nullptr) continue;
    std::set<bool> quiet;
    for (const auto& fixture : cases_of(rule)) {
      expect_findings(rule, fixture);
      quiet.insert(fixture.expected.empty());
    }
    EXPECT_EQ(quiet.size(), 2) << rule.name << " needs a case that fires and one that stays quiet";
  }
}

TEST(Rules, HaveCodesOfTheirOwn) {
  std::set<std::string_view> codes;
  for (const auto& rule : rules()) EXPECT_TRUE(codes.insert(rule.code).second) << rule.code;
}

TEST(Rules, TheManualListsThem) {
  constexpr std::string_view marker =
      "<!-- The rest is generated: MIRRORLAB_UPDATE=1 build/bin/test_testbed_check -->\n";
  const std::string path = MIRRORLAB_SOURCE_DIR "/docs/rules.md";
  const auto page = contents_of(path);
  ASSERT_NE(page.find(marker), std::string::npos);
  const auto expected = page.substr(0, page.find(marker) + marker.size()) + rule_reference();
  if (std::getenv("MIRRORLAB_UPDATE") != nullptr) std::ofstream(path) << expected;
  EXPECT_TRUE(contents_of(path) == expected) << "docs/rules.md is stale; run this test with MIRRORLAB_UPDATE=1";
}

}  // namespace
}  // namespace mirrorlab::check
