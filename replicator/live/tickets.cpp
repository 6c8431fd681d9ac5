#include "replicator/live/tickets.hpp"

#include <algorithm>

namespace mirrorlab::live {

Ticket* Tickets::issue(core::PartitionId partition, Offset offset, Bytes bytes) {
  if (free_.empty()) free_.push_back(&all_.emplace_back());
  Ticket* ticket = free_.back();
  free_.pop_back();
  *ticket = {next_serial_++, partition, offset, bytes, {}};
  return ticket;
}

void Tickets::withdraw(Ticket* ticket) {
  --next_serial_;
  free_.push_back(ticket);
}

std::vector<Outcome> Tickets::take_outcomes() {
  if (!std::ranges::is_sorted(answered_, {}, &Ticket::serial)) std::ranges::sort(answered_, {}, &Ticket::serial);
  std::vector<Outcome> outcomes;
  const Ticket* previous = nullptr;
  for (const Ticket* ticket : answered_) {
    if (previous == nullptr || ticket->serial != previous->serial + 1 || ticket->error != previous->error) {
      outcomes.push_back({{ticket->partition, ticket->offset}, ticket->error});
    }
    core::Span& span = outcomes.back().span;
    span.last = ticket->offset;
    span.count += 1;
    span.bytes += ticket->bytes;
    previous = ticket;
  }
  free_.insert(free_.end(), answered_.begin(), answered_.end());
  answered_.clear();
  return outcomes;
}

}  // namespace mirrorlab::live
