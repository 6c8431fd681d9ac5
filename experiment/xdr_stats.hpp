#pragma once

#include <compare>
#include <vector>

#include "base/units.hpp"

// What an XDR node reports of itself. What it delivered is for the audit to say.
namespace mirrorlab {

// What holds a node's records up, in the order in which they meet it.
enum class XdrLimit {
  none,
  node_down,
  switched_off,
  suspended,
  log_disk,
  log_reader,
  read_threads,
  hot_key,
  cpu,
  reads_in_flight,
  service_threads,
  storage,
  // These are of one destination.
  throughput_cap,
  bandwidth_cap,
  ships_in_flight,
  ship_latency,
  socket_window,
  nic,
  link,
  destination,
  unreachable,
};

struct XdrHoldup {
  XdrLimit limit = XdrLimit::none;
  int destination = 0;

  auto operator<=>(const XdrHoldup&) const = default;
};

struct XdrShipCounters {
  Count sent = 0;
  Count throttled = 0;
  Count success = 0;
  Count source_errors = 0;
  Count destination_errors = 0;
  Bytes bytes = 0;
};

// Since time 0: unlike the server's, they outlive a restart.
struct XdrCounters {
  Count mastered = 0;  // Clients' writes that it took as their master.
  Count logged = 0;
  Count relogged = 0;
  Count relogged_batches = 0;
  Count overwritten = 0;
  Count overwritten_unread = 0;  // Those of them that it had yet to ship.
  Count queue_overflows = 0;
  Count processed_main = 0;
  Count processed_replica = 0;
  Count processed_link_down = 0;
  Count hotkey_skips = 0;
  Count hotkey_fetches = 0;
  Count reads = 0;
  Count most_reads_in_flight = 0;
  Count restarts = 0;
  Duration read_threads_active{};      // Summed over the threads.
  std::vector<XdrShipCounters> ships;  // By destination.
};

// At one moment.
struct XdrGauges {
  Duration timelag{};
  Duration read_latency{};
  Duration ship_latency{};  // These two are of the worst destination.
  Count ships_in_flight = 0;
  Count outstanding = 0;
  Count requests = 0;
  Count reads_in_flight = 0;
  Count responses = 0;
  Count log_used = 0;
  Count log_needed = 0;  // From the oldest entry that is still to be read.
  Count failed_node_sessions = 0;
  Count link_down_sessions = 0;
};

}  // namespace mirrorlab
