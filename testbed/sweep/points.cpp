#include "testbed/sweep/points.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace mirrorlab::sweep {
namespace {

constexpr std::int64_t widest_range = 1000;

std::vector<std::string> items_of(std::string_view text, const Location& where) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '[' || letter == '{')) ++depth;
    if (!quoted && (letter == ']' || letter == '}')) --depth;
    if (letter == ',' && depth == 0 && !quoted) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  if (quoted || depth != 0) throw InputError(where, "a quote or a bracket lacks its partner", "close it");
  return items;
}

std::string value_of(std::string_view item, const Location& where) {
  item = trim(item);
  if (item.empty()) throw InputError(where, "a value is missing", R"(remove the stray comma, or write "" for no text)");
  const bool quoted = item.size() > 1 && item.starts_with('"') && item.ends_with('"');
  return std::string(quoted ? item.substr(1, item.size() - 2) : item);
}

// Takes "PATH=" off the front. The text is never shown, since it may hold a secret.
std::string take_path(std::string_view& text, const std::string& option, const char* example) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos) throw InputError({option}, "no = follows the path", example);
  std::string path(trim(text.substr(0, equals)));
  text.remove_prefix(equals + 1);
  return path;
}

// 1..4 stands for each whole number, as it does for a plan.
std::vector<std::string> expanded(const std::string& value, const Location& where) {
  const auto dots = value.find("..");
  const auto low = parse_integer(trim(std::string_view(value).substr(0, dots)));
  const auto high = dots == std::string::npos ? std::nullopt : parse_integer(trim(value.substr(dots + 2)));
  if (!low || !high) return {value};
  if (*low < 0 || *high < *low || *high - *low >= widest_range) {
    throw InputError(where,
                     fmt::format("'{}' is not a rising range of up to {} counts", value, format_count(widest_range)),
                     "write one like 1..8, or list the values");
  }
  std::vector<std::string> values;
  for (std::int64_t step = 0; step <= *high - *low; ++step) values.push_back(std::to_string(*low + step));
  return values;
}

}  // namespace

void require_few_enough(std::size_t points, std::size_t each) {
  if (points == 0 || each <= most_runs / points) return;
  throw InputError({}, fmt::format("this sweep has over {} runs", format_count(most_runs)),
                   "take fewer values or seeds, or split it");
}

std::vector<Point> cross(const std::vector<Point>& slow, const std::vector<Point>& fast) {
  require_few_enough(slow.size(), fast.size());
  std::vector<Point> points;
  for (const Point& first : slow) {
    for (const Point& second : fast) {
      Point& point = points.emplace_back(first);
      point.insert(point.end(), second.begin(), second.end());
    }
  }
  return points;
}

std::vector<Point> parse_axis(std::string_view text) {
  const auto path = take_path(text, "--vary", "write PATH=A,B,C, as in dr.tasks=1,2,4");
  const Location where{"--vary " + path};
  auto items = items_of(text, where);
  if (items.size() == 1) items = expanded(items.front(), where);
  std::vector<Point> points;
  for (const auto& item : items) points.push_back({{path, value_of(item, where)}});
  return points;
}

Point parse_point(std::string_view text) {
  Point point;
  for (const auto& item : items_of(text, {"--point"})) {
    std::string_view rest = item;
    const auto path = take_path(rest, "--point", "write PATH=VALUE,PATH=VALUE, as in dr.tasks=4,dr.workers=2");
    point.push_back({path, value_of(rest, {"--point " + path})});
  }
  return point;
}

std::string text_of(const Point& point) {
  std::vector<std::string> settings;
  for (const auto& [path, value] : point) settings.push_back(path + "=" + value);
  return point.empty() ? "the scenario's own settings" : join(settings, ", ");
}

}  // namespace mirrorlab::sweep
