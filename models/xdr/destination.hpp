#pragma once

#include <deque>
#include <map>
#include <memory>

#include "experiment/xdr_source.hpp"
#include "models/xdr/batch.hpp"
#include "sim/socket.hpp"

namespace mirrorlab::xdr {

// One batch, as it goes to every destination.
struct Shipment {
  Batch batch;
  Bytes wire_size = 0;
  bool relogged = false;
};

struct Put final : sim::Message {
  std::int64_t id = 0;
  std::shared_ptr<const Shipment> shipment;
};

struct Answer final : sim::Message {
  std::int64_t id = 0;
  bool stored = false;
};

// A remote cluster: one queue, served at its capacity.
class Destination {
 public:
  Destination(sim::Network& network, const XdrSource& source, int number, sim::Windows windows,
              WriteRecorder& recorder);
  ~Destination();

  [[nodiscard]] const XdrDestination& spec() const { return spec_; }
  [[nodiscard]] const sim::Address& address() const { return address_; }
  // How long a write that arrived now would queue.
  [[nodiscard]] Duration wait() const { return std::max(free_at_ - loop_.now(), Duration{}); }

 private:
  class Session;
  struct Queued {
    Instant done;
    std::int64_t session;
    Put put;
  };

  void receive(std::int64_t session, const Put& put);
  void store();
  void answer(std::int64_t session, const Put& put, bool stored);

  sim::Loop& loop_;
  const XdrDestination& spec_;
  int number_;
  Duration write_timeout_;
  WriteRecorder& recorder_;
  sim::Address address_;
  std::map<std::int64_t, std::unique_ptr<Session>> sessions_;
  std::int64_t sessions_made_ = 0;
  std::deque<Queued> queue_;
  Instant free_at_;
  sim::Timer timer_;
};

}  // namespace mirrorlab::xdr
