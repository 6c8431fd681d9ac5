#pragma once

#include <optional>
#include <vector>

#include "experiment/scenario.hpp"

// Which records go where, and on whose thread.
namespace mirrorlab::plan {

struct Place {
  int cluster = 0;
  int topic = 0;
  int partition = 0;
  int leader = 0;
};

// Records on their way, with the means of their sizes.
struct Traffic {
  double rate = 0;  // Records a second.
  double backlog = 0;
  double size = 1;     // Of a record's payload.
  double encoded = 1;  // Within a batch.
  double packed = 1;   // Within a compressed batch.
};

// How records lie in a log, which is also how they cross the network.
struct Packing {
  double batch = 1;  // Records.
  double bytes = 1;  // A record's share of it.
  bool compressed = false;
};

// All that one writer puts into one partition.
struct Lane {
  Place to;
  std::optional<int> task;    // Empty for the loads' own writers.
  std::optional<Place> from;  // For a mirror.
  std::vector<int> feeders;   // The lanes into `from`.
  Traffic traffic;
  Packing read;
  Packing written;
};

struct Task {
  int pipeline = 0;
  int number = 0;
  int worker = 0;
  const settings::ProducerConfig* producer = nullptr;
  const MirrorSpec* mirror = nullptr;  // Null for a subscription.
  std::vector<int> lanes;
};

struct Layout {
  std::vector<Lane> lanes;
  std::vector<Task> tasks;  // By pipeline, then by number.
};

// At the moment when the loads together write the most.
Layout lay_out(const Scenario& scenario);

}  // namespace mirrorlab::plan
