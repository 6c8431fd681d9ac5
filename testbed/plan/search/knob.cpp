#include "testbed/plan/search/knob.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "experiment/quantity.hpp"
#include "experiment/reader/overrides.hpp"
#include "testbed/plan/files/origin.hpp"
#include "testbed/sweep/points.hpp"

namespace mirrorlab::plan {
namespace {

constexpr std::int64_t counted_one_by_one = 256;
constexpr std::int64_t listed_one_by_one = 32;
constexpr std::size_t most_notches = 1000;

enum class Unit { word, whole, number, time, size, rate };

struct Quantity {
  Unit unit = Unit::word;
  double amount = 0;
};

Quantity quantity_of(const std::string& text) {
  if (const auto number = parse_integer(text)) return {Unit::whole, static_cast<double>(*number)};
  using Parse = double (*)(std::string_view);
  static constexpr std::array<std::pair<Unit, Parse>, 4> parsers{{
      {Unit::number, [](std::string_view one) { return parse_number(one, {}); }},
      {Unit::time, [](std::string_view one) { return to_seconds(parse_duration(one, {})); }},
      {Unit::size, [](std::string_view one) { return static_cast<double>(parse_bytes(one, {})); }},
      {Unit::rate, [](std::string_view one) { return parse_rate(one, {}); }},
  }};
  for (const auto& [unit, parse] : parsers) {
    try {
      return {unit, parse(text)};
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

std::string text_of(Unit unit, double amount) {
  if (unit == Unit::time) return time_text(from_seconds(amount));
  if (unit == Unit::size) return size_text(std::llround(amount));
  if (unit == Unit::rate) return fmt::format("{:g}MB/s", amount / 1e6);
  return unit == Unit::whole ? std::to_string(std::llround(amount)) : fmt::format("{:g}", amount);
}

// Powers of two for a size, and otherwise round numbers, a few to the decade.
std::vector<Notch> ladder_between(Unit unit, bool binary, double low, double high) {
  std::vector<Notch> notches;
  const auto add = [&](double amount) {
    if (amount > low && amount < high && amount * 10'000 > high) notches.push_back({text_of(unit, amount), amount});
  };
  for (double power = 1; binary && power < high; power *= 2) add(power);
  for (int exponent = -4; !binary && exponent < 18; ++exponent) {
    for (const int tenths : {10, 15, 20, 30, 50, 75}) {
      const double amount = exponent < 1 ? tenths / std::pow(10, 1 - exponent) : tenths * std::pow(10, exponent - 1);
      if (unit != Unit::whole || amount == std::floor(amount)) add(amount);
    }
  }
  return notches;
}

std::vector<Notch> range_of(const Knob& knob, std::string_view values, const Location& where) {
  const auto dots = values.find("..");
  const std::string first(trim(values.substr(0, dots)));
  const std::string last(trim(values.substr(dots + 2)));
  const Quantity low = quantity_of(first);
  const Quantity high = quantity_of(last);
  const bool alike = low.unit == high.unit || low.amount == 0 || std::max(low.unit, high.unit) == Unit::number;
  if (low.unit == Unit::word || high.unit == Unit::word || !alike || low.amount > high.amount) {
    throw InputError(
        where, "this is not a range from a lower number to a higher one",
        "write it as in 1..12 or 1GiB..8GiB, with a unit at both ends, or list the values, as in lz4,zstd");
  }
  const Unit unit = std::max(low.unit, high.unit);
  std::vector<Notch> notches;
  if (unit == Unit::whole && high.amount < 1e9 && low.amount > -1e9 &&
      (knob.price <= Price::tasks || high.amount - low.amount <= listed_one_by_one)) {
    return counts_between(std::llround(low.amount), std::llround(high.amount));
  }
  const bool binary = unit == Unit::size || knob.path.ends_with("bytes") || knob.path.ends_with("size") ||
                      knob.path.ends_with("memory");
  notches = ladder_between(unit, binary, low.amount, high.amount);
  notches.insert(notches.end(), {{first, low.amount}, {last, high.amount}});
  return notches;
}

// Words keep their order, and a value that the knob knows keeps its meaning.
Notch notch_of(const Knob& knob, const std::string& text, double position) {
  const auto known = std::ranges::find(knob.notches, text, &Notch::text);
  if (known != knob.notches.end()) return *known;
  const Quantity quantity = quantity_of(text);
  return {text, quantity.unit == Unit::word ? position : quantity.amount};
}

std::vector<Notch> notches_of(const Knob& knob, const std::string& values, const Location& where) {
  if (values.find("..") != std::string::npos && values.find_first_of(",/[{") == values.find("/s"))
    return range_of(knob, values, where);
  std::vector<Notch> notches;
  for (const sweep::Point& point : sweep::parse_axis(knob.path + "=" + values)) {
    notches.push_back(notch_of(knob, point.front().value, 100.0 + static_cast<double>(notches.size())));
  }
  if (notches.size() > most_notches) throw InputError(where, "these are over 1,000 values", "give a range instead");
  return notches;
}

std::vector<std::string> steps_to(const reader::Node& root, const std::string& path, const Location& where) {
  auto steps = reader::steps_of(root, path, where);
  if (steps.size() == 4 && steps[2] == "connector" && steps[3] == "tasks.max") return {steps[0], steps[1], "tasks"};
  return steps;
}

Knob named_knob(const Scenario& scenario, const reader::Node& root, const std::vector<Knob>& known,
                const std::string& text) {
  const auto equals = text.find('=');
  const std::string path(trim(text.substr(0, equals)));
  const Location where{"--vary " + path};
  const auto steps = steps_to(root, path, where);
  if (steps.size() == 1 || steps[0] == "expect" || steps[0] == "faults" || steps[0] == "loads") {
    throw InputError(where, "this is part of the question, and a plan changes only what answers it",
                     "give it one value with --set, or try several with mirrorlab sweep");
  }
  const auto found =
      std::ranges::find_if(known, [&](const Knob& one) { return steps_to(root, one.path, where) == steps; });
  Knob knob = found != known.end() ? *found : Knob{.path = path, .effect = Effect::unseen};
  knob.named = true;
  if (equals == std::string::npos) {
    if (found != known.end()) return knob;
    throw InputError(where, "no values are known for this setting",
                     fmt::format("write {0}=LOW..HIGH or {0}=A,B,C", path));
  }

  auto notches = notches_of(knob, std::string(trim(text.substr(equals + 1))), where);
  Notch own{"", -1e300};
  if (found != known.end()) {
    own = knob.notches[knob.as_is];
  } else if (const auto written = written_value(scenario, root, steps)) {
    const auto same = std::ranges::find(notches, *written, &Notch::text);
    own = same != notches.end() ? *same : notch_of(knob, *written, 99);
  }
  own.allowed = !knob.is_priced() || std::ranges::count(notches, own.amount, &Notch::amount) > 0;
  knob.offer(own, std::move(notches));
  if (!knob.notches[knob.generous].allowed) --knob.generous;
  return knob;
}

}  // namespace

void Knob::offer(const Notch& own, std::vector<Notch> others) {
  notches = std::move(others);
  notches.insert(notches.begin(), own);
  std::ranges::stable_sort(notches, {}, &Notch::amount);
  notches.erase(std::ranges::unique(notches, {}, &Notch::amount).begin(), notches.end());
  as_is = static_cast<int>(std::ranges::find(notches, own.amount, &Notch::amount) - notches.begin());
  generous = last();
}

std::vector<Knob> knobs_for(const Scenario& scenario, const reader::Node& root, const std::vector<std::string>& vary,
                            std::vector<std::string>& warnings) {
  std::vector<std::string> of_defaults;
  auto knobs = known_knobs(scenario, vary.empty() ? warnings : of_defaults);
  if (vary.empty()) {
    std::erase_if(knobs, [](const Knob& knob) { return !knob.by_default || knob.last() == 0; });
  } else {
    std::vector<Knob> named;
    std::set<std::vector<std::string>> seen;
    for (const auto& text : vary) {
      const Knob& knob = named.emplace_back(named_knob(scenario, root, knobs, text));
      const Location where{"--vary " + knob.path};
      if (!seen.insert(steps_to(root, knob.path, where)).second)
        throw InputError(where, "this setting is varied twice", "give all its values in one --vary");
    }
    knobs = std::move(named);
  }
  std::ranges::stable_sort(knobs, {}, &Knob::price);
  return knobs;
}

std::vector<Notch> counts_between(std::int64_t low, std::int64_t high) {
  std::vector<Notch> notches;
  const auto add = [&](std::int64_t count) { notches.push_back({std::to_string(count), static_cast<double>(count)}); };
  for (auto count = low; count < high; count += count - low < counted_one_by_one ? 1 : std::max<Count>(1, count / 32))
    add(count);
  add(high);
  return notches;
}

std::string size_text(Bytes size) {
  for (const auto& [unit, name] : {std::pair{GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}}) {
    if (size % unit == 0) return fmt::format("{}{}", size / unit, name);
  }
  return fmt::format("{}B", size);
}

std::string time_text(Duration time) {
  for (const auto& [unit, name] : {std::pair<Duration, const char*>{1s, "s"}, {1ms, "ms"}, {1us, "us"}}) {
    if (time % unit == Duration{}) return fmt::format("{}{}", time / unit, name);
  }
  return fmt::format("{}ns", time.count());
}

}  // namespace mirrorlab::plan
