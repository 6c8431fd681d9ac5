#pragma once

#include "settings/mirror_config.hpp"
#include "tests/settings/support.hpp"

namespace mirrorlab::settings {

class Mirrors : public SettingsTest {
 protected:
  // The lines come first in the file, so that they count from 1.
  MirrorConfig mirror(const std::string& lines, std::string_view name = "java-3.9") {
    return whole_file(lines + "\nclusters = A, B, C\nA->B.enabled = true", name);
  }
  MirrorConfig whole_file(const std::string& text, std::string_view name = "java-3.9") {
    input_.file = file(text);
    input_.client = client(name);
    return resolve_mirror(input_, warnings_);
  }
  std::string error(const std::string& lines, std::string_view name = "java-3.9") {
    return error_of([&] { mirror(lines, name); });
  }
  std::string file_error(const std::string& text) {
    return error_of([&] { whole_file(text); });
  }
  static Entry written(std::string key, std::string value) {
    return {std::move(key), std::move(value), {"scenario", 9}};
  }

  MirrorInput input_{.where = {"scenario", 5}, .from = "primary", .to = "backup", .has_file = true};
};

// Which part ended up with a 7 that a line set.
inline std::string reached(const MirrorConfig& config) {
  if (config.consumer.max_poll_records == 7) return "consumer";
  if (config.producer.batch_size == 7) return "producer";
  if (config.offsets_producer.batch_size == 7) return "worker's clients";
  if (config.core.commit_interval == 7ms || config.core.commit_timeout == 7ms || config.group.rebalance_delay == 7ms ||
      config.offsets_partitions == 7 || config.core.shutdown_timeout == 7ms) {
    return "worker";
  }
  return config.max_tasks == 7 || config.replication_factor == 7 || config.core.poll_timeout == 7ms ? "connector" : "";
}

inline constexpr const char* for_consumer = "A->B.consumer.max.poll.records";
inline constexpr const char* for_producer = "A->B.producer.override.batch.size";

}  // namespace mirrorlab::settings
