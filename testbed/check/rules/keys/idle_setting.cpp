#include <fmt/core.h>

#include "base/text.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

void check_login(const Program& client, Findings& findings) {
  const auto protocol = client["security.protocol"];
  const auto login = client["sasl.jaas.config"];
  if (!login.is_set() || !protocol.known || lowercase(protocol.value).starts_with("sasl") || !client.has_address)
    return;
  findings.note(login, login.key + " is not used, since security.protocol names no SASL",
                "set " + client.line("security.protocol", "SASL_SSL"));
}

}  // namespace

extern const Rule idle_setting{
    .code = "KEY007",
    .summary = "another setting leaves this one with no effect",
    .why =
        "The key reaches its program, which has no use for it as things stand: a back-off with no retries, a login "
        "with no SASL, group offsets with no checkpoints to take them from.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::idle_setting, findings);
      for (const auto& producer : setup.kafka.producers) {
        if (producer["acks"].is("0") && producer["retries"].is_set() && producer["retries"].number() > 0) {
          findings.warn(producer["retries"],
                        fmt::format("{} does little: with {}, no broker's error is ever seen",
                                    producer["retries"].text(), producer["acks"].text()),
                        "set " + producer.line("acks", "all"));
        }
      }
      for (const auto& connector : setup.kafka.connectors) {
        const auto sync = connector["sync.group.offsets.enabled"];
        if (sync.is("true") && connector["emit.checkpoints.enabled"].is("false")) {
          findings.warn(
              sync,
              fmt::format("{} has no effect: the checkpoint task writes group offsets, and {} keeps it from running",
                          sync.text(), connector["emit.checkpoints.enabled"].text()),
              "set " + connector.line("emit.checkpoints.enabled", "true"));
        }
      }
      for (const auto& cluster : setup.kafka.clusters) check_login(cluster, findings);
      for (const auto& consumer : setup.kafka.consumers) check_login(consumer, findings);
      for (const auto& producer : setup.kafka.producers) check_login(producer, findings);
    }};

}  // namespace mirrorlab::check
