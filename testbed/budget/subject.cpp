#include "testbed/budget/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "settings/clients/translation.hpp"
#include "settings/file_kind.hpp"
#include "settings/properties.hpp"
#include "testbed/budget/spelling.hpp"

namespace mirrorlab::budget {
namespace {

constexpr const char* command_line = "command line";
constexpr int bench_brokers = 3;

// The brokers take any batch, so that only outages make a send fail.
constexpr std::string_view bench_text = R"(version: 1
duration: 1 min
seed: {seed}
links:
  path: {{between: [near, far], rtt: {rtt}, bandwidth: 10 Gbit/s}}
clusters:
  target: {{site: far, brokers: {brokers}, kafka: "3.9", config: {{message.max.bytes: 100000000}}{target_topics}}}
{source}
loads:
  traffic: {{into: {into}, rate: {rate:f} records/s, record_size: {size} B}}
pipelines:
  producer: {{site: near, client: {client}, config_file: {file}, {keys}}}
)";

void refuse_other_programs(const settings::Entries& entries) {
  using enum settings::FileKind;
  settings::refuse_kinds(entries, {broker, worker, connector, consumer}, "a producer's",
                         "name a producer's properties file, an mm2.properties or a scenario");
}

void require_producer_keys(const settings::Entries& entries, const std::string& path) {
  const auto is_known = [](const settings::Entry& entry) {
    return settings::is_misread(entry) ||
           settings::java_keys(settings::ClientRole::producer).find(entry.key) != nullptr ||
           settings::librdkafka_keys(settings::ClientRole::producer).find(entry.key) != nullptr;
  };
  if (entries.empty() || std::ranges::any_of(entries, is_known)) return;
  throw InputError({path}, "no key in this file is a producer's, and it has no `clusters` as an mm2.properties has",
                   "name a producer's properties file, an mm2.properties or a scenario");
}

void refuse_mirror_options(const Reading& reading, const std::string& what) {
  for (const auto& option : {reading.flow, reading.dialect}) {
    if (option) throw InputError(option->where, what + " is not a mirror's", "leave this option out");
  }
}

settings::Dialect dialect_of(const Reading& reading) {
  if (!reading.dialect || reading.dialect->value == "apache") return settings::Dialect::apache;
  if (reading.dialect->value == "srm") return settings::Dialect::srm;
  throw InputError(reading.dialect->where, fmt::format("there is no dialect '{}'", reading.dialect->value),
                   "use apache or srm");
}

settings::MirrorConfig read_mirror(const settings::MirrorInput& input, settings::Warnings& warnings) {
  try {
    return settings::resolve_mirror(input, warnings);
  } catch (const InputError& error) {
    // The advice on several flows is worded for a scenario.
    constexpr std::string_view key = "as in flow: ";
    const auto& [where, cause, fix] = error.diagnostic();
    const auto example = fix.find(key);
    if (example == std::string::npos) throw;
    throw InputError(where, cause, fmt::format("choose one, as in --flow '{}'", fix.substr(example + key.size())));
  }
}

// What differs between the benches of a producer and of a mirror.
struct BenchParts {
  int brokers = bench_brokers;
  std::string target_topics = ", topics: {records: {partitions: 1, replication_factor: 3}}";
  std::string source;
  std::string into = "producer";
  std::string keys = "kind: cdc, to: target/records";
};

// The file's choice of topics, and of how they are laid out, gives way to the bench's one partition.
BenchParts mirror_parts(const settings::MirrorConfig& mirror) {
  int brokers = bench_brokers;
  for (const auto& need : mirror.replica_needs) brokers = std::max(brokers, need.replicas);
  return {.brokers = brokers,
          .target_topics = "",
          .source = fmt::format("  source: {{site: near, brokers: {}, kafka: \"3.9\", config: {{message.max.bytes: "
                                "100000000}}, topics: {{0-records: {{partitions: 1, replication_factor: 1}}}}}}",
                                brokers),
          .into = "source/0-records",
          .keys = fmt::format("kind: mirror, from: source, to: target, flow: {}, dialect: {}, "
                              "worker: {{offset.storage.partitions: 1}}, connector: {{topics: 0-records, "
                              "topics.exclude: none, topics.blacklist: none, replication.factor: 3}}",
                              yaml_text(mirror.source_alias + "->" + mirror.target_alias),
                              mirror.dialect == settings::Dialect::srm ? "srm" : "apache")};
}

// Reading the file by itself first keeps the bench out of every error and warning.
BenchParts read_alone(const ConfigFile& file, const Reading& reading, settings::Warnings& warnings) {
  if (!reading.client) {
    throw InputError({command_line}, "the answer depends on the client and its version, and none is named",
                     "add the one that you run, as in --client java-3.9 or --client librdkafka-2.3");
  }
  const auto client = settings::parse_client(reading.client->value, reading.client->where, warnings);
  const auto entries = settings::read_properties(file.bytes, file.path, warnings);
  settings::warn_if_empty(entries, file.path, warnings);
  if (settings::is_for_mirror(entries)) {
    return mirror_parts(read_mirror({.where = {file.path},
                                     .client = client,
                                     .dialect = dialect_of(reading),
                                     .from = "SOURCE",
                                     .to = "TARGET",
                                     .flow = reading.flow,
                                     .has_file = true,
                                     .file = entries},
                                    warnings));
  }
  refuse_other_programs(entries);
  refuse_mirror_options(reading, file.path);
  settings::resolve_producer(client, entries, warnings);
  require_producer_keys(entries, file.path);
  return {};
}

int choose_pipeline(const Scenario& scenario, const std::optional<std::string>& wanted) {
  std::vector<std::string> names;
  for (const auto& pipeline : scenario.pipelines) names.push_back(pipeline.name);
  if (names.empty()) throw InputError({scenario.name}, "the scenario has no pipeline", "add one under `pipelines`");
  if (!wanted && names.size() == 1) return 0;
  const auto found = std::ranges::find(names, wanted.value_or(""));
  if (found != names.end()) return static_cast<int>(found - names.begin());
  throw InputError({scenario.name},
                   wanted ? fmt::format("the scenario has no pipeline '{}'", *wanted)
                          : std::string("the scenario has several pipelines"),
                   "give --pipeline one of " + join(names, ", "));
}

void replace_config(Subject& subject, const ConfigFile& file) {
  settings::Warnings repeated;
  const auto entries = settings::read_properties(file.bytes, file.path, repeated);
  if (subject.mirror() == nullptr && settings::is_for_mirror(entries)) {
    throw InputError({file.path},
                     fmt::format("this is a mirror's file, and '{}' is a cdc pipeline", subject.pipeline().name),
                     "name a producer's file, or a scenario with a mirror");
  }
  if (subject.mirror() == nullptr) refuse_other_programs(entries);
  auto& files = subject.source.files;
  // A file of the scenario's own may go by the same relative path.
  const auto path = files.contains(file.path) ? std::filesystem::absolute(file.path).string() : file.path;
  files.erase(path);
  subject.file = "--set " + path;
  files[*subject.file] = file.bytes;
  subject.source.overrides.push_back(subject.path_of("config_file=" + yaml_text(path)));
  subject.name = file.path;
}

}  // namespace

