#pragma once

#include <deque>
#include <span>
#include <vector>

#include "replicator/live/client.hpp"
#include "replicator/live/driver.hpp"
#include "replicator/live/tickets.hpp"

namespace mirrorlab::live {

Bytes size_of(const Record& record);

// A task's producers. They copy what they take, so a stuck record does not pin the response that it came in.
// Throws RunError once a producer is beyond use: that is no record's fault, and must never pass for one to skip.
class Sink {
 public:
  Sink(const DriverConfig& config, const std::vector<Destination>& destinations, const Listener& listener,
       const Wake& wake);

  // Takes or refuses the first of one span's records, until there is no more room.
  core::event::Queued send(std::span<const Record> records);
  std::vector<Outcome> take_outcomes();

  // Cuts lingering short.
  void hurry();

  [[nodiscard]] bool empty() const { return tickets_.open() == 0; }
  [[nodiscard]] Count batches_retried() const;

 private:
  struct Route {
    rd_kafka_t* producer;
    rd_kafka_topic_t* topic;
    int partition;
  };

  rd_kafka_resp_err_t produce(const Record& record, Ticket* ticket);
  void read_report(rd_kafka_event_t* report);
  void check_health() const;

  bool wait_for_room_;
  Bytes uncounted_limit_;
  Bytes uncounted_ = 0;  // Keys and headers in the producers, whose own limit counts only values.
  Count batches_answered_ = 0;
  Tickets tickets_;
  std::deque<Client> producers_;
  std::vector<TopicHandle> topics_;
  std::vector<Route> routes_;
};

}  // namespace mirrorlab::live
