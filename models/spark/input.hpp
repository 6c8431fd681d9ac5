#pragma once

#include <memory>

#include "models/spark/context.hpp"

namespace mirrorlab::spark {

// Where batches get their records: a direct stream, or receivers.
class Input {
 public:
  virtual ~Input() = default;

  // With each life of the driver.
  virtual void start() = 0;
  virtual void stop() = 0;

  // Fixes a batch's splits, and then calls back. One call is under way at a time.
  virtual void fill(Batch& batch, sim::Callback filled) = 0;
  virtual void on_completed(const Batch& batch) = 0;

  virtual void claim_slots() {}
  virtual void on_executor_lost(const Executor& /*executor*/) {}

  // The blocks that are in no batch yet, and the records that are in no block yet.
  [[nodiscard]] virtual std::vector<Split> unbatched() const { return {}; }
  // What keeps a reader's records in Kafka, if anything does but the wait for the next tick.
  [[nodiscard]] virtual Cause holdup(int reader) const = 0;
};

std::unique_ptr<Input> make_direct_stream(Context& context);
std::unique_ptr<Input> make_receivers(Context& context);

}  // namespace mirrorlab::spark
