#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace mirrorlab {

enum class FaultKind {
  broker_crash,
  broker_stop,
  broker_freeze,
  broker_isolate,
  rolling_restart,
  leader_change,
  follower_stall,
  disk_slow,
  link_cut,
  link_degrade,
  worker_crash,
  worker_stop,
  worker_freeze,
  large_record,
};

std::string_view name_of(FaultKind kind);

struct Fault {
  std::string name;
  FaultKind kind{};
  std::string where;  // As written.

  // What `where` names, as indices from 0; empty where it names no such thing.
  std::optional<int> cluster;
  std::optional<int> pipeline;
  std::optional<int> member;  // A broker or a worker: its id less one.
  std::optional<int> topic;
  std::optional<int> partition;
  std::optional<int> link;
  std::optional<int> load;

  Instant at;
  std::optional<Duration> lasts;  // Empty: for good.
  Duration every{};
  int times = 1;

  Duration down_each{};
  Duration propagation{};
  double factor = 1;
  Bytes size = 0;
  std::optional<Duration> rtt;
  std::optional<BytesPerSecond> bandwidth;
  std::optional<double> loss;
};

}  // namespace mirrorlab
