#include "settings/clients/families.hpp"

#include <fmt/core.h>

namespace mirrorlab::settings {

Acks parse_acks(std::string_view word) {
  if (word == "0") return Acks::none;
  return word == "1" ? Acks::leader : Acks::all;
}

Compression parse_compression(std::string_view word) {
  if (word == "gzip") return Compression::gzip;
  if (word == "snappy") return Compression::snappy;
  if (word == "lz4") return Compression::lz4;
  return word == "zstd" ? Compression::zstd : Compression::none;
}

OffsetReset parse_offset_reset(std::string_view word) {
  if (word == "earliest" || word == "smallest" || word == "beginning") return OffsetReset::earliest;
  return word == "none" || word == "error" ? OffsetReset::none : OffsetReset::latest;
}

void read_retry_backoff(const Values& values, const Key& backoff, const Key& cap, ConnectionConfig& connection) {
  connection.retry_backoff = values.millis(backoff);
  connection.retry_backoff_max = values.millis(values.has(cap) ? cap : backoff);
  if (connection.retry_backoff <= connection.retry_backoff_max) return;
  values.warn(Flaw::capped_backoff, {backoff, cap},
              fmt::format("{} is capped by {}, so every wait is {} ms", values.describe(backoff), values.describe(cap),
                          values.number(cap)),
              fmt::format("set {} to {} or more", values.spelling(cap), values.number(backoff)));
}

std::vector<Conflict> idempotence_conflicts(const Values& values, const Key& acks, const Key& retries,
                                            const Key& max_in_flight) {
  std::vector<Conflict> conflicts;
  if (values.is_set(acks) && parse_acks(values.text(acks)) != Acks::all) conflicts.push_back({&acks, "all"});
  if (values.is_set(retries) && values.number(retries) == 0) conflicts.push_back({&retries, "1 or more"});
  if (values.is_set(max_in_flight) && values.number(max_in_flight) > most_idempotent_in_flight) {
    conflicts.push_back({&max_in_flight, "5 or less"});
  }
  return conflicts;
}

void refuse_conflict(const Values& values, const Key& idempotence, const Conflict& conflict) {
  const auto reason = values.flag(idempotence) ? values.describe(idempotence) : "transactional.id";
  values.refuse(
      Flaw::idempotence_conflict, {*conflict.key, idempotence},
      fmt::format("the producer does not start: {} cannot go with {}", values.describe(*conflict.key), reason),
      fmt::format("set {} to {}, or {} to false", values.spelling(*conflict.key), conflict.needed,
                  values.spelling(idempotence)));
}

void warn_idempotence_off(const Values& values, const Key& idempotence, const Conflict& conflict) {
  values.warn(
      Flaw::idempotence_off, {*conflict.key, idempotence},
      fmt::format("{} silently turns idempotence off", values.describe(*conflict.key)),
      fmt::format("set {} to {}, or say enable.idempotence=false", values.spelling(*conflict.key), conflict.needed));
}

void check_group_timers(const Values& values, const Key& heartbeat_interval, const Key& session_timeout) {
  if (values.number(heartbeat_interval) < values.number(session_timeout)) return;
  values.refuse(Flaw::timer_order, {heartbeat_interval, session_timeout},
                fmt::format("a group member does not start unless {} is below {}", values.describe(heartbeat_interval),
                            values.describe(session_timeout)),
                "make the timeout at least three heartbeats long");
}

}  // namespace mirrorlab::settings
