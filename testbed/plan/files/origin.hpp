#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/reader/node.hpp"
#include "experiment/scenario.hpp"

// Where a setting has its value from now.
namespace mirrorlab::plan {

// The keys that lead to it from the scenario's root.
using Steps = std::vector<std::string>;

// Null if the tree lacks it.
const reader::Node* node_at(const reader::Node& root, const Steps& steps);

const Pipeline* pipeline_at(const Scenario& scenario, const Steps& steps);

// A key of Kafka, Spark or Aerospike, which can also be set in a config file.
struct NativeKey {
  std::string name;
  const MirrorSpec* mirror = nullptr;  // With `part`, if it is a mirror's.
  settings::MirrorPart part{};
  const settings::Entry* origin = nullptr;  // Null at its default.
};

std::optional<NativeKey> native_key_at(const Scenario& scenario, const Steps& steps);

// Empty at its default.
std::optional<std::string> written_value(const Scenario& scenario, const reader::Node& root, const Steps& steps);

}  // namespace mirrorlab::plan
