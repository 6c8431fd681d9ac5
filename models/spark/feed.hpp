#pragma once

#include <deque>

#include "models/clients/consumer.hpp"
#include "models/spark/context.hpp"

namespace mirrorlab::spark {

// An executor's consumer of one partition, with what it has polled beyond the last task's range.
class Feed {
 public:
  Feed(Context& context, sim::Host& host, int lane, Offset from);

  // Appends up to one poll's records, below `until`. If there are none, the listener hears when that may have changed.
  void take(Offset until, std::vector<kafka::Piece>& pieces);
  void listen(sim::Callback listener) { listener_ = std::move(listener); }

  [[nodiscard]] int lane() const { return lane_; }
  [[nodiscard]] Offset next() const { return next_; }
  [[nodiscard]] bool out_of_range() const { return out_of_range_; }
  [[nodiscard]] Cause holdup() const { return consumer_.holdup(0); }
  // What it has fetched and no task has taken.
  [[nodiscard]] std::vector<kafka::Piece> held() const;

 private:
  void wake();

  int lane_;
  Offset next_;
  bool out_of_range_ = false;
  sim::Callback listener_;
  settings::ConsumerConfig config_;
  clients::Consumer consumer_;
  std::deque<kafka::Piece> polled_;
};

}  // namespace mirrorlab::spark
