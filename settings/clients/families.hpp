#pragma once

#include "settings/client_config.hpp"
#include "settings/values.hpp"

// Each client family's reading of its own keys, and the rules that they share.
namespace mirrorlab::settings {

// Stands for a limit on records that the client does not have.
inline constexpr Count unlimited_records = 2'147'483'647;

ProducerConfig java_producer(const Client& client, const Assignments& assignments, Remarks remarks);
ConsumerConfig java_consumer(const Client& client, const Assignments& assignments, Remarks remarks);
ProducerConfig librdkafka_producer(const Client& client, const Assignments& assignments, Remarks remarks);
ConsumerConfig librdkafka_consumer(const Client& client, const Assignments& assignments, Remarks remarks);

Acks parse_acks(std::string_view word);
Compression parse_compression(std::string_view word);
OffsetReset parse_offset_reset(std::string_view word);

// Sets both retry back-offs, and warns where the cap silently shortens the wait.
void read_retry_backoff(const Values& values, const Key& backoff, const Key& cap, ConnectionConfig& connection);

// A setting that idempotence cannot go with.
struct Conflict {
  const Key* key;
  std::string_view needed;
};

inline constexpr int most_idempotent_in_flight = 5;

// Among the keys that are set; idempotence changes the defaults of the others.
std::vector<Conflict> idempotence_conflicts(const Values& values, const Key& acks, const Key& retries,
                                            const Key& max_in_flight);
void refuse_conflict(const Values& values, const Key& idempotence, const Conflict& conflict);
void warn_idempotence_off(const Values& values, const Key& idempotence, const Conflict& conflict);

// Java's group members refuse to start with a heartbeat that is no shorter than their session.
void check_group_timers(const Values& values, const Key& heartbeat_interval, const Key& session_timeout);

}  // namespace mirrorlab::settings
