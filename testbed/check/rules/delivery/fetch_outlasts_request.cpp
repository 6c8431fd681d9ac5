#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

void check_wait(const Program& reader, const char* key, Findings& findings) {
  const auto wait = reader[key];
  const auto timeout = reader["request.timeout.ms"];
  if (!(wait.number() >= timeout.number())) return;
  findings.warn(reader.place({key, timeout.name}),
                "with " + wait.text() + " and " + timeout.text() + ", a fetch that finds nothing always times out",
                "set " + reader.line(timeout.name, wait.number() + 30'000) + ", or shorten the wait");
}

}  // namespace

extern const Rule fetch_outlasts_request{
    .code = "DUR019",
    .summary = "a fetch waits longer than its client does",
    .why =
        "A broker holds a fetch for the whole wait when there is nothing to read. If the client gives up on a request "
        "sooner, every quiet spell ends in a timeout and a new connection.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& consumer : setup.kafka.consumers) check_wait(consumer, "fetch.max.wait.ms", findings);
      for (const auto& broker : setup.kafka.brokers) {
        if (!setup.kafka.has_fault_at(broker["replica.fetch.wait.max.ms"]))
          check_wait(broker, "replica.fetch.wait.max.ms", findings);
      }
    }};

}  // namespace mirrorlab::check
