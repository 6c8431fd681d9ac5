#include <fmt/core.h>

#include <algorithm>

#include "settings/catalogue/owners.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"
#include "testbed/check/setup/kafka/fixes.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

constexpr std::size_t most_settings = 2000;
constexpr Version newest_known_kafka{4, 3, Version::last_patch};

void require_few(std::size_t settings, const std::string& file) {
  if (settings <= most_settings) return;
  throw InputError({file}, fmt::format("the file has more than {} settings, the most that are checked", most_settings),
                   "check that it is the right file, or split it");
}

// JSON may have all its keys on one line.
const Line* line_of(const std::vector<Line>& lines, const settings::Remark& remark) {
  const auto fit = [&](const Line& line) {
    return remark.cause.find(line.key) == std::string::npos ? 0 : line.key.size();
  };
  const Line* best = nullptr;
  for (const auto& line : lines) {
    if (line.where == remark.where && (best == nullptr || fit(line) > fit(*best))) best = &line;
  }
  return best;
}

}  // namespace

Version Reading::version_for(const std::string& file, std::optional<Version> version, Version assumed,
                             std::string_view product) {
  const auto* const caveat = !version ? " (assumed)" : *version > newest_known_kafka ? " (with the keys of 4.3)" : "";
  files.read_as(file, fmt::format("{} {}{}", product, version.value_or(assumed).text(), caveat));
  return version.value_or(assumed);
}

settings::Entries Reading::read_properties(const File& file) {
  RemarkList remarks;
  auto entries = settings::read_properties(file.bytes, file.name, settings::Remarks(remarks));
  require_few(remarks.size(), file.name);  // Repeated keys are not among the entries.
  add_lines(entries, settings::Syntax::properties);
  add_faults(remarks);
  return entries;
}

void Reading::add_lines(const settings::Entries& entries, settings::Syntax syntax) {
  if (!entries.empty()) require_few(entries.size(), entries.front().where.file);
  for (const auto& entry : entries) {
    auto key = settings::real_owner(entry.key) ? entry.key : settings::shown_key(entry);
    setup.lines.push_back({{entry.where, entry.key.ends_with(key) ? std::move(key) : ""}, entry.value, syntax});
  }
}

void Reading::add_faults(const RemarkList& remarks, const Mirror* mirror) {
  for (const auto& remark : remarks) {
    if (remark.flaw == settings::Flaw::not_modelled) continue;
    const Line* line = line_of(setup.lines, remark);
    Fault fault{{remark.where, line != nullptr ? line->key : ""},
                remark.flaw,
                remark.is_fatal ? Severity::error : Severity::warning,
                !remark.meant_key.empty(),
                remark.cause,
                line != nullptr ? fix_for(remark, *line, setup.lines, mirror) : remark.fix};
    // Each flow that a line serves finds the same fault in it.
    const auto is_same = [&](const Fault& known) {
      return known.where == fault.where && known.flaw == fault.flaw && known.key == fault.key &&
             (known.message == fault.message || !fault.key.empty());
    };
    if (std::ranges::none_of(setup.faults, is_same)) setup.faults.push_back(std::move(fault));
  }
}

}  // namespace mirrorlab::check
