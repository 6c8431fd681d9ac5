#include <algorithm>

#include "settings/catalogue/java.hpp"
#include "settings/formats/json.hpp"
#include "settings/spark/config.hpp"
#include "settings/spark/keys.hpp"
#include "testbed/init/guesses.hpp"
#include "testbed/init/names.hpp"
#include "testbed/init/other_pipelines.hpp"

namespace mirrorlab::init {
namespace {

namespace spark = settings::spark;

constexpr int guessed_executor_cores = 4;

// For the keys that have no default of their own.
const char* usual_value(const std::string& key) {
  if (key == "spark.executor.instances") return "2";
  if (key == "spark.executor.cores") return "4";
  if (key == "spark.cores.max" || key == "spark.default.parallelism") return "8";
  return key.ends_with(".poll.ms") ? "120000" : "";
}

struct Reading {
  spark::Config config;
  settings::Entries guessed;
};

Reading resolve(const settings::Entries& entries, const std::string& release, settings::Warnings& warnings) {
  const Version version = Version::parse(release).value_or(spark::newest_version);
  spark::Problems problems;
  Reading reading{.config = spark::resolve(entries, version, spark::usual_jdk(version), problems)};
  for (const auto& problem : problems) {
    if (problem.stops_spark()) throw InputError(problem.entry.where, problem.cause, problem.fix);
    warnings.push_back({problem.entry.where, problem.cause, problem.fix});
    const settings::Key* key = spark::keys().find(problem.entry.key);
    if (problem.kind != spark::Problem::Kind::placeholder || key == nullptr) continue;
    reading.guessed.push_back({problem.entry.key,
                               std::string(key->default_in(version).value_or(usual_value(key->name))),
                               problem.entry.where});
  }
  return reading;
}

}  // namespace

void write_spark(Sheet& sheet, const Inputs& inputs, const std::string& topics) {
  const auto entries = entries_in(inputs.spark);
  const Stated release =
      best_fit(std::nullopt, {spark::newest_version.text(), "3.5", "3.2", "2.4", "1.6"},
               [&](const std::string& name, settings::Warnings& warnings) { resolve(entries, name, warnings); });
  settings::Warnings repeated;
  const auto [config, guessed] = resolve(entries, release.value, repeated);
  const auto is_set = [&](std::string_view key) { return std::ranges::count(entries, key, &settings::Entry::key) > 0; };

  sheet.set("kind", "spark");
  sheet.set("site", names::near_site);
  sheet.set("from", topics);
  sheet.set("config_file", links_to(inputs.spark));
  sheet.set("spark", Stated{settings::json_text(release.value), release.doubt});
  sheet.guess("batch_interval", "5 s", "it is set in the application's code");
  sheet.guess("receivers", is_set("spark.streaming.receiver.maxRate") ? "1" : "0", "0 is a direct stream");
  if (!is_set("spark.executor.instances")) sheet.guess("workers", "2", "how many executors there are");
  sheet.open("host");
  sheet.guess("cores",
              std::to_string(std::max({guessed_executor_cores, config.executor_cores.value_or(0), config.task_cpus})),
              "of each executor's machine");
  sheet.close();
  sheet.open("costs");
  sheet.guess("record", "20 us", "what your code takes for one record");
  sheet.close();
  write_settings(sheet, "config", {}, guessed);
  write_settings(sheet, "consumer", modelled_entries(settings::java_consumer_keys(), entries_in(inputs.consumer)), {});
}

}  // namespace mirrorlab::init
