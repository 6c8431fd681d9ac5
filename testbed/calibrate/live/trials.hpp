#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "settings/client_config.hpp"

// What the live measurements consist of.
namespace mirrorlab::calibrate {

inline constexpr int partitions_a_topic = 8;

// One task, with a topic and a producer of its own. All run in one worker, so that its JVM warms up only once.
struct Flow {
  std::string_view name;
  Bytes batch_size = 0;
  settings::Compression compression = settings::Compression::none;
};

struct Trial {
  const Flow& flow;
  Bytes record_size = 0;
  Count records = 0;
  int partitions = 1;
  Count rate = 0;  // Records a second; with 0, all are a backlog.
  settings::Compression source = settings::Compression::none;
  bool held_out = false;
};

std::span<const Flow> flows();
std::span<const Trial> trials();

// "1 kB backlog in 4; 16 KiB to lz4": record size, pace, partitions, batch size and codecs.
std::string name_of(const Trial& trial);

}  // namespace mirrorlab::calibrate
