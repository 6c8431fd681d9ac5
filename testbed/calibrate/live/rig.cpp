#include "testbed/calibrate/live/rig.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "testbed/calibrate/measurement.hpp"
#include "testbed/lab/lab.hpp"

namespace mirrorlab::calibrate {
namespace {

constexpr Duration patience = 5min;
constexpr Bytes stock_heap = 2 * GiB;

lab::Properties mirror_file(const std::string& address, bool in_java) {
  lab::Properties file{{"clusters", "target"},
                       {"target.bootstrap.servers", address},
                       {"replication.factor", "1"},
                       {"emit.heartbeats.enabled", "false"},
                       {"emit.checkpoints.enabled", "false"},
                       {"sync.topic.acls.enabled", "false"}};
  for (const Flow& flow : flows()) {
    const std::string name(flow.name);
    file["clusters"] += ", " + name;
    file[name + ".bootstrap.servers"] = address;
    file[name + "->target.enabled"] = "true";
    file[name + "->target.topics"] = name;
    file[name + "->target.producer.override.batch.size"] = std::to_string(flow.batch_size);
    file[name + "->target.producer.override.compression.type"] = word_for(flow.compression);
  }
  for (const std::string topic : {"offset.storage", "config.storage", "status.storage", "offset-syncs.topic"})
    file[topic + ".replication.factor"] = "1";
  file["offset.storage.partitions"] = file["status.storage.partitions"] = "1";
  if (!in_java) return file;
  file["plugin.discovery"] = file["target.plugin.discovery"] = "service_load";
  file["target.session.timeout.ms"] = "60000";  // The worker is stopped while each backlog is written.
  return file;
}

lab::Words worker_command(const lab::Bench& bench, const std::string& address, const std::string& own_program) {
  const bool in_java = bench.options.replicator == lab::Replicator::java;
  const lab::Path file = bench.sandbox.folder() / "mm2.properties";
  lab::write_file(file, lab::properties_text(mirror_file(address, in_java)));
  if (!in_java) return {own_program, "replicate", file, "--json"};
  return bench.jars->java("org.apache.kafka.connect.mirror.MirrorMaker", stock_heap, {file, "--clusters", "target"});
}

}  // namespace

std::string copy_of(const Flow& flow) { return fmt::format("{0}.{0}", flow.name); }

Scenario rig_scenario(const lab::Options& options) {
  ScenarioSource source{.name = "calibrate", .text = "version: 1\nduration: 1 s\nclusters:\n  rig:\n"};
  source.text += "    site: here\n    brokers: 2\n    topics:\n";
  const auto add_topic = [&](std::string_view name, const std::string& replicas) {
    source.text +=
        fmt::format("      {}: {{assignment: [{}]}}\n", name, join(lab::Words(partitions_a_topic, replicas), ", "));
  };
  for (const Flow& flow : flows()) {
    add_topic(flow.name, "[1]");
    add_topic(copy_of(flow), "[2]");
  }
  source = lab::with_live_versions(source, options);
  return read_scenario(source);
}

Rig::Rig(const lab::Bench& bench, const std::string& own_program, std::function<void(const std::string&)> on_wait)
    : bench_(bench), on_wait_(std::move(on_wait)), cluster_(bench, 0), worker_(bench, "worker", 0, [this, own_program] {
        return worker_command(bench_, cluster_.address(), own_program);
      }) {
  worker_.keep_down();
  await("the brokers", [&] { return cluster_.has_all_brokers(); });
  cluster_.create_topics();
  await("the topics", [&] { return cluster_.has_all_leaders(); });
  worker_.release();
  await("the replicator", [&] { return tasks_started_ >= flows().size(); });
}

void Rig::poll() {
  cluster_.poll();
  const lab::Member::News news = worker_.poll();
  if (news.died) throw RunError("the replicator ended unasked: " + *news.died);
  for (const lab::Sign& sign : log_.read(news.lines)) {
    if (sign.kind == lab::Sign::Kind::task_failed) throw RunError("a task of the replicator failed: " + sign.error);
    if (sign.kind == lab::Sign::Kind::task_started) ++tasks_started_;
  }
}

void Rig::await(const std::string& what, const std::function<bool()>& holds) {
  const auto step = [&] {
    on_wait_(what);
    poll();
    return holds();
  };
  if (lab::wait_until(step, patience)) return;
  throw RunError(fmt::format("waited {} in vain for {}. Kafka: {}. The replicator: {}", format_duration(patience), what,
                             cluster_.members().front().last_words(), worker_.last_words()));
}

Counts Rig::counts() {
  const lab::Path file = bench_.sandbox.folder() / "counts";
  std::filesystem::remove(file);
  cluster_.members().front().tell("count " + file.string());
  await("Kafka's meters", [&] { return std::filesystem::exists(file); });
  Counts counts;
  for (const std::string& line : split(lab::contents_of(file), '\n')) {
    if (const auto equals = line.find('='); equals != std::string::npos)
      counts[line.substr(0, equals)] = parse_integer(line.substr(equals + 1)).value_or(0);
  }
  return counts;
}

Snapshot Rig::snapshot() {
  Counts now = counts();
  return {std::chrono::steady_clock::now(), std::move(now), ThreadTimes(worker_.process_id()),
          ThreadTimes(cluster_.members().front().process_id())};
}

}  // namespace mirrorlab::calibrate
