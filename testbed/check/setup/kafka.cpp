#include "testbed/check/setup/kafka.hpp"

#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {

KafkaSetup read_kafka(FileSetup& files, const Options& options) {
  using enum settings::FileKind;
  Reading reading{files, parse_options(options)};
  reading.setup.is_version_stated = options.kafka || options.client;
  files.read_each(mirror, [&](const File& file) { read_dedicated(reading, file); });
  read_connect(reading);
  find_loops(reading);
  files.read_each(producer, [&](const File& file) { read_client(reading, file); });
  files.read_each(consumer, [&](const File& file) { read_client(reading, file); });
  files.read_each(broker, [&](const File& file) { read_broker(reading, file); });
  return std::move(reading.setup);
}

}  // namespace mirrorlab::check
