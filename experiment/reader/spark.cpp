#include "experiment/reader/spark.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/topics.hpp"
#include "experiment/spark_job.hpp"
#include "settings/file_kind.hpp"

namespace mirrorlab::reader {
namespace {

namespace spark = settings::spark;

constexpr int most_outputs = 100;
constexpr std::int64_t most_batches = 5'000'000;
constexpr std::int64_t most_tasks = 200'000'000;  // Of first stages, in a whole run.
constexpr int fewest_batches_to_judge = 8;
constexpr Duration default_offsets_timeout = 60s;

Section section_of(const Node& node) {
  return {node,
          fmt::format("spark pipeline '{}'", node.key),
          {"kind",    "from",    "site",    "workers", "host",     "config_file",    "config",
           "costs",   "spark",   "jdk",     "client",  "consumer", "batch_interval", "receivers",
           "outputs", "shuffle", "records", "cache",   "remember", "restart_after"}};
}

Version read_version(Reading& reading, const Section& section) {
  const auto* node = section.find("spark");
  const auto newest = spark::newest_version;
  if (node == nullptr) {
    reading.warn(section.node().where,
                 fmt::format("{} names no release, so the newest modelled, {}, is used", section.what(), newest.text()),
                 "set `spark` to the one that you run");
    return newest;
  }
  const auto version = Version::parse(text_of(*node));
  if (!version || *version < spark::oldest_version) {
    node->refuse(fmt::format("spark: '{:.40}' is not a modelled release of Spark", node->text),
                 fmt::format("write one from 1.3 to {}, as in \"3.5\"", newest.text()));
  }
  if (*version > newest) {
    reading.warn(node->where,
                 fmt::format("Spark {} is newer than any modelled, and runs as {}", version->text(), newest.text()),
                 "check its release notes for changed defaults");
  }
  return *version;
}

spark::Config read_config(Reading& reading, const Section& section) {
  const Version version = read_version(reading, section);
  const auto* jdk_node = section.find("jdk");
  const int jdk =
      jdk_node != nullptr ? whole_of(*jdk_node, version >= Version{4} ? 17 : 6, 99) : spark::usual_jdk(version);
  auto entries = read_config_files(reading, section.find("config_file"));
  if (std::ranges::none_of(entries, [](const auto& entry) { return entry.key.find("spark.") != std::string::npos; })) {
    using enum settings::FileKind;
    settings::refuse_kinds(entries, {mirror, broker, worker, connector, consumer}, "a spark-defaults.conf",
                           "name Spark's own file here");
  }
  for (auto& entry : entries_of(section.find("config"))) entries.push_back(std::move(entry));

  spark::Problems problems;
  auto config = spark::resolve(entries, version, jdk, problems);
  for (const spark::Problem& problem : problems) {
    if (problem.stops_spark() || problem.kind == spark::Problem::Kind::placeholder)
      throw InputError(problem.entry.where, problem.cause, problem.fix);
    reading.warn(problem.entry.where, problem.cause, problem.fix);
  }
  if (config.parallelism > limits::tasks) {
    throw InputError(config.origins["spark.default.parallelism"].where, "so many tasks a stage are not modelled",
                     fmt::format("write at most {}", format_count(limits::tasks)));
  }
  return config;
}

void read_consumer(Reading& reading, const Section& section, SparkJob& job) {
  const auto* client = section.find("client");
  const auto version = client != nullptr ? settings::parse_client(text_of(*client), client->where, reading.warnings)
                                         : settings::newest_client();
  if (client != nullptr && !version.is_java())
    client->refuse("client: Spark reads with the Java client", "write java-X.Y");
  const auto* consumer = section.find("consumer");
  job.consumer = settings::resolve_consumer(version, entries_of(consumer), reading.warnings);
  const auto* timeout = consumer != nullptr ? consumer->find("default.api.timeout.ms") : nullptr;
  job.offsets_timeout = timeout != nullptr ? from_millis(whole_of(*timeout, 1, std::numeric_limits<int>::max()))
                                           : default_offsets_timeout;
}

bool starts_from_no_costs(const Reading& reading, const Node* own) {
  for (const Node* costs : {own, reading.root.find("costs")}) {
    if (const auto* preset = costs != nullptr ? costs->find("preset") : nullptr) return text_of(*preset) == "none";
  }
  return false;
}

void read_all_costs(Reading& reading, const Node* node, Pipeline& pipeline, SparkJob& job) {
  job.costs = starts_from_no_costs(reading, node) ? SparkCosts{} : default_spark_costs();
  pipeline.costs = reading.costs;
  if (node == nullptr) return;
  Words keys{"preset"};
  for (const auto& cost : named_spark_costs()) keys.emplace_back(cost.name);
  for (const auto& cost : named_costs()) keys.emplace_back(cost.name);
  const Section section(*node, "`costs`", keys);
  Node common = *node;
  for (const auto& cost : named_spark_costs()) {
    if (const auto* listed = section.find(cost.name))
      parsed(*listed, [&](std::string_view text, const Location& where) { cost.set(job.costs, text, where); });
    std::erase_if(common.children, [&](const Node& child) { return child.key == cost.name; });
  }
  pipeline.costs = read_costs(reading, &common, CostOwner::worker);
  for (const char* unused : {"gzip", "snappy", "lz4", "zstd", "send_request", "send_megabyte", "ack_record"}) {
    if (const auto* listed = section.find(unused))
      reading.warn(listed->where, fmt::format("the cost `{}` has no effect on Spark", unused), "remove it");
  }
}

int read_executors(Reading& reading, const Section& section, const spark::Config& config) {
  const auto* workers = section.find("workers");
  const int stated = workers != nullptr ? whole_of(*workers, 1, limits::workers) : 1;
  if (!config.executor_instances) return stated;
  const int instances = *config.executor_instances;
  const Location& where = config.origins.at("spark.executor.instances").where;
  if (workers != nullptr && (workers->is_override() || !is_override(where))) {
    if (instances != stated) {
      reading.warn(where,
                   fmt::format("spark.executor.instances is {}, but `workers` is {} and wins", instances, stated),
                   "keep one of them");
    }
    return stated;
  }
  if (instances < 1 || instances > limits::workers) {
    throw InputError(where, fmt::format("{} cannot be modelled", counted(instances, "executor")),
                     fmt::format("set `workers` to between 1 and {}", format_count(limits::workers)));
  }
  return instances;
}

// An executor has its host's cores here, which is true only of a standalone cluster.
void warn_of_master(Reading& reading, const spark::Config& config, int cores) {
  const auto master = config.origins.find("spark.master");
  if (master == config.origins.end()) return;
  const std::string& url = master->second.value;
  const bool one_by_default = !config.executor_cores && (url.starts_with("yarn") || url.starts_with("k8s:"));
  const auto real = one_by_default || url == "local" ? 1
                    : url.starts_with("local[")
                        ? parse_integer(url.substr(6, url.find_first_of(",]") - 6)).value_or(cores)
                        : cores;
  if (real == cores) return;
  reading.warn(
      master->second.where,
      fmt::format("under this master an executor has {}, but it is simulated with {}", counted(real, "core"), cores),
      "set spark.executor.cores to what it really gets");
}

// As a standalone master deals spark.cores.max: whole executors if their size is set, else evenly.
void size_executors(Reading& reading, const Section& section, const Pipeline& pipeline, SparkJob& job) {
  const spark::Config& config = job.config;
  const auto where = [&](const char* key) { return config.origins.at(key).where; };
  const int cores = config.executor_cores.value_or(pipeline.host.cores);
  if (cores > limits::cores)
    throw InputError(where("spark.executor.cores"), "so many cores are not modelled",
                     fmt::format("write at most {}", format_count(limits::cores)));
  if (cores > pipeline.host.cores) {
    reading.warn(where("spark.executor.cores"),
                 fmt::format("an executor has {} on a host of {}, which its tasks share", counted(cores, "core"),
                             pipeline.host.cores),
                 "set the host's `cores` to what it has");
  }
  warn_of_master(reading, config, cores);
  const int total = std::min(config.cores_max.value_or(cores * pipeline.workers), cores * pipeline.workers);
  for (int worker = 0; worker < pipeline.workers; ++worker) {
    const int even = total / pipeline.workers + (worker < total % pipeline.workers ? 1 : 0);
    job.executor_cores.push_back(!config.executor_cores ? even : worker < total / cores ? cores : 0);
  }
  if (job.slots() == 0) {
    throw InputError(where("spark.task.cpus"),
                     fmt::format("no executor has the {} that a task needs", counted(config.task_cpus, "core")),
                     "lower spark.task.cpus, or give the executors more cores");
  }
  const auto* host = section.find("host");
  const auto* heap = host != nullptr ? host->find("heap") : nullptr;
  job.heap = config.executor_memory.value_or(heap != nullptr ? pipeline.host.heap : spark::default_executor_memory);
  if (heap != nullptr && job.heap != pipeline.host.heap)
    reading.warn(heap->where, "`heap` has no effect, since spark.executor.memory is set", "keep one of them");
  if (job.heap <= pipeline.costs.heap_base || job.config.storage_memory(job.heap) == 0) {
    (heap != nullptr ? *heap : section.node())
        .refuse(fmt::format("a heap of {} leaves an executor no memory to work in",
                            format_bytes(static_cast<double>(job.heap))),
                "raise spark.executor.memory or spark.memory.fraction");
  }
}

double shuffle_of(const Node& node) {
  const auto text = text_of(node);
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  return parsed(node, parse_share);
}

void read_code(const Section& section, SparkJob& job) {
  const auto& interval = section.require("batch_interval", "1 s");
  job.batch_interval = positive_duration_of(interval);
  if (job.batch_interval % 1ms != Duration{})
    interval.refuse("batch_interval: Spark counts in whole milliseconds", "write a whole number of ms");
  if (const auto* node = section.find("receivers")) job.receivers = whole_of(*node, 0, limits::tasks);
  if (const auto* node = section.find("outputs")) job.outputs = whole_of(*node, 1, most_outputs);
  if (const auto* node = section.find("shuffle")) job.shuffle = shuffle_of(*node);
  if (const auto* node = section.find("records")) job.strings = word_of(*node, {"objects", "strings"}) == "strings";
  if (const auto* node = section.find("cache")) {
    const auto word = word_of(*node, {"none", "objects", "serialized"});
    using enum SparkJob::Cache;
    job.cache = word == "none" ? none : word == "objects" ? objects : serialized;
  }
  job.remember = job.batch_interval;
  if (const auto* node = section.find("remember")) job.remember = std::max(job.remember, duration_of(*node));
  if (const auto* node = section.find("restart_after")) job.restart_after = positive_duration_or_never(*node);
}

void warn_of_idle_keys(Reading& reading, const SparkJob& job) {
  const spark::Config& config = job.config;
  const bool serializes = job.receivers > 0 || job.shuffles() || job.cache == SparkJob::Cache::serialized;
  for (const auto& [key, entry] : config.origins) {
    const auto idle = [&, &entry = entry](std::string_view why, std::string fix) {
      reading.warn(entry.where, fmt::format("{} has no effect {}", entry.key, why), std::move(fix));
    };
    const bool of_receivers = key.starts_with("spark.streaming.receiver.") || key == "spark.streaming.blockInterval";
    const bool of_backpressure = key.starts_with("spark.streaming.backpressure.") && !key.ends_with(".enabled");
    if (of_receivers && job.receivers == 0) {
      idle("on a direct stream", "remove it, or set `receivers` if the job has any");
    } else if (key.starts_with("spark.streaming.kafka.") && job.receivers > 0) {
      idle("on receivers", "remove it; spark.streaming.receiver.maxRate caps a receiver");
    } else if (of_backpressure && !config.backpressure) {
      idle("without back-pressure", "set spark.streaming.backpressure.enabled to true");
    } else if (key.ends_with(".initialRate") && job.receivers == 0 && config.version < Version{2, 4}) {
      idle("on a direct stream before Spark 2.4", "set spark.streaming.kafka.maxRatePerPartition");
    } else if (key == "spark.cores.max" && !config.cores_max) {
      idle("under this master", "set spark.executor.instances");
    } else if (key == "spark.default.parallelism" && !job.shuffles()) {
      idle("on a job with no shuffle", "set `shuffle` if the job has one");
    } else if (key == "spark.serializer" && !serializes) {
      idle("on a job with no receiver, shuffle or serialized cache", "set `shuffle` or `cache` if the job has one");
    }
  }
}

void check_length(Reading& reading, const Section& section, const SparkJob& job, std::int64_t partitions) {
  const Scenario& scenario = reading.scenario;
  const Node& interval = section.require("batch_interval", "1 s");
  const auto batches = (scenario.duration + scenario.drain) / job.batch_interval;
  if (batches > most_batches || batches * partitions > most_tasks) {
    interval.refuse(fmt::format("the run could have {} batches of {}, and the limits are {} batches and {} tasks",
                                format_count(batches), counted(partitions, "partition"), format_count(most_batches),
                                format_count(most_tasks)),
                    "shorten `duration` or `drain`, or lengthen `batch_interval`");
  }
  if (scenario.duration / job.batch_interval < fewest_batches_to_judge) {
    reading.warn(interval.where, "the loads last for too few batches to show whether the job is stable",
                 "set `duration` to at least " + format_duration(fewest_batches_to_judge * job.batch_interval));
  }
}

}  // namespace

Pipeline read_spark(Reading& reading, const Node& node) {
  const auto section = section_of(node);
  Pipeline pipeline{
      .name = node.key, .site = site_of(reading, section), .host = read_host(reading, section.find("host"))};
  SparkJob job{.config = read_config(reading, section)};
  read_consumer(reading, section, job);
  read_all_costs(reading, section.find("costs"), pipeline, job);
  read_code(section, job);
  pipeline.workers = read_executors(reading, section, job.config);
  size_executors(reading, section, pipeline, job);
  warn_of_idle_keys(reading, job);
  pipeline.spec = SparkSpec{.job = std::make_shared<const SparkJob>(std::move(job))};
  return pipeline;
}

void read_spark_topics(Reading& reading, const Node& node, Pipeline& pipeline) {
  const auto section = section_of(node);
  auto& spec = std::get<SparkSpec>(pipeline.spec);
  auto set = lookup_topic_list(reading, section, section.require("from", "cluster/topic"), "reads from");
  spec.from = set.cluster;
  spec.topics = std::move(set.topics);
  require_link(reading, section, pipeline.site, spec.from);
  std::int64_t partitions = 0;
  for (const int topic : spec.topics)
    partitions += std::ssize(reading.scenario.clusters[spec.from].topics[topic].assignment);
  check_length(reading, section, *spec.job, partitions);
  if (const auto* receivers = section.find("receivers"); receivers != nullptr && spec.job->receivers > partitions) {
    reading.warn(receivers->where,
                 fmt::format("{} share {}, so some hold a core and read nothing",
                             counted(spec.job->receivers, "receiver"), counted(partitions, "partition")),
                 fmt::format("set `receivers` to at most {}", partitions));
  }
}

}  // namespace mirrorlab::reader
