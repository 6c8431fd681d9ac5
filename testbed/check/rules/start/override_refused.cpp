#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule override_refused{.code = "STA009",
                                   .summary = "the worker refuses client overrides",
                                   .why =
                                       "A Connect worker rejects a connector with `producer.override.` keys unless its "
                                       "`connector.client.config.override.policy` allows them. The default is `None` "
                                       "through Kafka 2.8, and `All` from 3.0.",
                                   .check = [](const Setup& setup, Findings& findings) {
                                     setup.kafka.relay(settings::Flaw::override_refused, findings);
                                   }};

}  // namespace mirrorlab::check
