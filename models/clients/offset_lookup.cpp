#include "models/clients/offset_lookup.hpp"

#include <algorithm>
#include <utility>

#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {

OffsetLookup::OffsetLookup(ClusterClient& client, OnFound on_found)
    : client_(client),
      on_found_(std::move(on_found)),
      states_(client.partitions(), State::idle),
      backoff_(client.context().place.host.gate, [this] { ask(); }) {}

void OffsetLookup::want(int partition) {
  states_[partition] = State::wanted;
  ++wanted_;
}

void OffsetLookup::ask() {
  if (wanted_ == 0 || backoff_.armed()) return;
  const auto is_wanted = [this](int partition) { return states_[partition] == State::wanted; };
  if (std::ranges::any_of(client_.leaderless(), is_wanted)) client_.refresh_for_missing_leader();
  for (int broker = 0; broker < client_.brokers(); ++broker) {
    if (std::ranges::none_of(client_.led_by(broker), is_wanted) || !client_.ready(broker)) continue;
    std::vector<int> asked;
    kafka::ListOffsetsRequest request;
    for (const int partition : client_.led_by(broker)) {
      if (!is_wanted(partition)) continue;
      states_[partition] = State::asked;
      --wanted_;
      asked.push_back(partition);
      request.partitions.push_back(client_.cluster_partition(partition));
    }
    client_.send(broker, std::move(request),
                 [this, asked = std::move(asked)](const Reply& reply) { on_reply(asked, reply); });
  }
}

void OffsetLookup::on_reply(const std::vector<int>& partitions, const Reply& reply) {
  for (std::size_t index = 0; index < partitions.size(); ++index) {
    const auto* part =
        reply.response != nullptr ? &std::get<kafka::ListOffsetsResponse>(*reply.response).parts[index] : nullptr;
    if (part != nullptr && part->error == kafka::Error::none) {
      states_[partitions[index]] = State::idle;
      on_found_(partitions[index], part->earliest, part->latest);
    } else {
      want(partitions[index]);
      client_.refresh_after_error();
      backoff_.set_after(std::max(client_.context().config.retry_backoff, shortest_wait));
    }
  }
}

EndOffsetReader::EndOffsetReader(const Placement& place, const settings::ConsumerConfig& config,
                                 std::vector<int> partitions)
    : client_(place, config.client, config.connection, std::move(partitions), [this] { lookup_.ask(); }),
      lookup_(client_, [this](int partition, Offset /*earliest*/, Offset latest) { on_found(partition, latest); }),
      ends_(client_.partitions()),
      round_over_(place.host.gate, [this] {
        for (const auto& on_read : std::exchange(this_round_, {})) on_read(ends_);
        begin_round();
      }) {}

void EndOffsetReader::read(OnRead on_read) {
  next_round_.push_back(std::move(on_read));
  begin_round();
}

void EndOffsetReader::begin_round() {
  if (!this_round_.empty() || next_round_.empty()) return;
  this_round_.swap(next_round_);
  missing_ = client_.partitions();
  for (int partition = 0; partition < client_.partitions(); ++partition) lookup_.want(partition);
  lookup_.ask();
}

void EndOffsetReader::on_found(int partition, Offset end) {
  ends_[partition] = end;
  if (--missing_ == 0) round_over_.set_now();
}

}  // namespace mirrorlab::clients
