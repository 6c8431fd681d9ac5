#pragma once

#include <functional>
#include <vector>

#include "experiment/diagnosis.hpp"
#include "models/kafka/records.hpp"
#include "replicator/core/port.hpp"
#include "sim/loop.hpp"

// What differs between one kind of pipeline and another, as a task sees it.
namespace mirrorlab::pipeline {

using VisitPiece = std::function<void(const kafka::Piece&)>;

// A task's source. A piece's `source` is the core's number for its partition.
class Reader {
 public:
  virtual ~Reader() = default;

  // After a poll that found nothing, the reader calls back when there is something.
  virtual void poll(std::vector<kafka::Piece>& pieces) = 0;
  virtual void read_end_offsets(std::function<void(std::vector<core::Position>)> on_read) = 0;

  // What later polls would return.
  [[nodiscard]] virtual Count unread() const = 0;
  virtual void for_each_unread(const VisitPiece& visit) const = 0;
  [[nodiscard]] virtual Bytes footprint() const = 0;
  [[nodiscard]] virtual Cause holdup() const = 0;
};

// One worker's access to the committed positions. It never calls back from within a call.
class PositionStore {
 public:
  using Answer = std::function<void(bool stored)>;

  virtual ~PositionStore() = default;

  // Calls back when this worker knows every commit so far.
  virtual void catch_up(sim::Callback done) = 0;
  virtual void store(core::TaskId task, const std::vector<core::Position>& positions, Answer done) = 0;
};

}  // namespace mirrorlab::pipeline
