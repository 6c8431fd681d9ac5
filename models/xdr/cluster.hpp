#pragma once

#include <set>

#include "models/xdr/node.hpp"

namespace mirrorlab {
struct Pipeline;
struct Scenario;
}  // namespace mirrorlab

namespace mirrorlab::xdr {

// The keys of the loads that go into this pipeline.
Keyspace keyspace_of(const Scenario& scenario, const Pipeline& pipeline);

// An Aerospike cluster: which nodes take a write, who ships for a node that has failed, and when logs are reclaimed.
class Cluster {
 public:
  Cluster(models::World& world, const Scenario& scenario, const Pipeline& pipeline, Keyspace& keyspace,
          WriteRecorder& recorder);

  void start();
  // At even steps from `first` to `last`. Those before start() are a backlog.
  void write(const Load& load, Count count, Instant first, Instant last);

  [[nodiscard]] std::deque<Node>& nodes() { return nodes_; }
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }
  // Clients' writes that met stop-writes, or found no node.
  [[nodiscard]] Count refused() const { return refused_; }
  [[nodiscard]] Count found_no_node() const { return found_no_node_; }
  [[nodiscard]] bool has_work() const;
  // Calls `visit` with all that can still be shipped, as a read would find it now.
  void for_each_owed(const std::function<void(const Versions&)>& visit) const;

 private:
  // As the others see a node.
  struct Standing {
    bool present = true;
    Instant fails_at = never;   // Its keys move at once, and survivors ship for it from then.
    Instant gone_from = never;  // For good, by the scenario's faults.
  };

  void relog_at_replicas(int node, int stream, Interval writes);
  void review_members();
  void beat();
  void fail_over();
  void reclaim();
  [[nodiscard]] Instant oldest_of_absent() const;
  [[nodiscard]] DigestLog::Filter falls_to(int node) const;

  models::World& world_;
  const XdrSource& source_;
  std::string name_;
  Keyspace& keyspace_;
  WriteRecorder& recorder_;
  std::deque<Destination> destinations_;
  std::deque<Node> nodes_;
  std::vector<Standing> standings_;
  std::set<Holders> known_holders_;
  std::vector<const Holders*> holders_;  // By succession.
  Count refused_ = 0;
  Count found_no_node_ = 0;
  Instant next_reclaim_{settings::aerospike::reclaim_period};
  sim::Timer timer_;
};

}  // namespace mirrorlab::xdr
