#pragma once

#include <string>
#include <vector>

// Small scenarios drawn from a seed, with what a test needs to know to judge them.
namespace mirrorlab::runs {

struct DrawnPipeline {
  std::string name;
  bool java = false;
  bool acks_all = false;
  bool idempotent = false;
  bool one_in_flight = false;
  double ceiling = 0;  // The most payload a second that its link, its NICs and its target's disks can carry.
};

struct DrawnFault {
  std::string kind;
  int times = 1;
};

struct DrawnScenario {
  std::string yaml;
  // acks=all, two replicas in sync, clean elections, ample retention, failed tasks restart, and every fault ends.
  bool safe = false;
  // No part is so slow that a request can outlast its timeout in good health, which a pipeline may never get past.
  bool roomy = false;
  bool clean_elections = true;
  bool from_change_log = false;
  double records = 0;                    // That the load writes.
  double tolerance = 0;                  // Of that number.
  std::vector<DrawnPipeline> pipelines;  // Each feeds the next.
  std::vector<DrawnFault> faults;
};

DrawnScenario draw_scenario(int seed);

}  // namespace mirrorlab::runs
