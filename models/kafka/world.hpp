#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "experiment/diagnosis.hpp"
#include "experiment/recorder.hpp"
#include "experiment/result.hpp"
#include "sim/socket.hpp"

namespace mirrorlab {
struct HostSpec;
}

namespace mirrorlab::models {

// The events of a run, thinned so that a storm of one kind leaves room for the rest.
class Journal {
 public:
  explicit Journal(const sim::Loop& loop) : loop_(loop) {}

  void record(std::string_view kind, std::string_view where, std::string message);

  // For what can happen many times a second: ever longer gaps between the entries of one kind and place.
  template <typename MakeMessage>
  void sample(std::string_view kind, std::string_view where, MakeMessage make_message) {
    if (is_due(kind, where)) record(kind, where, make_message());
  }

  [[nodiscard]] const std::vector<RunEvent>& events() const { return events_; }
  [[nodiscard]] std::int64_t left_out() const { return left_out_; }

 private:
  struct Pace {
    Instant next;
    Duration gap = 5s;
  };
  bool is_due(std::string_view kind, std::string_view where);

  const sim::Loop& loop_;
  std::vector<RunEvent> events_;
  std::map<std::string, int, std::less<>> recorded_;
  std::map<std::string, Pace, std::less<>> paces_;
  std::int64_t left_out_ = 0;
};

// What all the models of one run share.
struct World {
  World(sim::Network& network, Recorder& recorder, const Random& random)
      : loop(network.loop()), network(network), recorder(recorder), random(random), journal(loop) {}

  [[nodiscard]] Instant now() const { return loop.now(); }
  sim::Host& add_host(int site, const HostSpec& spec);

  sim::Loop& loop;
  sim::Network& network;
  Recorder& recorder;
  Random random;
  Journal journal;
  std::int64_t requests = 0;
  PartitionKey next_partition_key = 0;
  std::int64_t next_producer_id = 0;
};

// The windows that a process gets when it asks this kernel for these buffers; empty leaves one to autotuning.
sim::Windows socket_windows(const HostSpec& host, std::optional<Bytes> send, std::optional<Bytes> receive);

Cause cause_of(sim::Obstacle obstacle);

}  // namespace mirrorlab::models
