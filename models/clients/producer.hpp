#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "experiment/costs.hpp"
#include "models/clients/accumulator.hpp"
#include "models/clients/cluster_client.hpp"
#include "models/clients/retry_rules.hpp"
#include "models/clients/sequencer.hpp"

namespace mirrorlab::clients {

// Hears from a producer. It may send from within these calls, but not destroy the producer.
class ProducerListener {
 public:
  virtual ~ProducerListener() = default;
  virtual void on_acknowledged(const kafka::Piece& piece) = 0;
  virtual void on_failed(const kafka::Piece& piece, const SendError& error) = 0;
  // A send that took nothing is worth trying again.
  virtual void on_room() {}
  virtual void on_resend() {}
};

// A producer and its network thread, for either family of clients.
class Producer {
 public:
  struct Destination {
    int partition = 0;  // In the cluster.
    int topic = 0;
  };

  Producer(const Placement& place, const settings::ProducerConfig& config, const Costs& costs,
           const std::vector<Destination>& destinations, ProducerListener& listener);

  // Returns how many records it took, or refused through on_failed. After a zero, the caller is taken to be blocked
  // with that piece until it calls again.
  Count send(int destination, const kafka::Piece& piece);
  // From now on nothing lingers.
  void flush();

  [[nodiscard]] Count records() const { return accumulator_.records(); }
  [[nodiscard]] Count records_for(int destination) const { return accumulator_.queues()[destination].records; }
  [[nodiscard]] Bytes footprint() const { return accumulator_.footprint(); }
  [[nodiscard]] Cause holdup() const;
  // With acks=0: the records that it has reported as sent and that have not arrived, by what holds them up.
  void for_each_under_way(const std::function<void(Cause, Count)>& visit) const;
  void for_each_unanswered(const std::function<void(const kafka::Piece&)>& visit) const;
  // Every record that it may yet deliver. With acks=0, some have had their answer.
  void for_each_held(const std::function<void(const kafka::Piece&)>& visit) const;

 private:
  struct Blocked {
    Instant since;
    kafka::Records records;
  };
  // What one look over the queues found.
  struct Round {
    std::vector<int> brokers;
    Instant next_look = never;
    bool look_again = false;
    bool held_back = false;
    bool within_jitter = false;  // Another draw could end some batch's back-off.
  };

  Count refuse(const kafka::Piece& piece, const SendError& error);
  void wake() {
    sleeps_until_ = {};
    wake_timer_.set_now();
  }
  void work();
  void plan_next_look(Round& round);
  void unblock(Round& round);
  void get_producer_id();
  [[nodiscard]] bool is_muted(const BatchQueue& queue) const;
  Instant backoff_ends(const OpenBatch& batch);
  [[nodiscard]] bool is_within_jitter(const OpenBatch& batch) const;
  bool is_due(int destination, Round& round);
  void drain(int broker, Round& round);
  void transmit(int broker, std::vector<BatchPointer> batches);

  // What becomes of a batch: producer_outcomes.cpp.
  void expire(BatchQueue& queue, Round& round);
  void on_reply(const std::vector<BatchPointer>& batches, const Reply& reply);
  void on_error(const BatchPointer& batch, kafka::Error error, bool was_sent);
  void start_new_epoch(int destination);
  void requeue(const BatchPointer& batch);
  void succeed(OpenBatch& batch);
  void fail(OpenBatch& batch, const SendError& error);

  const settings::ProducerConfig& config_;
  const Costs& costs_;
  ProducerListener& listener_;
  ClusterClient client_;
  const Profile& profile_;
  RetryRules rules_;
  Accumulator accumulator_;
  std::vector<Sequencer> sequencers_;
  std::vector<std::size_t> drain_starts_;                   // By broker.
  std::deque<std::weak_ptr<const OpenBatch>> unconfirmed_;  // With acks=0: reported as sent, perhaps still under way.

  std::optional<std::int64_t> producer_id_;
  bool asking_for_id_ = false;
  std::optional<Blocked> blocked_;
  std::optional<SendError> fatal_;
  bool flushing_ = false;
  bool spinning_ = false;
  bool awaiting_quiet_ = false;
  Count looks_owed_ = 0;
  bool woken_while_busy_ = false;
  Instant sleeps_until_;  // The network thread's. A look before then is for the blocked caller alone.
  Duration work_owed_{};
  Round round_;
  sim::Thread thread_;
  sim::Timer wake_timer_;
};

}  // namespace mirrorlab::clients
