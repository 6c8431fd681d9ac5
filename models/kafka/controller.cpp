#include "models/kafka/controller.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/scenario.hpp"
#include "models/kafka/broker.hpp"
#include "models/kafka/cluster.hpp"

namespace mirrorlab::kafka {
namespace {

// From 4.0 leases are checked this many times a session timeout; before, each expires on time.
constexpr int lease_checks_a_timeout = 8;

}  // namespace

Controller::Controller(Cluster& cluster)
    : cluster_(cluster), rebalance_timer_(cluster.world().loop, [this] { return_to_preferred_leaders(); }) {
  const auto& config = cluster.spec().config;
  lease_check_phase_ =
      cluster.random().fork("controller").between(Duration{}, config.session_timeout / lease_checks_a_timeout);
  for (int broker = 0; broker < cluster.spec().brokers; ++broker) {
    members_.emplace_back(cluster.world().loop, [this, broker] { fence(broker); });
    renew(broker);
  }
  rebalance_timer_.set_after(config.leader_rebalance_interval.value_or(forever));
}

void Controller::renew(int broker) {
  const auto& config = cluster_.spec().config;
  Instant expires = members_[broker].expires = cluster_.world().now() + config.session_timeout;
  if (config.version >= Version{4, 0}) {
    const auto period = config.session_timeout / lease_checks_a_timeout;
    expires += period - (expires.time_since_epoch() + lease_check_phase_) % period;
  }
  members_[broker].lease.set(expires);
}

bool Controller::register_broker(int broker, bool stopped_cleanly) {
  if (members_[broker].lease.armed()) {
    if (cluster_.world().now() < members_[broker].expires) return false;
    members_[broker].lease.cancel();
    fence(broker);
  }
  members_[broker].leaving = false;
  if (stopped_cleanly) return true;
  for (Partition& partition : cluster_.partitions()) {
    if (const int place = partition.place_of(broker); place >= 0) partition.state.eligible &= ~only(place);
  }
  return true;
}

void Controller::heartbeat(int broker) {
  const bool was_fenced = !members_[broker].lease.armed();
  renew(broker);
  if (!was_fenced || !is_live(broker)) return;
  cluster_.world().journal.record("broker_unfenced", cluster_.broker(broker).name(),
                                  "The request from broker to unfence has been granted");
  decisions_.push_back({.broker = broker, .live = true});
  for (Partition& partition : cluster_.partitions()) {
    if (partition.state.leadership.leader != no_broker) continue;
    PartitionState state = partition.state;
    elect(partition, state);
    decide(partition, state);
  }
  publish("a broker came back");
}

void Controller::fence(int broker) {
  if (members_[broker].leaving) return;  // It has been withdrawn already.
  const auto& config = cluster_.spec().config;
  cluster_.world().journal.record(
      "broker_fenced", cluster_.broker(broker).name(),
      fmt::format("Fencing broker {} because its session has timed out ({} is {})", broker + 1,
                  config.zookeeper ? "zookeeper.session.timeout.ms" : "broker.session.timeout.ms",
                  format_duration(config.session_timeout)));
  withdraw(broker);
  publish(fmt::format("broker {} was fenced", broker + 1));
}

void Controller::begin_shutdown(int broker) {
  members_[broker].leaving = true;
  withdraw(broker);
  publish(fmt::format("broker {} began a controlled shutdown", broker + 1));
}

// From 4.0 even the heartbeat that ends a shutdown renews the lease, which a quick restart then has to wait out.
void Controller::end_shutdown(int broker) {
  cluster_.spec().config.version >= Version{4, 0} ? renew(broker) : members_[broker].lease.cancel();
}

void Controller::close_session(int broker) {
  members_[broker].lease.cancel();
  withdraw(broker);
  publish(fmt::format("broker {} closed its ZooKeeper session", broker + 1));
}

void Controller::withdraw(int broker) {
  decisions_.push_back({.broker = broker, .live = false});
  for (Partition& partition : cluster_.partitions()) {
    const int place = partition.place_of(broker);
    if (place < 0) continue;
    PartitionState state = partition.state;
    // The last member stays, since only it is sure to hold every committed record.
    if (const ReplicaSet others = state.in_sync & ~only(place); others != 0) set_in_sync(partition, state, others);
    if (state.leadership.leader == broker) elect(partition, state);
    decide(partition, state);
  }
}

std::optional<int> Controller::first_live(const Partition& partition, ReplicaSet candidates, int from) const {
  for (int step = 0; step < partition.places(); ++step) {
    const int place = (from + step) % partition.places();
    if (holds(candidates, place) && is_live(partition.brokers[place])) return place;
  }
  return std::nullopt;
}

// By assignment order, not by the length of the log.
void Controller::elect(Partition& partition, PartitionState& state) {
  auto place = first_live(partition, state.in_sync);
  if (!place) {
    place = first_live(partition, state.eligible);
    if (place) set_in_sync(partition, state, only(*place));
  }
  if (!place && partition.config->unclean_leader_election) {
    place = first_live(partition, ~ReplicaSet{0});
    if (place) {
      state.in_sync = only(*place);
      state.eligible = 0;
      elected_uncleanly_ += partition.topic->internal ? 0 : 1;
    }
  }
  state.leadership.leader = place ? partition.brokers[*place] : no_broker;
}

// Below the minimum the high watermark is frozen, so a replica that leaves then still holds all that is committed.
void Controller::set_in_sync(const Partition& partition, PartitionState& state, ReplicaSet in_sync) const {
  const bool keeps_eligible =
      cluster_.spec().config.version >= Version{4, 1} && size_of(in_sync) < partition.min_in_sync;
  state.eligible = keeps_eligible ? (state.eligible | state.in_sync) & ~in_sync : 0;
  state.in_sync = in_sync;
}

void Controller::decide(Partition& partition, PartitionState state) {
  const bool new_leader = state.leadership.leader != partition.state.leadership.leader;
  if (!new_leader && state.in_sync == partition.state.in_sync) return;
  ++state.version;
  if (new_leader) ++state.leadership.epoch;
  if (new_leader && !partition.topic->internal) ++(state.leadership.leader == no_broker ? left_leaderless_ : elected_);
  cluster_.set_state(partition, state);
  decisions_.push_back({partition.index, state});
}

bool Controller::alter_isr(Partition& partition, int version, ReplicaSet in_sync) {
  const ReplicaSet before = partition.state.in_sync;
  if (version != partition.state.version) return false;
  for (int place = 0; place < partition.places(); ++place) {
    if (holds(in_sync & ~before, place) && !is_live(partition.brokers[place])) return false;
  }
  if (!partition.topic->internal) {
    const bool shrinks = size_of(in_sync) < size_of(before);
    cluster_.world().journal.sample(shrinks ? "isr_shrink" : "isr_expand", cluster_.spec().name, [&] {
      return fmt::format("{} of {} from {} to {} replicas{}", shrinks ? "Shrinking ISR" : "Expanding ISR",
                         name_of(partition), size_of(before), size_of(in_sync),
                         shrinks ? " (replica.lag.time.max.ms)" : "");
    });
  }
  PartitionState state = partition.state;
  set_in_sync(partition, state, in_sync);
  decide(partition, state);
  publish({});
  return true;
}

void Controller::move_leaders(const std::vector<Partition*>& partitions, bool at_once) {
  for (Partition* partition : partitions) {
    PartitionState state = partition->state;
    const auto next = first_live(*partition, state.in_sync, partition->place_of(state.leadership.leader) + 1);
    if (!next) continue;
    state.leadership.leader = partition->brokers[*next];
    decide(*partition, state);
  }
  publish("leadership was moved", at_once);
}

void Controller::return_to_preferred_leaders() {
  constexpr int most_a_pass = 1000;
  int moved = 0;
  for (Partition& partition : cluster_.partitions()) {
    PartitionState state = partition.state;
    if (state.leadership.leader == partition.brokers[0] || !first_live(partition, state.in_sync & only(0))) continue;
    state.leadership.leader = partition.brokers[0];
    decide(partition, state);
    if (++moved == most_a_pass) break;
  }
  if (moved > 0) publish("preferred leaders took over again (auto.leader.rebalance.enable)");
  rebalance_timer_.set_after(moved == most_a_pass ? 10ms
                                                  : cluster_.spec().config.leader_rebalance_interval.value_or(forever));
}

void Controller::publish(std::string_view reason, bool at_once) {
  const auto note = [&](int& partitions, std::string_view kind, std::string_view what) {
    if (partitions == 0) return;
    cluster_.world().journal.record(kind, cluster_.spec().name,
                                    fmt::format("{} for {}: {}", what, counted(partitions, "partition"), reason));
    partitions = 0;
  };
  note(elected_, "leader_elected", "A new leader");
  note(elected_uncleanly_, "unclean_election", "UNCLEAN partition change");
  note(left_leaderless_, "partition_offline", "No leader (OfflinePartitionsCount)");
  for (int broker = 0; broker < cluster_.spec().brokers; ++broker) cluster_.broker(broker).hear_of_decisions(at_once);
}

}  // namespace mirrorlab::kafka
