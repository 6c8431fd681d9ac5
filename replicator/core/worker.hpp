#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "replicator/core/config.hpp"
#include "replicator/core/port.hpp"

namespace mirrorlab::core {

// The replication logic of one process: its tasks, and the one thread that commits for them in turn.
// Both calls append to `actions`, which the driver carries out in order.
class Worker {
 public:
  explicit Worker(const Config& config);
  Worker(Worker&& other) noexcept;
  Worker& operator=(Worker&& other) noexcept;
  ~Worker();

  void handle(Instant now, const Event& event, std::vector<Action>& actions);

  // Call at next_deadline(); an early call does no harm.
  void handle_deadline(Instant now, std::vector<Action>& actions);
  [[nodiscard]] std::optional<Instant> next_deadline() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mirrorlab::core
