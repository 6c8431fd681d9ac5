// The measured runs of the Java producer, repeated against brokers that behave as the stand-in did.
#include <map>

#include "tests/models/clients/rig.hpp"
#include "tests/scenarios/measured_rows.hpp"

namespace mirrorlab::clients {
namespace {

// A 3 s back-off also paces metadata from the producer's start. The real one's refreshes in such a row put the fault
// about this long after that start.
constexpr double fault_begins = 2.1;

struct Observed {
  std::optional<double> first_failure;
  std::string error;
  double attempts = 0;
  double failed_records = 0;
  bool out_of_order = false;
  double recovery = 0;
  bool reordered = false;
};

void inflict(ProducerRig& rig, const std::string& fault, double lasts) {
  const double ends = fault_begins + lasts;
  if (fault == "few_replicas") return rig.refuse_for(Error::not_enough_replicas, lasts);
  if (fault.starts_with("stale")) rig.refuse_for(Error::not_leader, lasts);
  if (fault == "silent" || fault == "dead_in_flight") rig.set_mode(0, Mode::silent);
  if (fault == "silent_to_produce") rig.set_mode(0, Mode::silent_to_produce);
  if (fault == "dead") rig.set_mode(0, Mode::down);
  if (fault == "dead_in_flight") rig.at(fault_begins + 0.005, [&rig] { rig.set_mode(0, Mode::down); });
  if (fault != "stale_then_back") rig.at(ends, [&rig] { rig.elect(1); });
}

Observed observe(const measured::Row& row, int run) {
  std::string keys;
  for (const auto& setting : row.settings) keys += setting + " ";
  // Assumed for a bare producer: the default costs are a mirror's.
  const Costs costs{.send_request = 30us, .send_megabyte = 500us, .ack_record = 1us};
  ProducerRig rig(row.client, keys, {.seed = static_cast<std::uint64_t>(run) + 1, .costs = costs});
  rig.reply_delay = row.delay_ms * 1ms;
  const double lasts = row.lasts.spread(run, row.runs);
  const double ends = fault_begins + lasts;
  rig.run_until(0.002);
  rig.write_until(ends + (row.fault == "silent" ? 22 : 5), 0.005);  // A sender without records would sleep on.
  rig.run_until(fault_begins);
  inflict(rig, row.fault, lasts);
  rig.run_until(ends + 25);
  EXPECT_EQ(rig.producer.records(), 0);
  EXPECT_GE(rig.stored_records(), ProducerRig::records_in(rig.acknowledged));

  std::map<std::int64_t, double> attempts;
  Observed seen;
  for (const auto& attempt : rig.attempts) seen.attempts = std::max(seen.attempts, ++attempts[attempt.records.first]);
  if (!rig.failed.empty()) {
    seen.first_failure = rig.failed.front().at - fault_begins;
    seen.error = rig.failed.front().error.text;
    seen.attempts = attempts[rig.failed.front().records.first];
  }
  seen.failed_records = static_cast<double>(ProducerRig::records_in(rig.failed));
  for (const auto& failure : rig.failed) seen.out_of_order |= failure.error.text.starts_with("OutOfOrder");
  const auto served = std::ranges::find_if(
      rig.acknowledged, [&](const auto& outcome) { return outcome.at > ends + row.delay_ms / 1000.0; });
  seen.recovery = served == rig.acknowledged.end() ? to_seconds(forever) : served->at - ends;
  seen.reordered = !std::ranges::is_sorted(rig.stored_batches());
  return seen;
}

class MeasuredProducer : public testing::TestWithParam<measured::Row> {};

TEST_P(MeasuredProducer, BehavesAsTheRealOne) {
  const measured::Row& row = GetParam();
  int reordered_runs = 0;
  int survived = 0;
  double recovery = 0;
  for (int run = 0; run < row.runs; ++run) {
    SCOPED_TRACE(run);
    const Observed seen = observe(row, run);
    reordered_runs += seen.reordered ? 1 : 0;
    survived += seen.first_failure ? 0 : 1;
    recovery += seen.recovery / row.runs;
    EXPECT_THAT(seen.attempts, row.attempts.within_a_tenth_or(1));
    EXPECT_EQ(seen.out_of_order, row.out_of_order);
    if (row.first_failure) {
      EXPECT_THAT(seen.first_failure.value_or(-1), row.first_failure->within_a_tenth_or(0.02));
      EXPECT_THAT(seen.error, HasSubstr(row.error));
      // Give or take one full batch; more where sends race replies.
      EXPECT_THAT(seen.failed_records,
                  row.failed_records.within_a_tenth_or(row.races() ? 0.4 * row.failed_records.most : 16));
    } else if (seen.first_failure) {
      EXPECT_TRUE(row.races()) << seen.error;
      EXPECT_GT(*seen.first_failure, row.lasts.least);
    }
  }
  EXPECT_EQ(survived > 0, !row.first_failure);
  EXPECT_EQ(reordered_runs > 0, row.reordered_runs > 0);
  // A single run's recovery depends on where in a back-off the fault ends.
  EXPECT_THAT(recovery, row.recovery.within_a_tenth_or(0.25));
}

INSTANTIATE_TEST_SUITE_P(Rows, MeasuredProducer, testing::ValuesIn(measured::rows()), measured::name_of_row);

}  // namespace
}  // namespace mirrorlab::clients
