#pragma once

#include "models/xdr/hot_keys.hpp"
#include "models/xdr/local_reads.hpp"
#include "models/xdr/shipper.hpp"

namespace mirrorlab::xdr {

// Log entries for some writes of one stream.
struct Request {
  int stream = 0;
  Interval writes;
  Instant stamp;
  Targets targets = all_targets;
  Count XdrCounters::*counter = &XdrCounters::processed_main;
};

void show(const Context& context, const Request& request, const Owed& owed);

// Takes digests from its queue, drops the repeats of hot keys, and submits reads of the rest.
class ReadThread {
 public:
  ReadThread(Context& context, LocalReads& reads, const Shipper& shipper, sim::Callback on_room);
  ~ReadThread() { account(); }

  void push(const Request& request);
  // Begins a batch, if it is idle and can.
  void resume();
  // Brings the node's count of active time up to date.
  void account();

  [[nodiscard]] Count queued() const { return queued_; }
  [[nodiscard]] bool is_full() const { return queued_ >= context_.source.assumptions.request_queue; }
  [[nodiscard]] bool is_busy() const { return thread_.busy(); }
  void show_unsent(const Owed& owed) const;
  void show_dirty(const Owed& owed) const { hot_keys_.show_owed(owed); }

 private:
  Count process(Request& request, Count most_reads, Count most_skips);
  void finish();

  Context& context_;
  LocalReads& reads_;
  const Shipper& shipper_;
  sim::Callback on_room_;
  std::deque<Request> queue_;
  Count queued_ = 0;
  HotKeys hot_keys_;
  Batch batch_;
  Instant accounted_;
  sim::Thread thread_;
  sim::Timer expiry_timer_;
};

}  // namespace mirrorlab::xdr
