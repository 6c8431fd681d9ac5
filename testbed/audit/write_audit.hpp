#pragma once

#include <functional>

#include "base/histogram.hpp"
#include "base/step_map.hpp"
#include "experiment/write_recorder.hpp"
#include "testbed/audit/appends.hpp"
#include "testbed/audit/recovery.hpp"
#include "testbed/audit/trend.hpp"

namespace mirrorlab::audit {

// What one destination got, whatever the others did.
struct DestinationTally {
  Count delivered = 0;
  Count duplicated = 0;
  Count reordered = 0;
  BytesPerSecond throughput = 0;
};

// Counts what became of writes to keys, from what the source took and the destinations stored. A write is delivered
// once every destination has it or a later one of its key.
class WriteAudit final : public WriteRecorder {
 public:
  using VisitVersions = std::function<void(const Versions&)>;

  WriteAudit(const std::vector<KeyStream>& streams, int nodes, int destinations, Schedule schedule);

  void written(Instant now, int stream, Count count, Instant first, Instant last) override;
  void stored(Instant now, int destination, const Versions& versions) override;
  void abandoned(Instant now, int stream, Interval writes) override;

  // Call about every 100 ms from time 0, and at the end.
  Reading sample(Instant now);

  // What is not delivered is pending if `for_each_owed` names it or a later version, and else lost. Tasks are nodes.
  [[nodiscard]] Findings conclude(Instant now, const std::function<void(const VisitVersions&)>& for_each_owed,
                                  std::optional<FaultWindow> faults) const;
  [[nodiscard]] std::vector<DestinationTally> destinations(Instant now) const;

 private:
  // Each map gives the newest version of every key.
  struct Stream {
    KeyStream spec;
    Count produced = 0;
    Count before_warmup = 0;
    Appends appends;
    std::vector<StepMap> held;  // By destination.
    StepMap delivered;
    StepMap settled;  // Delivered, or abandoned and overtaken.
    IntervalSet abandoned;
    Count frontier = 0;  // After the last write delivered.

    [[nodiscard]] Count oldest_waiting() const;
  };
  // The streams of one node.
  struct Home {
    explicit Home(Duration duration) : trend(Window(duration)) {}

    Tally tally;  // Its rates are sums of bytes until the end.
    Count lag = 0;
    LagTrend trend;
    Histogram latency;
  };

  void deliver_if_everywhere(Instant now, Stream& stream, Interval keys, std::int64_t version, std::size_t destination);
  void deliver(Instant now, Stream& stream, Interval keys, std::int64_t version);
  void time_delivery(Instant now, const Stream& stream, Interval span, Count count);
  void settle(Instant now, Stream& stream, Interval keys, std::int64_t version);
  void write_off(Instant now, Stream& stream, Interval writes);
  void move_lag(Instant now, Home& home, Count change);
  [[nodiscard]] bool is_measured(Instant now) const;
  [[nodiscard]] double per_second(Instant now, double sum) const;

  Schedule schedule_;
  std::vector<Stream> streams_;
  std::vector<Home> homes_;
  std::vector<DestinationTally> destinations_;
  Reading reading_;
  Count lag_max_ = 0;
  std::vector<RpoSample> samples_;
};

}  // namespace mirrorlab::audit
