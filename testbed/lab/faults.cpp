#include "testbed/lab/faults.hpp"

#include <fmt/core.h>

#include "base/format.hpp"

namespace mirrorlab::lab {
namespace {

std::string means_of(const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::broker_crash:
    case FaultKind::worker_crash: return "SIGKILL";
    case FaultKind::broker_stop:
    case FaultKind::worker_stop: return "SIGTERM";
    case FaultKind::broker_freeze:
    case FaultKind::worker_freeze: return "SIGSTOP";
    case FaultKind::rolling_restart:
      return "SIGTERM to each member in turn, " + format_duration(fault.down_each) + " before its start";
    case FaultKind::leader_change: return "Reassignment and a preferred election";
    case FaultKind::link_cut: return "The link drops every packet";
    case FaultKind::link_degrade: return "The link is degraded";
    default: return "One record of " + format_bytes(static_cast<double>(fault.size));
  }
}

}  // namespace

Faults::Faults(const Bench& bench, std::deque<LiveCluster>& clusters, std::deque<Workers>& pipelines, Loads& loads,
               Tail& tail)
    : bench_(bench), clusters_(clusters), pipelines_(pipelines), loads_(loads), tail_(tail) {
  for (const Fault& fault : bench.scenario.faults) {
    for (int repeat = 0; repeat < fault.times; ++repeat)
      agenda_.emplace(fault.at + repeat * fault.every, [this, &fault] { begin(fault); });
  }
}

void Faults::poll() {
  while (!agenda_.empty() && agenda_.begin()->first <= bench_.journal.now())
    agenda_.extract(agenda_.begin()).mapped()();
}

std::optional<audit::FaultWindow> Faults::window() const {
  if (window_ && under_way_ > 0) return audit::FaultWindow{window_->first_start, never};
  return window_;
}

void Faults::once(const std::function<bool()>& holds, const Action& action) {
  after(20ms, [this, holds, action] { holds() ? action() : once(holds, action); });
}

void Faults::begin(const Fault& fault) {
  if (!window_) window_ = {bench_.journal.now(), bench_.journal.now()};
  ++under_way_;
  bench_.journal.record(name_of(fault.kind), fault.where,
                        means_of(fault) + (fault.lasts ? ", for " + format_duration(*fault.lasts) : ""));
  if (fault.kind == FaultKind::rolling_restart) return roll(fault, 0);
  if (fault.kind == FaultKind::leader_change) {
    LiveCluster& cluster = clusters_[fault.cluster.value_or(0)];
    cluster.move_leaders(fault);
    return once([&cluster] { return !cluster.is_moving_leaders(); }, [this] { ended(); });
  }
  const Action remedy = inflict(fault);
  if (!fault.lasts || !remedy) return ended();
  after(*fault.lasts, [this, &fault, remedy] {
    bench_.journal.record("fault_ended", fault.where, fmt::format("The {} is over", name_of(fault.kind)));
    remedy();
    ended();
  });
}

void Faults::ended() {
  --under_way_;
  if (window_) window_->last_end = bench_.journal.now();
}

Member& Faults::member_of(const Fault& fault, int index) {
  return fault.cluster ? clusters_[*fault.cluster].broker(index)
                       : pipelines_[fault.pipeline.value_or(0)].members()[index];
}

Faults::Action Faults::inflict(const Fault& fault) {
  if (fault.link) return disturb_link(fault);
  if (fault.kind == FaultKind::large_record) {
    loads_.add_record(fault.load.value_or(0), fault.size);
    return {};
  }
  Member& member = member_of(fault, fault.member.value_or(0));
  switch (fault.kind) {
    case FaultKind::broker_crash:
    case FaultKind::worker_crash: member.crash(); return [&member] { member.release(); };
    case FaultKind::broker_stop:
    case FaultKind::worker_stop: member.stop(); return [&member] { member.release(); };
    case FaultKind::broker_freeze:
    case FaultKind::worker_freeze: member.freeze(); return [&member] { member.thaw(); };
    default: fail_invariant("a fault that the lab cannot produce is refused before the run");
  }
}

Faults::Action Faults::disturb_link(const Fault& fault) {
  const auto entry = link_faults_.insert(link_faults_.end(), &fault);
  const int link = fault.link.value_or(0);
  shape(link);
  return [this, entry, link] {
    link_faults_.erase(entry);
    shape(link);
  };
}

void Faults::shape(int link) {
  Link wanted = bench_.scenario.links[link];
  bool cut = false;
  for (const Fault* fault : link_faults_) {
    if (fault->link != link) continue;
    cut = cut || fault->kind == FaultKind::link_cut;
    wanted.rtt = fault->rtt.value_or(wanted.rtt);
    wanted.bandwidth = fault->bandwidth.value_or(wanted.bandwidth);
    wanted.loss = fault->loss.value_or(wanted.loss);
  }
  if (cut) wanted.loss = 1;
  // A pause in the load would shrink the very requests that the fault catches.
  bench_.network.shape(link, wanted, [this] {
    loads_.poll();
    tail_.poll();
  });
}

void Faults::roll(const Fault& fault, int index) {
  const int members =
      fault.cluster ? clusters_[*fault.cluster].spec().brokers : pipelines_[fault.pipeline.value_or(0)].spec().workers;
  if (index == members) {
    bench_.journal.record("fault_ended", fault.where, "The rolling_restart is over");
    return ended();
  }
  Member& member = member_of(fault, index);
  bench_.journal.record("member_stopped", member.name(), "SIGTERM");
  member.stop();
  const auto has_settled = [this, &fault, index] {
    return fault.cluster ? clusters_[*fault.cluster].has_settled(index)
                         : pipelines_[fault.pipeline.value_or(0)].has_settled(index);
  };
  after(fault.down_each, [this, &fault, &member, index, has_settled] {
    member.release();
    once(has_settled, [this, &fault, index] { roll(fault, index + 1); });
  });
}

}  // namespace mirrorlab::lab
