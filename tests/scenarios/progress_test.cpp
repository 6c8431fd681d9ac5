// Settings that could keep simulated time from advancing.
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

// Each wait and cost is as short as a scenario may make it, and faults provoke the retries.
Overrides instant(const std::string& pipeline, const std::string& target, const std::string& client) {
  Overrides overrides{"duration=3s",
                      "drain=30s",
                      "costs.preset=none",
                      "sites.east={rtt: 1 us}",
                      pipeline + ".client=" + client,
                      pipeline + ".restart_after=0s",
                      target + ".config.replica.fetch.backoff.ms=0",
                      target + ".config.replica.fetch.wait.max.ms=0",
                      fault("broker_crash", target + "/1", 1, 2),
                      fault("broker_freeze", target + "/2", 2, 3)};
  for (const char* key : {"retry.backoff.ms", "reconnect.backoff.ms", "reconnect.backoff.max.ms", "linger.ms"})
    overrides.push_back(fmt::format("{}.producer.{}=0", pipeline, key));
  return overrides;
}

const Overrides instant_mirror =
    instant("dr", "backup", "java-3.9") + Overrides{"sites.west={rtt: 1 us}",
                                                    "wan.rtt=1us",
                                                    "dr.consumer.fetch.max.wait.ms=0",
                                                    "dr.consumer.retry.backoff.ms=0",
                                                    "dr.consumer.reconnect.backoff.ms=0",
                                                    "dr.worker.offset.flush.interval.ms=1",
                                                    fault("broker_stop", "primary/1", 1, 2)};

TEST(Progress, GoesOnWhenAMirrorNeverWaits) { EXPECT_EQ(number(mirror(instant_mirror), "dr.delivered"), 300); }

TEST(Progress, GoesOnWhenASubscriptionNeverWaits) {
  EXPECT_EQ(number(writer(instant("app", "store", "java-3.9")), "app.delivered"), 300);
}

TEST(Progress, GoesOnWhenEachRestartFailsAtOnce) {
  const Result result =
      writer({"duration=2s", "drain=0s", "costs.preset=none", "sites.east={rtt: 1 us}", "app.restart_after=0s",
              "faults.poison={kind: large_record, where: traffic, at: 1 s, size: 5 MB}"});
  EXPECT_THAT(number(result, "app.failures"), between(900, 1002));
}

}  // namespace
}  // namespace mirrorlab::runs
