#include "testbed/lab/warm_up.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

constexpr const char* topic_name = "__mirrorlab_warm_up";
constexpr int requests_a_broker = 100;
constexpr int partitions_a_broker = 5;  // Scala has other code for a set of more than four.

// Broker ids, by partition. Each broker follows the one before.
std::vector<std::vector<int>> assignment_on(int brokers) {
  if (brokers == 1) return {{1}};
  std::vector<std::vector<int>> assignment;
  for (int partition = 0; partition < brokers * partitions_a_broker; ++partition)
    assignment.push_back({partition % brokers + 1, (partition + 1) % brokers + 1});
  return assignment;
}

void create_topic(const LiveCluster& cluster, const Client& client) {
  const NewTopic topic{topic_name, assignment_on(cluster.spec().brokers), {{"min.insync.replicas", "1"}}};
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

void pass_leadership_on(LiveCluster& cluster) {
  std::vector<Move> moves;
  for (const auto& replicas : assignment_on(cluster.spec().brokers))
    moves.push_back({topic_name, static_cast<int>(moves.size()), replicas.back(), replicas});
  cluster.move_leaders(moves);
  const auto have_moved = [&] {
    cluster.poll();
    return !cluster.is_moving_leaders();
  };
  if (!wait_until(have_moved, 60s))
    throw RunError(fmt::format("'{}' took over a minute to move some leaders as it warmed up", cluster.spec().name));
}

}  // namespace

void warm_up(std::deque<LiveCluster>& clusters) {
  std::vector<std::pair<LiveCluster*, Client>> admins;
  std::vector<Client> writers;
  for (LiveCluster& cluster : clusters) {
    if (cluster.is_borrowed()) continue;
    admins.emplace_back(&cluster, cluster.client(RD_KAFKA_PRODUCER, {{"socket.timeout.ms", "60000"}}));
    create_topic(cluster, admins.back().second);
    for (int broker = 0; broker < cluster.spec().brokers; ++broker) writers.push_back(start_writing(cluster, broker));
  }
  wait_until([&] { return std::ranges::all_of(writers, is_done); }, 30s);
  writers.clear();
  for (const auto& [cluster, admin] : admins) {
    if (cluster->spec().brokers > 1) pass_leadership_on(*cluster);
    delete_topics(admin, {topic_name});  // If the brokers forbid that, its idle partitions stay.
  }
}

}  // namespace mirrorlab::lab
