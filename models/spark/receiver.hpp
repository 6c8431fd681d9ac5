#pragma once

#include <deque>

#include "models/clients/consumer.hpp"
#include "models/spark/executor.hpp"

namespace mirrorlab::spark {

// A task that never ends: it reads its partitions, and stores what it has read as a block at each block interval.
// Its position counts as committed once the block is stored.
class Receiver {
 public:
  using OnBlock = std::function<void(Split)>;

  // `rate` is in records a second, and 0 is no limit.
  Receiver(Context& context, Executor& executor, int number, Count rate, OnBlock on_block);
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver();

  void set_rate(Count rate) { rate_ = rate; }
  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] Cause holdup() const;
  // What it has fetched and not yet stored. Kafka may have deleted that since.
  [[nodiscard]] std::vector<kafka::Piece> held() const;

 private:
  void read();
  void on_worked();
  void cut_block();
  void store();
  Executor* choose_peer();

  Context& context_;
  Executor& executor_;
  int number_;
  Count rate_;
  OnBlock on_block_;
  Random random_;
  std::vector<int> lanes_;
  clients::Consumer consumer_;
  std::deque<kafka::Piece> polled_;
  std::vector<kafka::Piece> in_hand_;
  std::map<int, std::vector<kafka::Piece>> open_block_;  // By lane.
  std::deque<Split> storing_;
  Instant permitted_until_;  // The rate has paid for every record so far by then.
  sim::Thread thread_;
  sim::Timer read_timer_;
  sim::Timer block_timer_;
  sim::Agenda agenda_;
};

}  // namespace mirrorlab::spark