const settings::ProducerConfig& Subject::producer() const { return *producer_of(pipeline()); }

const Cluster& Subject::target() const { return scenario.clusters[target_cluster(pipeline()).value_or(0)]; }

std::vector<int> Subject::target_topics() const {
  if (mirror() == nullptr) return std::get<CdcSpec>(pipeline().spec).topics;
  std::vector<int> topics;
  for (const auto& route : mirror()->routes) topics.push_back(route.target);
  return topics;
}

std::string Subject::path_of(std::string_view key) const { return path_to(pipeline().name, key); }

bool is_config_file(const std::string& file_or_name) {
  if (file_or_name.ends_with(".properties")) return true;
  std::error_code ignored;
  if (file_or_name.ends_with(".yaml") || file_or_name.ends_with(".yml") ||
      !std::filesystem::exists(file_or_name, ignored) || std::filesystem::is_directory(file_or_name, ignored)) {
    return false;
  }
  // A pipe can be read only once, so its contents cannot decide.
  if (!std::filesystem::is_regular_file(file_or_name, ignored)) return true;
  return std::ranges::none_of(split(read_file(file_or_name, {}), '\n'),
                              [](const std::string& line) { return line.starts_with("pipelines:"); });
}

Subject on_bench(const ConfigFile& file, const Reading& reading, const Bench& bench) {
  settings::Warnings warnings;
  const auto parts = read_alone(file, reading, warnings);
  const double rate = bench.rate.records(bench.record_size);
  Subject subject{.file = file.path, .name = file.path};
  subject.source = {
      .name = command_line,
      .text = fmt::format(bench_text, fmt::arg("seed", bench.seed), fmt::arg("rtt", yaml_time(bench.rtt)),
                          fmt::arg("brokers", parts.brokers), fmt::arg("target_topics", parts.target_topics),
                          fmt::arg("source", parts.source), fmt::arg("into", parts.into), fmt::arg("rate", rate),
                          fmt::arg("size", bench.record_size),
                          fmt::arg("client", yaml_text(reading.client.value_or(settings::Entry{}).value)),
                          fmt::arg("file", yaml_text(file.path)), fmt::arg("keys", parts.keys)),
      .files = {{file.path, file.bytes}}};
  try {
    subject.scenario = read_scenario(subject.source);
  } catch (const InputError& error) {
    if (error.diagnostic().where.file != command_line) throw;
    throw InputError({command_line}, error.diagnostic().cause, "check --rate, --record-size and --rtt");
  }
  subject.surroundings = fmt::format("{:g} records/s of {} to one partition, over a round trip of {}", rate,
                                     format_bytes(static_cast<double>(bench.record_size)), format_duration(bench.rtt));
  for (const auto& warning : warnings) {
    if (std::ranges::count(subject.warnings, warning.text()) == 0) subject.warnings.push_back(warning.text());
  }
  return subject;
}

