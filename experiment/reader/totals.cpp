// The limits on sums and products: what each part of a scenario may have, all of them together may not.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {
namespace {

// A sum that is refused at the place where it passes its limit.
class Total {
 public:
  Total(std::int64_t most, std::string what, std::string fix)
      : most_(most), what_(std::move(what)), fix_(std::move(fix)) {}

  void add(double amount, const Node& node) {
    sum_ += amount;
    if (sum_ <= static_cast<double>(most_)) return;
    node.refuse(fmt::format("the scenario comes to over {} {}", format_count(most_), what_), fix_);
  }

 private:
  std::int64_t most_;
  std::string what_;
  std::string fix_;
  double sum_ = 0;
};

double partitions_of(const Topic& topic) { return static_cast<double>(topic.assignment.size()); }

double partitions_of(const Cluster& cluster) {
  double partitions = 0;
  for (const Topic& topic : cluster.topics) partitions += partitions_of(topic);
  return partitions;
}

double partitions_read_by(const Pipeline& pipeline, const Scenario& scenario) {
  double partitions = 0;
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) {
    const auto& topics = scenario.clusters[mirror->from].topics;
    for (const TopicRoute& route : mirror->routes) partitions += partitions_of(topics[route.source]);
  } else if (const auto* spark = std::get_if<SparkSpec>(&pipeline.spec)) {
    for (const int topic : spark->topics) partitions += partitions_of(scenario.clusters[spark->from].topics[topic]);
  }
  return partitions;
}

void check_size(const Scenario& scenario, const Node& root) {
  const std::string fix = "model a part of the fleet";
  Total hosts(limits::hosts, "brokers and workers", fix);
  Total replicas(limits::all_replicas, "replicas", fix);
  auto nodes = things_in(root, "clusters");
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    hosts.add(scenario.clusters[index].brokers, *nodes[index]);
    for (const Topic& topic : scenario.clusters[index].topics) {
      for (const auto& holders : topic.assignment) replicas.add(static_cast<double>(holders.size()), *nodes[index]);
    }
  }
  Total read(limits::partitions_read, "partitions that pipelines read", fix);
  Total tasks(limits::tasks, "tasks", "lower `tasks` or tasks.max");
  nodes = things_in(root, "pipelines");
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Pipeline& pipeline = scenario.pipelines[index];
    const double partitions = partitions_read_by(pipeline, scenario);
    hosts.add(pipeline.workers, *nodes[index]);
    read.add(partitions, *nodes[index]);
    if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) {
      tasks.add(std::min<double>(mirror->config.max_tasks, partitions), *nodes[index]);
    }
  }
}

void check_faults(const Scenario& scenario, const Node& root) {
  const std::string fix = "lower `times`, or raise `every`";
  Total repeats(limits::all_repeats, "faults, with their repeats", fix);
  Total struck(limits::partition_faults, "for its faults times their clusters' partitions", fix);
  std::vector<double> partitions;
  for (const Cluster& cluster : scenario.clusters) partitions.push_back(partitions_of(cluster));
  const auto nodes = things_in(root, "faults");
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Fault& fault = scenario.faults[index];
    repeats.add(fault.times, *nodes[index]);
    if (fault.cluster) struck.add(fault.times * partitions[*fault.cluster], *nodes[index]);
  }
}

void check_ticks(const Reading& reading, const Node& duration) {
  const Scenario& scenario = reading.scenario;
  const auto* tick = reading.root.find("tick");
  const Node& cause = tick != nullptr ? blame(*tick, &duration) : duration;
  Total(limits::ticks, "ticks in `duration` and `drain`", "lengthen `tick`, or shorten `duration` or `drain`")
      .add(to_seconds(scenario.duration + scenario.drain) / to_seconds(scenario.tick), cause);
  Total(limits::partition_ticks, "for its ticks times the partitions that its loads write to",
        "lengthen `tick`, or shorten `duration`")
      .add(to_seconds(scenario.duration) / to_seconds(scenario.tick) * static_cast<double>(reading.shares), cause);
}

void check_volume(const Scenario& scenario, const Node& duration) {
  double bytes = 0;
  for (const Load& load : scenario.loads) {
    auto records = static_cast<double>(load.backlog);
    Instant end{scenario.duration};
    for (auto step = load.steps.rbegin(); step != load.steps.rend(); ++step) {
      if (step->at < end) records += step->records_per_second * to_seconds(std::exchange(end, step->at) - step->at);
    }
    bytes += records * static_cast<double>(load.record_size);
  }
  if (bytes <= limits::all_bytes) return;
  duration.refuse(
      fmt::format("the loads write over {} TB in all", format_count(std::llround(limits::all_bytes / 1e12))),
      "lower their rates, or shorten `duration`");
}

}  // namespace

void check_totals(const Reading& reading, const Node& duration) {
  check_size(reading.scenario, reading.root);
  check_faults(reading.scenario, reading.root);
  check_ticks(reading, duration);
  check_volume(reading.scenario, duration);
}

}  // namespace mirrorlab::reader
