#include "settings/spark/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text.hpp"

namespace mirrorlab::settings::spark {
namespace {

struct Suffix {
  std::string_view text;
  std::int64_t factor;
};
using Suffixes = std::span<const Suffix>;

constexpr std::int64_t nanos(Duration time) { return time.count(); }

// Largest first. Of two spellings, the first is the one that is written.
constexpr auto times = std::to_array<Suffix>({{"d", nanos(24h)},
                                              {"h", nanos(1h)},
                                              {"min", nanos(1min)},
                                              {"m", nanos(1min)},
                                              {"s", nanos(1s)},
                                              {"ms", nanos(1ms)},
                                              {"us", nanos(1us)}});
constexpr auto sizes = std::to_array<Suffix>({{"p", GiB* MiB},
                                              {"pb", GiB* MiB},
                                              {"t", GiB* KiB},
                                              {"tb", GiB* KiB},
                                              {"g", GiB},
                                              {"gb", GiB},
                                              {"m", MiB},
                                              {"mb", MiB},
                                              {"k", KiB},
                                              {"kb", KiB},
                                              {"b", 1}});
constexpr std::int64_t largest = nanos(forever);

std::optional<std::int64_t> factor_of(std::string_view suffix, Suffixes suffixes, std::int64_t bare) {
  if (suffix.empty()) return bare;
  const auto found = std::ranges::find(suffixes, suffix, &Suffix::text);
  return found == suffixes.end() ? std::nullopt : std::optional(found->factor);
}

std::optional<std::int64_t> parse(std::string_view written, Suffixes suffixes, std::int64_t bare) {
  const auto text = lowercase(trim(written));
  const auto digits = std::min(text.find_first_not_of("-0123456789"), text.size());
  const auto number = parse_integer(text.substr(0, digits));
  const auto factor = factor_of(text.substr(digits), suffixes, bare);
  if (!number || !factor) return std::nullopt;
  return std::clamp(*number, -largest / *factor, largest / *factor) * *factor;
}

std::string spell(std::int64_t amount, Suffixes suffixes) {
  const auto unit = std::ranges::find_if(suffixes, [&](const Suffix& suffix) { return amount % suffix.factor == 0; });
  if (amount == 0 || unit == suffixes.end()) return "0";
  return std::to_string(amount / unit->factor) + std::string(unit->text);
}

std::optional<std::string> mend(std::string_view written, Suffixes suffixes, std::int64_t bare, std::int64_t finest) {
  auto text = lowercase(written);
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '"' || letter == '\'' || letter == 'i'; });
  if (text.ends_with("mn")) text.pop_back();  // "min" has lost its i, as "gib" has.
  const auto digits = std::min(text.find_first_not_of(".0123456789"), text.size());
  const auto number = parse_decimal(text.substr(0, digits));
  const auto factor = factor_of(text.substr(digits), suffixes, bare);
  if (!number || !factor) return std::nullopt;
  const double amount = *number * static_cast<double>(*factor);
  if (amount < static_cast<double>(finest) || amount > static_cast<double>(largest)) return std::nullopt;
  return spell(std::llround(amount / static_cast<double>(finest)) * finest, suffixes);
}

}  // namespace

std::optional<Duration> parse_time(std::string_view text, Duration bare) {
  const auto amount = parse(text, times, bare.count());
  return amount ? std::optional(Duration{*amount}) : std::nullopt;
}

std::optional<Bytes> parse_size(std::string_view text, Bytes bare) {
  return trim(text).starts_with('-') ? std::nullopt : parse(text, sizes, bare);
}

std::optional<double> parse_decimal(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.find_last_of("dDfF") + 1 == text.size() && !text.empty()) text.remove_suffix(1);  // As Java allows.
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string spell_time(Duration time) { return spell(time.count(), times); }
std::string spell_size(Bytes size) { return spell(size, sizes); }

std::optional<std::string> mend_time(std::string_view text, Duration bare) {
  return mend(text, times, bare.count(), nanos(1ms));
}

std::optional<std::string> mend_size(std::string_view text, Bytes bare) { return mend(text, sizes, bare, bare); }

}  // namespace mirrorlab::settings::spark
