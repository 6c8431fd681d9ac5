#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "testbed/lab/config_files.hpp"

// The lab's own Kafka clients, which load, watch and manage clusters. They never cross a link.
namespace mirrorlab::lab {

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};
template <typename Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroyer<destroy>>;

void destroy_client(rd_kafka_t* client);
using Client = Owned<rd_kafka_t, destroy_client>;

// One that is quick to notice a new leader. Its threads stay at the site where it is made.
Client make_client(rd_kafka_type_t type, const std::string& address, const Properties& more = {});

struct Census {
  std::vector<int> brokers;            // Their ids, in order.
  std::map<std::string, bool> topics;  // Whether every partition has a leader.
};

// Empty if no broker answers in time.
std::optional<Census> take_census(const Client& client, Duration patience);

struct NewTopic {
  std::string name;
  std::vector<std::vector<int>> replicas;  // Broker ids, by partition.
  Properties config;
};

// Adds to `created` each topic that it made, and then throws RunError if there is any that it did not.
void create_topics(const Client& client, const std::vector<NewTopic>& topics, std::vector<std::string>& created);

// Whether all are gone.
bool delete_topics(const Client& client, const std::vector<std::string>& names);

}  // namespace mirrorlab::lab
