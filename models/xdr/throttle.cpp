#include "models/xdr/throttle.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab::xdr {
namespace {

constexpr double widest_window = 1e9;

// A capped rate is sent in portions, which are small beside a round trip.
Duration portion_time(Duration rtt) { return std::clamp<Duration>(rtt / 10, 1ms, 10ms); }

}  // namespace

double Throttle::cap(Duration rtt) const {
  const auto rate = static_cast<double>(source_.config.max_ship_throughput);
  if (rate == 0) return settings::aerospike::most_ships_in_flight;
  return std::ceil(rate * to_seconds(std::max(rtt, latency_) + 3 * portion_time(rtt))) + 1;
}

Throttle::Allowance Throttle::allowance(Instant now, Duration rtt, double record_size) const {
  const auto rate = static_cast<double>(source_.config.max_ship_throughput);
  double room = std::min(window_, cap(rtt)) - static_cast<double>(in_flight_);
  if (room < 1 && window_ < cap(rtt)) return {0, narrowed_by_};
  if (room < 1) return {0, rate > 0 ? XdrLimit::throughput_cap : XdrLimit::ships_in_flight};
  if (now < paced_until_) return {0, paced_by_, paced_until_};
  const double seconds = to_seconds(portion_time(rtt));
  if (rate > 0) room = std::min(room, std::ceil(rate * seconds));
  if (const auto bandwidth = source_.max_ship_bandwidth(); bandwidth > 0) {
    room = std::min(room, std::ceil(bandwidth * seconds / record_size));
  }
  return {static_cast<Count>(room)};
}

void Throttle::sent(Instant now, Duration rtt, Count records, Bytes size) {
  in_flight_ += records;
  const Count rate = source_.config.max_ship_throughput;
  const Duration by_count = rate > 0 ? from_seconds(ratio(records, rate)) : Duration{};
  const Duration by_size =
      source_.max_ship_bandwidth() > 0 ? transfer_time(size, source_.max_ship_bandwidth()) : Duration{};
  paced_by_ = by_size > by_count ? XdrLimit::bandwidth_cap : XdrLimit::throughput_cap;
  paced_until_ = std::max(paced_until_, now - portion_time(rtt)) + std::max(by_count, by_size);
}

void Throttle::stored(Count records, Duration latency, Count in_flight_then) {
  const double weight = latency_ == Duration{} ? 1 : ratio(records, in_flight_);
  latency_ += scaled(latency - latency_, weight);
  in_flight_ -= records;
  const double slack = ratio(source_.throttling_latency().count(), std::max<Duration>(latency, 1ns).count());
  if (slack < 1) {
    // By Little's law, this many would have been answered just in time.
    const double fitting = static_cast<double>(in_flight_then) * slack;
    window_ = std::max(std::min(window_, fitting), static_cast<double>(source_.assumptions.least_in_flight));
    narrowed_by_ = XdrLimit::ship_latency;
    return;
  }
  const double growth = narrowed_by_ == XdrLimit::ship_latency ? std::min(slack - 1, 1.0) : 1;
  window_ = std::min(window_ + growth * static_cast<double>(records), widest_window);
}

void Throttle::failed(Count records) {
  in_flight_ -= records;
  window_ = static_cast<double>(source_.assumptions.least_in_flight);
  narrowed_by_ = XdrLimit::unreachable;
}

}  // namespace mirrorlab::xdr
