#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "testbed/check/output.hpp"
#include "testbed/check/rules.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::check {
namespace {

using report::Tone;

Tone tone_of(Severity severity) {
  if (severity == Severity::error) return Tone::bad;
  return severity == Severity::warning ? Tone::caution : Tone::heading;
}

// The fix is not wrapped, so that it can be copied whole.
void add_finding(report::Page& page, const Finding& finding) {
  const auto* rule = find_rule(finding.code);
  page.gap();
  page.unwrapped(fmt::format("{}: {} {} {}", finding.where.text(), name_of(finding.severity), finding.code,
                             rule != nullptr ? rule->summary : ""),
                 tone_of(finding.severity));
  page.wrapped("  cause: ", finding.message);
  if (!finding.fix.empty()) page.unwrapped("  fix:   " + finding.fix);
}

void add_effective(report::Page& page, const Effective& effective) {
  constexpr int widest_column = 60;
  const auto setting = [](const EffectiveValue& value) { return value.key + " = " + value.value; };
  int width = 0;
  for (const auto& value : effective.values) {
    if (const int own = report::width_of(setting(value)); own <= widest_column) width = std::max(width, own);
  }
  page.heading(effective.name);
  for (const auto& value : effective.values) {
    auto origin = value.where.line > 0 ? value.where.text() : "";
    if (value.source != value.key) origin += (origin.empty() ? "" : ", ") + value.source;
    page.unwrapped(fmt::format("  {:<{}}  {}", setting(value), width, origin));
  }
}

void add_summary(report::Page& page, const Report& report) {
  page.gap();
  for (const auto& file : report.files) {
    const auto is_this = [&](const Diagnostic& error) { return error.where.file == file.name; };
    if (std::ranges::any_of(report.unreadable, is_this)) continue;
    page.unwrapped(
        fmt::format("Read {} as {}{}{}", file.name, file.kind, file.version.empty() ? "" : ", for ", file.version));
  }
  const int errors = report.count(Severity::error);
  const int warnings = report.count(Severity::warning);
  const auto tone = errors > 0 ? Tone::bad : warnings > 0 ? Tone::caution : Tone::good;
  page.unwrapped(fmt::format("{}, {}, {}", counted(errors, "error"), counted(warnings, "warning"),
                             counted(report.count(Severity::note), "note")),
                 tone);
}

}  // namespace

std::string to_text(const Report& report, bool with_effective, report::Style style) {
  report::Page page(style);
  if (with_effective) {
    for (const auto& effective : report.effective) add_effective(page, effective);
  }
  for (const auto& finding : report.findings) {
    if (finding.code != unreadable_code) add_finding(page, finding);
  }
  add_summary(page, report);
  return page.text();
}

}  // namespace mirrorlab::check
