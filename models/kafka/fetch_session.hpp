#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "models/kafka/protocol.hpp"

namespace mirrorlab::kafka {

class Broker;
class FetchSession;
class Replica;

// One partition that a connection fetches.
struct FetchSlot {
  FetchSession* session = nullptr;
  Replica* replica = nullptr;  // Null if the broker holds none.
  FetchRequest::Part wanted;
  int place = -1;  // Of the follower in the partition's assignment.
  Offset reported_high_watermark = -1;
  bool active = false;
  bool marked = false;
  bool checking = false;

  [[nodiscard]] bool is_follower() const { return place >= 0; }
};

// What a broker remembers of one connection's fetches. Replicas mark the slots that have news, so a fetch costs by
// what changed and an idle one costs nothing.
class FetchSession {
 public:
  // `on_news` tells the connection that a waiting fetch may now be answerable.
  FetchSession(Broker& broker, sim::Callback on_news) : broker_(broker), on_news_(std::move(on_news)) {}
  FetchSession(const FetchSession&) = delete;
  FetchSession& operator=(const FetchSession&) = delete;
  ~FetchSession();

  void begin(const FetchRequest& request);
  [[nodiscard]] bool can_answer(const FetchRequest& request) const;
  // Also gives the bytes that were no longer in the page cache.
  FetchResponse answer(const FetchRequest& request, Bytes& cold_bytes);

  void mark(FetchSlot& slot) {
    if (slot.active && !std::exchange(slot.marked, true)) marked_.push_back(&slot);
  }
  void wake(FetchSlot& slot) {
    mark(slot);
    if (slot.active && std::exchange(sleeping_, false)) on_news_();
  }
  void sleep() { sleeping_ = true; }
  // Each fetch is a chance for a follower outside the ISR to rejoin it, also on an idle partition.
  void keep_checking(FetchSlot& slot) {
    if (!std::exchange(slot.checking, true)) checked_.push_back(&slot);
  }
  [[nodiscard]] Instant last_request() const { return last_request_; }

 private:
  FetchSlot& slot_for(int partition, int follower);
  [[nodiscard]] static Error refusal(const FetchSlot& slot);
  [[nodiscard]] static std::optional<EpochEnd> divergence(const FetchSlot& slot);
  [[nodiscard]] static bool is_readable(const FetchSlot& slot) {
    return refusal(slot) == Error::none && !divergence(slot);
  }
  [[nodiscard]] static Offset readable_end(const FetchSlot& slot);
  [[nodiscard]] FetchResponse::Part refuse(FetchSlot& slot) const;

  Broker& broker_;
  sim::Callback on_news_;
  std::deque<FetchSlot> slots_;
  std::vector<std::pair<int, FetchSlot*>> by_partition_;
  std::vector<FetchSlot*> marked_;  // In the order in which they are served.
  std::vector<FetchSlot*> checked_;
  Instant last_request_;
  bool sleeping_ = false;
};

}  // namespace mirrorlab::kafka
