#include "experiment/oversleeping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mirrorlab {

const RunEvent* last_oversleeping(const Result& result, Duration loads_end) {
  const auto last = std::find_if(result.events.rbegin(), result.events.rend(),
                                 [](const RunEvent& event) { return event.kind == oversleeping_event; });
  return last != result.events.rend() && last->at > to_seconds(loads_end) ? &*last : nullptr;
}

std::string duration_until(const RunEvent& event) { return fmt::format("duration={:.0f}s", std::ceil(event.at)); }

}  // namespace mirrorlab
