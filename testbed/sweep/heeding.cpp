#include "testbed/sweep/heeding.hpp"

#include <algorithm>

namespace mirrorlab::sweep {

void Heeding::note(const std::vector<std::string>& warnings) {
  const auto found = std::ranges::find_if(warnings, [&](const std::string& warning) {
    return warning.starts_with(place_) && warning.find(" is ignored") != std::string::npos;
  });
  if (found == warnings.end()) {
    heeded_ = true;
  } else if (!why_not_) {
    why_not_ = found->substr(place_.size());
  }
}

void Heeding::require(const Location& where) const {
  if (heeded_ || !why_not_) return;
  constexpr std::string_view mark = "; fix: ";
  const auto fix = why_not_->rfind(mark);
  throw InputError(where, "varying this would change nothing, since " + why_not_->substr(0, fix),
                   fix == std::string::npos ? "vary another setting" : why_not_->substr(fix + mark.size()));
}

}  // namespace mirrorlab::sweep
