#pragma once

#include "experiment/xdr_source.hpp"
#include "experiment/xdr_stats.hpp"

namespace mirrorlab::xdr {

// How much a node may send to one destination. Aerospike states the triggers; the shape of the response is assumed.
class Throttle {
 public:
  struct Allowance {
    Count records = 0;
    XdrLimit limit = XdrLimit::none;  // Why it is none. Also `none` during the ramp after a start.
    Instant until = never;            // When time alone will allow more.
  };

  explicit Throttle(const XdrSource& source)
      : source_(source), window_(static_cast<double>(source.assumptions.first_in_flight)) {}

  [[nodiscard]] Allowance allowance(Instant now, Duration rtt, double record_size) const;
  [[nodiscard]] Count in_flight() const { return in_flight_; }
  [[nodiscard]] Duration latency() const { return latency_; }

  void sent(Instant now, Duration rtt, Count records, Bytes size);
  // `in_flight_then` includes these records.
  void stored(Count records, Duration latency, Count in_flight_then);
  void failed(Count records);

 private:
  [[nodiscard]] double cap(Duration rtt) const;

  const XdrSource& source_;
  Count in_flight_ = 0;
  double window_;
  XdrLimit narrowed_by_ = XdrLimit::none;
  Duration latency_{};  // A moving mean.
  Instant paced_until_;
  XdrLimit paced_by_ = XdrLimit::none;
};

}  // namespace mirrorlab::xdr
