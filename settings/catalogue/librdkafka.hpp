#pragma once

#include "settings/catalogue/key.hpp"

namespace mirrorlab::settings {

// What librdkafka's producer and consumer share.
struct LibrdkafkaKeys : Catalogue {
  explicit LibrdkafkaKeys(std::string_view owner);

  const Key& socket_timeout = add({.name = "socket.timeout.ms",
                                   .range = {10, 300'000},
                                   .defaults = {{"60000"}},
                                   .meaning = "How long the client waits for a reply."});
  const Key& max_in_flight = add({.name = "max.in.flight.requests.per.connection",
                                  .alias = "max.in.flight",
                                  .range = {1, 1'000'000},
                                  .defaults = {{"1000000"}},
                                  .meaning = "Requests open at once on a connection; 5 with idempotence."});
  const Key& message_max_bytes = add({.name = "message.max.bytes",
                                      .range = {1000, 1'000'000'000},
                                      .defaults = {{"1000000"}},
                                      .meaning = "The limit on a record and on a batch, uncompressed."});
  const Key& retry_backoff = add({.name = "retry.backoff.ms",
                                  .range = {1, 300'000},
                                  .defaults = {{"100"}},
                                  .meaning = "The wait before a retry."});
  const Key& retry_backoff_max = add({.name = "retry.backoff.max.ms",
                                      .range = {1, 300'000},
                                      .defaults = {{"1000"}},
                                      .life = {.since = {2, 3}},
                                      .meaning = "The cap on that wait, which doubles with each counted retry."});
  const Key& reconnect_backoff = add({.name = "reconnect.backoff.ms",
                                      .range = {0, 3'600'000},
                                      .defaults = {{"100"}},
                                      .meaning = "The wait before connecting again."});
  const Key& reconnect_backoff_max = add({.name = "reconnect.backoff.max.ms",
                                          .range = {0, 3'600'000},
                                          .defaults = {{"10000"}},
                                          .meaning = "The cap on that wait."});
  const Key& setup_timeout = add({.name = "socket.connection.setup.timeout.ms",
                                  .range = {1000},
                                  .defaults = {{"30000"}},
                                  .meaning = "How long a connection may take to open."});
  const Key& max_idle = add({.name = "connections.max.idle.ms",
                             .defaults = {{"0"}},
                             .meaning = "An idle connection is closed after this; 0 is never."});
  const Key& refresh_interval = add({.name = "topic.metadata.refresh.interval.ms",
                                     .range = {-1, 3'600'000},
                                     .defaults = {{"300000"}},
                                     .meaning = "The period of routine metadata refreshes; -1 is never."});
  const Key& leader_query_interval = add(
      {.name = "topic.metadata.refresh.fast.interval.ms",
       .range = {1, 60'000},
       .defaults = {{"250"}, {"100", {2, 3}}},
       .meaning = "The first gap between queries for a lost leader. From 2.3 it follows retry.backoff.ms unless set."});
  const Key& send_buffer = add({.name = "socket.send.buffer.bytes",
                                .range = {0, 100'000'000},
                                .defaults = {{"0"}},
                                .meaning = "The socket's send buffer; 0 leaves it to the kernel."});
  const Key& receive_buffer = add({.name = "socket.receive.buffer.bytes",
                                   .range = {0, 100'000'000},
                                   .defaults = {{"0"}},
                                   .meaning = "The socket's receive buffer; 0 leaves it to the kernel."});
  const Key& receive_max_bytes = add({.name = "receive.message.max.bytes",
                                      .range = {1000},
                                      .defaults = {{"100000000"}},
                                      .role = Role::irrelevant,
                                      .meaning = "Only checked: it must hold a whole fetch response."});
};

struct LibrdkafkaProducerKeys : LibrdkafkaKeys {
  LibrdkafkaProducerKeys();

  const Key& acks = add({.name = "request.required.acks",
                         .alias = "acks",
                         .type = Type::choice,
                         .choices = "all, -1, 0, 1",
                         .defaults = {{"-1"}},
                         .meaning = "Which replicas must hold a batch before it is confirmed."});
  const Key& idempotence = add({.name = "enable.idempotence",
                                .type = Type::boolean,
                                .defaults = {{"false"}},
                                .meaning = "Lets the broker drop resent batches and keep their order."});
  const Key& retries = add({.name = "message.send.max.retries",
                            .alias = "retries",
                            .defaults = {{"2147483647"}},
                            .meaning = "How often a failed record is sent again."});
  const Key& delivery_timeout = add({.name = "message.timeout.ms",
                                     .alias = "delivery.timeout.ms",
                                     .defaults = {{"300000"}},
                                     .meaning = "A record fails this long after it was queued; 0 is never."});
  const Key& ack_timeout = add({.name = "request.timeout.ms",
                                .range = {1, 900'000},
                                .defaults = {{"30000"}},
                                .meaning = "How long the broker waits for replicas."});
  const Key& linger = add({.name = "queue.buffering.max.ms",
                           .alias = "linger.ms",
                           .type = Type::decimal,
                           .range = {0, 900'000},
                           .defaults = {{"5"}},
                           .meaning = "How long a record waits for others to join its batch."});
  const Key& batch_size = add({.name = "batch.size",
                               .range = {1},
                               .defaults = {{"1000000"}},
                               .meaning = "The size of a batch, before compression."});
  const Key& batch_records = add({.name = "batch.num.messages",
                                  .range = {1, 1'000'000},
                                  .defaults = {{"10000"}},
                                  .meaning = "The most records in a batch."});
  const Key& buffer_kibibytes = add({.name = "queue.buffering.max.kbytes",
                                     .range = {1},
                                     .defaults = {{"1048576"}},
                                     .meaning = "The limit on unconfirmed payload, in KiB."});
  const Key& buffer_records = add({.name = "queue.buffering.max.messages",
                                   .defaults = {{"100000"}},
                                   .meaning = "The limit on unconfirmed records; 0 is none."});
  const Key& compression = add({.name = "compression.codec",
                                .alias = "compression.type",
                                .type = Type::choice,
                                .choices = "none, gzip, snappy, lz4, zstd, inherit",
                                .defaults = {{"none"}},
                                .meaning = "The codec."});
  const Key& transactional_id =
      add({.name = "transactional.id",
           .type = Type::opaque,
           .role = Role::unmodelled,
           .meaning = "the producer runs idempotent, without the pauses and aborts of transactions"});
  const Key& gapless = add({.name = "enable.gapless.guarantee",
                            .type = Type::boolean,
                            .defaults = {{"false"}},
                            .role = Role::unmodelled,
                            .meaning = "later batches are still sent after one has failed"});
  const Key& backpressure_threshold =
      add({.name = "queue.buffering.backpressure.threshold",
           .range = {1, 1'000'000},
           .defaults = {{"1"}},
           .role = Role::unmodelled,
           .meaning = "at most one built request waits for the socket, so real batches may be smaller"});
};

struct LibrdkafkaConsumerKeys : LibrdkafkaKeys {
  LibrdkafkaConsumerKeys();

  const Key& fetch_min_bytes = add({.name = "fetch.min.bytes",
                                    .range = {1, 100'000'000},
                                    .defaults = {{"1"}},
                                    .meaning = "The broker holds a fetch until it has this much."});
  const Key& fetch_max_wait = add({.name = "fetch.wait.max.ms",
                                   .range = {0, 300'000},
                                   .defaults = {{"500"}},
                                   .zero = Zero::raised,
                                   .meaning = "The longest that it holds one."});
  const Key& fetch_max_bytes =
      add({.name = "fetch.max.bytes",
           .range = {0, 2'147'483'135},
           .defaults = {{"52428800"}},
           .meaning = "The soft limit on a fetch response. Unless set, no more than the queue holds."});
  const Key& partition_fetch_bytes = add({.name = "fetch.message.max.bytes",
                                          .alias = "max.partition.fetch.bytes",
                                          .range = {1, 1'000'000'000},
                                          .defaults = {{"1048576"}},
                                          .meaning = "The soft limit on one partition's share of it."});
  const Key& offset_reset = add({.name = "auto.offset.reset",
                                 .type = Type::choice,
                                 .choices = "smallest, earliest, beginning, largest, latest, end, error",
                                 .defaults = {{"largest"}},
                                 .meaning = "Where to read when there is no valid offset."});
  const Key& queued_records = add({.name = "queued.min.messages",
                                   .range = {1, 10'000'000},
                                   .defaults = {{"100000"}},
                                   .meaning = "Fetching pauses while this many records wait."});
  const Key& queued_kibibytes = add({.name = "queued.max.messages.kbytes",
                                     .range = {1, 2'097'151},
                                     .defaults = {{"65536"}},
                                     .meaning = "Fetching pauses while this many KiB wait."});
  const Key& error_backoff = add({.name = "fetch.error.backoff.ms",
                                  .range = {0, 300'000},
                                  .defaults = {{"500"}},
                                  .zero = Zero::raised,
                                  .meaning = "The pause after a failed fetch."});
  const Key& queue_backoff = add({.name = "fetch.queue.backoff.ms",
                                  .range = {0, 300'000},
                                  .defaults = {{"1000"}},
                                  .life = {.since = {2, 2}},
                                  .zero = Zero::raised,
                                  .meaning = "The pause on a full queue."});
  const Key& session_timeout = add({.name = "session.timeout.ms",
                                    .range = {1, 3'600'000},
                                    .defaults = {{"45000"}},
                                    .role = Role::irrelevant,
                                    .meaning = "Only checked: it may not exceed the poll interval."});
  const Key& max_poll_interval = add({.name = "max.poll.interval.ms",
                                      .range = {1, 86'400'000},
                                      .defaults = {{"300000"}},
                                      .role = Role::irrelevant,
                                      .meaning = "Only checked."});
};

const LibrdkafkaProducerKeys& librdkafka_producer_keys();
const LibrdkafkaConsumerKeys& librdkafka_consumer_keys();

}  // namespace mirrorlab::settings
