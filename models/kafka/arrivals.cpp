#include "models/kafka/arrivals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/scenario.hpp"

namespace mirrorlab::kafka {
namespace {

constexpr Count backlog_slices = 512;

}  // namespace

Arrivals::Arrivals(const Load& load, const Random& random)
    : load_(load), random_(random), given_(load.shares.size()), fresh_(load.shares.size()) {
  bounds_.push_back(0);
  for (const LoadShare& share : load.shares) bounds_.push_back(bounds_.back() + share.share);
  bounds_.back() = 1;
}

double Arrivals::expected_until(Instant now) const {
  double records = 0;
  for (auto step = load_.steps.begin(); step != load_.steps.end() && step->at < now; ++step) {
    const Instant ends = step + 1 == load_.steps.end() ? now : std::min(now, (step + 1)->at);
    records += step->records_per_second * to_seconds(ends - step->at);
  }
  return records;
}

const std::vector<Count>& Arrivals::until(Instant now) {
  const double before = std::exchange(expected_, expected_until(now));
  const auto shares = fresh_.size();
  if (load_.poisson) {
    for (std::size_t index = 0; index < shares; ++index) {
      fresh_[index] = random_.poisson((expected_ - before) * load_.shares[index].share);
    }
    return fresh_;
  }
  // Each partition gets the whole records that it is owed. The few that are left go to those owed the most, which
  // also keeps slow partitions from all getting theirs in the same tick.
  const auto total = static_cast<Count>(expected_ + 1e-6);
  Count left = total - total_;
  total_ = total;
  const auto owed = [&](std::size_t index) {
    return static_cast<double>(total) * load_.shares[index].share - static_cast<double>(given_[index]);
  };
  std::ranges::fill(fresh_, 0);
  const auto give = [&](std::size_t index, Count count) {
    fresh_[index] += count;
    given_[index] += count;
    left -= count;
  };
  for (std::size_t index = 0; index < shares && left > 0; ++index)
    give(index, std::clamp<Count>(static_cast<Count>(owed(index)), 0, left));
  for (double least = 0.5; left > 0; least = least > 0.01 ? least / 2 : 0) {
    for (std::size_t index = 0; index < shares && left > 0; ++index) {
      if (owed(index) >= least && load_.shares[index].share > 0) give(index, 1);
    }
  }
  return fresh_;
}

std::optional<Records> Arrivals::backlog(std::size_t share, Count slice) const {
  const auto up_to = [this](double bound) { return std::llround(static_cast<double>(load_.backlog) * bound); };
  const Count count = up_to(bounds_[share + 1]) - up_to(bounds_[share]);
  Records all = make(count, {});
  all.first_stamp -= load_.backlog_age;
  const Count size = (count + backlog_slices - 1) / backlog_slices;
  if (slice * size >= count) return std::nullopt;
  return all.slice(slice * size, std::min(size, count - slice * size));
}

Records Arrivals::make(Count count, Instant now) const {
  return {{.count = count}, load_.record_size, load_.compression_ratio, now, now};
}

Log::Run as_stored(const Records& records, Instant first_appended, Instant last_appended) {
  constexpr double batch_size = 16 * KiB;
  const double each = static_cast<double>(records.encoded_size()) / records.compression_ratio;
  const Count a_batch = std::max<Count>(1, static_cast<Count>((batch_size - batch_header_size) / each));
  const double stored = static_cast<double>(records.count()) * (each + ratio(batch_header_size, a_batch));
  return {records,      static_cast<Bytes>(stored) + 1, a_batch, false, records.compression_ratio > 1, first_appended,
          last_appended};
}

}  // namespace mirrorlab::kafka
