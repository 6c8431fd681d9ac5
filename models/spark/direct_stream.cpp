// At each tick the driver asks Kafka for its end offsets, and gives the batch a range of each partition.
#include <fmt/core.h>

#include "models/clients/offset_lookup.hpp"
#include "models/kafka/cluster.hpp"
#include "models/spark/input.hpp"
#include "models/spark/rates.hpp"

namespace mirrorlab::spark {
namespace {

constexpr Version honours_initial_rate{2, 4};

class DirectStream final : public Input {
 public:
  explicit DirectStream(Context& context)
      : context_(context),
        capped_(context.lanes.size()),
        rate_(context.config.version >= honours_initial_rate ? context.config.initial_rate : 0),
        deadline_(context.world.loop, [this] { give_up(); }) {
    if (const auto& gains = context.config.backpressure) estimator_.emplace(*gains, context.job.batch_interval);
  }

  void start() override {
    std::vector<int> partitions;
    for (const Lane& lane : context_.lanes) partitions.push_back(lane.partition->index);
    ends_ = std::make_unique<clients::EndOffsetReader>(context_.place(context_.driver, "driver"), context_.job.consumer,
                                                       partitions);
  }

  void stop() override {
    ends_.reset();
    deadline_.cancel();
  }

  void fill(Batch& batch, sim::Callback filled) override {
    deadline_.set_after(context_.job.offsets_timeout);
    ends_->read([this, &batch, filled = std::move(filled)](const std::vector<Offset>& ends) {
      deadline_.cancel();
      if (cut(batch, ends)) filled();
    });
  }

  void on_completed(const Batch& batch) override {
    if (!estimator_) return;
    const BatchRecord& record = batch.record;
    const auto rate =
        estimator_->update(record.ended, record.records, record.processing_time(), record.scheduling_delay());
    if (rate.value_or(0) > 0) rate_ = rate.value_or(0);
  }

  [[nodiscard]] Cause holdup(int reader) const override {
    if (deadline_.armed() && context_.now() > last_cut_ + 2 * context_.job.batch_interval) return Cause::failure;
    return capped_[reader] ? Cause::rate_limit : Cause::none;
  }

 private:
  bool cut(Batch& batch, const std::vector<Offset>& ends) {
    auto& lanes = context_.lanes;
    std::vector<Count> lags;
    for (const Lane& lane : lanes) {
      lags.push_back(ends[lags.size()] - lane.taken);
      if (lags.back() >= 0) continue;
      context_.abort(
          SparkFailure::offsets_gone,
          fmt::format("IllegalArgumentException: numRecords must not be negative: the log of {} was truncated",
                      kafka::name_of(*lane.partition)));
      return false;
    }
    const Config& config = context_.config;
    const Duration interval = context_.job.batch_interval;
    const auto sizes = batch_sizes(lags, rate_, config, interval);
    const auto cap = static_cast<double>(config.max_rate_per_partition);
    for (int lane = 0; lane < std::ssize(lanes); ++lane) {
      batch.splits.push_back({.lane = lane, .from = lanes[lane].taken, .records = sizes[lane]});
      lanes[lane].taken += sizes[lane];
      batch.record.left += lags[lane] - sizes[lane];
      capped_[lane] =
          cap > 0 && sizes[lane] < lags[lane] && static_cast<double>(sizes[lane] + 1) > cap * to_seconds(interval);
      batch.record.capped = batch.record.capped || capped_[lane];
    }
    const auto all_caps = static_cast<Count>(std::min(cap * static_cast<double>(lanes.size()), 1e18));
    batch.record.rate_limit = rate_ > 0 && all_caps > 0 ? std::min(rate_, all_caps) : std::max(rate_, all_caps);
    last_cut_ = context_.now();
    return true;
  }

  void give_up() {
    context_.abort(
        SparkFailure::kafka_silent,
        fmt::format("Error generating jobs: TimeoutException: Timeout of {}ms expired before the position for "
                    "a partition could be determined",
                    context_.job.offsets_timeout / 1ms));
  }

  Context& context_;
  std::vector<bool> capped_;  // By lane, in the last batch.
  Count rate_;
  Instant last_cut_;
  std::optional<RateEstimator> estimator_;
  std::unique_ptr<clients::EndOffsetReader> ends_;
  sim::Timer deadline_;
};

}  // namespace

std::unique_ptr<Input> make_direct_stream(Context& context) { return std::make_unique<DirectStream>(context); }

}  // namespace mirrorlab::spark
