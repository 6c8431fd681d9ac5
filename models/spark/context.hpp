#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "experiment/pipeline_stats.hpp"
#include "experiment/scenario.hpp"
#include "experiment/spark_job.hpp"
#include "models/clients/channel.hpp"
#include "models/spark/batch.hpp"

namespace mirrorlab::kafka {
class Cluster;
struct Partition;
}  // namespace mirrorlab::kafka

namespace mirrorlab::spark {

class Executor;

// One Kafka partition on its way through the application.
struct Lane {
  const kafka::Partition* partition = nullptr;
  int topic = 0;            // Among the pipeline's own.
  int reader = 0;           // Its receiver, or on a direct stream the lane itself.
  PartitionKey output = 0;  // Where the audit hears of its processed records.
  Offset taken = 0;         // The first offset that is in no batch or block.
  Offset written = 0;

  [[nodiscard]] Count untaken() const;
};

// What the parts of one application share.
struct Context {
  Context(models::World& world, const Pipeline& spec, kafka::Cluster& cluster);
  ~Context();

  [[nodiscard]] Instant now() const { return world.now(); }
  [[nodiscard]] clients::Placement place(sim::Host& host, std::string_view role);
  [[nodiscard]] std::string name_of(int executor) const;
  [[nodiscard]] Executor* find(ExecutorId id) const;
  // An executor that has the block, `nearest` if it is one.
  [[nodiscard]] Executor* holder_of(const BlockRef& block, const Executor* nearest = nullptr) const;
  [[nodiscard]] bool is_readable(const Split& split) const;
  // A thread's time to take these records from a consumer.
  [[nodiscard]] Duration intake_cost(const kafka::Piece& piece) const;

  models::World& world;
  const Pipeline& spec;
  const SparkJob& job;
  const settings::spark::Config& config;
  kafka::Cluster& cluster;
  sim::Host& driver;
  std::vector<Lane> lanes;
  PipelineStats stats;
  SparkStats spark;
  BlockId next_block = 0;
  std::int64_t clients_made = 0;
  std::vector<std::unique_ptr<Executor>> executors;  // Null while one is down.
  // Ends the application, a moment later.
  std::function<void(SparkFailure kind, std::string error)> abort;
};

inline Bytes grown(Bytes payload, double growth) {
  return static_cast<Bytes>(static_cast<double>(payload) * (1 + growth));
}

inline Duration times(Duration each, Count records) { return scaled(each, static_cast<double>(records)); }

}  // namespace mirrorlab::spark
