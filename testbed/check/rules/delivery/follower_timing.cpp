#include <algorithm>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule follower_timing{
    .code = "DUR014",
    .summary = "followers drop out of sync too easily",
    .why =
        "A follower leaves the ISR if it has not caught up for `replica.lag.time.max.ms`. A fetch wait close to that "
        "leaves no room for a slow round trip or a pause. Older guides list 10000, the default through Kafka 2.4; it "
        "has been 30000 since.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        const auto wait = broker["replica.fetch.wait.max.ms"];
        const auto lag = broker["replica.lag.time.max.ms"];
        if (wait.number() > lag.number() / 2 && wait.number() <= lag.number()) {
          findings.warn(broker.place({wait.name, lag.name}),
                        wait.text() + " is more than half of " + lag.text() + ", so one slow fetch shrinks the ISR",
                        "set " + (wait.is_set() ? broker.line(wait.name, std::min(500.0, lag.number() / 10))
                                                : broker.line(lag.name, 30'000)));
        } else if (lag.number() <= 10'000 && broker.version >= Version{2, 5} && !setup.kafka.has_fault_at(lag)) {
          findings.note(lag,
                        lag.text() +
                            " drops a slow follower at least three times as soon as the default, which has been 30000 "
                            "since Kafka 2.5",
                        "remove the line, unless it is meant to shorten the stall of acks=all writes");
        }
      }
    }};

}  // namespace mirrorlab::check
