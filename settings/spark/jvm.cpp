#include "settings/spark/jvm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/text.hpp"

namespace mirrorlab::settings::spark {
namespace {

using Kind = Problem::Kind;

// The releases of the JDK from which an option gets a warning, then does nothing, then is unrecognised.
struct Retired {
  std::string_view name;
  int deprecated;
  int ignored;
  int refused;
};

constexpr auto retired_options = std::to_array<Retired>({
    {"UseConcMarkSweepGC", 9, 14, 15},
    {"CMSInitiatingOccupancyFraction", 14, 14, 15},
    {"UseCMSInitiatingOccupancyOnly", 14, 14, 15},
    {"CMSClassUnloadingEnabled", 14, 14, 15},
    {"CMSParallelRemarkEnabled", 14, 14, 15},
    {"CMSScavengeBeforeRemark", 14, 14, 15},
    {"UseParNewGC", 9, 10, 10},
    {"PrintGCTimeStamps", 9, 9, 9},
    {"PrintGCDateStamps", 9, 9, 9},
    {"PrintTenuringDistribution", 9, 9, 9},
    {"UseGCLogFileRotation", 9, 9, 9},
});

constexpr auto collector_options = std::to_array<std::pair<std::string_view, Collector>>({
    {"-XX:+UseSerialGC", Collector::serial},
    {"-XX:+UseParallelGC", Collector::parallel},
    {"-XX:+UseConcMarkSweepGC", Collector::cms},
    {"-XX:+UseG1GC", Collector::g1},
    {"-XX:+UseZGC", Collector::concurrent},
    {"-XX:+UseShenandoahGC", Collector::concurrent},
});

constexpr std::string_view lenient_option = "-XX:+IgnoreUnrecognizedVMOptions";
constexpr Version lenient_spark{3, 3};  // It passes that option itself.
constexpr int last_jdk_with_cms = 13;

struct Option {
  std::string word;
  const Entry* entry;
};

std::vector<Option> options_of(const Values& values, const Key& defaults, const Key& extra) {
  std::vector<Option> options;
  for (const Entry* entry : {values.origin(defaults), values.origin(extra)}) {
    if (entry == nullptr) continue;
    std::istringstream words(entry->value);
    for (std::string word; words >> word;) {
      std::erase_if(word, [](char letter) { return letter == '"' || letter == '\''; });
      options.push_back({word, entry});
    }
  }
  return options;
}

const Retired* find_retired(std::string_view word) {
  if (!word.starts_with("-XX:")) return nullptr;
  word.remove_prefix(std::min(word.find_first_not_of("+-", 4), word.size()));
  const auto* found = std::ranges::find(retired_options, word.substr(0, word.find('=')), &Retired::name);
  return found == retired_options.end() ? nullptr : found;
}

// Options can hold passwords, so a message names only those that it knows, and a problem keeps no value.
void add(Problems& problems, Kind kind, const Entry& entry, std::string cause, std::string fix) {
  problems.push_back({kind, {entry.key, {}, entry.where}, std::move(cause), std::move(fix)});
}

// One problem for each line and fate, since CMS's options come in packs.
void check_retired(const std::vector<Option>& options, Version spark, int jdk, Problems& problems) {
  const bool lenient = spark >= lenient_spark || std::ranges::count(options, lenient_option, &Option::word) > 0;
  std::map<std::pair<std::string, Kind>, std::pair<const Entry*, std::vector<std::string>>> packs;
  for (const Option& option : options) {
    const Retired* retired = find_retired(option.word);
    if (retired == nullptr || jdk < retired->deprecated) continue;
    const Kind kind = jdk >= retired->refused && !lenient ? Kind::fatal_option
                      : jdk >= retired->ignored           ? Kind::ignored_option
                                                          : Kind::deprecated_option;
    auto& [entry, names] = packs[{option.entry->key, kind}];
    entry = option.entry;
    names.emplace_back(retired->name);
  }
  for (const auto& [key, pack] : packs) {
    const auto& [entry, names] = pack;
    const auto list = join(names, ", ");
    const bool cms = std::ranges::count(names, "UseConcMarkSweepGC") > 0;
    const auto* const gone = cms ? "; the CMS collector is gone from JDK 14 on" : "";
    const auto cause =
        key.second == Kind::fatal_option
            ? fmt::format("{} is fatal on JDK {}: the JVM exits with \"Unrecognized VM option\"{}", list, jdk, gone)
        : key.second == Kind::ignored_option ? fmt::format("{} is ignored on JDK {}{}", list, jdk, gone)
                                             : fmt::format("{} is deprecated on JDK {}{}", list, jdk, gone);
    const bool logging = list.find("Print") != std::string::npos || list.find("Log") != std::string::npos;
    add(problems, key.second, *entry, cause,
        fmt::format("take {} out of {}{}{}", names.size() > 1 ? "them" : "it", entry->key,
                    cms ? "; the default, G1, also collects concurrently" : "", logging ? "; -Xlog:gc* logs GC" : ""));
  }
}

void check_forbidden(const std::vector<Option>& options, std::string_view owner, Problems& problems) {
  for (const auto& [word, entry] : options) {
    if (word.starts_with("-Xmx")) {
      add(problems, Kind::forbidden_option, *entry, fmt::format("Spark does not start with -Xmx in {}", entry->key),
          fmt::format("take it out, and set spark.{}.memory", owner));
    } else if (word.starts_with("-Dspark") && owner == "executor") {
      add(problems, Kind::forbidden_option, *entry, fmt::format("Spark does not start with -Dspark in {}", entry->key),
          "give that setting a line of its own");
    } else if (word.starts_with('#')) {
      return add(
          problems, Kind::fatal_option, *entry,
          fmt::format("the comment after {} is part of its value, and the JVM takes it for a class to run", entry->key),
          "move the comment to a line of its own");
    }
  }
}

Collector choose_collector(const std::vector<Option>& options, int jdk, Problems& problems) {
  std::optional<Collector> chosen;
  for (const auto& [word, entry] : options) {
    const auto* named = std::ranges::find(collector_options, word, [](const auto& pair) { return pair.first; });
    if (named == collector_options.end() || (named->second == Collector::cms && jdk > last_jdk_with_cms)) continue;
    if (chosen && chosen != named->second) {
      add(problems, Kind::fatal_option, *entry, "the JVM does not start: \"Multiple garbage collectors selected\"",
          fmt::format("keep one -XX:+Use...GC option in {}", entry->key));
    }
    chosen = named->second;
  }
  return chosen.value_or(jdk > 8 ? Collector::g1 : Collector::parallel);
}

Collector check(const std::vector<Option>& options, std::string_view owner, Version spark, int jdk,
                Problems& problems) {
  check_forbidden(options, owner, problems);
  check_retired(options, spark, jdk, problems);
  return choose_collector(options, jdk, problems);
}

}  // namespace

Collector read_jvm_options(const Values& values, int jdk, Problems& problems) {
  const Keys& key = keys();
  check(options_of(values, key.driver_default_options, key.driver_options), "driver", values.version(), jdk, problems);
  return check(options_of(values, key.executor_default_options, key.executor_options), "executor", values.version(),
               jdk, problems);
}

}  // namespace mirrorlab::settings::spark
