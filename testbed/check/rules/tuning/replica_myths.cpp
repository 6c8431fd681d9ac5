#include <array>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

struct Myth {
  const char* key;
  const char* preset;
  const char* truth;
};

constexpr const char* only_memory =
    "only says how many finished requests are kept before a sweep, and changes no request's latency";

constexpr std::array myths{
    Myth{"fetch.purgatory.purge.interval.requests", "1000", only_memory},
    Myth{"producer.purgatory.purge.interval.requests", "1000", only_memory},
    Myth{"replica.high.watermark.checkpoint.interval.ms", "5000",
         "changes nothing about what is lost in a crash; the default is 5000, not the 500 of some guides"},
    Myth{"replica.socket.timeout.ms", "30000",
         "bounds only the opening of a connection; a follower waits for a reply for the broker's request.timeout.ms"},
};

}  // namespace

extern const Rule replica_myths{
    .code = "TUN005",
    .summary = "the setting does not do what the guides say",
    .why =
        "Guides to replica tuning present these keys as levers on latency or safety. The purge intervals only bound a "
        "little memory, the checkpoint of the high watermark plays no part in durability, `replica.socket.timeout.ms` "
        "covers only the opening of a connection, and `replica.fetch.max.bytes` need not cover `message.max.bytes`.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        for (const auto& [key, preset, truth] : myths) {
          const auto setting = broker[key];
          if (!setting.is_set() || !setting.known || setting.is(preset)) continue;
          findings.note(setting, setting.text() + " " + truth, "remove it");
        }
        const auto message = broker["message.max.bytes"];
        const auto fetch = broker["replica.fetch.max.bytes"];
        if (message.number() > 2 * fetch.number()) {
          findings.note(broker.place(),
                        fetch.text() + " does not block the batches that " + message.text() +
                            " allows, as guides claim, but a follower then gets only one of them in each fetch",
                        "set " + broker.line(fetch.name, message.number()) + " if such batches are common");
        }
      }
    }};

}  // namespace mirrorlab::check
