#include "settings/file_kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

namespace mirrorlab::settings {
namespace {

std::optional<FileKind> kind_marked_by(const std::string& key) {
  using enum FileKind;
  static const std::map<std::string, FileKind> marks{{"broker.id", broker},          {"node.id", broker},
                                                     {"log.dirs", broker},           {"log.dir", broker},
                                                     {"process.roles", broker},      {"num.partitions", broker},
                                                     {"num.io.threads", broker},     {"key.converter", worker},
                                                     {"value.converter", worker},    {"connector.class", connector},
                                                     {"key.deserializer", consumer}, {"value.deserializer", consumer}};
  if (key.ends_with("clusters") || key.find("->") != std::string::npos || key.ends_with("cluster.bootstrap.servers")) {
    return mirror;
  }
  const auto mark = marks.find(key);
  return mark == marks.end() ? std::nullopt : std::optional(mark->second);
}

}  // namespace

std::string_view owner_of(FileKind kind) {
  constexpr std::array owners{"a mirror (an mm2.properties)",
                              "a broker",
                              "a Connect worker",
                              "a connector",
                              "a consumer",
                              "a producer",
                              "a Strimzi mirror",
                              "Spark",
                              "Aerospike",
                              "XDR's statistics",
                              "another program"};
  return owners.at(static_cast<std::size_t>(kind));
}

bool is_for_mirror(const Entries& entries) {
  return std::ranges::any_of(entries, [](const Entry& entry) { return kind_marked_by(entry.key) == FileKind::mirror; });
}

void refuse_kinds(const Entries& entries, std::initializer_list<FileKind> kinds, std::string_view wanted,
                  const std::string& fix) {
  for (const auto& entry : entries) {
    const auto kind = kind_marked_by(entry.key);
    if (!kind || std::ranges::count(kinds, *kind) == 0) continue;
    throw InputError(entry.where,
                     fmt::format("{} marks this as the file of {}, not {}", entry.key, owner_of(*kind), wanted), fix);
  }
}

void warn_if_empty(const Entries& entries, const std::string& file, Warnings& warnings) {
  if (!entries.empty()) return;
  warnings.push_back({{file},
                      "this file sets nothing, so only defaults apply in its place",
                      "check that it is the right file, and that its lines are not all comments"});
}

}  // namespace mirrorlab::settings
