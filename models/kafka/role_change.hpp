#pragma once

#include <vector>

#include "base/random.hpp"

namespace mirrorlab::kafka {

// What news of one partition makes a broker do.
enum class Chore { take_over, keep_leading, follow, retire };

struct Turn {
  int partition = 0;
  Chore chore = Chore::follow;
  Duration takes{};

  [[nodiscard]] bool as_leader() const { return chore == Chore::take_over || chore == Chore::keep_leading; }
};

// Puts a broker's turns in Kafka's order, which is all that it is to lead and then the rest, and draws their times.
void schedule_turns(std::vector<Turn>& turns, Duration takeover, Random& random);

}  // namespace mirrorlab::kafka
