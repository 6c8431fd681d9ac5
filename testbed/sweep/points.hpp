#pragma once

#include <string>
#include <string_view>
#include <vector>

// The settings at which a sweep runs its scenario.
namespace mirrorlab::sweep {

inline constexpr std::size_t most_runs = 100'000;
inline constexpr std::size_t most_jobs = 1024;

// As for --set.
struct Setting {
  std::string path;
  std::string value;

  auto operator<=>(const Setting&) const = default;
};

using Point = std::vector<Setting>;

// Throws InputError if there would be more than most_runs.
void require_few_enough(std::size_t points, std::size_t each);

// Every point of `slow` joined with every point of `fast`.
std::vector<Point> cross(const std::vector<Point>& slow, const std::vector<Point>& fast);

// "dr.tasks=1,2,4" is three points, and "dr.tasks=4,wan.rtt=70ms" is one. A comma in brackets or in double quotes
// belongs to its value. Both throw InputError.
std::vector<Point> parse_axis(std::string_view text);
Point parse_point(std::string_view text);

// "dr.tasks=4, wan.rtt=70ms".
std::string text_of(const Point& point);

}  // namespace mirrorlab::sweep
