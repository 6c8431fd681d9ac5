#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "base/version.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings::aerospike {

struct Conf;

// Fixed in the server.
inline constexpr Count most_reads_in_flight = 10'000;
inline constexpr Count most_ships_in_flight = 50'000;  // To one destination, unless the throughput is capped.
inline constexpr Count write_queue_entries = 1'000'000;
inline constexpr std::size_t most_datacenters = 32;
inline constexpr Duration link_down_grace = 30s;
inline constexpr Duration reclaim_period = 1min;
inline constexpr Duration restart_replay = 5min;

struct Datacenter {
  std::string name;
  Count connections = 64;
  Duration idle_limit = 55s;
  Origins origins{};
};

// What decides how XDR before 5.0 ships. As constructed, it has the server's defaults, but is switched on.
struct XdrConfig {
  Version version;
  std::optional<Diagnostic> switched_off;  // Why nothing is logged.
  bool enabled = true;
  bool shipping_enabled = true;
  Bytes digestlog_size = 100 * GiB;
  Count min_digestlog_free_pct = 0;
  Count read_threads = 4;
  Duration hotkey_time = 100ms;
  Count max_ship_throughput = 0;  // 0 is no limit, and so for the next two.
  Count max_ship_bandwidth = 0;
  Bytes compression_threshold = 0;
  Duration write_timeout = 10s;
  Count local_read_threads = 1;  // Service threads, or before 4.7 those of all the transaction queues.
  Count transaction_queues = 0;
  Count threads_per_queue = 0;
  std::optional<Count> replication_factor;
  std::vector<Datacenter> datacenters;  // Those that are shipped to.
  Origins origins;

  [[nodiscard]] bool has_transaction_queues() const { return version < Version{4, 7, 0}; }
  [[nodiscard]] Datacenter datacenter(const std::string& name) const;
};

// Reads `file`, if there is one, and then the `loose` keys. Throws where the server would not start, and for 5.0 on.
XdrConfig resolve_xdr(Conf file, bool has_file, const Entries& loose, int cores, Warnings& warnings);

}  // namespace mirrorlab::settings::aerospike
