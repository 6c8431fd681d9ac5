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
    case Cause::slots: return "slots";
    case Cause::rate_limit: return "rate_limit";
    case Cause::read_threads: return "read_threads";
    case Cause::transaction_queue: return "transaction_queue";
    case Cause::destination: return "destination";
  }
  return "none";
}

std::string_view name_of(Budget budget) {
  switch (budget) {
    case Budget::none: break;
    case Budget::retries: return "retries";
    case Budget::delivery_timeout: return "delivery_timeout";
    case Budget::buffer: return "buffer";
    case Budget::request_size: return "request_size";
    case Budget::broker_size: return "broker_size";
    case Budget::heap: return "heap";
  }
  return "fatal_error";
}

}  // namespace mirrorlab
