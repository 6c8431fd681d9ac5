#include "testbed/check/setup/kafka.hpp"

#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {

KafkaSetup read_kafka(FileSetup& files, const Options& /*options*/) {
  using enum settings::FileKind;
  for (const auto kind : {mirror, broker, worker, connector, consumer, producer, strimzi}) {
    files.read_each(kind,
                    [](const File& file) { throw InputError({file.name}, "Kafka's files cannot be checked yet", ""); });
  }
  return {};
}

}  // namespace mirrorlab::check
