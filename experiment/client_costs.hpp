#pragma once

#include <string_view>

#include "experiment/costs.hpp"

// The default costs follow a pipeline's client. Those of costs.hpp are Java's.
namespace mirrorlab {

// Costs are multiplied by counts of records, which must not overflow.
inline constexpr Duration largest_cost = 1min;

// With its unit.
std::string_view default_value(const NamedCost& cost, settings::ClientFamily client);
Costs default_costs(settings::ClientFamily client);

// "java" or "librdkafka".
std::string_view name_of(settings::ClientFamily client);

}  // namespace mirrorlab
