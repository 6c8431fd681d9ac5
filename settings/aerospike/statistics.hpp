#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "settings/setting.hpp"

// What asinfo printed for `statistics`, `statistics/xdr` or `dc/NAME`, as a user saved it.
namespace mirrorlab::settings::aerospike {

// One answer, or several that share no name.
struct Sample {
  std::map<std::string, Entry, std::less<>> pairs;

  [[nodiscard]] const Entry* find(std::string_view name) const;
  // Empty if it is absent or not a number.
  [[nodiscard]] std::optional<double> number(std::string_view name) const;
};

struct Statistics {
  std::string file;
  std::vector<Sample> samples;  // At least one, oldest first. A name that comes again begins the next.
  Warnings unreadable;          // XDR's numbers that are not numbers.

  // From the last sample that has the name.
  [[nodiscard]] const Entry* find(std::string_view name) const;
  [[nodiscard]] std::optional<double> latest(std::string_view name) const;
  // From the first sample that has it to the last. Empty unless two do.
  [[nodiscard]] std::optional<double> change(std::string_view name) const;
  [[nodiscard]] bool are_of_xdr() const;
  // They come from 5.0 or later.
  [[nodiscard]] bool are_of_new_xdr() const;
};

Statistics read_statistics(std::string_view bytes, const std::string& file);

}  // namespace mirrorlab::settings::aerospike
