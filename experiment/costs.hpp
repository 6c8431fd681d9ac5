#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "base/error.hpp"
#include "base/units.hpp"
#include "settings/client_config.hpp"

namespace mirrorlab {

// What work costs. All zero as constructed; the named parameters with their defaults and origins are in costs.cpp.
// Costs by the byte are given for a megabyte, to stay in whole nanoseconds.
struct Costs {
  // A task's own thread: polling, converting and handing over.
  Duration record{};
  Duration megabyte{};
  Duration poll{};
  // By megabyte of uncompressed payload, also on the task's thread.
  Duration gzip{};
  Duration snappy{};
  Duration lz4{};
  Duration zstd{};
  Duration decompress{};
  // The producer's network thread.
  Duration send_request{};
  Duration send_megabyte{};
  Duration ack_record{};
  // A worker's heap.
  Bytes heap_base = 0;
  Duration gc_pause{};
  Duration gc_megabyte{};  // Of live heap, when the heap is nearly full.
  // A broker.
  Duration broker_request{};
  Duration broker_megabyte{};
  // From a controller's decision until a broker knows; each broker draws between half and one and a half times this.
  Duration metadata_delay{};
  // From the launch of a process until it serves.
  Duration broker_start{};
  Duration worker_start{};
  // For a broker to become the leader of one partition, which includes writing its new epoch to disk.
  Duration takeover{};
};

enum class CostOwner { worker, broker };
enum class CostOrigin { assumed, published, measured };

// One member of Costs, as scenarios name it.
struct NamedCost {
  std::string_view name;
  std::variant<Duration Costs::*, Bytes Costs::*> member;
  std::string_view default_value;  // With its unit.
  CostOrigin origin;
  CostOwner owner;
  std::string_view meaning;

  void set(Costs& costs, std::string_view quantity, const Location& where) const;
};

std::span<const NamedCost> named_costs();
Costs default_costs();
std::string_view name_of(CostOrigin origin);

// For a megabyte.
Duration compression_cost(const Costs& costs, settings::Compression compression);

constexpr Duration cost_of_bytes(Duration per_megabyte, Bytes size) {
  return scaled(per_megabyte, static_cast<double>(size) / 1e6);
}

}  // namespace mirrorlab
