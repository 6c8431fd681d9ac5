#pragma once

#include <deque>
#include <string>
#include <vector>

#include "replicator/core/port.hpp"

namespace mirrorlab::live {

// What became of some consecutive records.
struct Outcome {
  core::Span span;
  std::string error;  // Empty if they were acknowledged.

  bool operator==(const Outcome&) const = default;
};

// Travels with a record through the producer.
struct Ticket {
  std::int64_t serial = 0;
  core::PartitionId partition = 0;
  Offset offset = 0;
  Bytes bytes = 0;
  std::string error;
};

// Merges the producer's reports, one a record, into spans. Its memory follows the most records ever unanswered.
class Tickets {
 public:
  // No outcome runs across this.
  void begin_span() { ++next_serial_; }

  Ticket* issue(core::PartitionId partition, Offset offset, Bytes bytes);
  // For the newest ticket, whose record the producer did not take.
  void withdraw(Ticket* ticket);
  void answer(Ticket* ticket) { answered_.push_back(ticket); }

  // Of the tickets answered since the last call.
  std::vector<Outcome> take_outcomes();

  [[nodiscard]] Count open() const { return std::ssize(all_) - std::ssize(free_); }

 private:
  std::int64_t next_serial_ = 0;
  std::deque<Ticket> all_;
  std::vector<Ticket*> free_;
  std::vector<Ticket*> answered_;
};

}  // namespace mirrorlab::live
