#include "testbed/budget/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/files.hpp"
#include "experiment/kinds.hpp"
#include "settings/clients/translation.hpp"
#include "settings/file_kind.hpp"
#include "settings/formats/connect_mirror.hpp"
#include "settings/formats/mirror_files.hpp"
#include "settings/formats/placement.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"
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
  settings::refuse_kinds(entries, {broker, consumer}, "a producer's",
                         "name a producer's properties file, a mirror's files or a scenario");
}

void require_producer_keys(const settings::Entries& entries, const std::string& path) {
  const auto is_known = [](const settings::Entry& entry) {
    return settings::is_misread(entry) ||
           settings::java_keys(settings::ClientRole::producer).find(entry.key) != nullptr ||
           settings::librdkafka_keys(settings::ClientRole::producer).find(entry.key) != nullptr;
  };
  if (entries.empty() || std::ranges::any_of(entries, is_known)) return;
  throw InputError({path}, "no key in this file is a producer's, and it has no `clusters` as an mm2.properties has",
                   "name a producer's properties file, a mirror's files or a scenario");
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

settings::Client client_of(const Reading& reading, const std::optional<settings::Pods>& pods,
                           settings::Warnings& warnings) {
  if (reading.client) return settings::parse_client(reading.client->value, reading.client->where, warnings);
  if (pods && pods->version && !settings::has_placeholder(pods->version->value)) {
    return {.version = settings::parse_kafka_version(pods->version->value, pods->version->where, warnings)};
  }
  throw InputError({command_line}, "the answer depends on the client and its version, and none is named",
                   "add the one that you run, as in --client java-3.9 or --client librdkafka-2.3");
}

std::vector<settings::MirrorFile> read_each(const ConfigFiles& files, settings::Warnings& warnings) {
  std::vector<settings::MirrorFile> read;
  for (const auto& file : files) {
    read.push_back(settings::read_mirror_file(file.bytes, file.path, warnings));
    require_few_settings(read.back().entries.size(), {file.path});
    if (read.back().clusters.empty()) settings::warn_if_empty(read.back().entries, file.path, warnings);
  }
  return read;
}

bool is_for_mirror(const settings::MirrorFiles& files) {
  return files.on_connect() || settings::is_for_mirror(files.dedicated);
}

std::string paths_of(const ConfigFiles& files, bool as_yaml) {
  std::vector<std::string> paths;
  for (const auto& file : files) paths.push_back(as_yaml ? yaml_text(file.path) : file.path);
  return as_yaml ? "[" + join(paths, ", ") + "]" : join(paths, " with ");
}

settings::MirrorConfig read_mirror(const settings::MirrorFiles& files, const Reading& reading, const Location& where,
                                   settings::Warnings& warnings) {
  settings::MirrorInput input{.where = where,
                              .dialect = dialect_of(reading),
                              .from = "SOURCE",
                              .to = "TARGET",
                              .flow = reading.flow,
                              .has_file = true,
                              .file = files.dedicated};
  try {
    if (!files.on_connect()) {
      input.client = client_of(reading, {}, warnings);
      return settings::resolve_mirror(input, warnings);
    }
    const auto flow = settings::choose_flow(files.clusters, input, warnings);
    input.client = client_of(reading, flow.cluster.pods, warnings);
    return settings::resolve_mirror(flow, input, warnings);
  } catch (const InputError& error) {
    // The advice on several flows is worded for a scenario.
    constexpr std::string_view key = "as in flow: ";
    const auto& [at, cause, fix] = error.diagnostic();
    const auto example = fix.find(key);
    if (example == std::string::npos) throw;
    throw InputError(at, cause, fmt::format("choose one, as in --flow '{}'", fix.substr(example + key.size())));
  }
}

// What differs between the benches of a producer and of a mirror.
struct BenchParts {
  std::string client;
  int brokers = bench_brokers;
  std::string target_topics = ", topics: {records: {partitions: 1, replication_factor: 3}}";
  std::string source;
  std::string into = "producer";
  std::string keys = "kind: cdc, to: target/records";
};

// The file's choice of topics, and of how they are laid out, gives way to the bench's one partition.
BenchParts mirror_parts(const settings::MirrorConfig& mirror, const Reading& reading) {
  const auto syntax = settings::connector_syntax(mirror);
  std::string keys;
  if (!syntax) keys = "flow: " + yaml_text(mirror.source_alias + "->" + mirror.target_alias) + ", ";
  if (syntax && reading.flow) keys = "flow: " + yaml_text(reading.flow->value) + ", ";
  // The bench has one task, and its budget does not depend on the pods.
  if (syntax == settings::Syntax::yaml)
    keys += "workers: 1, host: {cores: 8, memory: 32 GiB, heap: 2 GiB}, restart_after: never, ";
  int brokers = bench_brokers;
  for (const auto& need : mirror.replica_needs) brokers = std::max(brokers, need.replicas);
  return {.client = reading.client ? reading.client->value : mirror.producer.client.name(),
          .brokers = brokers,
          .target_topics = "",
          .source = fmt::format("  source: {{site: near, brokers: {}, kafka: \"3.9\", config: {{message.max.bytes: "
                                "100000000}}, topics: {{0-records: {{partitions: 1, replication_factor: 1}}}}}}",
                                brokers),
          .into = "source/0-records",
          .keys = fmt::format("kind: mirror, from: source, to: target, {}dialect: {}, "
                              "worker: {{offset.storage.partitions: 1}}, connector: {{topics: 0-records, "
                              "topics.exclude: none, topics.blacklist: none, replication.factor: 3}}",
                              keys, mirror.dialect == settings::Dialect::srm ? "srm" : "apache")};
}

// Reading the files by themselves first keeps the bench out of every error and warning.
BenchParts read_alone(const ConfigFiles& files, const Reading& reading, settings::Warnings& warnings) {
  const auto read = settings::combine(read_each(files, warnings));
  const auto& path = files.front().path;
  if (is_for_mirror(read)) return mirror_parts(read_mirror(read, reading, {path}, warnings), reading);
  const auto client = client_of(reading, {}, warnings);
  refuse_other_programs(read.dedicated);
  refuse_mirror_options(reading, path);
  settings::resolve_producer(client, read.dedicated, warnings);
  require_producer_keys(read.dedicated, path);
  return {.client = reading.client.value_or(settings::Entry{}).value};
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

void replace_config(Subject& subject, ConfigFiles given) {
  settings::Warnings repeated;
  const auto read = settings::combine(read_each(given, repeated));
  if (subject.mirror() == nullptr && is_for_mirror(read)) {
    throw InputError({given.front().path},
                     fmt::format("this is a mirror's file, and '{}' is a cdc pipeline", subject.pipeline().name),
                     "name a producer's file, or a scenario with a mirror");
  }
  if (subject.mirror() == nullptr) refuse_other_programs(read.dedicated);
  subject.name = paths_of(given, false);
  auto& files = subject.source.files;
  for (auto& [path, bytes] : given) {
    // A file of the scenario's own may go by the same relative path.
    if (files.contains(path)) path = std::filesystem::absolute(path).string();
    files.erase(path);
    subject.file = "--set " + path;
    subject.paths.push_back(path);
    files[*subject.file] = bytes;
  }
  subject.source.overrides.push_back(subject.path_of("config_file=" + paths_of(given, true)));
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
  if (file_or_name.ends_with(".properties") || file_or_name.ends_with(".json")) return true;
  std::error_code ignored;
  if (!std::filesystem::exists(file_or_name, ignored) || std::filesystem::is_directory(file_or_name, ignored))
    return false;
  const bool named_as_yaml = file_or_name.ends_with(".yaml") || file_or_name.ends_with(".yml");
  // A pipe can be read only once, so its contents cannot decide.
  if (!std::filesystem::is_regular_file(file_or_name, ignored)) return !named_as_yaml;
  const auto bytes = read_config_file(file_or_name, {});
  if (named_as_yaml) return settings::syntax_of(bytes) == settings::Syntax::yaml;
  return std::ranges::none_of(split(bytes, '\n'),
                              [](const std::string& line) { return line.starts_with("pipelines:"); });
}

Subject on_bench(const ConfigFiles& files, const Reading& reading, const Bench& bench) {
  settings::Warnings warnings;
  const auto parts = read_alone(files, reading, warnings);
  const double rate = bench.rate.records(bench.record_size);
  Subject subject{.file = files.back().path, .name = paths_of(files, false)};
  subject.source = {
      .name = command_line,
      .text = fmt::format(bench_text, fmt::arg("seed", bench.seed), fmt::arg("rtt", yaml_time(bench.rtt)),
                          fmt::arg("brokers", parts.brokers), fmt::arg("target_topics", parts.target_topics),
                          fmt::arg("source", parts.source), fmt::arg("into", parts.into), fmt::arg("rate", rate),
                          fmt::arg("size", bench.record_size), fmt::arg("client", yaml_text(parts.client)),
                          fmt::arg("file", paths_of(files, true)), fmt::arg("keys", parts.keys))};
  for (const auto& [path, bytes] : files) {
    subject.source.files[path] = bytes;
    subject.paths.push_back(path);
  }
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

Subject in_scenario(ScenarioSource source, const std::optional<std::string>& pipeline, const ConfigFiles& files,
                    const Reading& reading) {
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
  if (!files.empty()) replace_config(subject, files);
  for (const auto& option : {reading.client, reading.flow, reading.dialect}) {
    if (option) subject.source.overrides.push_back(subject.path_of(option->key + "=" + yaml_text(option->value)));
  }
  subject.scenario = read_scenario(subject.source);
  subject.warnings = subject.scenario.warnings;
  return subject;
}

}  // namespace mirrorlab::budget
