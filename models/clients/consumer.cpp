#include "models/clients/consumer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/prefetch.hpp"
#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {
namespace {

std::vector<int> partitions_of(const std::vector<Consumer::Assigned>& assignment) {
  std::vector<int> partitions;
  partitions.reserve(assignment.size());
  for (const auto& assigned : assignment) partitions.push_back(assigned.partition);
  return partitions;
}

}  // namespace

using kafka::Error;
using settings::OffsetReset;

Consumer::Consumer(const Placement& place, const settings::ConsumerConfig& config,
                   const std::vector<Assigned>& assignment, sim::Callback on_records)
    : config_(config),
      on_records_(std::move(on_records)),
      client_(place, config.client, config.connection, partitions_of(assignment), [this] { on_change(); }),
      lookup_(client_, [this](int index, Offset earliest, Offset latest) { on_offsets(index, earliest, latest); }),
      fetches_(place.brokers.size()),
      timer_(place.host.gate, [this] { on_change(); }) {
  for (const Assigned& assigned : assignment) {
    const int index = static_cast<int>(partitions_.size());
    by_cluster_partition_.emplace_back(assigned.partition, index);
    partitions_.push_back({assigned.name, assigned.position});
    if (!assigned.position) reset(index);
  }
  std::ranges::sort(by_cluster_partition_);
}

void Consumer::poll(std::vector<kafka::Piece>& pieces) {
  for (Count room = config_.max_poll_records; room > 0 && !buffer_.empty();) {
    kafka::Piece& next = buffer_.front();
    const Count count = std::min(room, next.count());
    room -= count;
    buffered_ -= count;
    buffered_bytes_ -= static_cast<double>(count) * size_in_memory(next);
    if ((partitions_[next.source].buffered -= count) == 0) may_fetch_more_ = true;
    if (count == next.count()) {
      pieces.push_back(next);
      buffer_.pop_front();
    } else {
      pieces.push_back(next.slice(0, count));
      next = next.after(count);
    }
  }
  in_poll_ = pieces.empty();
  send_fetches();
}

// Of one record. The Java client decompresses only what poll() hands over.
double Consumer::size_in_memory(const kafka::Piece& piece) const {
  const bool packed = piece.was_compressed && client_.profile().prefetch != Prefetch::background;
  return static_cast<double>(piece.records.size) / (packed ? piece.records.compression_ratio : 1);
}

void Consumer::on_change() {
  may_fetch_more_ = true;
  lookup_.ask();
  if (client_.profile().prefetch == Prefetch::background || (in_poll_ && buffer_.empty())) send_fetches();
  if (in_poll_ && !buffer_.empty()) {
    in_poll_ = false;
    on_records_();
  }
}

void Consumer::send_fetches() {
  if (!std::exchange(may_fetch_more_, false)) return;
  if (!client_.leaderless().empty()) client_.refresh_for_missing_leader();
  if (client_.profile().prefetch == Prefetch::background) {
    // A full queue is looked at again only after a pause, however soon it empties.
    const bool full = buffered_ >= config_.queued_records || footprint() >= config_.queued_bytes;
    if (full && client_.now() >= queue_resumes_)
      queue_resumes_ = client_.now() + std::max(config_.queue_backoff, shortest_wait);
    if (client_.now() < queue_resumes_) return timer_.set_by(queue_resumes_);
  }
  for (int broker = 0; broker < client_.brokers(); ++broker) {
    if (fetches_[broker].empty()) fetch_from(broker);
  }
}

bool Consumer::is_fetchable(int partition) {
  const Partition& state = partitions_[partition];
  if (!state.position || state.fetching) return false;
  const bool moved =
      client_.profile().new_leader_ends_fetch_pause && client_.leadership(partition).epoch != state.paused_in_epoch;
  if (client_.now() < state.resumes && !moved) {
    timer_.set_by(state.resumes);
    return false;
  }
  return state.buffered == 0 || client_.profile().prefetch == Prefetch::background;
}

