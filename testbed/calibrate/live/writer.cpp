#include "testbed/calibrate/live/writer.hpp"

#include <fmt/core.h>

#include <array>

#include "base/random.hpp"
#include "testbed/calibrate/measurement.hpp"

namespace mirrorlab::calibrate {
namespace {

constexpr std::size_t text_size = 8 * MiB;  // More than any batch, so no codec sees a record twice.
constexpr Duration tick = 2ms;

std::string some_orders() {
  constexpr std::array states{"created", "paid", "packed", "shipped", "delivered", "returned"};
  Random random(1, "orders");
  std::string text;
  for (Count order = 70'000'000; text.size() < text_size; ++order) {
    const auto draw = random.next();
    text += fmt::format(
        R"({{"order":{},"customer":"c-{}","state":"{}","amount":{}.{:02},"currency":"EUR","trace":"{:012x}"}})", order,
        draw % 99'991, states[draw % states.size()], draw % 499, draw % 97, draw >> 16U);
  }
  return text;
}

// Only failures are reported.
bool is_flushed(const lab::Client& client) {
  const lab::Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> events(rd_kafka_queue_get_main(client.get()));
  while (const lab::Owned<rd_kafka_event_t, rd_kafka_event_destroy> event{rd_kafka_queue_poll(events.get(), 0)}) {
    const rd_kafka_message_t* record = rd_kafka_event_message_next(event.get());
    if (record != nullptr && record->err != 0)
      throw RunError(fmt::format("the source refused a record: {}", rd_kafka_err2str(record->err)));
  }
  return rd_kafka_outq_len(client.get()) == 0;
}

}  // namespace

Writer::Writer(const lab::LiveCluster& cluster) : cluster_(cluster), text_(some_orders()) {}

const lab::Client& Writer::client_for(settings::Compression compression) {
  lab::Client& client = clients_[compression];
  if (client) return client;
  client = cluster_.client(RD_KAFKA_PRODUCER, {{"compression.type", std::string(word_for(compression))},
                                               {"batch.size", "65536"},
                                               {"linger.ms", "1"},
                                               {"queue.buffering.max.messages", "1000000"},
                                               {"delivery.report.only.error", "true"},
                                               {"socket.timeout.ms", "60000"},
                                               {"topic.metadata.refresh.interval.ms", "300000"}});
  return client;
}

void Writer::write(const Trial& trial) {
  const lab::Client& client = client_for(trial.source);
  const std::string topic(trial.flow.name);
  const auto began = std::chrono::steady_clock::now();
  for (Count record = 0; record < trial.records; ++record) {
    while (trial.rate > 0 && std::chrono::steady_clock::now() < began + Duration{1s} * record / trial.rate)
      lab::pause(tick);
    if (next_ + trial.record_size > text_.size()) next_ = 0;
    const auto error = rd_kafka_producev(client.get(), RD_KAFKA_V_TOPIC(topic.c_str()),
                                         RD_KAFKA_V_PARTITION(static_cast<int>(record % trial.partitions)),
                                         RD_KAFKA_V_VALUE(&text_[next_], trial.record_size), RD_KAFKA_V_END);
    if (error != 0) throw RunError(fmt::format("cannot write to the source: {}", rd_kafka_err2str(error)));
    next_ += trial.record_size;
  }
  if (!lab::wait_until([&] { return is_flushed(client); }, 2min))
    throw RunError("the source did not take the records within 2 min");
}

}  // namespace mirrorlab::calibrate
