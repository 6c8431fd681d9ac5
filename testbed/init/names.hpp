#pragma once

#include <array>
#include <string_view>

// What a new scenario calls the things that its user's files do not name.
namespace mirrorlab::init::names {

inline constexpr std::string_view near_site = "east";
inline constexpr std::string_view far_site = "west";
inline constexpr std::string_view link = "wan";
inline constexpr std::string_view load = "traffic";
inline constexpr std::string_view mirror = "dr";
inline constexpr std::string_view cdc = "capture";
inline constexpr std::string_view spark = "job";
inline constexpr std::string_view xdr = "ship";
inline constexpr std::string_view xdr_load = "writes";
inline constexpr std::string_view fault = "outage";

inline constexpr std::array all{link, load, mirror, cdc, spark, xdr, xdr_load, fault};

}  // namespace mirrorlab::init::names
