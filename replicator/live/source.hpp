#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "replicator/core/port.hpp"

struct rd_kafka_headers_s;

namespace mirrorlab::live {

// What it points to belongs to the source, and stays valid until the source's next poll.
struct Record {
  core::PartitionId source = 0;
  Offset offset = 0;     // Rises within a source partition, with or without gaps.
  int destination = 0;   // Index into the task's destinations.
  std::string_view key;  // Null where data() is null, which is not the same as empty.
  std::string_view value;
  std::int64_t timestamp = 0;  // Unix milliseconds; zero is the time of sending.
  const rd_kafka_headers_s* headers = nullptr;
};

// Ends a task's wait. Any thread may call it.
using Wake = std::function<void()>;

// Where one task's records come from. Only that task's thread calls it, and an exception fails the task.
class Source {
 public:
  virtual ~Source() = default;

  // Appends what is ready, without waiting. After a poll that found nothing, the source calls its Wake when there is
  // something.
  virtual void poll(std::vector<Record>& records) = 0;

  // Empty if there is no answer in time. Asked only where the core is set to measure lag.
  virtual std::optional<std::vector<core::Position>> end_offsets(Duration /*timeout*/) { return std::nullopt; }
};

}  // namespace mirrorlab::live
