#include "models/mirror/log_follower.hpp"

#include <utility>

namespace mirrorlab::mirror {
namespace {

std::vector<clients::Consumer::Assigned> at_their_ends(const std::vector<kafka::Partition*>& partitions) {
  std::vector<clients::Consumer::Assigned> assignment;
  assignment.reserve(partitions.size());
  for (const kafka::Partition* partition : partitions)
    assignment.push_back({partition->index, kafka::name_of(*partition), partition->committed});
  return assignment;
}

}  // namespace

LogFollower::LogFollower(const clients::Placement& place, const settings::ConsumerConfig& config,
                         const std::vector<kafka::Partition*>& partitions)
    : consumer_(place, config, at_their_ends(partitions), [this] { reading_.set_now(); }),
      reading_(place.host.gate, [this] { read(); }) {
  reading_.set_now();
}

void LogFollower::await(std::vector<Offset> ends, sim::Callback done) {
  waits_.push_back({std::move(ends), std::move(done)});
  end_waits();
}

void LogFollower::read() {
  std::vector<kafka::Piece> pieces;
  consumer_.poll(pieces);
  if (!pieces.empty()) reading_.set_now();
  end_waits();
}

void LogFollower::end_waits() {
  while (!waits_.empty() && has_reached(waits_.front().ends)) {
    const sim::Callback done = std::move(waits_.front().done);
    waits_.pop_front();
    done();
  }
}

bool LogFollower::has_reached(const std::vector<Offset>& ends) const {
  for (int partition = 0; partition < std::ssize(ends); ++partition) {
    if (consumer_.next_fetch(partition).value_or(0) < ends[partition]) return false;
  }
  return true;
}

}  // namespace mirrorlab::mirror
