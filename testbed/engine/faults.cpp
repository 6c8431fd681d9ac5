#include "testbed/engine/faults.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "models/kafka/broker.hpp"

namespace mirrorlab::engine {
namespace {

std::string effect_of(const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::broker_crash: return "Killed: connections reset, then refused";
    case FaultKind::broker_stop: return "Controlled shutdown";
    case FaultKind::broker_freeze:
    case FaultKind::worker_freeze: return "The process stops; its kernel still accepts connections";
    case FaultKind::broker_isolate: return "The host is cut off and answers nothing";
    case FaultKind::rolling_restart: return "Each member in turn stops for " + format_duration(fault.down_each);
    case FaultKind::leader_change: return "Leadership moves; the old leader answers NOT_LEADER_OR_FOLLOWER";
    case FaultKind::follower_stall: return "Stops replicating but still heartbeats";
    case FaultKind::disk_slow: return fmt::format("The disk is {:g} times slower", fault.factor);
    case FaultKind::link_cut: return "The link goes silent";
    case FaultKind::link_degrade: return "The link is degraded";
    case FaultKind::worker_crash: return "Killed, with no last commit";
    case FaultKind::worker_stop: return "Told to stop";
    case FaultKind::large_record: return "One record of " + format_bytes(static_cast<double>(fault.size));
  }
  return {};
}

std::optional<Duration> length_of(const Fault& fault) {
  return fault.kind == FaultKind::leader_change ? fault.propagation : fault.lasts;
}

// A broker's, a worker's, or those of all a pipeline's workers.
std::vector<sim::Host*> hosts_struck(Testbed& bed, const Fault& fault) {
  if (fault.cluster) return {&bed.clusters[*fault.cluster]->broker(fault.member.value_or(0)).host()};
  const int pipeline = fault.pipeline.value_or(0);
  std::vector<sim::Host*> hosts;
  for (int worker = 0; worker < bed.scenario.pipelines[pipeline].workers; ++worker) {
    if (fault.member.value_or(worker) == worker) hosts.push_back(&bed.pipelines[pipeline]->host(worker));
  }
  return hosts;
}

sim::Callback freeze(sim::Host& host) {
  host.freeze();
  return [&host] { host.thaw(); };
}

sim::Callback silence(sim::Outage& outage, Instant now) {
  outage.begin(now);
  return [&outage] { outage.end(); };
}

}  // namespace

Faults::Faults(Testbed& bed, Loads& loads) : bed_(bed), loads_(loads), agenda_(bed.loop) {
  for (const Fault& fault : bed.scenario.faults) {
    unfinished_ += fault.times;
    agenda_.at(fault.at, [this, &fault] { begin(fault, 1); });
  }
}

std::optional<audit::FaultWindow> Faults::window() const {
  if (window_ && under_way_ > 0) return audit::FaultWindow{window_->first_start, never};
  return window_;
}

void Faults::begin(const Fault& fault, int repeat) {
  if (!window_) window_ = {bed_.now(), bed_.now()};
  ++under_way_;
  const auto lasts = length_of(fault);
  const bool has_length = lasts.value_or(Duration{}) > Duration{};
  bed_.world.journal.record(name_of(fault.kind), fault.where,
                            effect_of(fault) + (has_length ? ", for " + format_duration(*lasts) : ""));
  const Remedy remedy = inflict(fault);
  if (lasts && remedy) {
    end_after(fault, *lasts, remedy);
  } else if (fault.kind != FaultKind::rolling_restart) {
    ended();
  }
  if (repeat < fault.times) agenda_.after(fault.every, [this, &fault, repeat] { begin(fault, repeat + 1); });
}

void Faults::end_after(const Fault& fault, Duration lasts, const Remedy& remedy) {
  agenda_.after(lasts, [this, &fault, lasts, remedy] {
    if (lasts > Duration{})
      bed_.world.journal.record("fault_ended", fault.where, fmt::format("The {} is over", name_of(fault.kind)));
    remedy();
    ended();
  });
}

void Faults::ended() {
  --unfinished_;
  --under_way_;
  if (window_) window_->last_end = bed_.now();
}

