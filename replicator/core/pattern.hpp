#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace mirrorlab::core {

// Java regular expressions, matched by RE2. What the two would read differently is refused.
class PatternList {
 public:
  // As in MirrorMaker, the patterns become the alternatives of one, and an empty list matches nothing.
  // Throws InputError, with no place, if that one has a problem.
  explicit PatternList(const std::vector<std::string>& patterns);

  [[nodiscard]] bool matches(std::string_view name) const;

  static std::optional<std::string> problem(std::string_view pattern);

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace mirrorlab::core