Subject in_scenario(ScenarioSource source, const std::optional<std::string>& pipeline,
                    const std::optional<ConfigFile>& file, const Reading& reading) {
  // Its own faults and expectations are another question.
  source.overrides.insert(source.overrides.end(), {"faults={}", "expect={}"});
  Subject subject{.source = std::move(source)};
  subject.scenario = read_scenario(subject.source);
  subject.source.folder.reset();
  subject.index = choose_pipeline(subject.scenario, pipeline);
  if (producer_of(subject.pipeline()) == nullptr) {
    throw InputError({subject.source.name},
                     fmt::format("'{}' has no Kafka producer, and so no retry budget", subject.pipeline().name),
                     "name a mirror or a cdc pipeline; for this one, put a fault in the scenario and run it");
  }
  subject.name = fmt::format("Pipeline {}", subject.pipeline().name);
  subject.surroundings = "the clusters, links and loads of " + subject.source.name;

  if (subject.mirror() == nullptr)
    refuse_mirror_options(reading, fmt::format("the config of '{}'", subject.pipeline().name));
  if (file) replace_config(subject, *file);
  for (const auto& option : {reading.client, reading.flow, reading.dialect}) {
    if (option) subject.source.overrides.push_back(subject.path_of(option->key + "=" + yaml_text(option->value)));
  }
  subject.scenario = read_scenario(subject.source);
  subject.warnings = subject.scenario.warnings;
  return subject;
}

}  // namespace mirrorlab::budget
