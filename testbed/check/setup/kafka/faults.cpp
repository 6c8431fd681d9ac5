#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/owners.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

using settings::MirrorPart;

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

// The line's value, if it may be repeated.
std::string shown_value(const Line& line) {
  const bool is_plain = !line.key.empty() && settings::shown_entry({line.key, line.value, {}}) != line.key;
  return is_plain ? std::string(trim(line.value)) : "...";
}

const Program& part_of(const Mirror& mirror, MirrorPart part) {
  if (part == MirrorPart::consumer) return mirror.consumer;
  if (part == MirrorPart::producer) return mirror.producer;
  return part == MirrorPart::worker ? mirror.worker : mirror.connector;
}

std::string fix_by_moving(const Program& program, const std::string& key, const Line& line) {
  const auto current = program[key];
  if (!current.is_set()) return "write " + program.line(key, shown_value(line));
  return fmt::format("remove it; {} ({}) is the line that counts", current.key, current.where.text());
}

// For a key that was given to the wrong client, or under another library's name.
std::optional<std::string> fix_by_changing_client(const Mirror& mirror, const Line& line, const std::string& meant) {
  for (const Program* client : {&mirror.consumer, static_cast<const Program*>(&mirror.producer)}) {
    for (const auto& setting : client->settings) {
      if (meant.empty() ? line.key.ends_with("." + setting.name) : meant == setting.name)
        return fix_by_moving(*client, setting.name, line);
    }
  }
  return std::nullopt;
}

// The readers' fixes are for a scenario, and name only a key.
std::string fix_for(const settings::Remark& remark, const Line& line, const Mirror* mirror) {
  constexpr std::string_view write = "write ";
  auto fix = remark.fix.substr(0, remark.fix.find(", or give the pipeline"));
  if (remark.meant_part && mirror != nullptr && settings::security_keys().find(remark.meant_key) == nullptr) {
    fix = fix_by_moving(part_of(*mirror, *remark.meant_part), remark.meant_key, line);
  } else if (!remark.meant_key.empty() && fix.starts_with(write) && fix.find(' ', write.size()) == std::string::npos) {
    fix = std::string(write) + line_in(line.syntax, fix.substr(write.size()), shown_value(line));
  }
  if (remark.flaw == settings::Flaw::foreign_key && !remark.meant_part && mirror != nullptr) {
    fix = fix_by_changing_client(*mirror, line, remark.meant_key).value_or(fix);
  }
  if (mirror == nullptr && remark.cause.find("but of the librdkafka") != std::string::npos && !remark.is_fatal) {
    fix += ", or give --client librdkafka-X.Y if that reads this file";
  }
  return remark.works_on_srm ? fix + ", or give --dialect srm if this is Cloudera's SRM" : fix;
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
                line != nullptr ? fix_for(remark, *line, mirror) : remark.fix};
    // Each flow that a line serves finds the same fault in it.
    const auto is_same = [&](const Fault& known) {
      return known.where == fault.where && known.flaw == fault.flaw && known.key == fault.key &&
             (known.message == fault.message || !fault.key.empty());
    };
    if (std::ranges::none_of(setup.faults, is_same)) setup.faults.push_back(std::move(fault));
  }
}

}  // namespace mirrorlab::check
