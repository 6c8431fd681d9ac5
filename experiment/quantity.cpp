#include "experiment/quantity.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "base/format.hpp"
#include "base/text.hpp"

namespace mirrorlab {
namespace {

struct Scale {
  std::string_view spellings;
  double factor;
};

constexpr std::array time_units{
    Scale{"ns", 1e-9},
    Scale{"us \u00b5s \u03bcs", 1e-6},
    Scale{"ms", 1e-3},
    Scale{"s sec second seconds", 1},
    Scale{"min minute minutes", 60},
    Scale{"h hour hours", 3600},
    Scale{"d day days", 86400},
};
constexpr std::array size_units{
    Scale{"B byte bytes", 1}, Scale{"kB", 1e3},     Scale{"MB", 1e6},     Scale{"GB", 1e9},     Scale{"TB", 1e12},
    Scale{"KiB", 0x1p10},     Scale{"MiB", 0x1p20}, Scale{"GiB", 0x1p30}, Scale{"TiB", 0x1p40},
};
constexpr std::array bit_units{
    Scale{"bit bps", 0.125},   Scale{"kbit kbps Kbit Kbps", 125}, Scale{"Mbit Mbps", 125e3},
    Scale{"Gbit Gbps", 125e6}, Scale{"Tbit Tbps", 125e9},
};
constexpr std::array record_units{Scale{"records record", 1}};

// What a value has to be, for messages.
struct Dimension {
  std::string_view noun;
  std::string_view advice;
};

constexpr Dimension a_time{"a time", "write a number and one of us, ms, s, min, h or d, as in 30 s"};
constexpr Dimension a_size{"a size", "write a number and one of B, kB (1000), MB, GB, KiB (1024), MiB or GiB"};
constexpr Dimension a_rate{"a rate", "write bytes or bits a second, as in 500 kB/s, 20 MiB/s or 1 Gbit/s"};
constexpr Dimension a_volume{"an amount of data", "write a size or a count, as in 500 kB, 2 GiB or 1000 records"};
constexpr Dimension a_load{"a rate", "write bytes or records a second, as in 500 kB/s, 2 MB/s or 200 records/s"};
constexpr Dimension a_share{"a share", "write a percentage or a fraction, as in 0.1% or 0.001"};
constexpr Dimension a_number{"a number", "write a plain number, as in 2 or 1.5"};

constexpr double most_seconds = 3650 * 86400.0;
constexpr double most_data = 1e15;

std::optional<double> factor_of(std::string_view name, std::span<const Scale> units) {
  for (const auto& unit : units) {
    for (const auto& spelling : split(unit.spellings, ' ')) {
      if (spelling == name) return unit.factor;
    }
  }
  return std::nullopt;
}

// Text pasted from a page or a spreadsheet has no-break spaces.
std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\u00a0", "\u202f", "\u2009"}) {
    for (auto at = plain.find(space); at != std::string::npos; at = plain.find(space, at)) {
      plain.replace(at, space.size(), " ");
    }
  }
  return std::string(trim(plain));
}

// A number and whatever follows it.
class Measure {
 public:
  Measure(std::string_view text, Location where, Dimension dimension)
      : text_(with_plain_spaces(text)), where_(std::move(where)), dimension_(dimension) {
    const std::string_view digits = std::string_view(text_).substr(text_.starts_with('+') ? 1 : 0);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number_);
    if (error == std::errc::result_out_of_range) refuse("is out of range", dimension_.advice);
    if (error != std::errc{} || !std::isfinite(number_)) refuse_unit();
    if (number_ < 0) refuse("is negative", dimension_.advice);
    number_ = std::abs(number_);  // Minus zero.
    unit_ = trim(digits.substr(static_cast<std::size_t>(end - digits.data())));
    if (unit_.starts_with(',')) refuse("has a comma", "write decimals with a point, and thousands with no separator");
  }

  [[nodiscard]] double number() const { return number_; }
  [[nodiscard]] const std::string& unit() const { return unit_; }

  // The number in base units, given what its unit is worth.
  [[nodiscard]] double times(std::optional<double> factor, double most, std::string_view limit) const {
    if (unit_.empty() && number_ == 0) return 0;
    if (unit_.empty()) refuse("has no unit", dimension_.advice);
    if (!factor) refuse_unit();
    if (number_ * *factor > most) refuse("is too large", fmt::format("write at most {}", limit));
    return number_ * *factor;
  }

  [[noreturn]] void refuse_unit() const { refuse(fmt::format("is not {}", dimension_.noun), dimension_.advice); }

  [[noreturn]] void refuse(std::string_view cause, std::string_view fix) const {
    throw InputError(where_, fmt::format("'{:.80}' {}", text_, cause), std::string(fix));
  }

 private:
  std::string text_;
  Location where_;
  Dimension dimension_;
  double number_ = 0;
  std::string unit_;
};