Faults::Remedy Faults::inflict(const Fault& fault) {
  const int member = fault.member.value_or(0);
  kafka::Broker* broker = fault.cluster ? &bed_.clusters[*fault.cluster]->broker(member) : nullptr;
  Player* pipeline = fault.pipeline ? bed_.pipelines[*fault.pipeline].get() : nullptr;
  switch (fault.kind) {
    case FaultKind::broker_crash: broker->crash(); return [broker] { broker->restart(); };
    case FaultKind::broker_stop: broker->shut_down(); return [broker] { broker->restart(); };
    case FaultKind::broker_freeze: return freeze(broker->host());
    case FaultKind::broker_isolate: return silence(broker->host().isolation, bed_.now());
    case FaultKind::rolling_restart: roll(fault, 0); break;
    case FaultKind::leader_change: return hand_leaders_over(fault);
    case FaultKind::follower_stall:
      broker->stall_replication(true);
      return [broker] { broker->stall_replication(false); };
    case FaultKind::disk_slow:
      for (sim::Host* host : hosts_struck(bed_, fault)) {
        host->disk.slow_by(fault.factor, bed_.now() + fault.lasts.value_or(forever));
      }
      return [] {};
    case FaultKind::link_cut: return silence(bed_.network.link(fault.link.value_or(0)).cut, bed_.now());
    case FaultKind::link_degrade: return degrade(fault);
    case FaultKind::worker_crash: pipeline->crash(member); return [pipeline, member] { pipeline->restart(member); };
    case FaultKind::worker_stop: pipeline->shut_down(member); return [pipeline, member] { pipeline->restart(member); };
    case FaultKind::worker_freeze: return freeze(pipeline->host(member));
    case FaultKind::large_record: loads_.add_record(fault.load.value_or(0), fault.size); break;
  }
  return {};
}

Faults::Remedy Faults::hand_leaders_over(const Fault& fault) {
  kafka::Cluster& cluster = *bed_.clusters[fault.cluster.value_or(0)];
  std::vector<kafka::Partition*> partitions;
  for (kafka::Partition& partition : cluster.partitions()) {
    const bool in_topic =
        fault.topic ? partition.topic == &cluster.spec().topics[*fault.topic] : !partition.topic->internal;
    if (in_topic && fault.partition.value_or(partition.number) == partition.number) partitions.push_back(&partition);
  }
  // With no propagation time given, brokers learn as they always do.
  if (fault.propagation == Duration{})
    return [&cluster, partitions] { cluster.controller().move_leaders(partitions, false); };
  for (kafka::Partition* partition : partitions) {
    ++partition->handovers;
    std::ranges::for_each(partition->replicas, &kafka::Replica::turn_clients_away);
  }
  return [this, &cluster, partitions] {
    cluster.controller().move_leaders(partitions, true);
    agenda_.after({}, [partitions] {
      for (kafka::Partition* partition : partitions) --partition->handovers;
    });
  };
}

Faults::Remedy Faults::degrade(const Fault& fault) {
  const auto entry = degradations_.insert(degradations_.end(), &fault);
  const int link = fault.link.value_or(0);
  apply_degradations(link);
  return [this, entry, link] {
    degradations_.erase(entry);
    apply_degradations(link);
  };
}

void Faults::apply_degradations(int link) {
  Link spec = bed_.scenario.links[link];
  for (const Fault* fault : degradations_) {
    if (fault->link != link) continue;
    spec.rtt = fault->rtt.value_or(spec.rtt);
    spec.bandwidth = fault->bandwidth.value_or(spec.bandwidth);
    spec.loss = fault->loss.value_or(spec.loss);
  }
  sim::Link& wire = bed_.network.link(link);
  wire.options.rtt = spec.rtt;
  wire.options.loss = spec.loss;
  bed_.network.set_bandwidth(wire, spec.bandwidth);
}

void Faults::roll(const Fault& fault, int member) {
  const int members = fault.cluster ? bed_.scenario.clusters[*fault.cluster].brokers
                                    : bed_.scenario.pipelines[fault.pipeline.value_or(0)].workers;
  if (member == members) {
    bed_.world.journal.record("fault_ended", fault.where, "The rolling_restart is over");
    return ended();
  }
  Fault stop = fault;
  stop.kind = fault.cluster ? FaultKind::broker_stop : FaultKind::worker_stop;
  stop.member = member;
  bed_.world.journal.record("member_stopped", fmt::format("{}/{}", fault.where, member + 1), effect_of(stop));
  agenda_.after(fault.down_each, [this, &fault, member, remedy = inflict(stop)] {
    remedy();
    roll_on_when_settled(fault, member);
  });
}

void Faults::roll_on_when_settled(const Fault& fault, int member) {
  agenda_.after(100ms, [this, &fault, member] {
    const bool settled = fault.cluster ? bed_.clusters[*fault.cluster]->is_in_sync(member)
                                       : bed_.pipelines[fault.pipeline.value_or(0)]->has_settled(member);
    settled ? roll(fault, member + 1) : roll_on_when_settled(fault, member);
  });
}

}  // namespace mirrorlab::engine
