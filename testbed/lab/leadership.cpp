#include "testbed/lab/leadership.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

using OfCluster = figures::Gauges::OfCluster;

constexpr int unchanged_leader = -2;

bool has(const std::vector<int>& ids, int id) { return std::ranges::count(ids, id) > 0; }

std::vector<int> ids_of(std::vector<int> indices) {
  for (int& index : indices) ++index;
  return indices;
}

}  // namespace

std::string order_for(const std::vector<Move>& moves) {
  std::vector<std::string> words;
  for (const Move& move : moves)
    words.push_back(fmt::format("{}:{}:{}:{}", move.topic, move.partition, move.leader, fmt::join(move.replicas, ",")));
  return join(words, " ");
}

Leadership::Leadership(const Cluster& cluster, Journal& journal) : cluster_(cluster), journal_(journal) {
  for (const Topic& topic : cluster.topics) {
    topics_.emplace(topic.name, states_.size());
    auto& states = states_.emplace_back();
    for (const auto& brokers : topic.assignment) states.push_back({brokers[0] + 1, ids_of(brokers)});
  }
}

void Leadership::hear(const std::vector<std::string>& lines) {
  const Counts before = counts_;
  bool changed = false;
  for (const auto& line : lines) changed = apply(line) || changed;
  if (!changed) return;
  if (!journal_.started() && history_.size() == 1) {
    journal_.warn(
        fmt::format("'{}' changed leaders or in-sync sets before the clock started, as a very busy machine "
                    "can make it, so the run may not have begun as the scenario says",
                    cluster_.name));
  }
  take_stock(before);
}

bool Leadership::apply(const std::string& line) {
  static const RE2 change(R"(Replayed partition (?:assignment )?change PartitionChangeRecord\(partitionId=(\d+), .*?)"
                          R"(isr=(null|\[[^\]]*\]), leader=(-?\d+),.* for topic (\S+))");
  int partition = 0;
  int leader = 0;
  std::string in_sync;
  std::string name;
  if (!RE2::PartialMatch(line, change, &partition, &in_sync, &leader, &name)) return false;
  const auto topic = topics_.find(name);
  if (topic == topics_.end() || partition >= std::ssize(states_[topic->second])) return false;

  State& state = states_[topic->second][partition];
  Counts uncounted;
  Counts& counts = journal_.running() && !cluster_.topics[topic->second].internal ? counts_ : uncounted;
  if (in_sync != "null") {
    const auto now = ids_in(in_sync.substr(1, in_sync.size() - 2));
    counts.shrinks += std::ranges::count_if(state.in_sync, [&](int id) { return !has(now, id); });
    counts.expands += std::ranges::count_if(now, [&](int id) { return !has(state.in_sync, id); });
    state.in_sync = now;
  }
  if (leader >= 0 && leader != state.leader) ++counts.leader_changes;
  if (leader != unchanged_leader) state.leader = leader;
  return true;
}

void Leadership::take_stock(const Counts& before) {
  OfCluster gauges{0, 0, 0};
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const Topic& topic = cluster_.topics[index];
    if (topic.internal) continue;
    const auto replicas = std::ssize(topic.assignment.front());
    for (const State& state : states_[index]) {
      if (state.leader < 0 || std::ssize(state.in_sync) < replicas) ++gauges.under_replicated;
      if (state.leader < 0 || std::ssize(state.in_sync) < topic.config.min_insync_replicas) ++gauges.under_min_isr;
      if (state.leader < 0) ++gauges.offline;
      gauges.smallest_isr = std::fmin(gauges.smallest_isr, state.leader < 0 ? 0 : std::ssize(state.in_sync));
    }
  }
  history_.emplace_back(journal_.now(), gauges);
  const auto tell = [&](std::string_view kind, Count count, std::string_view what) {
    if (count > 0) journal_.record(kind, cluster_.name, fmt::format("{} {}", counted(count, "partition"), what));
  };
  tell("leaders_changed", counts_.leader_changes - before.leader_changes, "got a new leader");
  tell("isr_shrank", counts_.shrinks - before.shrinks, "lost an in-sync replica");
  tell("isr_expanded", counts_.expands - before.expands, "gained an in-sync replica");
}

bool Leadership::is_in_sync(int broker) const {
  for (std::size_t topic = 0; topic < states_.size(); ++topic) {
    for (std::size_t partition = 0; partition < states_[topic].size(); ++partition) {
      if (has(cluster_.topics[topic].assignment[partition], broker) &&
          !has(states_[topic][partition].in_sync, broker + 1))
        return false;
    }
  }
  return true;
}

std::vector<Move> Leadership::moves_for(const Fault& fault) const {
  std::vector<Move> moves;
  for (int index = 0; index < std::ssize(states_); ++index) {
    const Topic& topic = cluster_.topics[index];
    if (fault.topic ? *fault.topic != index : topic.internal) continue;
    for (int partition = 0; partition < std::ssize(states_[index]); ++partition) {
      const State& state = states_[index][partition];
      if (fault.partition.value_or(partition) != partition || state.leader < 0) continue;
      const std::vector<int> replicas = ids_of(topic.assignment[partition]);
      std::vector<int> ids = replicas;
      std::rotate(ids.begin(), std::ranges::find(ids, state.leader), ids.end());
      const auto next = std::find_if(ids.begin() + 1, ids.end(), [&](int id) { return has(state.in_sync, id); });
      if (next != ids.end()) moves.push_back({topic.name, partition, *next, replicas});
    }
  }
  return moves;
}

OfCluster Leadership::gauges_at(Instant when) const {
  return std::prev(std::ranges::upper_bound(history_, when, {}, [](const auto& entry) { return entry.first; }))->second;
}

Fields Leadership::metrics(Instant end) const {
  const auto time_with = [&](double OfCluster::*gauge) {
    Duration total{};
    for (auto entry = history_.begin(); entry != history_.end(); ++entry) {
      if (entry->second.*gauge > 0) total += (entry + 1 == history_.end() ? end : (entry + 1)->first) - entry->first;
    }
    return to_seconds(total);
  };
  return {{"leader_changes", counts_.leader_changes},
          {"isr_shrinks", counts_.shrinks},
          {"isr_expands", counts_.expands},
          {"under_min_isr_time", time_with(&OfCluster::under_min_isr)},
          {"offline_time", time_with(&OfCluster::offline)}};
}

}  // namespace mirrorlab::lab
