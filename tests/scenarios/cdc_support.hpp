#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "tests/support/runs.hpp"

// One subscription into one partition of three brokers, for tests to vary as a user would with --set.
namespace mirrorlab::cdc_test {

using runs::Overrides;
using runs::operator+;

inline constexpr double fault_begins = 2;

inline constexpr const char* base_scenario = R"(
version: 1
duration: 10 s
first_tick: 10 ms
drain: 0 s
clusters:
  kafka:
    site: east
    brokers: 3
    kafka: "3.9"
    topics:
      changes: {partitions: 1, replication_factor: 3}
loads:
  traffic: {into: capture, rate: 200 records/s, record_size: 1 kB}
pipelines:
  capture: {kind: cdc, to: kafka/changes, site: east}
)";

inline Overrides producer(const std::string& client, const std::vector<std::string>& keys = {}) {
  Overrides overrides{"capture.client=" + client};
  for (const auto& key : keys) overrides.push_back("capture.producer." + key);
  return overrides;
}

inline Overrides round_trip(int millis) {
  return {"capture.site=west",
          fmt::format("links.wan={{between: [east, west], rtt: {} ms, bandwidth: 1 Gbit/s}}", millis)};
}

// The load goes on for a little longer than the trouble, and what it wrote then has a minute to arrive.
inline Overrides fault(const std::string& keys, double lasts, double at = fault_begins) {
  return {fmt::format("faults.trouble={{at: {:.4f} s, {}}}", at, keys),
          fmt::format("duration={:.3f} s", at + lasts + 2), "drain=1 min"};
}

inline Overrides stale_leader(double lasts) {
  return fault(fmt::format("kind: leader_change, where: kafka, propagation: {:.3f} s", lasts), lasts);
}

// With no delay, the leader knows as soon as the follower has stopped, and so refuses every write from then on.
inline Overrides too_few_replicas(double lasts) {
  return fault(fmt::format("kind: broker_stop, where: kafka/2, for: {:.3f} s", lasts), lasts) +
         Overrides{"kafka.config.min.insync.replicas=3",
                   "kafka.costs={metadata_delay: 0 s, takeover: 0 s, broker_start: 0 s}"};
}

// With such frequent heartbeats, the controller names a new leader close to `after` seconds into the fault.
inline Overrides leader_replaced(const std::string& kind, double after, double at = fault_begins) {
  return fault("where: kafka/1, kind: " + kind, after, at) +
         Overrides{fmt::format("kafka.config.broker.session.timeout.ms={:.0f}", after * 1000),
                   "kafka.config.broker.heartbeat.interval.ms=100"};
}

struct Outcome {
  Result result;

  // NaN, which meets no bound, for what did not occur.
  [[nodiscard]] double operator[](const std::string& metric) const {
    const Value* value = find_field(result.metrics, "capture." + metric);
    EXPECT_NE(value, nullptr) << metric;
    return value != nullptr ? number_in(*value).value_or(NAN) : NAN;
  }
  [[nodiscard]] double failed_after() const { return (*this)["first_failure_at"] - fault_begins; }
  [[nodiscard]] std::string error() const {
    for (const RunEvent& event : result.events) {
      if (event.kind == "task_failed") return event.message;
    }
    return "";
  }
};

inline std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << "seed " << outcome.result.seed << ", pending " << outcome["pending"] << ", lost " << outcome["lost"]
             << ", failed after " << outcome.failed_after() << " s: " << outcome.error();
}

inline Outcome run(const Overrides& overrides, int seed = 1) {
  static Runner runner;
  return {runner.run({"cdc", base_scenario, overrides + Overrides{fmt::format("seed={}", seed)}})};
}

inline testing::Matcher<double> between(double least, double most) {
  return testing::AllOf(testing::Ge(least), testing::Le(most));
}

MATCHER(DeliversAll, "") { return arg["failures"] == 0 && arg["produced"] > 0 && arg["delivered"] == arg["produced"]; }

MATCHER_P3(FailsAfter, least, most, error, "") {
  return arg.failed_after() >= least && arg.failed_after() <= most && arg.error().find(error) != std::string::npos;
}

}  // namespace mirrorlab::cdc_test
