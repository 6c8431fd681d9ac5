#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "models/clients/cluster_client.hpp"
#include "models/clients/offset_lookup.hpp"

namespace mirrorlab::clients {

// A consumer with partitions assigned by hand. A piece's `source` is its partition's place in the assignment.
class Consumer {
 public:
  struct Assigned {
    int partition = 0;  // In the cluster.
    std::string name;
    std::optional<Offset> position;  // Empty: by auto.offset.reset.
  };

  // `on_records` means that a poll that found nothing would now find something.
  Consumer(const Placement& place, const settings::ConsumerConfig& config, const std::vector<Assigned>& assignment,
           sim::Callback on_records);

  // Takes up to max.poll.records. If there are none, the caller is taken to wait inside poll() until it calls again.
  void poll(std::vector<kafka::Piece>& pieces);
  // With auto.offset.reset=none, this hears of a position that is lost, in place of the journal.
  void on_no_offset(sim::Callback listener) { on_no_offset_ = std::move(listener); }

  [[nodiscard]] const std::deque<kafka::Piece>& buffered() const { return buffer_; }
  [[nodiscard]] Bytes footprint() const { return static_cast<Bytes>(buffered_bytes_); }
  [[nodiscard]] std::optional<Offset> next_fetch(int partition) const { return partitions_[partition].position; }
  [[nodiscard]] Count buffered_of(int partition) const { return partitions_[partition].buffered; }
  [[nodiscard]] Cause holdup(int partition) const;

 private:
  struct Partition {
    std::string name;
    std::optional<Offset> position;
    std::optional<Offset> out_of_range;  // The position that it is being reset from.
    int last_epoch = kafka::no_epoch;
    int paused_in_epoch = kafka::no_epoch;
    Count buffered = 0;
    std::int64_t last_served = 0;
    Instant resumes;
    bool fetching = false;
  };

  [[nodiscard]] double size_in_memory(const kafka::Piece& piece) const;
  void on_change();
  void send_fetches();
  bool is_fetchable(int partition);
  void fetch_from(int broker);
  void on_fetched(int broker, const Reply& reply);
  void take(int index, kafka::FetchResponse::Part& part);
  void pause(int index);
  void reset(int index);
  void on_offsets(int index, Offset earliest, Offset latest);
  void note(std::string_view kind, const std::string& message);

  const settings::ConsumerConfig& config_;
  sim::Callback on_records_;
  sim::Callback on_no_offset_;
  ClusterClient client_;
  OffsetLookup lookup_;
  std::vector<Partition> partitions_;
  std::vector<std::pair<int, int>> by_cluster_partition_;
  std::vector<std::vector<int>> fetches_;  // By broker: the partitions of its fetch in flight.
  std::deque<kafka::Piece> buffer_;
  Count buffered_ = 0;
  double buffered_bytes_ = 0;
  std::int64_t served_ = 0;
  Instant queue_resumes_;
  bool in_poll_ = false;
  bool may_fetch_more_ = true;
  sim::Timer timer_;
};

}  // namespace mirrorlab::clients
