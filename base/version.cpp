#include "base/version.hpp"

#include <fmt/core.h>

#include <vector>

#include "base/text.hpp"

namespace mirrorlab {

std::optional<Version> Version::parse(std::string_view text) {
  std::vector<int> numbers;
  for (const auto& part : split(text, '.')) {
    const auto number = parse_integer(part);
    if (!number || *number < 0 || *number >= last_patch) return std::nullopt;
    numbers.push_back(static_cast<int>(*number));
  }
  if (numbers.size() != 2 && numbers.size() != 3) return std::nullopt;
  return Version{numbers[0], numbers[1], numbers.size() == 3 ? numbers[2] : last_patch};
}

std::string Version::text() const {
  return patch == last_patch ? fmt::format("{}.{}", major, minor) : fmt::format("{}.{}.{}", major, minor, patch);
}

}  // namespace mirrorlab
