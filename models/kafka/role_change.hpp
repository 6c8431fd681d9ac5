#pragma once

#include <vector>

#include "base/random.hpp"

namespace mirrorlab::kafka {

// What news of one partition makes a broker do.
enum class Duty { take_over, keep_leading, follow };

struct RoleChange {
  int partition = 0;
  Duty duty = Duty::follow;
  Duration takes{};

  [[nodiscard]] bool as_leader() const { return duty == Duty::take_over || duty == Duty::keep_leading; }
};

// Puts a broker's changes in Kafka's order, which is all that it is to lead and then the rest, and draws their times.
void schedule(std::vector<RoleChange>& changes, Duration takeover, Random& random);

}  // namespace mirrorlab::kafka
