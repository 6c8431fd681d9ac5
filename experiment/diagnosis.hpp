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
  slots,
  rate_limit,
  read_threads,
  transaction_queue,
  destination,
};
inline constexpr Cause last_cause = Cause::destination;

// Where on a record's way that happens.
enum class Stage { fetch, task, lag_measurement, produce };

struct Holdup {
  Cause cause = Cause::none;
  Stage stage = Stage::task;

  auto operator<=>(const Holdup&) const = default;
};

// The limit that made a producer give up on a record.
enum class Budget { none, retries, delivery_timeout, buffer, request_size, broker_size, heap };

std::string_view name_of(Cause cause);
std::string_view name_of(Budget budget);

}  // namespace mirrorlab
