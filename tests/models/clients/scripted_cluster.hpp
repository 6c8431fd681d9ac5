#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "experiment/scenario.hpp"
#include "models/clients/channel.hpp"
#include "models/kafka/producer_history.hpp"

namespace mirrorlab::clients {

// Three brokers that do as a test says. They share one log a partition, and replicate nothing.
// The network is so fast that no route is ever busy, so SimGrid never starts and one process can make many of these.
class ScriptedCluster : Recorder {
 public:
  enum class Mode { serving, down, silent, silent_to_produce };

  struct Partition {
    kafka::Leadership leadership{0, 0};
    kafka::Error refusal = kafka::Error::none;  // Its leader's answer to every produce and fetch.
    kafka::ProducerHistory history;
    std::vector<Origin> log;
    // For consumers: records of `record_size`, each a batch of its own.
    Offset start = 0;
    Offset end = 0;
    std::optional<kafka::EpochEnd> truncated;  // Where an earlier epoch ended.
  };
  struct Attempt {
    double at = 0;
    int broker = 0;
    int request = 0;
    int partition = 0;
    Origin records;
    Bytes size = 0;
    kafka::Sequence sequence;
  };
  struct Fetch {
    double at = 0;
    int broker = 0;
    kafka::FetchRequest request;
  };

  static constexpr Bytes record_size = 1000;

  ScriptedCluster(int partition_count, std::uint64_t seed);
  ~ScriptedCluster() override;

  [[nodiscard]] Placement placement();
  [[nodiscard]] double now() const { return to_seconds(loop_.now()); }
  void at(double seconds, sim::Callback action) { agenda_.at(Instant{from_seconds(seconds)}, std::move(action)); }
  void run_until(double seconds);
  [[nodiscard]] std::string events() const;

  void set_mode(int broker, Mode mode);
  void elect(int broker, int partition = 0);
  // The first record of each stored batch, in the log's order.
  [[nodiscard]] std::vector<std::int64_t> stored_batches(int partition = 0) const;
  [[nodiscard]] Count stored_records(int partition = 0) const;

  std::deque<Partition> partitions;
  Duration reply_delay{};
  Duration service_time{};  // A connection gets one reply in this time.
  bool gives_hints = false;
  int replies_to_lose = 0;  // Such a produce request is carried out, and then its connection closes.
  std::function<kafka::Error(const Attempt&)> judge;
  std::function<void(int broker, kafka::Metadata&)> edit_metadata;

  std::vector<Attempt> attempts;
  std::vector<Fetch> fetches;
  std::vector<double> metadata_requests;

 private:
  class Session;
  struct Broker {
    sim::Address address;
    Mode mode = Mode::serving;
    std::vector<std::unique_ptr<Session>> sessions;
  };

  void committed(Instant /*now*/, const Stored& /*records*/) override {}
  void truncated(Instant /*now*/, PartitionKey /*partition*/, Offset /*from*/) override {}

  [[nodiscard]] kafka::Error refusal_of(int broker, int partition) const;
  kafka::Response answer(int broker, const kafka::Request& request);
  kafka::ProduceResponse produce(int broker, const kafka::ProduceRequest& request);
  kafka::FetchResponse fetch(int broker, const kafka::FetchRequest& request);

  HostSpec host_spec_{.nic = 1e15};
  sim::Loop loop_;
  sim::Network network_;
  models::World world_;
  sim::Host& client_host_;
  std::deque<Broker> brokers_;
  sim::Agenda agenda_;
  int requests_ = 0;
};

}  // namespace mirrorlab::clients
