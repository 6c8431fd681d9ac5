#include "models/xdr/cluster.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/format.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::xdr {
namespace {

constexpr Duration beat_period = 100ms;

const XdrSource& source_of(const Pipeline& pipeline) { return *std::get<XdrSpec>(pipeline.spec).source; }

bool takes_nodes_away(const Scenario& scenario, const Fault& fault, const Pipeline& pipeline) {
  return fault.pipeline && &scenario.pipelines[*fault.pipeline] == &pipeline && fault.kind != FaultKind::disk_slow;
}

}  // namespace

Keyspace keyspace_of(const Scenario& scenario, const Pipeline& pipeline) {
  // Who would inherit a key matters only if a node goes, and each further heir multiplies the streams.
  const bool nodes_go = std::ranges::any_of(
      scenario.faults, [&](const Fault& fault) { return takes_nodes_away(scenario, fault, pipeline); });
  Keyspace keyspace({.nodes = pipeline.workers,
                     .heirs = nodes_go ? std::clamp(pipeline.workers - 1, 1, XdrSource::most_heirs) : 1,
                     .threads = static_cast<int>(source_of(pipeline).config.read_threads)});
  for (const Load& load : scenario.loads) {
    if (!load.pipeline || &scenario.pipelines[*load.pipeline] != &pipeline) continue;
    const double peak = std::ranges::max(load.steps, {}, &RateStep::records_per_second).records_per_second;
    keyspace.add_load(load, static_cast<double>(load.backlog) + peak * to_seconds(scenario.duration));
  }
  return keyspace;
}

Cluster::Cluster(models::World& world, const Scenario& scenario, const Pipeline& pipeline, Keyspace& keyspace,
                 WriteRecorder& recorder)
    : world_(world),
      source_(source_of(pipeline)),
      name_(pipeline.name),
      keyspace_(keyspace),
      recorder_(recorder),
      standings_(pipeline.workers),
      timer_(world.loop, [this] { beat(); }) {
  const sim::Windows windows = models::socket_windows(pipeline.host, {}, {});
  for (int number = 0; number < std::ssize(source_.destinations); ++number) {
    destinations_.emplace_back(world.network, source_, number, windows, recorder);
  }
  for (int node = 0; node < pipeline.workers; ++node) {
    nodes_.emplace_back(Context{world, source_, keyspace, destinations_, world.add_host(pipeline.site, pipeline.host),
                                windows, fmt::format("{}/{}", name_, node + 1),
                                [this, node](int stream, Interval writes) { relog_at_replicas(node, stream, writes); }},
                        recorder, source_.replication_factor == 1);
  }
  for (const Fault& fault : scenario.faults) {
    if (!takes_nodes_away(scenario, fault, pipeline) || !fault.member || fault.lasts) continue;
    standings_[*fault.member].gone_from = std::min(standings_[*fault.member].gone_from, fault.at);
  }
}

void Cluster::start() {
  for (Node& node : nodes_) node.start();
  timer_.set_after(beat_period);
}

void Cluster::write(const Load& load, Count count, Instant first, Instant last) {
  review_members();
  std::vector<std::vector<Digests>> digests(nodes_.size());
  keyspace_.offer(load, count, [&](const Keyspace::Shard& shard, Count offered) {
    const Holders& holders = *holders_[shard.succession];
    if (holders.empty() || nodes_[holders.front()].stops_writes()) {
      refused_ += offered;
      if (holders.empty()) found_no_node_ += offered;
      world_.journal.sample("writes_refused", holders.empty() ? name_ : nodes_[holders.front()].name(), [&] {
        return holders.empty()
                   ? "No node is up to take clients' writes"
                   : "stop_writes: dlog_free_pct is under xdr-min-digestlog-free-pct, so clients' writes fail";
      });
      return;
    }
    const Interval writes = keyspace_.accept(
        shard, offered, [&](int stream, Count own) { recorder_.written(world_.now(), stream, own, first, last); });
    for (const int node : holders) {
      digests[node].push_back(
          {shard.branch, writes, node == holders.front() ? Digests::Role::master : Digests::Role::replica, &holders});
    }
  });
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (!digests[node].empty()) nodes_[node].log(std::move(digests[node]), first, last);
  }
}

