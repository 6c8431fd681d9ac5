#include "testbed/init/broker_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace mirrorlab::init {

BrokerSettings describe_broker(const live::Client& client, int id, Duration timeout) {
  const live::Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> asked(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_BROKER, std::to_string(id).c_str()));
  const live::QueueHandle answers(rd_kafka_queue_new(client.get()));
  auto* only = asked.get();
  rd_kafka_DescribeConfigs(client.get(), &only, 1, nullptr, answers.get());
  const live::EventHandle answer(rd_kafka_queue_poll(answers.get(), live::whole_millis(timeout)));
  const auto require = [&](rd_kafka_resp_err_t error) {
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
      throw RunError(fmt::format("broker {} does not describe itself: {}", id, rd_kafka_err2str(error)));
  };
  require(answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT);

  BrokerSettings settings;
  std::size_t count = 0;
  const auto** resources = rd_kafka_DescribeConfigs_result_resources(answer.get(), &count);
  for (const auto* resource : std::span(resources, count)) {
    require(rd_kafka_ConfigResource_error(resource));
    const auto** entries = rd_kafka_ConfigResource_configs(resource, &count);
    for (const auto* entry : std::span(entries, count)) {
      const auto& key = settings.keys.emplace_back(rd_kafka_ConfigEntry_name(entry));
      const char* value = rd_kafka_ConfigEntry_value(entry);
      if (value != nullptr && rd_kafka_ConfigEntry_source(entry) != RD_KAFKA_CONFIG_SOURCE_DEFAULT_CONFIG)
        settings.changed.push_back({key, value});
    }
  }
  std::ranges::sort(settings.changed, {}, &settings::Entry::key);
  return settings;
}

}  // namespace mirrorlab::init
