#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {

extern const Rule rare_refresh{
    .code = "TUN007",
    .summary = "an interval is in seconds, not milliseconds",
    .why =
        "The intervals of a mirror are in seconds, unlike most of Kafka's. A new topic or partition is not copied "
        "until the next refresh, and a group's offsets are as old as the last checkpoint.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& connector : setup.kafka.connectors) {
        for (const auto& interval : connector.settings) {
          // Topics must be found well within a usual retention. The rest can bear more.
          const double longest = interval.name == "refresh.topics.interval.seconds" ? 28'800 : 86'400;
          if (!interval.name.ends_with(".interval.seconds") || !(interval.number() > longest)) continue;
          findings.warn(
              interval,
              interval.text() + " is in seconds, so that is done only every " + duration_text(interval.number() * 1000),
              "set " + connector.line(interval.name, interval.number() / 1000) + ", if milliseconds were meant");
        }
      }
    }};

}  // namespace mirrorlab::check
