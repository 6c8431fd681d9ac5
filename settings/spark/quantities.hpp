#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

// Numbers as Spark reads them. A time or a size is a whole number and a suffix, in any case and with nothing between.
namespace mirrorlab::settings::spark {

// `bare` is the unit of a number that has no suffix.
std::optional<Duration> parse_time(std::string_view text, Duration bare);
std::optional<Bytes> parse_size(std::string_view text, Bytes bare);
std::optional<double> parse_decimal(std::string_view text);

// In the largest unit that keeps the number whole: "200ms", "1536m".
std::string spell_time(Duration time);
std::string spell_size(Bytes size);

// What the writer of "0.2s" or "1.5 GB" meant, as Spark wants it.
std::optional<std::string> mend_time(std::string_view text, Duration bare);
std::optional<std::string> mend_size(std::string_view text, Bytes bare);

}  // namespace mirrorlab::settings::spark
