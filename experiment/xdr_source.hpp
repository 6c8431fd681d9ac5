#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "settings/aerospike/xdr_config.hpp"

namespace mirrorlab {

// All zero as constructed. Aerospike publishes none of these, so each default is assumed.
struct XdrCosts {
  Duration record{};                    // A read thread's time for a record that it ships.
  Duration skip{};                      // And for a repeat that it finds in its hot-key cache.
  Duration compress{};                  // And for a megabyte that it compresses.
  Duration log_entry{};                 // The log reader's time.
  Duration service_read{};              // A service thread's time for one of XDR's reads.
  Duration client_write{};              // And for a client's write, on its master and on each replica.
  Duration read_latency{};              // A read's whole time, unless it has to queue. It holds no thread.
  Bytes ship_overhead = 0;              // On the wire, beside a record's payload.
  std::optional<double> read_capacity;  // Reads a second that a node's storage serves.
};

inline constexpr XdrCosts default_xdr_costs{.record = 20us,
                                            .skip = 1us,
                                            .compress = 25ms,
                                            .log_entry = 200ns,
                                            .service_read = 10us,
                                            .read_latency = 500us,
                                            .ship_overhead = 75};

// What no public source confirms about the closed XDR engine.
struct XdrAssumptions {
  Bytes digestlog_entry = 80;
  Count request_queue = 1000;    // Of each read thread.
  Count response_queue = 1000;   // For each read thread. They all sleep while that much waits to be shipped.
  Count first_in_flight = 2500;  // To a destination at the start. Each record that it takes allows one more.
  Count least_in_flight = 10;    // What throttling leaves.
  Bytes bandwidth_unit = 1;      // Of xdr-max-ship-bandwidth, a second.
  Duration failover_delay = 1500ms;
};

struct XdrDestination {
  std::string name;
  int site = 0;
  std::optional<double> capacity;  // Records a second, from all nodes together.
};

// An Aerospike cluster that ships its writes with XDR. Its nodes are the pipeline's workers.
struct XdrSource {
  static constexpr int most_heirs = 8;  // That the model spreads the keys of a failed node over.

  settings::aerospike::XdrConfig config;
  XdrCosts costs;
  XdrAssumptions assumptions;
  int replication_factor = 1;
  std::vector<XdrDestination> destinations;

  [[nodiscard]] Count digestlog_entries() const { return config.digestlog_size / assumptions.digestlog_entry; }
  [[nodiscard]] bool compresses(Bytes record_size) const {
    return config.compression_threshold > 0 && record_size > config.compression_threshold;
  }
  [[nodiscard]] Duration thread_time(Bytes record_size) const {
    return costs.record + scaled(costs.compress, compresses(record_size) ? static_cast<double>(record_size) / 1e6 : 0);
  }
  [[nodiscard]] double wire_size(Bytes record_size, double compression_ratio) const {
    return static_cast<double>(record_size) / (compresses(record_size) ? compression_ratio : 1) +
           static_cast<double>(costs.ship_overhead);
  }
  [[nodiscard]] BytesPerSecond max_ship_bandwidth() const {
    return static_cast<double>(config.max_ship_bandwidth) * static_cast<double>(assumptions.bandwidth_unit);
  }
  [[nodiscard]] Duration throttling_latency() const { return config.write_timeout / 4; }
};

}  // namespace mirrorlab
