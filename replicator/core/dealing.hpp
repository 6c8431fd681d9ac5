#pragma once

#include <string>
#include <vector>

namespace mirrorlab::core {

struct SourceTopic {
  std::string name;
  int partitions = 0;
};

struct DealtPartition {
  int topic = 0;  // Index into the topics given.
  int partition = 0;

  bool operator==(const DealtPartition&) const = default;
};

// Each task's partitions, as MirrorMaker 2 deals them: in turn, with topics in the order of Java's hash map.
// `contiguous` is Kafka 2.4's way, one range a task.
std::vector<std::vector<DealtPartition>> deal_partitions(const std::vector<SourceTopic>& topics, int max_tasks,
                                                         bool contiguous = false);

}  // namespace mirrorlab::core
