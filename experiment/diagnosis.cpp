#include "experiment/diagnosis.hpp"

namespace mirrorlab {

std::string_view name_of(Cause cause) {
  switch (cause) {
    case Cause::none: break;
    case Cause::socket_window: return "socket_window";
    case Cause::in_flight: return "in_flight";
    case Cause::fetch_size: return "fetch_size";
    case Cause::link: return "link";
    case Cause::nic: return "nic";
    case Cause::task_thread: return "task_thread";
    case Cause::cpu: return "cpu";
    case Cause::memory: return "memory";
    case Cause::disk: return "disk";
    case Cause::replication: return "replication";
    case Cause::failure: return "failure";
  }
  return "none";
}

}  // namespace mirrorlab