void Consumer::fetch_from(int broker) {
  const auto& led = client_.led_by(broker);
  const auto has_buffered = [this](int partition) { return partitions_[partition].buffered > 0; };
  if (client_.profile().prefetch == Prefetch::empty_brokers && std::ranges::any_of(led, has_buffered)) return;
  auto& chosen = fetches_[broker];
  std::ranges::copy_if(led, std::back_inserter(chosen), [this](int partition) { return is_fetchable(partition); });
  if (chosen.empty() || !client_.ready(broker)) return chosen.clear();

  // Those served longest ago come first, so that a full response starves none.
  std::ranges::sort(chosen, {}, [this](int partition) {
    return std::pair{partitions_[partition].last_served, partition};
  });
  kafka::FetchRequest request{.lists_all = true,
                              .max_wait = std::max(config_.fetch_max_wait, shortest_wait),
                              .min_bytes = std::max<Bytes>(config_.fetch_min_bytes, 1),
                              .max_bytes = config_.fetch_max_bytes,
                              .partition_max_bytes = config_.partition_fetch_bytes};
  request.parts.reserve(chosen.size());
  const Profile& profile = client_.profile();
  for (const int partition : chosen) {
    Partition& state = partitions_[partition];
    state.fetching = true;
    request.parts.push_back({client_.cluster_partition(partition), state.position.value_or(0),
                             profile.knows_leader_epochs ? client_.leadership(partition).epoch : kafka::no_epoch,
                             profile.detects_truncation ? state.last_epoch : kafka::no_epoch});
  }
  client_.send(broker, std::move(request), [this, broker](const Reply& reply) { on_fetched(broker, reply); });
}

void Consumer::on_fetched(int broker, const Reply& reply) {
  for (const int partition : fetches_[broker]) {
    partitions_[partition].fetching = false;
    if (reply.response == nullptr) pause(partition);
  }
  fetches_[broker].clear();
  if (reply.response == nullptr) return;
  auto& parts = std::get<kafka::FetchResponse>(*reply.response).parts;
  for (const auto& part : parts) prefetch_back(part.pieces);
  for (auto& part : parts) {
    take(std::ranges::lower_bound(by_cluster_partition_, std::pair{part.partition, 0})->second, part);
  }
}

void Consumer::take(int index, kafka::FetchResponse::Part& part) {
  Partition& partition = partitions_[index];
  partition.last_served = ++served_;
  if (part.error == Error::offset_out_of_range) return reset(index);
  if (part.error != Error::none) {
    pause(index);
    client_.take_hint(index, part.hint);
    return client_.refresh_after_error();
  }
  if (part.diverged) {
    if (config_.offset_reset == OffsetReset::none || part.diverged->epoch == kafka::no_epoch) return reset(index);
    partition.position = std::min(part.from, part.diverged->end);
    partition.last_epoch = part.diverged->epoch;
    return note("truncation_detected",
                fmt::format("Truncation detected for partition {} at offset {}, resetting offset to {}", partition.name,
                            part.from, *partition.position));
  }
  partition.position = part.end;
  partition.last_epoch = part.last_epoch;
  for (kafka::Piece& piece : part.pieces) {
    piece.source = index;
    partition.buffered += piece.count();
    buffered_ += piece.count();
    buffered_bytes_ += static_cast<double>(piece.count()) * size_in_memory(piece);
    buffer_.push_back(piece);
  }
}

void Consumer::pause(int index) {
  partitions_[index].resumes = client_.now() + std::max(config_.error_backoff, shortest_wait);
  partitions_[index].paused_in_epoch = client_.leadership(index).epoch;
}

void Consumer::reset(int index) {
  Partition& partition = partitions_[index];
  partition.out_of_range = std::exchange(partition.position, std::nullopt);
  partition.last_epoch = kafka::no_epoch;
  if (config_.offset_reset != OffsetReset::none) return lookup_.want(index);
  if (on_no_offset_) return on_no_offset_();
  note("no_offset",
       fmt::format("{} for {} with auto.offset.reset=none: the task stays RUNNING and copies nothing from it",
                   partition.out_of_range ? "OffsetOutOfRangeException" : "NoOffsetForPartitionException",
                   partition.name));
}

void Consumer::on_offsets(int index, Offset earliest, Offset latest) {
  Partition& partition = partitions_[index];
  const Offset position = config_.offset_reset == OffsetReset::earliest ? earliest : latest;
  partition.position = position;
  if (partition.out_of_range) {
    const Count skipped = position - *partition.out_of_range;
    note(skipped > 0 ? "offset_out_of_range" : "offset_reset",
         fmt::format("Fetch position {} is out of range for partition {}, resetting offset to {}{}",
                     *partition.out_of_range, partition.name, position,
                     skipped > 0 ? ": " + counted(skipped, "record") + " skipped" : ""));
  } else if (position > earliest) {
    note("started_at_latest",
         fmt::format("Resetting offset for partition {} to {} (auto.offset.reset=latest): {} skipped", partition.name,
                     position, counted(position - earliest, "record")));
  }
}

void Consumer::note(std::string_view kind, const std::string& message) {
  const Placement& place = client_.context().place;
  place.world.journal.sample(kind, place.owner, [&] { return message; });
}

Cause Consumer::holdup(int partition) const {
  const Partition& state = partitions_[partition];
  if (!state.position || client_.now() < state.resumes) return Cause::failure;
  return client_.holdup(partition, Cause::fetch_size);
}

}  // namespace mirrorlab::clients
