#include "experiment/oversleeping.hpp"

#include <algorithm>

namespace mirrorlab {

const RunEvent* last_oversleeping(const Result& result, Duration loads_end) {
  const auto last = std::find_if(result.events.rbegin(), result.events.rend(),
                                 [](const RunEvent& event) { return event.kind == oversleeping_event; });
  return last != result.events.rend() && last->at > to_seconds(loads_end) ? &*last : nullptr;
}

}  // namespace mirrorlab
