#pragma once

#include <cmath>
#include <string>
#include <vector>

// Small scenarios drawn from a seed, with what a test needs to know to judge them.
namespace mirrorlab::runs {

inline constexpr int drawn_duration = 30;  // Seconds.

struct DrawnPipeline {
  enum class Kind { producer, spark, xdr };  // The first is a mirror or CDC.

  std::string name;
  Kind kind = Kind::producer;
  double ceiling = INFINITY;  // The most payload a second that its slowest part can carry.

  bool java = false;
  bool acks_all = false;
  bool idempotent = false;
  bool one_in_flight = false;

  bool one_job = false;
  double batch_interval = 0;
  double largest_batch = INFINITY;  // That its rate limit allows.

  bool new_keys = false;  // No write replaces another.
  int copies = 0;
};

struct DrawnFault {
  std::string kind;
  int times = 1;
};

struct DrawnScenario {
  std::string yaml;
  // acks=all, two replicas in sync, clean elections, ample retention, failed tasks restart, and every fault ends. For
  // Spark also a durable input, and for XDR an ample log and a holder of every entry that survives.
  bool safe = false;
  // No part is so slow that a request can outlast its timeout in good health, which a pipeline may never get past.
  bool roomy = false;
  bool clean_elections = true;
  bool from_change_log = false;
  bool expires = false;  // Retention deletes records within the run.
  int warmup = 0;
  double records = 0;                    // That the loads write.
  double tolerance = 0;                  // Of that number.
  int backlog = 0;                       // Of those, how many wait at the start.
  std::vector<DrawnPipeline> pipelines;  // Each feeds the next.
  std::vector<DrawnFault> faults;
};

DrawnScenario draw_scenario(int seed);

}  // namespace mirrorlab::runs
