#pragma once

#include <utility>
#include <vector>

#include "replicator/core/port.hpp"

namespace mirrorlab::core {

// One call into a task: when it happens, and where its actions go.
struct Turn {
  Instant now;
  TaskId task = 0;
  Generation generation = 0;
  std::vector<Action>& actions;

  template <typename What>
  void emit(What what) const {
    auto& action = actions.emplace_back();
    action.task = task;
    action.generation = generation;
    action.what.template emplace<What>(std::move(what));
  }
};

}  // namespace mirrorlab::core
