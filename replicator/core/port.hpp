#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"

// What passes between the replication core and its driver, live or simulated.
namespace mirrorlab::core {

using TaskId = int;
using PartitionId = int;  // The driver's own number for a source partition.

// Stands for the heartbeat connector's task, which here only commits, and names no positions.
inline constexpr TaskId heartbeat_task = -1;

// Counts a worker's task starts, so that late news of an ended task is dropped.
using Generation = std::int64_t;

// Consecutive records of one source partition. Offsets may have gaps, so `count` can be below last - first + 1.
struct Span {
  PartitionId partition = 0;
  Offset first = 0;
  Offset last = 0;
  Count count = 0;
  Bytes bytes = 0;

  bool operator==(const Span&) const = default;
};

// Every record below `next` has been dealt with.
struct Position {
  PartitionId partition = 0;
  Offset next = 0;

  bool operator==(const Position&) const = default;
};

namespace event {

// These two come from whoever assigns tasks, and their generation is ignored. A task that was started, even if it has
// failed, needs a Stop before another Start.
struct Start {
  std::vector<PartitionId> partitions;
  Duration head_start{};  // How long it counts as having run, which brings its first commit forward.
};
struct Stop {};

// Answers Open: the clients exist and the consumer stands at the last commit.
struct Opened {};
// Answers Poll; empty when the time ran out.
struct Polled {
  std::vector<Span> spans;
};
// Answers Send: the producer has taken (or refused, see SendFailed) the first `count` records of the span, and
// those took up `bytes` and every offset up to `last`.
struct Queued {
  Offset last = 0;
  Count count = 0;
  Bytes bytes = 0;
};
// Answers Send: the producer took nothing. The task waits for QueueHasRoom.
struct QueueFull {};
struct QueueHasRoom {};
// Both come for any part of a span and in any order, also before its Queued. `first` to `last` covers `count` records.
// Each record is answered once. One answer may run over several spans, but where offsets have gaps that can hold the
// committed position back until all of them are answered.
struct Acked {
  Span span;
};
struct SendFailed {
  Span span;
  std::string error;
};
// Answers Commit.
struct Committed {
  std::int64_t commit = 0;
  // A failure need only be told where the core has no timeout for the write.
  enum class Outcome { stored, refused, timed_out } outcome = Outcome::stored;
};
// Answers ReadEndOffsets.
struct EndOffsetsRead {
  std::vector<Position> ends;
};
// Answers Close.
struct Closed {};
// Comes at any time, and in place of any answer but Closed: the clients or the store are beyond use, and the records
// that are unanswered will stay so.
struct Broke {
  std::string error;
};

}  // namespace event

struct Event {
  TaskId task = 0;
  Generation generation = 0;
  std::variant<event::Start, event::Stop, event::Opened, event::Polled, event::Queued, event::QueueFull,
               event::QueueHasRoom, event::Acked, event::SendFailed, event::Committed, event::EndOffsetsRead,
               event::Closed, event::Broke>
      what;
};

namespace action {

// Create the task's clients, read its committed offsets and seek to them.
struct Open {
  std::vector<PartitionId> partitions;
};
struct Poll {
  Duration timeout{};
};
// Always the oldest polled records that the producer has not taken yet.
struct Send {
  Span span;
};
// Store these positions. The core gives up waiting by its own clock; the write may still land later.
struct Commit {
  std::int64_t commit = 0;  // No two of a worker share one.
  std::vector<Position> positions;
  Duration delay{};  // Zero, unless the task outlives its cancellation.
  // If set, it follows the commit numbered before it, and is dropped unless that is answered within this of the delay.
  std::optional<Duration> patience = std::nullopt;
};
struct ReadEndOffsets {};
// Give the producer this long to finish, then drop both clients. A second Close may shorten the time.
struct Close {
  Duration timeout{};
};

// The rest report, and need no answer.
struct TaskFailed {
  std::string error;
};
// The task is gone after a Stop, and may be started elsewhere.
struct TaskStopped {};
struct RecordsSkipped {
  Span span;
  std::string error;
};
// Only for commits that had something to write or to wait for.
struct CommitEnded {
  Duration took{};
  std::string error;  // Empty on success; else the phrase that Connect logs.
};
struct LagMeasured {
  Count records = 0;
};
struct LagMeasurementTimedOut {};

}  // namespace action

struct Action {
  TaskId task = 0;
  Generation generation = 0;
  std::variant<action::Open, action::Poll, action::Send, action::Commit, action::ReadEndOffsets, action::Close,
               action::TaskFailed, action::TaskStopped, action::RecordsSkipped, action::CommitEnded,
               action::LagMeasured, action::LagMeasurementTimedOut>
      what;
};

}  // namespace mirrorlab::core
