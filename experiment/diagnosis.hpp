#pragma once

#include <compare>
#include <string_view>

namespace mirrorlab {

// What a task can be held up by.
enum class Cause {
  none,
  socket_window,
  in_flight,
  fetch_size,
  link,
  nic,
  task_thread,
  cpu,
  memory,
  disk,
  replication,
  failure,
};

// Where on a record's way that happens.
enum class Stage { fetch, task, lag_measurement, produce };

struct Holdup {
  Cause cause = Cause::none;
  Stage stage = Stage::task;

  auto operator<=>(const Holdup&) const = default;
};

std::string_view name_of(Cause cause);

}  // namespace mirrorlab
