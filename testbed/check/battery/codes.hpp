#pragma once

#include <string_view>

// Of the rules in rules/scenario/, whose findings the battery makes.
namespace mirrorlab::check::codes {

inline constexpr std::string_view simulated = "SIM001";
inline constexpr std::string_view not_simulated = "SIM002";
inline constexpr std::string_view lost = "SIM003";
inline constexpr std::string_view failed = "SIM004";
inline constexpr std::string_view behind = "SIM005";
inline constexpr std::string_view stalled = "SIM006";
inline constexpr std::string_view reordered = "SIM007";
inline constexpr std::string_view duplicated = "SIM008";
inline constexpr std::string_view unwritable = "SIM009";

}  // namespace mirrorlab::check::codes
