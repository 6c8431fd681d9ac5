#include "testbed/lab/warm_up.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

constexpr const char* topic_name = "__mirrorlab_warm_up";
constexpr int requests_a_broker = 100;

void create_topic(const LiveCluster& cluster) {
  const Client client = cluster.client(RD_KAFKA_PRODUCER, {{"socket.timeout.ms", "60000"}});
  const int brokers = cluster.spec().brokers;
  NewTopic topic{topic_name, {}, {{"min.insync.replicas", "1"}}};
  for (int leader = 0; leader < brokers; ++leader) {
    auto& replicas = topic.replicas.emplace_back();
    for (int replica = 0; replica < std::min(brokers, 2); ++replica)
      replicas.push_back((leader + replica) % brokers + 1);
  }
  Words created;
  create_topics(client, {topic}, created);
  const auto has_leaders = [&] {
    auto census = take_census(client, 1s);
    return census && census->topics[topic_name];
  };
  wait_until(has_leaders, 60s);
}

// It talks to that broker alone, since each broker refuses the first producer that asks it for an id.
Client start_writing(const LiveCluster& cluster, int broker) {
  Client client = cluster.client(RD_KAFKA_PRODUCER, {{"bootstrap.servers", split(cluster.address(), ',').at(broker)},
                                                     {"enable.sparse.connections", "true"},
                                                     {"enable.idempotence", "true"},
                                                     {"batch.num.messages", "1"},
                                                     {"socket.timeout.ms", "60000"}});
  for (int request = 0; request < requests_a_broker; ++request)
    rd_kafka_producev(client.get(), RD_KAFKA_V_TOPIC(topic_name), RD_KAFKA_V_PARTITION(broker), RD_KAFKA_V_END);
  return client;
}

bool is_done(const Client& client) {
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> answers(rd_kafka_queue_get_main(client.get()));
  while (rd_kafka_event_t* answer = rd_kafka_queue_poll(answers.get(), 0)) rd_kafka_event_destroy(answer);
  return rd_kafka_outq_len(client.get()) == 0;
}

}  // namespace

void warm_up(const std::deque<LiveCluster>& clusters) {
  std::vector<Client> writers;
  for (const LiveCluster& cluster : clusters) {
    if (cluster.is_borrowed()) continue;
    create_topic(cluster);
    for (int broker = 0; broker < cluster.spec().brokers; ++broker) writers.push_back(start_writing(cluster, broker));
  }
  wait_until([&] { return std::ranges::all_of(writers, is_done); }, 30s);
}

}  // namespace mirrorlab::lab
