#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.hpp"
#include "base/units.hpp"

// Numbers with units, with or without a space between. Zero needs no unit. Each function throws InputError, citing
// `where`, for a missing or wrong unit and for a value that is negative or too large to compute with.
namespace mirrorlab {

// An amount of data, or of data a second, that may be given in bytes or in records.
struct Volume {
  double amount = 0;
  bool in_records = false;

  [[nodiscard]] double records(Bytes record_size) const {
    return in_records ? amount : amount / static_cast<double>(record_size);
  }
};

Duration parse_duration(std::string_view text, const Location& where);    // "70 ms"
Bytes parse_bytes(std::string_view text, const Location& where);          // "64 KiB"
BytesPerSecond parse_rate(std::string_view text, const Location& where);  // "2 MB/s", "1 Gbit/s"
Volume parse_volume(std::string_view text, const Location& where);        // "5 GB", "1000 records"
Volume parse_load_rate(std::string_view text, const Location& where);     // "2 MB/s", "200 records/s"
double parse_share(std::string_view text, const Location& where);         // "0.1%", "0.001"; at most 1
double parse_number(std::string_view text, const Location& where);        // "1.5", with no unit
std::int64_t parse_whole(std::string_view text, const Location& where, std::int64_t least, std::int64_t most);

}  // namespace mirrorlab
