#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

#include "models/kafka/producer_history.hpp"
#include "models/kafka/protocol.hpp"
#include "settings/broker_config.hpp"

namespace mirrorlab::kafka {

// One leader's history of a partition. Followers share it and differ only in how much of it they hold; each new
// leader forks it.
class Log {
 public:
  // Records of one origin that were stored together.
  struct Run {
    Records records;
    Bytes stored = 0;
    Count batch_records = 1;       // It can be cut at multiples of this.
    bool batch_continues = false;  // Its last batch goes on in the next run.
    bool compressed = false;
    Instant first_appended;
    Instant last_appended;
    Offset offset = 0;
    Bytes position = 0;

    [[nodiscard]] Offset end() const { return offset + records.count(); }
  };
  struct Extent {
    Offset end = 0;
    Bytes size = 0;
  };

  explicit Log(const settings::TopicConfig& config) : config_(&config) {}

  [[nodiscard]] Offset start() const { return start_; }
  [[nodiscard]] Offset end() const { return end_; }
  [[nodiscard]] Bytes bytes_between(Offset from, Offset to) const { return position_of(to) - position_of(from); }
  [[nodiscard]] std::size_t runs() const { return runs_.size(); }
  [[nodiscard]] Bytes bytes_written() const { return end_position_; }

  // Where writers and most readers are.
  void prefetch_end() const;

  void append(Run run);
  void append(const Batch& batch, const Sequence& sequence, Instant now);
  [[nodiscard]] const ProducerHistory& producers() const { return producers_; }

  // Whole batches from `from` that fit `limit`, up to `to`. With `at_least_one`, the first batch need not fit.
  [[nodiscard]] Extent read(Offset from, Offset to, Bytes limit, bool at_least_one) const;

  // Calls visit(run, records to skip, records to take) for each run between the offsets.
  template <typename Visit>
  void for_each(Offset from, Offset to, Visit visit) const {
    from = std::max(from, start_);
    if (from >= std::min(to, end_)) return;
    for (auto run = find(from); run != runs_.end() && run->offset < to; ++run) {
      const Offset first = std::max(from, run->offset);
      visit(*run, first - run->offset, std::min(to, run->end()) - first);
    }
  }
  [[nodiscard]] std::vector<Piece> pieces(Offset from, Offset to) const;
  void report(Recorder& recorder, Instant now, PartitionKey key, Offset from, Offset to) const;

  // The history of a new leader that holds this log up to `end`.
  [[nodiscard]] std::shared_ptr<Log> fork(Offset end, int epoch) const;
  [[nodiscard]] Offset common_prefix(const Log& other) const;
  [[nodiscard]] int epoch_before(Offset offset) const;
  // The highest epoch up to `epoch` that this log has, and where it ends.
  [[nodiscard]] EpochEnd end_of_epoch(int epoch) const;

  // Deletes the whole segments below the high watermark that are past retention.
  void apply_retention(Instant now, Offset high_watermark);
  void delete_below(Offset offset);

  // Joins old runs, so that memory grows with the logarithm of time. Nothing below `settled` can be truncated.
  [[nodiscard]] bool wants_coarsening() const { return runs_.size() >= coarsen_at_; }
  void coarsen(Instant now, Offset committed, Offset settled);

 private:
  struct Segment {
    Offset base;
    Bytes position;
    Instant first_stamp;
    Instant latest_stamp;
  };
  struct EpochStart {
    int epoch;
    Offset offset;
    bool operator==(const EpochStart&) const = default;
  };
  static constexpr std::size_t fewest_runs_to_coarsen = 48;

  [[nodiscard]] std::vector<Run>::const_iterator find(Offset offset) const;
  [[nodiscard]] Bytes position_of(Offset offset) const;
  void roll_segment_for(const Run& run);
  void truncate(Offset end);

  const settings::TopicConfig* config_;
  std::vector<Run> runs_;
  Offset start_ = 0;
  Offset end_ = 0;
  Bytes end_position_ = 0;
  std::size_t coarsen_at_ = fewest_runs_to_coarsen;
  boost::container::small_vector<EpochStart, 2> epochs_;
  boost::container::small_vector<Segment, 1> segments_;
  ProducerHistory producers_;
};

}  // namespace mirrorlab::kafka
