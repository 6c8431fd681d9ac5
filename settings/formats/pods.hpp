#pragma once

#include <optional>

#include "base/units.hpp"
#include "settings/formats/connect.hpp"

// What Strimzi's pods have. Each function throws InputError if a line that it needs is invalid or holds a placeholder.
namespace mirrorlab::settings {

int replicas_of(const Pods& pods);

// Both are empty without a limit.
std::optional<double> cores_of(const Pods& pods);
std::optional<Bytes> memory_of(const Pods& pods);

// Empty if it is a share of a node's memory, and `memory`, which is what the JVM sees, is not known.
std::optional<Bytes> heap_of(const Pods& pods, std::optional<Bytes> memory);

}  // namespace mirrorlab::settings
