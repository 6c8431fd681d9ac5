#include "models/kafka/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "experiment/scenario.hpp"
#include "models/kafka/broker.hpp"

namespace mirrorlab::kafka {

std::string name_of(const Partition& partition) {
  return fmt::format("{}-{}", partition.topic->name, partition.number);
}

Cluster::Cluster(models::World& world, const mirrorlab::Cluster& spec)
    : world_(world), spec_(spec), random_(world.random.fork(spec.name)), controller_(*this) {
  for (int index = 0; index < spec.brokers; ++index) brokers_.push_back(std::make_unique<Broker>(*this, index));
  for (const Topic& topic : spec.topics) {
    first_partitions_.push_back(static_cast<int>(partitions_.size()));
    for (int number = 0; number < std::ssize(topic.assignment); ++number) add_partition(topic, number);
  }
  for (const auto& broker : brokers_) broker->boot();
}

Cluster::~Cluster() = default;

void Cluster::add_partition(const Topic& topic, int number) {
  Partition& partition = partitions_.emplace_back();
  partition.index = static_cast<int>(partitions_.size()) - 1;
  partition.key = world_.next_partition_key++;
  partition.topic = &topic;
  partition.config = &topic.config;
  partition.number = number;
  partition.brokers = topic.assignment[number];
  partition.min_in_sync = topic.config.min_insync_replicas;
  if (spec_.config.version >= Version{3, 7})
    partition.min_in_sync = std::min(partition.min_in_sync, partition.places());
  partition.log = std::make_shared<Log>(topic.config);
  partition.state.leadership = {partition.brokers[0], 0};
  for (int place = 0; place < partition.places(); ++place) {
    partition.state.in_sync |= only(place);
    partition.replicas.push_back(&broker(partition.brokers[place]).add_replica(partition, place));
  }
  if (!topic.internal) stats_.under_min_isr.change({}, false, partition.places() < partition.min_in_sync);
}

std::vector<const sim::Address*> Cluster::addresses() const {
  std::vector<const sim::Address*> addresses;
  addresses.reserve(brokers_.size());
  for (const auto& broker : brokers_) addresses.push_back(&broker->address());
  return addresses;
}

std::shared_ptr<const Metadata> Cluster::current_metadata() const {
  auto metadata = std::make_shared<Metadata>();
  for (const Partition& partition : partitions_) metadata->partitions.push_back(partition.state.leadership);
  for (int index = 0; index < spec_.brokers; ++index) metadata->live.push_back(controller_.is_live(index));
  return metadata;
}

bool Cluster::is_in_sync(int broker) const {
  // The controller goes on listing a broker that left without a word, until its session times out.
  if (!brokers_[broker]->responsive()) return false;
  return controller_.is_live(broker) && std::ranges::all_of(partitions_, [broker](const Partition& partition) {
           const int place = partition.place_of(broker);
           return place < 0 || holds(partition.state.in_sync, place);
         });
}

void Cluster::preload(Partition& partition, const Log::Run& run) {
  partition.log->append(run);
  const Offset end = partition.log->end();
  for (Replica* replica : partition.replicas) {
    replica->copy({.end = end, .high_watermark = end, .log = partition.log});
    replica->broker().count_earlier_write(run.stored);
  }
  commit(partition, *partition.log, end);
  if (partition.log->wants_coarsening()) partition.log->coarsen({}, end, end);
}

void Cluster::set_state(Partition& partition, const PartitionState& state) {
  const PartitionState before = std::exchange(partition.state, state);
  if (partition.topic->internal) return;
  const int leader = state.leadership.leader;
  if (leader != before.leadership.leader && leader != no_broker) ++stats_.leader_changes;
  stats_.isr_shrinks += size_of(before.in_sync & ~state.in_sync);
  stats_.isr_expands += size_of(state.in_sync & ~before.in_sync);
  const auto track = [&](Spell& spell, int needed) {
    const auto falls_short = [needed](const PartitionState& of) {
      return of.leadership.leader == no_broker || size_of(of.in_sync) < needed;
    };
    spell.change(world_.now(), falls_short(before), falls_short(state));
  };
  track(stats_.offline, 0);
  track(stats_.under_min_isr, partition.min_in_sync);
  track(stats_.under_replicated, partition.places());
}

void Cluster::adopt_history(Partition& partition, const std::shared_ptr<Log>& log, int epoch) {
  if (epoch <= partition.log_epoch) return;
  const Offset common = log->common_prefix(*partition.log);
  const Count dropped = partition.log->end() - common;
  const Count were_committed = std::max<Count>(partition.committed - common, 0);
  partition.log = log;
  partition.log_epoch = epoch;
  partition.taken_over_at = world_.now();
  if (were_committed > 0) {
    partition.committed = common;
    world_.recorder.truncated(world_.now(), partition.key, common);
  }
  if (dropped == 0 || partition.topic->internal) return;
  stats_.truncated += dropped;
  world_.journal.sample(were_committed > 0 ? "committed_records_truncated" : "log_truncated", spec_.name, [&] {
    return fmt::format("Truncating partition {} to offset {}: the new leader lacks {}, {} of them committed",
                       name_of(partition), common, counted(dropped, "record"), format_count(were_committed));
  });
}

void Cluster::commit(Partition& partition, const Log& log, Offset high_watermark) {
  // A deposed leader that does not know it yet can commit only what its successor also has.
  if (&log != partition.log.get()) high_watermark = std::min(high_watermark, log.common_prefix(*partition.log));
  if (high_watermark <= partition.committed) return;
  const Offset from = std::exchange(partition.committed, high_watermark);
  log.report(world_.recorder, world_.now(), partition.key, from, high_watermark);
  if (!partition.on_commit) return;
  for (const Piece& piece : log.pieces(from, high_watermark)) partition.on_commit(piece.records);
}

}  // namespace mirrorlab::kafka
