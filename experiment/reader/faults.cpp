#include <fmt/core.h>

#include <array>
#include <span>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/topics.hpp"

namespace mirrorlab::reader {
namespace {

enum class Target { broker, worker, disk, group, partitions, link, load };

struct KindRules {
  FaultKind kind;
  Target target;
  std::string_view keys;  // Beside those that every fault has.
};

constexpr auto kinds = std::to_array<KindRules>({
    {FaultKind::broker_crash, Target::broker, "for"},
    {FaultKind::broker_stop, Target::broker, "for"},
    {FaultKind::broker_freeze, Target::broker, "for"},
    {FaultKind::broker_isolate, Target::broker, "for"},
    {FaultKind::rolling_restart, Target::group, "down_each"},
    {FaultKind::leader_change, Target::partitions, "propagation"},
    {FaultKind::follower_stall, Target::broker, "for"},
    {FaultKind::disk_slow, Target::disk, "for factor"},
    {FaultKind::link_cut, Target::link, "for"},
    {FaultKind::link_degrade, Target::link, "for rtt bandwidth loss"},
    {FaultKind::worker_crash, Target::worker, "for"},
    {FaultKind::worker_stop, Target::worker, "for"},
    {FaultKind::worker_freeze, Target::worker, "for"},
    {FaultKind::large_record, Target::load, "size"},
});

const KindRules& rules_for(const Node& node) {
  Words names;
  for (const auto& rules : kinds) names.emplace_back(name_of(rules.kind));
  members_of(node);
  const auto* kind = node.find("kind");
  if (kind == nullptr) node.refuse(fmt::format("fault '{}' lacks `kind`", node.key), "add one of " + join(names, ", "));
  return kinds.at(std::ranges::find(names, word_of(*kind, names)) - names.begin());
}

// The id after a slash, counted from `first`, as an index.
int index_in(const Node& where, const std::string& id, int first, int count, std::string_view noun) {
  const auto number = parse_integer(id);
  if (!number || *number < first || *number >= first + count) {
    where.refuse(fmt::format("where: '{}' names no {}", where.text, noun),
                 fmt::format("end it with a number from {} to {}", first, first + count - 1));
  }
  return static_cast<int>(*number) - first;
}

Words parts_of(const Node& where, std::size_t least, std::size_t most, std::string_view form) {
  auto parts = split(text_of(where), '/');
  if (parts.size() < least || parts.size() > most) {
    where.refuse(fmt::format("where: '{}' does not fit this kind of fault", where.text), fmt::format("write {}", form));
  }
  return parts;
}

void aim_at_broker(const Scenario& scenario, const Node& where, Fault& fault) {
  if (scenario.clusters.empty()) {
    where.refuse("this fault strikes a broker, and the scenario has no cluster",
                 "use worker_crash, worker_stop or worker_freeze for an Aerospike node");
  }
  const auto parts = parts_of(where, 2, 2, "cluster/id, as in " + scenario.clusters.front().name + "/1");
  const int cluster = lookup(scenario.clusters, parts[0], where, "cluster");
  fault.cluster = cluster;
  fault.member = index_in(where, parts[1], 1, scenario.clusters[cluster].brokers, "broker");
}

void aim_at_worker(const Scenario& scenario, const Node& where, Fault& fault) {
  const auto parts = parts_of(where, 2, 2, "pipeline/id");
  const int pipeline = lookup(scenario.pipelines, parts[0], where, "pipeline");
  fault.pipeline = pipeline;
  fault.member = index_in(where, parts[1], 1, scenario.pipelines[pipeline].workers, "worker");
}

bool is_xdr(const Scenario& scenario, std::optional<int> pipeline) {
  return pipeline && std::holds_alternative<XdrSpec>(scenario.pipelines[*pipeline].spec);
}

// A broker's, or that of the digest log on one or all of an xdr pipeline's nodes.
void aim_at_disk(const Scenario& scenario, const Node& where, Fault& fault) {
  const auto parts = split(text_of(where), '/');
  const auto pipeline = index_of(scenario.pipelines, parts.front());
  if (!is_xdr(scenario, pipeline) && !scenario.clusters.empty()) return aim_at_broker(scenario, where, fault);
  if (parts.size() > 1) return aim_at_worker(scenario, where, fault);
  fault.pipeline = lookup(scenario.pipelines, parts.front(), where, "pipeline");
}

void aim_at_group(const Scenario& scenario, const Node& where, Fault& fault) {
  const auto name = parts_of(where, 1, 1, "the name of a cluster or a pipeline").front();
  fault.cluster = index_of(scenario.clusters, name);
  fault.pipeline = index_of(scenario.pipelines, name);
  if (fault.cluster || fault.pipeline) return;
  auto names = names_of(scenario.clusters);
  for (const auto& pipeline : scenario.pipelines) names.push_back(pipeline.name);
  where.refuse(fmt::format("where: there is no cluster or pipeline '{}'", name), suggest(name, names));
}

void aim_at_partitions(Reading& reading, const Node& where, Fault& fault) {
  const auto parts = parts_of(where, 1, 3, "cluster, cluster/topic or cluster/topic/partition");
  const int cluster = lookup(reading.scenario.clusters, parts[0], where, "cluster");
  fault.cluster = cluster;
  std::span<const Topic> topics = reading.scenario.clusters[cluster].topics;
  if (parts.size() > 1) {
    const int topic = lookup_topic(reading, cluster, parts[1], where);
    fault.topic = topic;
    topics = topics.subspan(topic, 1);
  }
  if (parts.size() > 2) {
    fault.partition = index_in(where, parts[2], 0, static_cast<int>(topics.front().assignment.size()), "partition");
  }
  if (std::ranges::none_of(topics,
                           [](const Topic& topic) { return !topic.internal && topic.assignment[0].size() > 1; })) {
    reading.warn(where.where, fmt::format("no partition of '{}' has a second replica to take the lead", where.text),
                 "raise the topic's replication_factor");
  }
}

void aim(Reading& reading, Target target, const Node& where, Fault& fault) {
  const auto& scenario = reading.scenario;
  fault.where = text_of(where);
  switch (target) {
    case Target::broker: aim_at_broker(scenario, where, fault); break;
    case Target::worker: aim_at_worker(scenario, where, fault); break;
    case Target::disk: aim_at_disk(scenario, where, fault); break;
    case Target::group: aim_at_group(scenario, where, fault); break;
    case Target::partitions: aim_at_partitions(reading, where, fault); break;
    case Target::link: fault.link = lookup(scenario.links, fault.where, where, "link"); break;
    case Target::load: fault.load = lookup(scenario.loads, fault.where, where, "load"); break;
  }
}

double slowdown_of(const Node& node) {
  const double factor = parsed(node, parse_number);
  if (factor > 0 && factor < 1) {
    node.refuse(fmt::format("factor: {} would make the disk faster", node.text),
                fmt::format("write how many times slower it gets: {:.3g}", 1 / factor));
  }
  return number_of(node, 1, 1e6);
}

void read_effect(const Reading& reading, const Section& section, Fault& fault) {
  if (const auto* node = section.find("for")) fault.lasts = positive_duration_of(*node);
  if (const auto* node = section.find("propagation")) fault.propagation = duration_of(*node);
  if (const auto* node = section.find("rtt")) fault.rtt = duration_of(*node);
  if (const auto* node = section.find("bandwidth")) fault.bandwidth = bandwidth_of(*node);
  if (const auto* node = section.find("loss")) fault.loss = loss_of(*node);
  if (fault.kind == FaultKind::rolling_restart) fault.down_each = duration_of(section.require("down_each", "30 s"));
  if (fault.kind == FaultKind::disk_slow) fault.factor = slowdown_of(section.require("factor", "10"));
  if (fault.kind == FaultKind::link_degrade && !fault.rtt && !fault.bandwidth && !fault.loss) {
    section.node().refuse(section.what() + " changes nothing", "add `rtt`, `bandwidth` or `loss`");
  }
  if (fault.load) {
    if (is_xdr(reading.scenario, reading.scenario.loads[*fault.load].pipeline)) {
      section.node().refuse("a large_record tests Kafka's size limits, which an xdr pipeline does not have",
                            "add a second load with that record_size");
    }
    const auto& size = section.require("size", "2 MB");
    fault.size = record_size_of(size);
    check_record_fits(reading, reading.scenario.loads[*fault.load], fault.size, size.where);
  }
}

// The least time that one occurrence takes.
double seconds_taken(const Scenario& scenario, const Fault& fault) {
  if (fault.kind != FaultKind::rolling_restart) return to_seconds(fault.lasts.value_or(fault.propagation));
  const int members = fault.cluster ? scenario.clusters[*fault.cluster].brokers
                                    : scenario.pipelines[fault.pipeline.value_or(0)].workers;
  return to_seconds(fault.down_each) * members;
}

void read_repeats(const Scenario& scenario, const Section& section, bool needs_an_end, Fault& fault) {
  const auto* every = section.find("every");
  const auto* times = section.find("times");
  if (times != nullptr) fault.times = whole_of(*times, 1, limits::repeats);
  if (every == nullptr) {
    if (times != nullptr && fault.times > 1)
      times->refuse(section.what() + " lacks `every`", "add it, as in every: 1 min");
    return;
  }
  fault.every = positive_duration_of(*every);
  if (needs_an_end && !fault.lasts) every->refuse("a fault that lasts for good cannot repeat", "add `for`");
  if (const double taken = seconds_taken(scenario, fault); to_seconds(fault.every) < taken) {
    blame(*every, section.find("for"))
        .refuse(fmt::format("{} repeats every {}, but takes {}", section.what(), every->text, format_seconds(taken)),
                "make `every`, which runs from start to start, at least that long");
  }
  if (times == nullptr) {
    const auto starts =
        std::max<std::int64_t>(1, (Instant{scenario.duration} - fault.at + fault.every - 1ns) / fault.every);
    if (starts > limits::repeats) {
      every->refuse(fmt::format("{} would happen over {} times", section.what(), format_count(limits::repeats)),
                    "raise `every`, or set `times`");
    }
    fault.times = static_cast<int>(starts);
  }
  if (to_seconds(fault.every) * (fault.times - 1) > to_seconds(forever) / 3) {
    every->refuse(section.what() + " would repeat for over 10 years", "lower `every` or `times`");
  }
}

void warn_if_late(Reading& reading, const Section& section, const Fault& fault) {
  const Instant end{reading.scenario.duration};
  if (fault.at + fault.every * (fault.times - 1) < end) return;
  const bool all = fault.at >= end;
  reading.warn(section.require(all ? "at" : "times", "").where,
               fmt::format("{} {} after the loads have stopped at {}", section.what(), all ? "starts" : "still repeats",
                           format_duration(reading.scenario.duration)),
               all ? "lower `at`, or raise `duration`" : "lower `times`, or raise `duration`");
}

Fault read_fault(Reading& reading, const Node& node) {
  const auto& rules = rules_for(node);
  for (const auto& member : node.children) {
    if (rules.kind != FaultKind::leader_change || member.key != "for") continue;
    member.refuse("a leader_change happens at once, so it takes no `for`",
                  "use `propagation` for how long clients still get the old leader, as in propagation: 5 s");
  }
  Words keys{"kind", "where", "at", "every", "times"};
  for (auto& key : split(rules.keys, ' ')) keys.push_back(std::move(key));
  const Section section(node, fmt::format("{} '{}'", name_of(rules.kind), node.key), keys);
  Fault fault{.name = node.key, .kind = rules.kind};
  const auto* where = section.find("where");
  if (where == nullptr) node.refuse(section.what() + " lacks `where`", "add it, naming what the fault strikes");
  aim(reading, rules.target, *where, fault);
  fault.at = Instant{duration_of(section.require("at", "30 s"))};
  read_effect(reading, section, fault);
  read_repeats(reading.scenario, section, std::ranges::count(keys, "for") > 0, fault);
  warn_if_late(reading, section, fault);
  return fault;
}

}  // namespace

void read_faults(Reading& reading) {
  for (const auto* node : things_in(reading.root, "faults")) {
    reading.scenario.faults.push_back(read_fault(reading, *node));
  }
}

}  // namespace mirrorlab::reader