// What "MB/s" or "records/min" is worth, in `units` a second.
std::optional<double> factor_per_second(std::string_view name, std::span<const Scale> units) {
  if (name.ends_with("bps")) return factor_of(name, units);
  const auto parts = split(name, '/');
  if (parts.size() != 2 || parts[0].ends_with("bps")) return std::nullopt;
  const auto amount = factor_of(parts[0], units);
  const auto time = factor_of(parts[1], time_units);
  if (!amount || !time) return std::nullopt;
  return *amount / *time;
}

BytesPerSecond bytes_per_second(const Measure& measure) {
  auto factor = factor_per_second(measure.unit(), size_units);
  if (!factor) factor = factor_per_second(measure.unit(), bit_units);
  return measure.times(factor, most_data, "1000 TB/s");
}

double bytes(const Measure& measure) {
  return measure.times(factor_of(measure.unit(), size_units), most_data, "1000 TB");
}

}  // namespace

Duration parse_duration(std::string_view text, const Location& where) {
  const Measure measure(text, where, a_time);
  return from_seconds(measure.times(factor_of(measure.unit(), time_units), most_seconds, "3650 d"));
}

Bytes parse_bytes(std::string_view text, const Location& where) {
  return std::llround(bytes(Measure(text, where, a_size)));
}

BytesPerSecond parse_rate(std::string_view text, const Location& where) {
  return bytes_per_second(Measure(text, where, a_rate));
}

Volume parse_volume(std::string_view text, const Location& where) {
  const Measure measure(text, where, a_volume);
  const auto records = factor_of(measure.unit(), record_units);
  if (!records) return {.amount = bytes(measure)};
  return {.amount = measure.times(records, most_data, "1e15 records"), .in_records = true};
}

Volume parse_load_rate(std::string_view text, const Location& where) {
  const Measure measure(text, where, a_load);
  const auto records = factor_per_second(measure.unit(), record_units);
  if (!records) return {.amount = bytes_per_second(measure)};
  return {.amount = measure.times(records, most_data, "1e15 records/s"), .in_records = true};
}

double parse_share(std::string_view text, const Location& where) {
  const Measure measure(text, where, a_share);
  if (!measure.unit().empty() && measure.unit() != "%") measure.refuse_unit();
  const double share = measure.unit().empty() ? measure.number() : measure.number() / 100;
  if (share > 1) measure.refuse("is more than 100%", a_share.advice);
  return share;
}

double parse_number(std::string_view text, const Location& where) {
  const Measure measure(text, where, a_number);
  if (!measure.unit().empty()) measure.refuse_unit();
  return measure.number();
}

std::int64_t parse_whole(std::string_view text, const Location& where, std::int64_t least, std::int64_t most) {
  const auto range = fmt::format("write a whole number from {} to {}", format_count(least), format_count(most));
  const Measure measure(text, where, {"a whole number", range});
  if (!measure.unit().empty() || measure.number() != std::floor(measure.number())) measure.refuse_unit();
  // A double is exact only up to 2^53, but it also reads 3.0 and 1e6.
  const auto exact = parse_integer(trim(text));
  if (!exact && measure.number() > 0x1p53) measure.refuse("is out of range", range);
  const auto value = exact ? *exact : static_cast<std::int64_t>(measure.number());
  if (value < least || value > most) measure.refuse("is out of range", range);
  return value;
}

}  // namespace mirrorlab
