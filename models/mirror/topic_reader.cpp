#include "models/mirror/topic_reader.hpp"

#include <algorithm>

#include "models/kafka/cluster.hpp"

namespace mirrorlab::mirror {
namespace {

std::vector<clients::Consumer::Assigned> assignment_at(const std::vector<Cursor>& start) {
  std::vector<clients::Consumer::Assigned> assignment;
  assignment.reserve(start.size());
  for (const Cursor& cursor : start)
    assignment.push_back({cursor.partition->index, kafka::name_of(*cursor.partition), cursor.next});
  return assignment;
}

}  // namespace

Count Cursor::remaining() const {
  return std::max<Count>(0, partition->committed - std::max(next.value_or(0), partition->log->start()));
}

void Cursor::for_each_remaining(int source, const pipeline::VisitPiece& visit) const {
  for (kafka::Piece& piece : partition->log->pieces(next.value_or(0), partition->committed)) {
    piece.source = source;
    visit(piece);
  }
}

TopicReader::TopicReader(pipeline::Worker& worker, const kafka::Cluster& source, const settings::ConsumerConfig& config,
                         core::TaskId task, const std::vector<Cursor>& start, sim::Callback on_records)
    : config_(config),
      consumer_(worker.place(source, "consumer " + std::to_string(task)), config, assignment_at(start),
                std::move(on_records)),
      end_offsets_place_(worker.place(source, "end offsets " + std::to_string(task))) {
  for (const Cursor& cursor : start) partitions_.push_back(cursor.partition);
}

// On connections of its own, so that it costs a round trip and does not also queue behind a waiting fetch.
void TopicReader::read_end_offsets(std::function<void(std::vector<core::Position>)> on_read) {
  if (!end_offsets_) {
    std::vector<int> indices;
    for (const kafka::Partition* partition : partitions_) indices.push_back(partition->index);
    end_offsets_.emplace(end_offsets_place_, config_, indices);
  }
  end_offsets_->read([on_read = std::move(on_read)](const std::vector<Offset>& ends) {
    std::vector<core::Position> positions;
    positions.reserve(ends.size());
    for (const Offset end : ends) positions.push_back({static_cast<int>(positions.size()), end});
    on_read(std::move(positions));
  });
}

Count TopicReader::unread() const {
  Count records = 0;
  for (int index = 0; index < std::ssize(partitions_); ++index)
    records += consumer_.buffered_of(index) + unfetched(index).remaining();
  return records;
}

void TopicReader::for_each_unread(const pipeline::VisitPiece& visit) const {
  std::ranges::for_each(consumer_.buffered(), visit);
  for (int index = 0; index < std::ssize(partitions_); ++index) unfetched(index).for_each_remaining(index, visit);
}

Cause TopicReader::holdup() const {
  int furthest_behind = 0;
  for (int index = 1; index < std::ssize(partitions_); ++index) {
    if (unfetched(index).remaining() > unfetched(furthest_behind).remaining()) furthest_behind = index;
  }
  return consumer_.holdup(furthest_behind);
}

}  // namespace mirrorlab::mirror
