#pragma once

#include "settings/catalogue/key.hpp"

namespace mirrorlab::settings {

// What the Java producer and consumer share.
struct JavaClientKeys : Catalogue {
  explicit JavaClientKeys(std::string_view owner);

  const Key& retry_backoff = add({.name = "retry.backoff.ms",
                                  .type = Type::int64,
                                  .defaults = {{"100"}},
                                  .meaning = "The wait before a retry, and between metadata requests."});
  const Key& retry_backoff_max = add({.name = "retry.backoff.max.ms",
                                      .type = Type::int64,
                                      .defaults = {{"1000"}},
                                      .life = {.since = {3, 7}},
                                      .meaning = "The cap on that wait, which doubles with each failure."});
  const Key& reconnect_backoff = add({.name = "reconnect.backoff.ms",
                                      .type = Type::int64,
                                      .defaults = {{"50"}},
                                      .meaning = "The wait before connecting again."});
  const Key& reconnect_backoff_max =
      add({.name = "reconnect.backoff.max.ms",
           .type = Type::int64,
           .defaults = {{"1000"}},
           .meaning = "The cap on that wait. If only the wait is set, it is also the cap."});
  const Key& setup_timeout = add({.name = "socket.connection.setup.timeout.ms",
                                  .type = Type::int64,
                                  .defaults = {{"10000"}},
                                  .life = {.since = {2, 7}},
                                  .zero = Zero::refused,
                                  .meaning = "How long a connection may take to open."});
  const Key& setup_timeout_max = add({.name = "socket.connection.setup.timeout.max.ms",
                                      .type = Type::int64,
                                      .defaults = {{"127000"}, {"30000", {2, 8}}},
                                      .life = {.since = {2, 7}},
                                      .zero = Zero::refused,
                                      .meaning = "The cap on that time, which doubles with each failure."});
  const Key& max_idle = add({.name = "connections.max.idle.ms",
                             .type = Type::int64,
                             .range = {-2147483648},
                             .defaults = {{"540000"}},
                             .meaning = "An idle connection is closed after this; -1 is never."});
  const Key& metadata_max_age = add({.name = "metadata.max.age.ms",
                                     .type = Type::int64,
                                     .defaults = {{"300000"}},
                                     .meaning = "The period of routine metadata refreshes."});
  const Key& send_buffer = add({.name = "send.buffer.bytes",
                                .range = {-1},
                                .defaults = {{"131072"}},
                                .meaning = "The socket's send buffer; -1 leaves it to the kernel."});
};

struct JavaProducerKeys : JavaClientKeys {
  JavaProducerKeys();