// A retry lets its node's last ship time pass the first entry, so survivors need an entry of the retry's time.
void Cluster::relog_at_replicas(int node, int stream, Interval writes) {
  Holders holders{node};
  for (const int other : *holders_[keyspace_.succession_of(stream)]) {
    if (other != node && std::ssize(holders) < source_.replication_factor) holders.push_back(other);
  }
  const Holders& known = *known_holders_.insert(std::move(holders)).first;
  for (const int other : known) {
    if (other != node) nodes_[other].relog({keyspace_.branch_of(stream), writes, Digests::Role::replica, &known});
  }
}

void Cluster::review_members() {
  bool changed = holders_.empty();
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    Standing& standing = standings_[index];
    Node& node = nodes_[index];
    if (!node.is_present() && world_.now() >= standing.gone_from && !node.is_written_off()) node.write_off();
    if (standing.present == node.is_present()) continue;
    standing.present = node.is_present();
    changed = true;
  }
  if (!changed) return;
  // A node that comes back may hold the only entries of one that went meanwhile, so any change starts this anew.
  for (Standing& standing : standings_) {
    standing.fails_at =
        standing.present ? never : std::min(standing.fails_at, world_.now() + source_.assumptions.failover_delay);
  }
  holders_.clear();
  for (int succession = 0; succession < keyspace_.successions(); ++succession) {
    Holders holders = keyspace_.succession(succession);
    std::erase_if(holders, [&](int node) { return !standings_[node].present; });
    holders.resize(std::min<std::size_t>(holders.size(), source_.replication_factor));
    holders_.push_back(&*known_holders_.insert(std::move(holders)).first);
  }
}

void Cluster::beat() {
  review_members();
  if (std::ranges::any_of(standings_, [&](const Standing& standing) { return standing.fails_at <= world_.now(); }))
    fail_over();
  if (world_.now() >= next_reclaim_) reclaim();
  timer_.set_after(beat_period);
}

Instant Cluster::oldest_of_absent() const {
  Instant oldest = never;
  for (const Node& node : nodes_) {
    if (!node.is_present()) oldest = std::min(oldest, node.last_ship_time());
  }
  return oldest;
}

// An entry falls to the first of its holders that is left, unless those before it are known to have shipped it.
DigestLog::Filter Cluster::falls_to(int node) const {
  std::vector<Instant> shipped_until;
  for (const Node& each : nodes_) shipped_until.push_back(each.is_present() ? never : each.last_ship_time());
  return [node, shipped_until](const Digests& digests, Instant stamp) {
    Instant oldest = never;
    for (auto holder = digests.holders->begin(); *holder != node; ++holder) {
      if (shipped_until[*holder] == never) return false;
      oldest = std::min(oldest, shipped_until[*holder]);
    }
    return stamp >= oldest;
  };
}

void Cluster::fail_over() {
  const Instant from = oldest_of_absent();
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    standings_[node].fails_at = never;
    const Count adopted = nodes_[node].is_present() ? nodes_[node].adopt(from, falls_to(node)) : 0;
    if (adopted == 0) continue;
    world_.journal.record("failed_node_shipping", nodes_[node].name(),
                          fmt::format("Ships {} of a failed node from its own digest log: dlog_processed_replica rises",
                                      counted(adopted, "write")));
  }
}

void Cluster::reclaim() {
  next_reclaim_ += settings::aerospike::reclaim_period;
  Instant shipped_until = world_.now();
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (standings_[node].present || standings_[node].fails_at != never)
      shipped_until = std::min(shipped_until, nodes_[node].last_ship_time());
  }
  for (Node& node : nodes_) {
    if (node.is_present()) node.reclaim(shipped_until);
  }
}

bool Cluster::has_work() const {
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    const Standing& standing = standings_[node];
    if (nodes_[node].has_work() || standing.present != nodes_[node].is_present() || standing.fails_at != never)
      return true;
  }
  return false;
}

void Cluster::for_each_owed(const std::function<void(const Versions&)>& visit) const {
  const Owed owed = [&](int stream, Interval keys, Instant /*stamp*/) { keyspace_.read(stream, keys, visit); };
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    nodes_[node].show_owed(owed);
    if (oldest_of_absent() != never) nodes_[node].show_adoptable(oldest_of_absent(), falls_to(node), owed);
  }
}

}  // namespace mirrorlab::xdr
