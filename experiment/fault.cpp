#include "experiment/fault.hpp"

namespace mirrorlab {

std::string_view name_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::broker_crash: break;
    case FaultKind::broker_stop: return "broker_stop";
    case FaultKind::broker_freeze: return "broker_freeze";
    case FaultKind::broker_isolate: return "broker_isolate";
    case FaultKind::rolling_restart: return "rolling_restart";
    case FaultKind::leader_change: return "leader_change";
    case FaultKind::follower_stall: return "follower_stall";
    case FaultKind::disk_slow: return "disk_slow";
    case FaultKind::link_cut: return "link_cut";
    case FaultKind::link_degrade: return "link_degrade";
    case FaultKind::worker_crash: return "worker_crash";
    case FaultKind::worker_stop: return "worker_stop";
    case FaultKind::worker_freeze: return "worker_freeze";
    case FaultKind::large_record: return "large_record";
  }
  return "broker_crash";
}

}  // namespace mirrorlab