  const Key& acks = add({.name = "acks",
                         .type = Type::choice,
                         .choices = "all, -1, 0, 1",
                         .defaults = {{"1"}, {"all", {3, 0}}},
                         .meaning = "Which replicas must hold a batch before it is confirmed."});
  const Key& idempotence = add({.name = "enable.idempotence",
                                .type = Type::boolean,
                                .defaults = {{"false"}, {"true", {3, 0}}},
                                .meaning = "Lets the broker drop resent batches and keep their order."});
  const Key& retries = add({.name = "retries",
                            .defaults = {{"0"}, {"2147483647", {2, 1}}},
                            .meaning = "How often a failed batch is sent again."});
  const Key& delivery_timeout = add({.name = "delivery.timeout.ms",
                                     .defaults = {{"120000"}},
                                     .life = {.since = {2, 1}},
                                     .meaning = "A batch fails this long after it was begun."});
  const Key& request_timeout = add({.name = "request.timeout.ms",
                                    .defaults = {{"30000"}},
                                    .zero = Zero::refused,
                                    .meaning = "How long the client waits for a reply, and the broker for replicas."});
  const Key& linger = add({.name = "linger.ms",
                           .type = Type::int64,
                           .defaults = {{"0"}, {"5", {4, 0}}},
                           .meaning = "How long a part-filled batch stays open."});
  const Key& batch_size =
      add({.name = "batch.size", .defaults = {{"16384"}}, .meaning = "The size of a batch, after compression."});
  const Key& max_request_size = add({.name = "max.request.size",
                                     .defaults = {{"1048576"}},
                                     .meaning = "The limit on a request, and on one uncompressed record."});
  const Key& buffer_memory = add({.name = "buffer.memory",
                                  .type = Type::int64,
                                  .defaults = {{"33554432"}},
                                  .meaning = "Memory for batches that are not yet confirmed."});
  const Key& max_block = add({.name = "max.block.ms",
                              .type = Type::int64,
                              .defaults = {{"60000"}},
                              .meaning = "How long a send waits for memory or metadata."});
  const Key& max_in_flight = add({.name = "max.in.flight.requests.per.connection",
                                  .range = {1},
                                  .defaults = {{"5"}},
                                  .meaning = "Requests open at once on a connection."});
  const Key& compression = add({.name = "compression.type",
                                .type = Type::choice,
                                .choices = "none, gzip, snappy, lz4, zstd",
                                .defaults = {{"none"}},
                                .meaning = "The codec; zstd needs 2.1."});
  const Key& receive_buffer = add({.name = "receive.buffer.bytes",
                                   .range = {-1},
                                   .defaults = {{"32768"}},
                                   .meaning = "The socket's receive buffer; -1 leaves it to the kernel."});
  const Key& transactional_id =
      add({.name = "transactional.id",
           .type = Type::opaque,
           .role = Role::unmodelled,
           .meaning = "the producer runs idempotent, without the pauses and aborts of transactions"});
};

struct JavaConsumerKeys : JavaClientKeys {
  JavaConsumerKeys();

  const Key& fetch_min_bytes = add({.name = "fetch.min.bytes",
                                    .defaults = {{"1"}},
                                    .zero = Zero::raised,
                                    .meaning = "The broker holds a fetch until it has this much."});
  const Key& fetch_max_wait = add({.name = "fetch.max.wait.ms",
                                   .defaults = {{"500"}},
                                   .zero = Zero::raised,
                                   .meaning = "The longest that it holds one."});
  const Key& fetch_max_bytes =
      add({.name = "fetch.max.bytes", .defaults = {{"52428800"}}, .meaning = "The soft limit on a fetch response."});
  const Key& partition_fetch_bytes = add({.name = "max.partition.fetch.bytes",
                                          .defaults = {{"1048576"}},
                                          .meaning = "The soft limit on one partition's share of it."});
  const Key& max_poll_records = add(
      {.name = "max.poll.records", .range = {1}, .defaults = {{"500"}}, .meaning = "Records handed over by one poll."});
  const Key& offset_reset = add({.name = "auto.offset.reset",
                                 .type = Type::choice,
                                 .choices = "earliest, latest, none",
                                 .defaults = {{"latest"}},
                                 .meaning = "Where to read when there is no valid offset."});
  const Key& request_timeout = add({.name = "request.timeout.ms",
                                    .defaults = {{"305000"}, {"30000", {2, 0}}},
                                    .zero = Zero::refused,
                                    .meaning = "How long the client waits for a reply."});
  const Key& receive_buffer = add({.name = "receive.buffer.bytes",
                                   .range = {-1},
                                   .defaults = {{"65536"}},
                                   .meaning = "The socket's receive buffer; -1 leaves it to the kernel."});
  const Key& session_timeout = add({.name = "session.timeout.ms",
                                    .defaults = {{"10000"}, {"45000", {3, 0}}},
                                    .role = Role::irrelevant,
                                    .meaning = "Only checked: in a group, it must exceed the heartbeat interval."});
  const Key& heartbeat_interval = add(
      {.name = "heartbeat.interval.ms", .defaults = {{"3000"}}, .role = Role::irrelevant, .meaning = "Only checked."});
};

const JavaProducerKeys& java_producer_keys();
const JavaConsumerKeys& java_consumer_keys();
const Catalogue& java_admin_keys();

// The address and security keys that MirrorMaker 2 hands from a cluster to each of its clients.
const Catalogue& security_keys();

}  // namespace mirrorlab::settings
