#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule foreign_key{
    .code = "KEY003",
    .summary = "the key belongs to another program",
    .why =
        "The key is real, but of another client, the broker, a topic or the other client library. Java's programs "
        "ignore it, and librdkafka refuses a Java key.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::foreign_key, findings); }};

}  // namespace mirrorlab::check
