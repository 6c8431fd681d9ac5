// The measured runs of the Java producer, as whole scenarios. A subscription ends at its first failure, so what the
// real producer did after that is compared in tests/models/clients.
#include "tests/scenarios/cdc_support.hpp"
#include "tests/scenarios/measured_rows.hpp"

namespace mirrorlab::cdc_test {
namespace {

// A tick's request is on its way from 0.03 ms to 0.6 ms after the tick.
constexpr double during_a_request = 0.0003;

double start_of(const measured::Row& row) {
  if (row.fault == "dead") return fault_begins + 0.005;
  return row.fault == "dead_in_flight" ? fault_begins + during_a_request : fault_begins;
}

Overrides fault_of(const measured::Row& row, double lasts) {
  if (row.fault == "stale") return stale_leader(lasts);
  // With one replica, leadership has nowhere to go but back.
  if (row.fault == "stale_then_back")
    return stale_leader(lasts) + Overrides{"kafka.topics.changes.replication_factor=1"};
  if (row.fault == "few_replicas") return too_few_replicas(lasts);
  if (row.fault == "silent") return leader_replaced("broker_freeze", lasts);
  if (row.fault == "silent_to_produce")
    return fault(fmt::format("kind: follower_stall, where: kafka/2, for: {} s", lasts), lasts);
  // The stand-in's new leader was ready as soon as it was named. A real one is not, and may cost another retry.
  return leader_replaced("broker_crash", lasts, start_of(row)) +
         Overrides{"kafka.costs={metadata_delay: 0 s, takeover: 0 s}"};
}

// The default costs are those of real brokers and of a mirror. These, for a stand-in and a bare producer, are assumed.
constexpr const char* stand_in_costs =
    "costs={record: 3 us, megabyte: 1 ms, poll: 20 us, send_request: 30 us, send_megabyte: 500 us, ack_record: 1 us, "
    "broker_request: 30 us, broker_megabyte: 500 us}";

class MeasuredScenario : public testing::TestWithParam<measured::Row> {};

TEST_P(MeasuredScenario, EndsAsTheRealProducerDid) {
  const measured::Row& row = GetParam();
  const Overrides setup = producer(row.client, row.settings) + Overrides{stand_in_costs} +
                          (row.delay_ms > 0 ? round_trip(row.delay_ms) : Overrides{});
  bool reordered = false;
  int survived = 0;
  const int runs = row.races() ? 20 : row.runs;
  for (int index = 0; index < runs; ++index) {
    const Outcome outcome = run(setup + fault_of(row, row.lasts.spread(index, runs)), index + 1);
    survived += outcome["failures"] == 0 ? 1 : 0;
    reordered = reordered || outcome["reordered"] > 0;
    EXPECT_EQ(outcome["lost"], 0);
    if (row.first_failure) {
      EXPECT_THAT(outcome["first_failure_at"] - start_of(row), row.first_failure->within_a_tenth_or(0.02)) << outcome;
      EXPECT_THAT(outcome.error(), testing::HasSubstr(row.error));
    } else if (row.races() && outcome["failures"] > 0) {
      EXPECT_GT(outcome.failed_after(), row.lasts.least);
    } else {
      EXPECT_THAT(outcome, DeliversAll());
      EXPECT_EQ(outcome["duplicated"], 0);
    }
  }
  EXPECT_EQ(survived > runs / 2, !row.first_failure);
  // A subscription that has ended writes nothing more, in or out of order.
  EXPECT_EQ(reordered, row.reordered_runs > 0 && !row.first_failure);
}

INSTANTIATE_TEST_SUITE_P(Rows, MeasuredScenario, testing::ValuesIn(measured::rows()), measured::name_of_row);

}  // namespace
}  // namespace mirrorlab::cdc_test
