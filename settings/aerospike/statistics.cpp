#include "settings/aerospike/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::aerospike {
namespace {

bool is_of_old_xdr(std::string_view name) {
  return name.starts_with("xdr_") || name.starts_with("dlog_") || name.starts_with("dc_");
}

// A name is the last word before its `=`, since asinfo may put "value is" or the request in front of an answer.
std::optional<Entry> pair_in(std::string_view text, const Location& where) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  auto name = trim(text.substr(0, equals));
  name.remove_prefix(name.find_last_of(" \t") + 1);
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos)
    return std::nullopt;
  return Entry{std::string(name), std::string(trim(text.substr(equals + 1))), where};
}

}  // namespace

const Entry* Sample::find(std::string_view name) const {
  const auto found = pairs.find(name);
  return found == pairs.end() ? nullptr : &found->second;
}

std::optional<double> Sample::number(std::string_view name) const {
  const Entry* entry = find(name);
  if (entry == nullptr) return std::nullopt;
  double number = 0;
  const char* last = entry->value.data() + entry->value.size();
  const auto [end, error] = std::from_chars(entry->value.data(), last, number);
  if (error != std::errc{} || end != last || !(number >= 0 && number < 2e19)) return std::nullopt;
  return number;
}

const Entry* Statistics::find(std::string_view name) const {
  for (auto sample = samples.rbegin(); sample != samples.rend(); ++sample) {
    if (const Entry* entry = sample->find(name)) return entry;
  }
  return nullptr;
}

std::optional<double> Statistics::latest(std::string_view name) const {
  for (auto sample = samples.rbegin(); sample != samples.rend(); ++sample) {
    if (sample->find(name) != nullptr) return sample->number(name);
  }
  return std::nullopt;
}

std::optional<double> Statistics::change(std::string_view name) const {
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (const auto number = sample.number(name)) values.push_back(*number);
  }
  if (values.size() < 2) return std::nullopt;
  return values.back() - values.front();
}

bool Statistics::are_of_new_xdr() const { return find("in_queue") != nullptr && find("lag") != nullptr; }

bool Statistics::are_of_xdr() const {
  const auto is_old = [](const auto& pair) { return is_of_old_xdr(pair.first); };
  return are_of_new_xdr() ||
         std::ranges::any_of(samples, [&](const Sample& sample) { return std::ranges::any_of(sample.pairs, is_old); });
}

Statistics read_statistics(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  Statistics statistics{file, {Sample{}}};
  int number = 0;
  for (const std::string& line : split(bytes, '\n')) {
    ++number;
    if (line.starts_with('#')) continue;
    for (const std::string& text : split(line, ';')) {
      const auto pair = pair_in(text, {file, number});
      if (!pair) continue;
      if (statistics.samples.back().find(pair->key) != nullptr) statistics.samples.emplace_back();
      Sample& sample = statistics.samples.back();
      sample.pairs.emplace(pair->key, *pair);
      const bool is_word = pair->key == "dc_state" || pair->key == "dc_type" || pair->key == "dc_name";
      if (!is_of_old_xdr(pair->key) || is_word || sample.number(pair->key)) continue;
      statistics.unreadable.push_back({pair->where,
                                       fmt::format("{:.60} is not a number from 0 up, so it is left out", pair->key),
                                       "save asinfo's answer unchanged"});
    }
  }
  return statistics;
}

}  // namespace mirrorlab::settings::aerospike
