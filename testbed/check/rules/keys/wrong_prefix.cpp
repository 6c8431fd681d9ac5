#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule wrong_prefix{
    .code = "KEY002",
    .summary = "the setting does not reach its client",
    .why =
        "Each task of a mirror has a consumer, a data producer and an offset-sync producer, inside a worker, and each "
        "takes its settings from other prefixes. `A->B.producer.X` reaches only the offset-sync producer: the data "
        "producer needs `A->B.producer.override.X`. The consumer takes `A->B.consumer.X`, with no `override`. A "
        "worker's keys, such as `offset.flush.timeout.ms`, need the target's alias. `source.cluster.X` and "
        "`target.cluster.X` pass on addresses and security settings alone. Cloudera's SRM has more prefixes: give "
        "`--dialect srm`.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::wrong_prefix, findings); }};

}  // namespace mirrorlab::check
