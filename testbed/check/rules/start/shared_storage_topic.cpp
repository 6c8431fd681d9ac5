#include <array>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule shared_storage_topic{
    .code = "STA016",
    .summary = "the worker keeps two kinds of state in one topic",
    .why =
        "A distributed worker keeps its offsets, configs and statuses in three topics, and reads every record of each "
        "as that kind. The configs' topic must also have just one partition.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& worker : setup.kafka.workers) {
        const std::array topics{worker["offset.storage.topic"], worker["config.storage.topic"],
                                worker["status.storage.topic"]};
        for (const auto& topic : topics) {
          for (const auto& earlier : topics) {
            if (&earlier == &topic || !topic.is_set() || !topic.known || topic.value.empty()) break;
            if (earlier.value != topic.value) continue;
            findings.error(topic, topic.key + " names the same topic as " + earlier.key,
                           "give each of the three a topic of its own");
            break;
          }
        }
      }
    }};

}  // namespace mirrorlab::check
