#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "experiment/scenario.hpp"

// A cluster that MirrorMaker 2 writes to has one partition of Kafka's topic for groups. Its leader is their
// coordinator.
namespace mirrorlab {

inline constexpr std::string_view groups_topic_name = "__consumer_offsets";

inline bool is_groups_topic(const Topic& topic) { return topic.internal && topic.name == groups_topic_name; }

inline std::optional<int> groups_topic_of(const Cluster& cluster) {
  const auto found = std::ranges::find_if(cluster.topics, is_groups_topic);
  if (found == cluster.topics.end()) return std::nullopt;
  return static_cast<int>(found - cluster.topics.begin());
}

}  // namespace mirrorlab
