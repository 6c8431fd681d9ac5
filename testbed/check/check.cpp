#include "testbed/check/check.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "testbed/check/rules.hpp"
#include "testbed/check/setup/files.hpp"
#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/setup/spark.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

// By its code, in either case, or by its name.
const NamedRule& rule_to_ignore(const std::string& word) {
  std::vector<std::string> known;
  for (const auto& rule : rules()) {
    if (lowercase(rule.code) == lowercase(word) || rule.name == word) return rule;
    known.emplace_back(rule.name);
  }
  const auto close = nearest(word, known);
  throw InputError({"--ignore"}, "no rule has the code '" + word + "'",
                   close ? "did you mean " + *close + "?" : "give a code as a finding shows it, such as DUR001");
}

std::set<std::string_view> ignored_codes(const Options& options) {
  std::set<std::string_view> codes;
  for (const auto& word : options.ignore) codes.insert(rule_to_ignore(word).code);
  codes.erase(unreadable_code);
  return codes;
}

void add_effective(Report& report, const std::vector<Effective>& more) {
  for (auto effective : more) {
    const auto name = effective.name;
    for (int copy = 2; std::ranges::count(report.effective, effective.name, &Effective::name) > 0; ++copy) {
      effective.name = name + "-" + std::to_string(copy);
    }
    report.effective.push_back(std::move(effective));
  }
}

}  // namespace

int Report::count(Severity severity) const {
  return static_cast<int>(std::ranges::count(findings, severity, &Finding::severity));
}

Report check_files(const Request& request) {
  auto files = read_files(request);
  const auto kafka = read_kafka(files, request.options);
  const auto spark = read_spark(files, request.options);
  const auto xdr = read_xdr(files, request.options);
  const Setup setup{files, kafka, spark, xdr};

  std::vector<Finding> found;
  for (const auto& rule : rules()) {
    Findings findings(rule.code, found);
    if (rule.check != nullptr) rule.check(setup, findings);
  }
  Report report{.unreadable = files.unreadable, .flows = static_cast<int>(kafka.mirrors.size())};
  for (const auto& file : files.files)
    report.files.push_back({file.name, std::string(name_of(file.kind)), file.version});
  for (const auto* part : {&kafka.effective, &spark.effective, &xdr.effective}) add_effective(report, *part);
  add_findings(report, std::move(found), request);
  return report;
}

void add_findings(Report& report, std::vector<Finding> findings, const Request& request) {
  const auto ignored = ignored_codes(request.options);
  // A line that serves several flows or clients is at fault once.
  std::set<std::tuple<std::string, std::string, int, std::string>> said;
  for (auto& finding : findings) {
    if (ignored.contains(finding.code)) continue;
    if (!said.emplace(finding.code, finding.where.file, finding.where.line, finding.message).second) continue;
    report.findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(report.findings, {}, [&](const Finding& finding) {
    const auto file = std::ranges::find(request.files, finding.where.file, &InputFile::name);
    const auto& line = finding.where.line;
    return std::tuple(file - request.files.begin(), line == 0, line, -static_cast<int>(finding.severity));
  });
}

}  // namespace mirrorlab::check
