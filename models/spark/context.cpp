#include "models/spark/context.hpp"

#include <fmt/core.h>

#include "models/kafka/cluster.hpp"
#include "models/spark/executor.hpp"

namespace mirrorlab::spark {

Count Lane::untaken() const {
  return std::max<Count>(0, partition->committed - std::max(taken, partition->log->start()));
}

Context::Context(models::World& world, const Pipeline& spec, kafka::Cluster& cluster)
    : world(world),
      spec(spec),
      job(*std::get<SparkSpec>(spec.spec).job),
      config(job.config),
      cluster(cluster),
      driver(world.add_host(spec.site, spec.host)),
      executors(spec.workers) {
  const auto& topics = std::get<SparkSpec>(spec.spec).topics;
  for (int topic = 0; topic < std::ssize(topics); ++topic) {
    for (int number = 0; number < std::ssize(cluster.spec().topics[topics[topic]].assignment); ++number) {
      const int lane = static_cast<int>(lanes.size());
      lanes.push_back({&cluster.partition(topics[topic], number), topic,
                       job.receivers > 0 ? lane % job.receivers : lane, world.next_partition_key++});
    }
  }
}

Context::~Context() = default;

clients::Placement Context::place(sim::Host& host, std::string_view role) {
  return {world,    host, spec.host, cluster.addresses(), fmt::format("{} {} {}", spec.name, role, clients_made++),
          spec.name};
}

std::string Context::name_of(int executor) const { return fmt::format("{}/{}", spec.name, executor + 1); }

Executor* Context::find(ExecutorId id) const {
  Executor* executor = id.index >= 0 ? executors[id.index].get() : nullptr;
  return executor != nullptr && executor->id().life == id.life ? executor : nullptr;
}

Executor* Context::holder_of(const BlockRef& block, const Executor* nearest) const {
  Executor* found = nullptr;
  for (const int index : block.holders) {
    Executor* holder = executors[index].get();
    if (holder == nullptr || holder->blocks().find(block.id) == BlockStore::Place::nowhere) continue;
    if (found == nullptr || holder == nearest) found = holder;
  }
  return found;
}

bool Context::is_readable(const Split& split) const {
  return !split.block || split.logged || holder_of(*split.block) != nullptr;
}

Duration Context::intake_cost(const kafka::Piece& piece) const {
  const Costs& costs = spec.costs;
  return cost_of_bytes(costs.megabyte + (piece.was_compressed ? costs.decompress : Duration{}),
                       piece.records.payload());
}

}  // namespace mirrorlab::spark
