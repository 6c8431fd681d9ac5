#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/runs.hpp"

// Two plain scenarios that tests vary with overrides.
namespace mirrorlab::runs {

// Broker 1 leads the one partition, on both clusters.
inline Result mirror(const Overrides& overrides) {
  return run_text(R"(
version: 1
duration: 60 s
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary: {site: east, brokers: 3, kafka: "3.9", topics: {orders: {partitions: 1, replication_factor: 3}}}
  backup: {site: west, brokers: 3, kafka: "3.9"}
loads:
  traffic: {into: primary/orders, rate: 100 records/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west, client: java-3.9, connector: {replication.factor: 3}}
)",
                  overrides);
}

// One producer beside one cluster, whose broker 1 leads the one partition.
inline Result writer(const Overrides& overrides) {
  return run_text(R"(
version: 1
duration: 60 s
clusters:
  store: {site: east, brokers: 3, kafka: "3.9", topics: {changes: {partitions: 1, replication_factor: 3}}}
loads:
  traffic: {into: app, rate: 100 records/s, record_size: 1 kB}
pipelines:
  app: {kind: cdc, to: store/changes, site: east, client: java-3.9}
)",
                  overrides);
}

// An override that adds a fault, from second `at` to second `until`.
inline std::string fault(std::string_view kind, std::string_view where, int at, int until, std::string_view more = "") {
  return fmt::format("faults.{0}_{1}_{2}={{kind: {0}, where: {3}, at: {2} s, for: {4} s, {5}}}", kind, where.back(), at,
                     where, until - at, more);
}

inline auto between(double low, double high) { return testing::AllOf(testing::Ge(low), testing::Le(high)); }

}  // namespace mirrorlab::runs
