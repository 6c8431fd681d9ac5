#include "replicator/live/sink.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replicator/live/clock.hpp"

namespace mirrorlab::live {
namespace {

Bytes queue_limit(const Properties& producer) {
  const auto found = producer.find("queue.buffering.max.kbytes");
  return found == producer.end() ? GiB : parse_integer(found->second).value_or(0) * KiB;
}

std::string describe(rd_kafka_resp_err_t error, const rd_kafka_topic_t* topic, int partition) {
  return fmt::format("{} (to {}-{})", rd_kafka_err2str(error), rd_kafka_topic_name(topic), partition);
}

}  // namespace

Bytes size_of(const Record& record) {
  std::size_t size = record.key.size() + record.value.size();
  if (record.headers != nullptr) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t length = 0;
    for (std::size_t index = 0;
         rd_kafka_header_get_all(record.headers, index, &name, &value, &length) == RD_KAFKA_RESP_ERR_NO_ERROR;
         ++index) {
      size += std::string_view(name).size() + length;
    }
  }
  return static_cast<Bytes>(size);
}

Sink::Sink(const DriverConfig& config, const std::vector<Destination>& destinations, const Listener& listener,
           const Wake& wake)
    : wait_for_room_(config.wait_for_room), uncounted_limit_(queue_limit(config.producer)) {
  std::map<std::string, Route> by_topic;
  for (const Destination& destination : destinations) {
    if (!by_topic.contains(destination.topic)) {
      if (producers_.empty() || config.producer_a_topic) {
        producers_.emplace_back(RD_KAFKA_PRODUCER, config.producer, "producer", listener, wake);
      }
      topics_.push_back(producers_.back().topic(destination.topic));
      by_topic[destination.topic] = {producers_.back().get(), topics_.back().get(), 0};
    }
    routes_.push_back(by_topic[destination.topic]);
    routes_.back().partition = destination.partition;
  }
  const Instant deadline = now() + Client::leaders_patience;
  for (const Client& producer : producers_) producer.find_leaders(deadline);
}

core::event::Queued Sink::send(std::span<const Record> records) {
  core::event::Queued queued;
  tickets_.begin_span();
  for (const Record& record : records) {
    const Bytes bytes = size_of(record);
    Ticket* ticket = tickets_.issue(record.source, record.offset, bytes);
    auto error = produce(record, ticket);
    if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL && wait_for_room_) {
      if (tickets_.open() > 1) {
        tickets_.withdraw(ticket);
        break;
      }
      error = RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;  // For an empty queue, so waiting would never end.
    }
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      check_health();
      const Route& route = routes_[record.destination];
      ticket->error = describe(error, route.topic, route.partition);
      tickets_.answer(ticket);
    }
    queued = {record.offset, queued.count + 1, queued.bytes + bytes};
  }
  return queued;
}

rd_kafka_resp_err_t Sink::produce(const Record& record, Ticket* ticket) {
  if (uncounted_ >= uncounted_limit_ * std::ssize(producers_)) return RD_KAFKA_RESP_ERR__QUEUE_FULL;
  const Route& route = routes_.at(record.destination);
  rd_kafka_headers_t* headers = record.headers == nullptr ? nullptr : rd_kafka_headers_copy(record.headers);
  const auto error = rd_kafka_producev(
      route.producer, RD_KAFKA_V_RKT(route.topic), RD_KAFKA_V_PARTITION(route.partition),
      RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_KEY(record.key.data(), record.key.size()),
      RD_KAFKA_V_VALUE(const_cast<char*>(record.value.data()), record.value.size()),
      RD_KAFKA_V_TIMESTAMP(record.timestamp), RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_OPAQUE(ticket), RD_KAFKA_V_END);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    uncounted_ += ticket->bytes - std::ssize(record.value);
  } else if (headers != nullptr) {
    rd_kafka_headers_destroy(headers);
  }
  return error;
}

std::vector<Outcome> Sink::take_outcomes() {
  for (const Client& producer : producers_) {
    while (const EventHandle report{rd_kafka_queue_poll(producer.queue(), 0)}) {
      if (rd_kafka_event_type(report.get()) == RD_KAFKA_EVENT_DR) read_report(report.get());
    }
  }
  auto outcomes = tickets_.take_outcomes();
  if (std::ranges::any_of(outcomes, [](const Outcome& outcome) { return !outcome.error.empty(); })) check_health();
  return outcomes;
}

void Sink::read_report(rd_kafka_event_t* report) {
  ++batches_answered_;
  while (const rd_kafka_message_t* message = rd_kafka_event_message_next(report)) {
    auto* ticket = static_cast<Ticket*>(message->_private);
    uncounted_ -= ticket->bytes - static_cast<Bytes>(message->len);
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR)
      ticket->error = describe(message->err, message->rkt, message->partition);
    tickets_.answer(ticket);
  }
}

void Sink::check_health() const {
  for (const Client& producer : producers_) {
    std::array<char, 512> reason{};
    if (rd_kafka_fatal_error(producer.get(), reason.data(), reason.size()) == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    throw RunError(fmt::format("the producer cannot go on: {}", reason.data()));
  }
}

void Sink::hurry() {
  for (const Client& producer : producers_) rd_kafka_flush(producer.get(), 10);
}

// librdkafka keeps no such count. But each request carries one batch, which ends in one report unless it is retried,
// and there are never more requests in flight than records unanswered.
Count Sink::batches_retried() const {
  Count requests = 0;
  for (const Client& producer : producers_) requests += producer.produce_requests();
  return std::max<Count>(requests - batches_answered_ - tickets_.open(), 0);
}

}  // namespace mirrorlab::live
