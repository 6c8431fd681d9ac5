#include "testbed/check/setup/spark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/properties.hpp"
#include "settings/spark/keys.hpp"
#include "settings/wording.hpp"
#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {
namespace {

namespace spark = settings::spark;

std::string full_name(std::string_view key) { return "spark." + std::string(key); }

Version version_in(const Options& options) {
  if (!options.spark) return spark::newest_version;
  const auto version = Version::parse(*options.spark);
  if (!version || *version < spark::oldest_version)
    throw InputError({"--spark"}, "this is not a release of Spark from 1.3 on", "write one such as 3.5");
  return *version;
}

int jdk_in(const Options& options, Version version) {
  if (!options.jdk) return spark::usual_jdk(version);
  const auto parts = split(*options.jdk, '.');
  const auto jdk = parts.empty() ? std::nullopt : parse_integer(parts[parts.size() > 1 && parts[0] == "1" ? 1 : 0]);
  if (!jdk || *jdk < 6 || *jdk > 99)
    throw InputError({"--jdk"}, "this is not a release of the JDK", "write one such as 17");
  if (version >= Version{4} && options.spark && *jdk < 17)
    throw InputError({"--jdk"}, "Spark 4 needs JDK 17 or later", "correct --jdk or --spark");
  return static_cast<int>(*jdk);
}

Effective effective_of(const SparkFile& file) {
  constexpr std::array collectors{"Serial", "Parallel", "CMS", "G1", "ZGC or Shenandoah"};
  Effective effective{"spark"};
  for (const settings::Key* key : spark::keys().in_declared_order()) {
    if (key->role != settings::Role::modelled || !key->life.contains(file.config.version)) continue;
    const auto set = file.config.origins.find(key->name);
    const auto tail = std::string_view(key->name).substr(full_name("").size());
    if (set != file.config.origins.end()) {
      effective.values.push_back({key->name, set->second.value, set->second.where, key->name});
    } else if (!key->name.ends_with("JavaOptions") && file.is_unknown(tail)) {
      effective.values.push_back({key->name, "unknown", file.place_of(tail).where, key->name});
    } else if (const auto value = key->default_in(file.config.version)) {
      effective.values.push_back({key->name, std::string(*value), {}, "default"});
    }
  }
  effective.values.push_back({"executors' collector",
                              collectors.at(static_cast<std::size_t>(file.config.collector)),
                              {},
                              fmt::format("the JVM options, on JDK {}", file.config.jdk)});
  return effective;
}

}  // namespace

Place place_of_line(const settings::Entry& entry) {
  return {entry.where, settings::shown_key(entry) == entry.key || entry.key.ends_with("JavaOptions") ? entry.key : ""};
}

const settings::Entry* SparkFile::first_of(std::string_view start) const {
  const auto name = full_name(start);
  const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.key.starts_with(name); });
  return found == entries.end() ? nullptr : &*found;
}

bool SparkFile::is_unknown(std::string_view key) const {
  using Kind = spark::Problem::Kind;
  return std::ranges::any_of(problems, [name = full_name(key)](const spark::Problem& problem) {
    return problem.entry.key == name && (problem.kind == Kind::placeholder || problem.kind == Kind::bad_value);
  });
}

Place SparkFile::place_of(std::string_view key) const {
  const auto found = std::ranges::find(entries, full_name(key), &settings::Entry::key);
  return {found == entries.end() ? Location{name} : found->where, full_name(key)};
}

void SparkSetup::report(spark::Problem::Kind kind, Severity severity, Findings& findings) const {
  for (const SparkFile& file : files) {
    for (const spark::Problem& problem : file.problems) {
      if (problem.kind == kind) findings.add(severity, place_of_line(problem.entry), problem.cause, problem.fix);
    }
  }
}

SparkSetup read_spark(FileSetup& files, const Options& options) {
  const Version version = version_in(options);
  const int jdk = jdk_in(options, version);
  const auto assumed = [](const auto& option) { return option ? "" : " (assumed)"; };
  SparkSetup setup;
  files.read_each(settings::FileKind::spark, [&](const File& input) {
    SparkFile file{input.name};
    file.entries = settings::read_properties(input.bytes, input.name, file.misreadings);
    file.config = spark::resolve(file.entries, version, jdk, file.problems);
    setup.effective.push_back(effective_of(file));
    setup.files.push_back(std::move(file));
  });
  for (const SparkFile& file : setup.files) {
    files.read_as(file.name, fmt::format("Spark {}{}, JDK {}{}", version.text(), assumed(options.spark), jdk,
                                         assumed(options.jdk)));
  }
  return setup;
}

}  // namespace mirrorlab::check
