// Receivers fill executors' memory all the time. At each tick the batch gets the blocks stored since the last one.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/spark/input.hpp"
#include "models/spark/rates.hpp"
#include "models/spark/receiver.hpp"

namespace mirrorlab::spark {
namespace {

class Receivers final : public Input {
 public:
  explicit Receivers(Context& context) : context_(context), streams_(context.job.receivers) {
    const Config& config = context.config;
    for (Stream& stream : streams_) {
      stream.rate = config.initial_rate > 0 ? within_cap(config.initial_rate) : config.receiver_max_rate;
      if (config.backpressure) stream.estimator.emplace(*config.backpressure, context.job.batch_interval);
    }
  }

  void start() override {}

  void stop() override {
    for (Stream& stream : streams_) stream.receiver.reset();
  }

  void fill(Batch& batch, sim::Callback filled) override {
    batch.splits = std::exchange(blocks_, {});
    for (const Lane& lane : context_.lanes) batch.record.left += lane.untaken();
    for (const Stream& stream : streams_) {
      batch.record.rate_limit += std::min<Count>(stream.rate, 1e13);
      batch.record.capped = batch.record.capped || is_at_cap(stream);
    }
    filled();
  }

  void on_completed(const Batch& batch) override {
    std::vector<Count> records(streams_.size());
    for (const Split& split : batch.splits) records[split.receiver] += split.records;
    const BatchRecord& record = batch.record;
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      Stream& stream = streams_[index];
      if (!stream.estimator) continue;
      const Count rate =
          stream.estimator->update(record.ended, records[index], record.processing_time(), record.scheduling_delay())
              .value_or(0);
      if (rate == 0) continue;
      stream.rate = within_cap(rate);
      if (stream.receiver) stream.receiver->set_rate(stream.rate);
    }
  }

  void claim_slots() override {
    for (int number = 0; number < std::ssize(streams_); ++number) {
      if (streams_[number].receiver) continue;
      Executor* executor = least_burdened();
      if (executor == nullptr) return;
      streams_[number].receiver =
          std::make_unique<Receiver>(context_, *executor, number, streams_[number].rate,
                                     [this](Split split) { blocks_.push_back(std::move(split)); });
    }
  }

  void on_executor_lost(const Executor& executor) override {
    for (int number = 0; number < std::ssize(streams_); ++number) {
      if (!runs_on(streams_[number], executor)) continue;
      streams_[number].receiver.reset();
      context_.world.journal.record("receiver_lost", context_.name_of(executor.id().index),
                                    fmt::format("Restarting Receiver {} on the next free slot", number));
    }
  }

  [[nodiscard]] std::vector<Split> unbatched() const override {
    std::vector<Split> splits = blocks_;
    for (const Stream& stream : streams_) {
      if (!stream.receiver) continue;
      if (auto held = stream.receiver->held(); !held.empty()) splits.push_back({.pieces = std::move(held)});
    }
    return splits;
  }

  [[nodiscard]] Cause holdup(int reader) const override {
    const Stream& stream = streams_[reader];
    if (!stream.receiver) return context_.job.slots() < context_.job.receivers ? Cause::slots : Cause::failure;
    const Cause cause = stream.receiver->holdup();
    return cause == Cause::rate_limit && !is_at_cap(stream) ? Cause::none : cause;
  }

 private:
  struct Stream {
    Count rate = 0;
    std::optional<RateEstimator> estimator;
    std::unique_ptr<Receiver> receiver;
  };

  static bool runs_on(const Stream& stream, const Executor& executor) {
    return stream.receiver && &stream.receiver->executor() == &executor;
  }

  [[nodiscard]] Count within_cap(Count rate) const {
    const Count cap = context_.config.receiver_max_rate;
    return cap > 0 ? std::min(rate, cap) : rate;
  }

  [[nodiscard]] bool is_at_cap(const Stream& stream) const {
    return stream.rate == context_.config.receiver_max_rate && stream.receiver &&
           stream.receiver->holdup() == Cause::rate_limit;
  }

  // Of those with a free slot, the one with the fewest receivers.
  [[nodiscard]] Executor* least_burdened() const {
    Executor* best = nullptr;
    std::ptrdiff_t fewest = 0;
    for (const auto& executor : context_.executors) {
      if (!executor || executor->free_slots() == 0) continue;
      const auto own =
          std::ranges::count_if(streams_, [&](const Stream& stream) { return runs_on(stream, *executor); });
      if (best != nullptr && own >= fewest) continue;
      best = executor.get();
      fewest = own;
    }
    return best;
  }

  Context& context_;
  std::vector<Stream> streams_;
  std::vector<Split> blocks_;
};

}  // namespace

std::unique_ptr<Input> make_receivers(Context& context) { return std::make_unique<Receivers>(context); }

}  // namespace mirrorlab::spark
