#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace mirrorlab {

// A release. Written without a patch number, it means the last patch of its line.
struct Version {
  static constexpr int last_patch = 999;

  int major = 0;
  int minor = 0;
  int patch = 0;

  static std::optional<Version> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  auto operator<=>(const Version&) const = default;
};

}  // namespace mirrorlab
