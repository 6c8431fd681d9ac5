#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <span>

#include "base/units.hpp"
#include "sim/cpu.hpp"
#include "sim/disk.hpp"
#include "sim/loop.hpp"
#include "sim/meter.hpp"

namespace mirrorlab::sim {

// One direction of a NIC or a link.
struct Port {
  BytesPerSecond bandwidth = 0;
  Instant reserved_until;    // By transfers that took just a timer.
  int shared_transfers = 0;  // Running in SimGrid.
  Bytes debt = 0;            // Small messages that slipped past those, and that the next one pays for.
  int link_slots_held = 0;
  Meter meter;
};

// Silence on a link or at a host. Overlapping faults each hold it.
class Outage {
 public:
  void begin(Instant now) {
    if (holders_++ == 0) since_ = now;
  }
  void end() {
    if (--holders_ == 0) since_ = never;
  }
  [[nodiscard]] Instant since() const { return since_; }
  [[nodiscard]] bool active() const { return holders_ > 0; }

 private:
  int holders_ = 0;
  Instant since_ = never;
};

struct HostOptions {
  int site = 0;
  int cores = 1;
  BytesPerSecond nic = 0;
  BytesPerSecond disk = 0;
  int syn_linear_timeouts = 0;
};

// A machine and the one process that runs on it.
class Host {
 public:
  Host(Loop& loop, int number, const HostOptions& options)
      : number(number),
        site(options.site),
        syn_linear_timeouts(options.syn_linear_timeouts),
        gate(loop),
        cpu(gate, options.cores),
        disk(options.disk),
        out{options.nic},
        in{options.nic} {}

  [[nodiscard]] Instant now() const { return gate.loop().now(); }

  // The process stops; the kernel goes on accepting connections and filling their buffers.
  void freeze() {
    cpu.account();
    gate.close();
    cpu.reschedule();
  }
  void thaw() {
    cpu.account();
    gate.open();
    cpu.reschedule();
  }
  [[nodiscard]] bool frozen() const { return gate.closed(); }

  const int number;
  const int site;
  const int syn_linear_timeouts;
  Gate gate;
  Cpu cpu;
  Disk disk;
  Port out;
  Port in;
  Outage isolation;
};

struct Route;

// Transfers that wait for their turn in SimGrid.
struct Rotation {
  struct Transfer {
    Route* route;
    Bytes size;
    Callback done;
  };
  std::deque<Transfer> waiting;
  int running = 0;
};

struct LinkOptions {
  std::array<int, 2> sites{};
  Duration rtt{};
  BytesPerSecond bandwidth = 0;
  double loss = 0;
  std::optional<Bytes> max_window;
  std::optional<Duration> idle_timeout;
};

struct Link {
  LinkOptions options;
  std::array<Port, 2> ports;  // From each of its sites.
  std::array<Rotation, 2> rotations;
  Outage cut;
};

// The way from one host to another.
struct Route {
  Host* from = nullptr;
  Host* to = nullptr;
  Link* link = nullptr;  // Null within a site.
  Duration site_rtt{};
  std::array<Port*, 3> all_ports{};  // The sender's, the receiver's and the link's.
  Rotation* rotation = nullptr;

  [[nodiscard]] std::span<Port* const> ports() const { return {all_ports.data(), link != nullptr ? 3U : 2U}; }
  [[nodiscard]] Duration rtt() const { return link != nullptr ? link->options.rtt : site_rtt; }
  [[nodiscard]] double loss() const { return link != nullptr ? link->options.loss : 0; }

  [[nodiscard]] BytesPerSecond bandwidth() const {
    const auto nics = std::min(from->out.bandwidth, to->in.bandwidth);
    return link != nullptr ? std::min(nics, link->options.bandwidth) : nics;
  }
  [[nodiscard]] Instant silent_since() const {
    return std::min({from->isolation.since(), to->isolation.since(), link != nullptr ? link->cut.since() : never});
  }
  [[nodiscard]] bool silent() const { return silent_since() != never; }
};

}  // namespace mirrorlab::sim
