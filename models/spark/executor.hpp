#pragma once

#include <list>

#include "models/spark/collector.hpp"

namespace mirrorlab::spark {

class Feed;

// One executor's process: its slots, blocks, heap and Kafka consumers. A crash is its destruction.
class Executor {
 public:
  Executor(Context& context, ExecutorId id, sim::Host& host);
  ~Executor();

  [[nodiscard]] ExecutorId id() const { return id_; }
  [[nodiscard]] sim::Host& host() const { return host_; }
  [[nodiscard]] Instant last_heartbeat() const { return last_heartbeat_; }
  [[nodiscard]] int free_slots() const { return free_slots_; }
  void take_slot() { --free_slots_; }
  void free_slot() { ++free_slots_; }

  [[nodiscard]] BlockStore& blocks() { return blocks_; }
  void store(const BlockRef& block, std::int64_t rdd);
  // Calls back when the bytes are there, unless this process ends before they leave.
  void send(Bytes size, bool from_disk, sim::Host& to, sim::Callback arrived);

  [[nodiscard]] Bytes live_heap() const { return context_.spec.costs.heap_base + blocks_.used(); }
  void make_garbage(Count records, Bytes payload) { collector_.make_garbage(records, payload, live_heap()); }
  [[nodiscard]] bool collecting() const { return collector_.pausing(); }

  // The cached consumer of a lane, if there is one.
  std::unique_ptr<Feed> borrow(int lane);
  void give_back(std::unique_ptr<Feed> feed);

 private:
  void note_memory();

  Context& context_;
  ExecutorId id_;
  sim::Host& host_;
  int free_slots_;
  Instant last_heartbeat_;
  BlockStore blocks_;
  Collector collector_;
  std::list<std::unique_ptr<Feed>> feeds_;  // The one used last comes first.
  sim::Timer heartbeat_timer_;
  sim::Agenda agenda_;
};

}  // namespace mirrorlab::spark
