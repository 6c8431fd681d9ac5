#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/diagnosis.hpp"
#include "experiment/scenario.hpp"

// What a scenario's pipelines can carry in the steady state, by arithmetic alone. It shares no logic with the models
// but the dealing of partitions, so each checks the other. Rates are of uncompressed payload, at the loads' peak.
namespace mirrorlab::plan {

// The busiest resource of one kind.
struct Utilisation {
  std::string resource;  // "the thread of task 3".
  Cause cause = Cause::none;
  double share = 0;           // Of what it could do with full batches, if the whole load got through.
  std::string hot_partition;  // Set if one partition is nearly all of that, so that no dealing can spread it.
};

struct PipelineEstimate {
  std::string name;
  int tasks = 0;  // That have partitions.
  int partitions = 0;
  BytesPerSecond offered = 0;
  BytesPerSecond throughput = 0;
  double load_limit = 0;  // The multiple of every load at which the first resource is full. Infinite if none ever is.
  std::optional<double> catch_up_time;  // For the backlog and the outage. Empty if it never catches up.
  Bytes memory = 0;                     // The busiest worker's live heap.
  Bytes memory_when_full = 0;           // The same with every buffer full, as after an outage.
  std::vector<Utilisation> resources;   // The binding one first.
  BytesPerSecond written = 0;           // What it would be offered if nothing before it fell short.
  std::optional<Utilisation> intake;    // The fullest resource that the loads' own writers use to fill its source.

  [[nodiscard]] bool keeps_up() const { return load_limit >= 1; }
};

struct Estimate {
  Duration outage{};
  std::vector<PipelineEstimate> pipelines;  // In the scenario's order, less the kinds that it has no arithmetic for.
  std::vector<std::string> warnings;

  [[nodiscard]] const PipelineEstimate* of(const std::string& pipeline) const;
};

// What it leaves out, for every answer to say.
std::vector<std::string> not_estimated();

// `outage` is a time for which nothing was copied, and which has to be caught up on.
Estimate estimate(const Scenario& scenario, Duration outage = {});

// For a search: only each pipeline's `load_limit`, which is much quicker. Infinite for a kind that is not estimated.
std::vector<double> load_limits(const Scenario& scenario);

// For a search: only each pipeline's `memory_when_full`.
std::vector<Bytes> memory_when_full(const Scenario& scenario);

std::string to_json(const Estimate& estimate);

}  // namespace mirrorlab::plan
