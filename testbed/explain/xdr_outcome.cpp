#include "testbed/explain/xdr_outcome.hpp"

#include <algorithm>

namespace mirrorlab::explain {
namespace {

Cause cause_of(XdrLimit limit) {
  switch (limit) {
    case XdrLimit::none:
    case XdrLimit::node_down:
    case XdrLimit::switched_off:
    case XdrLimit::suspended:
    case XdrLimit::unreachable: break;
    case XdrLimit::log_disk:
    case XdrLimit::storage: return Cause::disk;
    case XdrLimit::log_reader: return Cause::task_thread;
    case XdrLimit::read_threads:
    case XdrLimit::hot_key: return Cause::read_threads;
    case XdrLimit::cpu: return Cause::cpu;
    case XdrLimit::reads_in_flight:
    case XdrLimit::service_threads: return Cause::transaction_queue;
    case XdrLimit::throughput_cap:
    case XdrLimit::bandwidth_cap:
    case XdrLimit::ship_latency: return Cause::rate_limit;
    case XdrLimit::ships_in_flight: return Cause::in_flight;
    case XdrLimit::socket_window: return Cause::socket_window;
    case XdrLimit::nic: return Cause::nic;
    case XdrLimit::link: return Cause::link;
    case XdrLimit::destination: return Cause::destination;
  }
  return Cause::failure;
}

double waiting_at(const XdrNodeOutcome& node) {
  double sum = 0;
  for (const auto& [holdup, weight] : node.holdups) sum += weight;
  return sum;
}

}  // namespace

// A read finds a key's newest version, so where keys repeat the writes can arrive while the log falls ever further
// behind.
bool XdrOutcome::keeps_up_while_up() const {
  return common.audit.total.lag_is_steady && !sheds_load && !switched_off &&
         std::ranges::all_of(nodes, &XdrNodeOutcome::log_is_steady);
}

int XdrOutcome::worst_node() const {
  return static_cast<int>(std::ranges::max_element(nodes, {}, waiting_at) - nodes.begin());
}

XdrHoldup XdrOutcome::main_holdup() const {
  if (switched_off) return {XdrLimit::switched_off};
  if (was_down && keeps_up_while_up()) return {XdrLimit::node_down};
  const auto& holdups = nodes[worst_node()].holdups;
  const auto main = std::ranges::max_element(holdups, {}, [](const auto& entry) { return entry.second; });
  return main == holdups.end() ? XdrHoldup{} : main->first;
}

bool XdrOutcome::waits_in_cache() const {
  return main_holdup().limit == XdrLimit::none && !sheds_load && sum(&XdrCounters::hotkey_skips) > 0;
}

Cause XdrOutcome::bottleneck() const {
  if (keeps_up()) return Cause::none;
  return waits_in_cache() ? Cause::rate_limit : cause_of(main_holdup().limit);
}

Count XdrOutcome::sum(Count XdrCounters::*counter) const {
  Count total = 0;
  for (const XdrNodeOutcome& node : nodes) total += node.counters.*counter;
  return total;
}

}  // namespace mirrorlab::explain
