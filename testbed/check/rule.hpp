#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "testbed/check/finding.hpp"

// Every rule includes this, so it must stay light.
namespace mirrorlab::check {

// Each is defined in the header of its name in setup/, which only the rules that read it include.
struct FileSetup;
struct KafkaSetup;
struct SparkSetup;
struct XdrSetup;

// All that the files say, read once for all the rules.
struct Setup {
  const FileSetup& files;
  const KafkaSetup& kafka;
  const SparkSetup& spark;
  const XdrSetup& xdr;
};

// What a finding points at.
struct Place {
  Location where;
  std::string key;
};

// Where one rule reports. What it says twice is kept once.
class Findings {
 public:
  Findings(std::string_view code, std::vector<Finding>& all) : code_(code), all_(&all) {}

  void add(Severity severity, const Place& place, std::string_view message, std::string_view fix);
  void error(const Place& place, std::string_view message, std::string_view fix);
  void warn(const Place& place, std::string_view message, std::string_view fix);
  void note(const Place& place, std::string_view message, std::string_view fix);

 private:
  std::string_view code_;
  std::vector<Finding>* all_;
};

// The file rules/GROUP/NAME.cpp defines `extern const Rule NAME`, and the build lists it. Its text becomes its entry
// in docs/rules.md, and its tests are tests/testbed/check/fixtures/NAME.txt.
struct Rule {
  std::string_view code;                                            // Never renumbered or reused.
  std::string_view summary;                                         // A few words, in lower case.
  std::string_view why;                                             // A short paragraph of Markdown.
  void (*check)(const Setup& setup, Findings& findings) = nullptr;  // Null if only --scenario finds it.
};

}  // namespace mirrorlab::check
