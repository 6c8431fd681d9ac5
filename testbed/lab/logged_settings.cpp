#include "testbed/lab/logged_settings.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

using Expected = std::vector<std::pair<std::string, Value>>;

Value millis(Duration duration) { return Count{duration / 1ms}; }
Value word(auto choice, const std::vector<std::string>& words) { return words[static_cast<std::size_t>(choice)]; }

Expected expected_of(const settings::ConnectionConfig& connection, Expected own) {
  own.insert(own.end(), {{"request.timeout.ms", millis(connection.request_timeout)},
                         {"retry.backoff.ms", millis(connection.retry_backoff)},
                         {"send.buffer.bytes", connection.send_buffer.value_or(-1)},
                         {"receive.buffer.bytes", connection.receive_buffer.value_or(-1)}});
  return own;
}

Expected expected_of(const settings::ProducerConfig& producer) {
  return expected_of(producer.connection,
                     {{"acks", producer.acks == settings::Acks::all ? Count{-1} : static_cast<Count>(producer.acks)},
                      {"enable.idempotence", producer.idempotent ? "true" : "false"},
                      {"max.in.flight.requests.per.connection", Count{producer.connection.max_in_flight}},
                      {"retries", producer.retries},
                      {"delivery.timeout.ms", millis(producer.delivery_timeout)},
                      {"max.block.ms", millis(producer.max_block)},
                      {"linger.ms", millis(producer.linger)},
                      {"batch.size", producer.batch_size},
                      {"max.request.size", producer.max_request_size},
                      {"buffer.memory", producer.buffer_memory},
                      {"compression.type", word(producer.compression, {"none", "gzip", "snappy", "lz4", "zstd"})}});
}

Expected expected_of(const settings::ConsumerConfig& consumer) {
  return expected_of(consumer.connection,
                     {{"fetch.min.bytes", consumer.fetch_min_bytes},
                      {"fetch.max.bytes", consumer.fetch_max_bytes},
                      {"max.partition.fetch.bytes", consumer.partition_fetch_bytes},
                      {"fetch.max.wait.ms", millis(consumer.fetch_max_wait)},
                      {"max.poll.records", consumer.max_poll_records},
                      {"auto.offset.reset", word(consumer.offset_reset, {"earliest", "latest", "none"})}});
}

// Mirrorlab holds any longer time as `forever`.
Value value_of(const std::string& key, const std::string& text) {
  const auto number = parse_integer(text);
  if (!number) return text;
  return key.ends_with(".ms") ? millis(from_millis(*number)) : Value(*number);
}

std::string text_of(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? *text : std::to_string(std::get<Count>(value));
}

}  // namespace

void add_logged_settings(Result& result, const Workers& workers) {
  Table table{workers.spec().name + ".settings"};
  const auto add = [&](const std::string& client, const Expected& expected, const WorkerLog::Settings& logged) {
    for (const auto& [key, read] : expected) {
      const auto line = logged.find(key);
      if (line == logged.end()) continue;
      const Value real = value_of(key, line->second);
      table.rows.push_back({{"client", client}, {"key", key}, {"logged", line->second}, {"as_read", real == read}});
      if (real == read) continue;
      result.warnings.push_back(fmt::format("the real {} of '{}' logged {}={}, where Mirrorlab reads the config as {}",
                                            client, workers.spec().name, key, line->second, text_of(read)));
    }
  };
  if (const auto* mirror = std::get_if<MirrorSpec>(&workers.spec().spec)) {
    add("consumer", expected_of(mirror->config.consumer), workers.logged_consumer());
    add("producer", expected_of(mirror->config.producer), workers.logged_producer());
  } else {
    add("producer", expected_of(std::get<CdcSpec>(workers.spec().spec).producer), workers.logged_producer());
  }
  if (!table.rows.empty()) result.tables.push_back(std::move(table));
}

}  // namespace mirrorlab::lab
