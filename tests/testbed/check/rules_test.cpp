// Runs fixtures/RULE.txt for each rule. Only the findings of the fixture's own rule are compared.

#include "testbed/check/rules.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "testbed/check/output.hpp"
#include "tests/testbed/check/fixture.hpp"

namespace mirrorlab::check {
namespace {

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

std::vector<Case> cases_of(const NamedRule& rule) {
  return cases_in(contents_of(MIRRORLAB_SOURCE_DIR "/tests/testbed/check/fixtures/" + std::string(rule.name) + ".txt"));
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
