#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>
#include <vector>

#include "models/kafka/partition.hpp"

namespace mirrorlab::kafka {

class Broker;
class Session;
struct FetchSlot;

// One broker's copy of a partition: its share of the log, and as leader the ISR and the high watermark.
class Replica {
 public:
  Replica(Broker& broker, Partition& partition, int place);

  [[nodiscard]] Broker& broker() const { return broker_; }
  [[nodiscard]] Partition& partition() const { return partition_; }
  [[nodiscard]] const Log& log() const { return *log_; }
  [[nodiscard]] const std::shared_ptr<Log>& shared_log() const { return log_; }
  [[nodiscard]] Offset end() const { return end_; }
  [[nodiscard]] Offset high_watermark() const { return high_watermark_; }
  [[nodiscard]] const PartitionState& state() const { return state_; }
  [[nodiscard]] bool leads() const { return leads_; }
  [[nodiscard]] bool serves_clients() const { return leads_ && partition_.handovers == 0; }
  [[nodiscard]] bool has_enough_replicas() const { return size_of(state_.in_sync) >= partition_.min_in_sync; }

  // What appends to these leaders, and reads from them, will touch. Some may be null.
  static void prefetch_leaders(std::span<Replica* const> leaders);
  // The members that say where it stands, which are all that a follower uses.
  void prefetch_position() const;

  void learn(const PartitionState& state);
  void resign();  // Ahead of learning who leads instead.
  void checkpoint() { checkpoint_ = high_watermark_; }
  // The process has ended: only the log and the checkpoint remain.
  void forget();

  // As leader.
  struct Appended {
    Error error = Error::none;
    Offset end = 0;
  };
  Appended append(const ProduceRequest::Part& part, settings::Acks acks);
  void append(const Log::Run& run);
  // Calls session.settle(part, error) when the high watermark reaches `end`, or never will.
  void await(Offset end, Session& session, int part) { waiters_.push_back({end, &session, part}); }
  void stop_awaiting(const Session& session);
  [[nodiscard]] Error outcome_of_commit() const;
  void watch(FetchSlot& slot) { watchers_.push_back(&slot); }
  void unwatch(FetchSlot& slot);
  // Returns whether that follower is in the ISR.
  bool note_fetch(int place, Offset offset);
  void forget_follower(int broker);
  void shrink_isr();
  void turn_clients_away();
  void apply_retention();
  // Why the high watermark is behind.
  [[nodiscard]] Cause holdup() const;

  // As follower.
  void copy(const FetchResponse::Part& part);
  void truncate(const EpochEnd& leaders);

 private:
  static constexpr Offset unknown = -1;
  struct Progress {
    Offset end = unknown;
    Offset leader_end_at_last_fetch = 0;
    Instant last_fetch{-forever};
    Instant caught_up{-forever};
  };
  struct Waiter {
    Offset end;
    Session* session;
    int part;
  };

  void take_over();
  void before_append();
  void after_append();
  [[nodiscard]] bool is_caught_up(const Progress& follower) const;
  void propose(ReplicaSet in_sync);
  void advance_high_watermark();
  void wake_watchers();

  Broker& broker_;
  Partition& partition_;
  int place_;

  std::shared_ptr<Log> log_;
  Offset end_ = 0;
  Offset checkpoint_ = 0;

  PartitionState state_;
  bool leads_ = false;
  Offset high_watermark_ = 0;
  Offset epoch_start_ = 0;
  std::optional<ReplicaSet> proposed_;
  boost::container::small_vector<Progress, 3> followers_;
  boost::container::small_vector<FetchSlot*, 3> watchers_;
  std::vector<Waiter> waiters_;
};

}  // namespace mirrorlab::kafka
