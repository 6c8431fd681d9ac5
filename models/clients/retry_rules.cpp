#include "models/clients/retry_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {
namespace {

using kafka::Error;

std::string_view librdkafka_phrase(Error error) {
  switch (error) {
    case Error::request_timed_out: return "Broker: Request timed out";
    case Error::message_too_large: return "Broker: Message size too large";
    case Error::record_list_too_large: return "Broker: Message batch larger than configured server segment size";
    case Error::not_enough_replicas: return "Broker: Not enough in-sync replicas";
    case Error::not_enough_replicas_after_append:
      return "Broker: Message(s) written to insufficient number of in-sync replicas";
    case Error::out_of_order_sequence: return "Fatal error: Broker: Broker received an out of order sequence number";
    case Error::disconnected: return "Local: Broker transport failure";
    case Error::no_response: return "Local: Message timed out";
    default: return kafka::exception_name(error);
  }
}

}  // namespace

Retry RetryRules::after(Error error, bool was_sent) const {
  const Retry unwritten = profile_.unwritten_retries_are_free ? Retry::free : Retry::counted;
  switch (error) {
    case Error::not_leader:
    case Error::out_of_order_sequence: return unwritten;
    case Error::disconnected:
    case Error::no_response: return was_sent ? Retry::counted : unwritten;
    case Error::request_timed_out:
    case Error::not_enough_replicas:
    case Error::not_enough_replicas_after_append: return Retry::counted;
    case Error::fenced_leader_epoch: return config_.client.is_java() ? Retry::counted : Retry::never;
    default: return Retry::never;
  }
}

void RetryRules::begin_wait(OpenBatch& batch, Retry retry, Instant now, Random& random) const {
  const auto& connection = config_.connection;
  batch.retrying = true;
  batch.retries += retry == Retry::counted ? 1 : 0;
  batch.last_attempt = now;
  batch.backoff =
      profile_.retry_backoff == RetryBackoff::drawn_once
          ? librdkafka_backoff(connection.retry_backoff, connection.retry_backoff_max, batch.retries, random)
          : connection.retry_backoff;
}

Instant RetryRules::wait_ends(const OpenBatch& batch, int leader_epoch, double jitter) const {
  if (profile_.new_leader_skips_backoff && leader_epoch > batch.leader_epoch) return batch.last_attempt;
  const auto& connection = config_.connection;
  const Duration wait =
      redraws(batch) ? java_backoff(connection.retry_backoff, connection.retry_backoff_max, batch.retries - 1, jitter)
                     : batch.backoff;
  return batch.last_attempt + std::max(wait, shortest_wait);
}

Instant RetryRules::expires_queued(const OpenBatch& batch, bool full) const {
  if (profile_.expiry != Expiry::queue_age) return expires_in_flight(batch);
  const Duration timeout = config_.connection.request_timeout;
  if (batch.retrying) return batch.last_attempt + batch.backoff + timeout;
  return std::min(full ? batch.last_append : never, batch.created + config_.linger) + timeout;
}

Instant RetryRules::expires_in_flight(const OpenBatch& batch) const {
  return profile_.expiry != Expiry::queue_age ? batch.created + config_.delivery_timeout : never;
}

SendError RetryRules::refused(const OpenBatch& batch, Retry retry) const {
  const std::string name(config_.client.is_java() ? kafka::exception_name(batch.last_error)
                                                  : librdkafka_phrase(batch.last_error));
  if (retry != Retry::never)
    return {Budget::retries, fmt::format("{} after {}", name, counted(batch.retries + 1, "attempt"))};
  if (batch.last_error != Error::message_too_large && batch.last_error != Error::record_list_too_large)
    return {Budget::none, name};
  return {Budget::broker_size, fmt::format("{}: a batch of {} bytes", name, format_count(batch.size))};
}

SendError RetryRules::expired(const OpenBatch& batch, Instant now) const {
  std::string text = config_.client.is_java()
                         ? fmt::format("TimeoutException: Expiring {} record(s): {} ms has passed since batch creation",
                                       batch.count, (now - batch.created) / 1ms)
                         : "Local: Message timed out";
  return {Budget::delivery_timeout, std::move(text)};
}

SendError RetryRules::no_room(bool has_metadata) const {
  if (!config_.client.is_java()) return {Budget::buffer, "Local: Queue full"};
  return {Budget::buffer,
          has_metadata
              ? fmt::format(
                    "BufferExhaustedException: Failed to allocate memory within the configured max blocking time {} ms",
                    config_.max_block / 1ms)
              : fmt::format("TimeoutException: Topic not present in metadata after {} ms", config_.max_block / 1ms)};
}

SendError RetryRules::too_large(Bytes size) const {
  const bool by_request = size > config_.max_request_size;
  const char* key = !config_.client.is_java() ? (by_request ? "message.max.bytes" : "queue.buffering.max.kbytes")
                                              : (by_request ? "max.request.size" : "buffer.memory");
  return {by_request ? Budget::request_size : Budget::buffer,
          fmt::format("{}: The message is {} bytes when serialized which is larger than {}, the value of {}",
                      config_.client.is_java() ? "RecordTooLargeException" : "Broker: Message size too large", size,
                      by_request ? config_.max_request_size : config_.buffer_memory, key)};
}

}  // namespace mirrorlab::clients
