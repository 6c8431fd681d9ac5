#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/kinds.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/mirror_setup.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/pipeline_costs.hpp"
#include "experiment/reader/spark.hpp"
#include "experiment/reader/topics.hpp"
#include "experiment/reader/xdr.hpp"
#include "settings/file_kind.hpp"
#include "settings/formats/auto_restart.hpp"
#include "settings/formats/connect_mirror.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::reader {
namespace {

// IBM does not say how often its engine saves the bookmark.
constexpr Duration assumed_bookmark_interval = 1s;

std::string kind_in(const Node& node) {
  members_of(node);
  const auto* kind = node.find("kind");
  if (kind == nullptr)
    node.refuse(fmt::format("pipeline '{}' lacks `kind`", node.key), "add kind: mirror, cdc, spark or xdr");
  return word_of(*kind, {"mirror", "cdc", "spark", "xdr"});
}

bool is_mirror(const Node& node) { return kind_in(node) == "mirror"; }

Section section_for(const Node& node) {
  Words keys{"kind", "to", "site", "client", "workers", "host", "config_file", "producer", "restart_after", "costs"};
  if (is_mirror(node)) {
    keys.insert(keys.end(),
                {"from", "tasks", "flow", "dialect", "consumer", "worker", "connector", "just_started", "head_start"});
    return {node, fmt::format("mirror '{}'", node.key), keys};
  }
  keys.insert(keys.end(), {"bookmark_interval", "queue_full"});
  return {node, fmt::format("cdc pipeline '{}'", node.key), keys};
}

settings::Client read_client(Reading& reading, const Section& section) {
  if (const auto* node = section.find("client")) {
    return settings::parse_client(text_of(*node), node->where, reading.warnings);
  }
  const auto newest = settings::newest_client();
  reading.warn(section.node().where,
               fmt::format("{} names no client, so the newest modelled, {}, is used", section.what(), newest.name()),
               "set `client` to the one that you run");
  return newest;
}

std::optional<Duration> read_restart_after(const Node& node) {
  if (text_of(node) == "never") return std::nullopt;
  return duration_of(node);
}

settings::Entries connector_entries(const Section& section) {
  const auto* connector = section.find("connector");
  auto entries = entries_of(connector);
  const auto* tasks = section.find("tasks");
  if (tasks == nullptr) return entries;
  const auto count = std::to_string(whole_of(*tasks, 1, limits::tasks));
  if (const auto* other = connector != nullptr ? connector->find("tasks.max") : nullptr) {
    if (other->is_override() == tasks->is_override()) {
      tasks->refuse("`tasks` and the connector's tasks.max are the same setting", "keep one of them");
    }
    if (other->is_override()) return entries;
    std::erase_if(entries, [](const auto& entry) { return entry.key == "tasks.max"; });
  }
  entries.push_back({"tasks.max", count, tasks->where});
  return entries;
}

settings::MirrorConfig resolve_on_connect(Reading& reading, const Section& section, const settings::MirrorFiles& files,
                                          settings::MirrorInput& input, Pipeline& pipeline) {
  const auto flow = settings::choose_flow(files.clusters, input, reading.warnings);
  const auto& pods = flow.cluster.pods;
  if (section.find("client") == nullptr && pods && pods->version && !settings::has_placeholder(pods->version->value)) {
    input.client.version = settings::parse_kafka_version(pods->version->value, pods->version->where, reading.warnings);
  } else {
    input.client = read_client(reading, section);
  }
  if (pods) apply_pods(reading, section, *pods, pipeline);
  auto config = settings::resolve_mirror(flow, input, reading.warnings);
  if (section.find("restart_after") != nullptr) settings::drop_auto_restart(config);
  settings::auto_restart_of(config);  // To refuse a placeholder now.
  input.file = settings::dedicated_equivalent(flow, input, config);
  return config;
}

MirrorSpec read_mirror(Reading& reading, const Section& section, Pipeline& pipeline) {
  const auto& clusters = reading.scenario.clusters;
  const auto& from = section.require("from", clusters.front().name);
  const auto& to = section.require("to", clusters.back().name);
  MirrorSpec mirror{.from = lookup(clusters, text_of(from), from, "cluster"),
                    .to = lookup(clusters, text_of(to), to, "cluster")};
  if (mirror.from == mirror.to) {
    blame(to, &from).refuse(fmt::format("{} copies a cluster to itself", section.what()), "name two clusters");
  }
  require_link(reading, section, pipeline.site, mirror.from);
  require_link(reading, section, pipeline.site, mirror.to);

  const auto* paths = section.find("config_file");
  const auto files = read_mirror_files(reading, paths);
  settings::MirrorInput input{.where = section.node().where,
                              .from = clusters[mirror.from].name,
                              .to = clusters[mirror.to].name,
                              .has_file = paths != nullptr && !one_or_more(*paths).empty(),
                              .file = files.dedicated,
                              .consumer = entries_of(section.find("consumer")),
                              .producer = entries_of(section.find("producer")),
                              .worker = entries_of(section.find("worker")),
                              .connector = connector_entries(section)};
  if (const auto* node = section.find("flow")) input.flow = settings::Entry{"flow", text_of(*node), node->where};
  if (const auto* node = section.find("dialect"); node != nullptr && word_of(*node, {"apache", "srm"}) == "srm") {
    input.dialect = settings::Dialect::srm;
  }
  if (files.on_connect()) {
    mirror.config = resolve_on_connect(reading, section, files, input, pipeline);
  } else {
    input.client = read_client(reading, section);
    mirror.config = settings::resolve_mirror(input, reading.warnings);
  }
  if (const auto* node = section.find("restart_after")) mirror.config.core.restart_after = read_restart_after(*node);
  if (const auto* node = section.find("just_started")) mirror.just_started = flag_of(*node);
  if (const auto* node = section.find("head_start")) mirror.head_start = duration_of(*node);
  settings::check_replication_factors(mirror.config, clusters[mirror.from].brokers, clusters[mirror.to].brokers,
                                      input.where, reading.warnings);
  mirror.written = std::move(input);
  return mirror;
}

CdcSpec read_cdc(Reading& reading, const Section& section) {
  const auto client = read_client(reading, section);
  auto entries = read_config_files(reading, section.find("config_file"));
  settings::refuse_kinds(entries, {settings::FileKind::mirror, settings::FileKind::broker}, "a producer's",
                         "name a producer's properties file here; a mirror or a cluster has a config_file of its own");
  for (auto& entry : entries_of(section.find("producer"))) entries.push_back(std::move(entry));
  CdcSpec cdc{.producer = settings::resolve_producer(client, entries, reading.warnings),
              .core = {.commit_interval = assumed_bookmark_interval, .commit_on_failure = false},
              .entries = entries};
  if (const auto* node = section.find("bookmark_interval")) cdc.core.commit_interval = positive_duration_of(*node);
  if (const auto* node = section.find("restart_after")) cdc.core.restart_after = read_restart_after(*node);
  if (const auto* node = section.find("queue_full")) {
    cdc.wait_on_full_queue = word_of(*node, {"fail", "wait"}) == "wait" && !client.is_java();
    if (client.is_java()) {
      reading.warn(node->where, "`queue_full` has no effect on a Java client",
                   "set the producer's max.block.ms to how long it should wait");
    }
  }
  return cdc;
}

void read_cdc_topics(const Reading& reading, const Section& section, const Pipeline& pipeline, CdcSpec& cdc) {
  const auto& to = section.require("to", "cluster/topic");
  auto set = lookup_topic_list(reading, section, to, "writes to");
  cdc.to = set.cluster;
  cdc.topics = std::move(set.topics);
  if (pipeline.workers > std::ssize(cdc.topics)) {
    blame(section.require("workers", "1"), &to)
        .refuse(fmt::format("{} has {} for {}, but a topic belongs to one subscription", section.what(),
                            counted(pipeline.workers, "worker"), counted(std::ssize(cdc.topics), "topic")),
                fmt::format("set `workers` to at most {}, or add topics", cdc.topics.size()));
  }
  require_link(reading, section, pipeline.site, cdc.to);
}

Pipeline read_pipeline(Reading& reading, const Section& section) {
  Pipeline pipeline{
      .name = section.node().key, .site = site_of(reading, section), .host = read_host(reading, section.find("host"))};
  if (const auto* node = section.find("workers")) pipeline.workers = whole_of(*node, 1, limits::workers);
  if (is_mirror(section.node())) {
    pipeline.spec = read_mirror(reading, section, pipeline);
  } else {
    pipeline.spec = read_cdc(reading, section);
  }
  pipeline.costs = read_pipeline_costs(reading, section.find("costs"), producer_of(pipeline)->client.family);
  return pipeline;
}

}  // namespace

void refuse_unmodelled_pipelines(const Node& root) {
  for (const auto* node : things_in(root, "pipelines")) is_mirror(*node);
}

void read_pipelines(Reading& reading) {
  auto& pipelines = reading.scenario.pipelines;
  const auto nodes = things_in(reading.root, "pipelines");
  std::vector<Location> places;
  for (const auto* node : nodes) {
    const auto kind = kind_in(*node);
    pipelines.push_back(kind == "spark" ? read_spark(reading, *node)
                        : kind == "xdr" ? read_xdr(reading, *node)
                                        : read_pipeline(reading, section_for(*node)));
    places.push_back(node->where);
  }
  wire_mirrors(reading, places);
  // Only now do the topics that mirrors make exist to be named.
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (auto* cdc = std::get_if<CdcSpec>(&pipelines[index].spec)) {
      read_cdc_topics(reading, section_for(*nodes[index]), pipelines[index], *cdc);
    } else if (std::holds_alternative<SparkSpec>(pipelines[index].spec)) {
      read_spark_topics(reading, *nodes[index], pipelines[index]);
    }
  }
}

}  // namespace mirrorlab::reader
