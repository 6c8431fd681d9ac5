#include "models/kafka/log.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/prefetch.hpp"

namespace mirrorlab::kafka {
namespace {

Bytes share_of(Bytes total, std::int64_t part, std::int64_t whole) {
  return part == whole ? total : static_cast<Bytes>(static_cast<double>(total) * ratio(part, whole));
}

Bytes bytes_of_first(const Log::Run& run, Count records) { return share_of(run.stored, records, run.records.count()); }

}  // namespace

void Log::prefetch_end() const {
  prefetch_back(runs_);
  if (runs_.size() > 1) prefetch(runs_[runs_.size() - 2]);
}

void Log::append(Run run) {
  if (config_->log_append_time) {
    run.records.first_stamp = run.first_appended;
    run.records.last_stamp = run.last_appended;
  }
  run.offset = end_;
  run.position = end_position_;
  roll_segment_for(run);
  end_ = run.end();
  end_position_ += run.stored;
  runs_.push_back(run);
}

void Log::append(const Batch& batch, const Sequence& sequence, Instant now) {
  Bytes encoded_left = 0;
  for (const Piece& piece : batch.pieces) encoded_left += piece.count() * piece.records.encoded_size();
  Bytes stored_left = batch.size;
  for (const Piece& piece : batch.pieces) {
    const Bytes encoded = piece.count() * piece.records.encoded_size();
    const Bytes stored = share_of(stored_left, encoded, encoded_left);
    stored_left -= stored;
    encoded_left -= encoded;
    append({piece.records, stored, piece.count(), encoded_left > 0, batch.compressed, now, now});
  }
  if (sequence.present()) producers_.add(sequence, batch.count, end_);
}

void Log::roll_segment_for(const Run& run) {
  const auto stamp = run.records.last_stamp;
  if (!segments_.empty()) {
    Segment& active = segments_.back();
    const bool full = end_position_ - active.position + run.stored > config_->segment_bytes;
    const bool mid_batch = !runs_.empty() && runs_.back().batch_continues;
    if (mid_batch || (!full && stamp - active.first_stamp <= config_->segment_age)) {
      active.latest_stamp = std::max(active.latest_stamp, stamp);
      return;
    }
  }
  segments_.push_back({end_, end_position_, run.records.first_stamp, stamp});
}

// Readers are mostly near the end, so the search widens from there.
std::vector<Log::Run>::const_iterator Log::find(Offset offset) const {
  auto high = runs_.end();
  for (std::ptrdiff_t step = 1;; step *= 2) {
    const auto low = high - std::min(step, high - runs_.begin());
    if (low->offset <= offset || low == runs_.begin()) {
      return std::partition_point(low + 1, high, [offset](const Run& run) { return run.offset <= offset; }) - 1;
    }
    high = low;
  }
}

Bytes Log::position_of(Offset offset) const {
  offset = std::max(offset, start_);
  if (offset >= end_) return end_position_;
  const Run& run = *find(offset);
  return offset == run.offset ? run.position : run.position + bytes_of_first(run, offset - run.offset);
}

Log::Extent Log::read(Offset from, Offset to, Bytes limit, bool at_least_one) const {
  if (from >= to) return {from, 0};
  const Bytes begins = position_of(from);
  if (const Bytes all = position_of(to) - begins; all <= limit) return {to, all};

  const Bytes ends = begins + std::max<Bytes>(limit, 0);
  const auto first = find(from);
  auto run =
      std::partition_point(first + 1, runs_.end(), [ends](const Run& next) { return next.position <= ends; }) - 1;
  const Count fitting = share_of(run->records.count(), ends - run->position, std::max<Bytes>(run->stored, 1));
  Offset end = run->offset + fitting / run->batch_records * run->batch_records;
  for (; end == run->offset && run != first && (run - 1)->batch_continues; --run) end = (run - 1)->offset;

  if (end <= from && at_least_one) {
    run = first;
    end = std::min(run->end(), run->offset + ((from - run->offset) / run->batch_records + 1) * run->batch_records);
    while (end == run->end() && run->batch_continues && ++run != runs_.end()) {
      end = std::min(run->end(), run->offset + run->batch_records);
    }
  }
  end = std::clamp(end, from, to);
  return {end, position_of(end) - begins};
}

std::vector<Piece> Log::pieces(Offset from, Offset to) const {
  std::vector<Piece> pieces;
  for_each(from, to, [&](const Run& run, Count skip, Count take) {
    join_onto(pieces, {run.records.slice(skip, take), 0, run.offset + skip, run.compressed});
  });
  return pieces;
}

void Log::report(Recorder& recorder, Instant now, PartitionKey key, Offset from, Offset to) const {
  for_each(from, to, [&](const Run& run, Count skip, Count take) {
    const auto appended = [&](Count index) {
      return interpolate(run.first_appended, run.last_appended, index, run.records.count());
    };
    const Origin origin{run.records.origin.stream, run.records.origin.first + skip, take};
    recorder.committed(now,
                       {key, run.offset + skip, origin, run.records.size, appended(skip), appended(skip + take - 1)});
  });
}

void Log::truncate(Offset end) {
  end_position_ = position_of(end);
  end_ = end;
  start_ = std::min(start_, end);
  while (!runs_.empty() && (runs_.back().offset >= end || start_ == end)) runs_.pop_back();
  if (!runs_.empty()) {
    Run& last = runs_.back();
    const Count kept = end - last.offset;
    last.last_appended = interpolate(last.first_appended, last.last_appended, kept - 1, last.records.count());
    last.records = last.records.slice(0, kept);
    last.stored = end_position_ - last.position;
    last.batch_continues = false;
  }
  while (!segments_.empty() && segments_.back().base >= end) segments_.pop_back();
  while (!epochs_.empty() && epochs_.back().offset >= end) epochs_.pop_back();
  producers_.truncate(end);
}

std::shared_ptr<Log> Log::fork(Offset end, int epoch) const {
  ensure(end <= end_, "a replica holds no more than its log");
  auto copy = std::make_shared<Log>(*this);
  copy->truncate(end);
  copy->epochs_.push_back({epoch, end});
  return copy;
}

Offset Log::common_prefix(const Log& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(epochs_, other.epochs_);
  return std::min(mine == epochs_.end() ? end_ : mine->offset,
                  theirs == other.epochs_.end() ? other.end_ : theirs->offset);
}

int Log::epoch_before(Offset offset) const {
  const auto next = std::ranges::lower_bound(epochs_, offset, {}, &EpochStart::offset);
  return next == epochs_.begin() ? no_epoch : (next - 1)->epoch;
}

EpochEnd Log::end_of_epoch(int epoch) const {
  const auto next = std::ranges::upper_bound(epochs_, epoch, {}, &EpochStart::epoch);
  return {next == epochs_.begin() ? no_epoch : (next - 1)->epoch, next == epochs_.end() ? end_ : next->offset};
}

void Log::apply_retention(Instant now, Offset high_watermark) {
  auto kept = segments_.begin();
  for (; kept != segments_.end(); ++kept) {
    const bool active = kept + 1 == segments_.end();
    if ((active ? end_ : (kept + 1)->base) > high_watermark) break;
    const Bytes size_without = active ? 0 : end_position_ - (kept + 1)->position;
    const bool too_old = config_->retention && now - kept->latest_stamp > *config_->retention;
    const bool too_much = config_->retention_bytes && size_without >= *config_->retention_bytes;
    if (!too_old && !too_much) break;
  }
  if (kept != segments_.begin()) delete_below(kept == segments_.end() ? end_ : kept->base);
}

void Log::delete_below(Offset offset) {
  start_ = std::max(start_, offset);
  runs_.erase(runs_.begin(), start_ == end_ ? runs_.end() : find(start_));
  const auto kept =
      std::ranges::partition_point(segments_, [this](const Segment& segment) { return segment.base <= start_; });
  segments_.erase(segments_.begin(), start_ == end_ ? segments_.end() : kept - 1);
}

void Log::coarsen(Instant now, Offset committed, Offset settled) {
  auto kept = runs_.begin();
  for (auto run = runs_.begin() + 1; run != runs_.end(); ++run) {
    const bool brief = 2 * (run->last_appended - kept->first_appended) <= now - run->last_appended;
    if (brief && run->end() <= committed && kept->compressed == run->compressed &&
        kept->records.leads_into(run->records)) {
      kept->records.extend(run->records);
      kept->stored += run->stored;
      kept->batch_records = std::max(kept->batch_records, run->batch_records);
      kept->batch_continues = run->batch_continues;
      kept->last_appended = run->last_appended;
    } else {
      *++kept = *run;
    }
  }
  runs_.erase(kept + 1, runs_.end());
  coarsen_at_ = std::max(fewest_runs_to_coarsen, 2 * runs_.size());
  producers_.forget_below(settled);
}

}  // namespace mirrorlab::kafka
