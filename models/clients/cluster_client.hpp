#pragma once

#include <deque>
#include <vector>

#include "models/clients/channel.hpp"

namespace mirrorlab::clients {

// What producers and consumers share: a channel to each broker, and a view of the leaders that goes stale.
// Its owner uses some of the cluster's partitions, and calls each by its place in that list.
class ClusterClient {
 public:
  // `changed` means that something which was not possible may be now.
  ClusterClient(Placement place, const settings::Client& client, const settings::ConnectionConfig& config,
                std::vector<int> partitions, sim::Callback changed);

  [[nodiscard]] ClientContext& context() { return context_; }
  [[nodiscard]] const Profile& profile() const { return context_.profile; }
  [[nodiscard]] Instant now() const { return context_.now(); }
  [[nodiscard]] int brokers() const { return static_cast<int>(channels_.size()); }
  [[nodiscard]] int partitions() const { return static_cast<int>(partitions_.size()); }
  [[nodiscard]] int cluster_partition(int partition) const { return partitions_[partition]; }

  [[nodiscard]] bool has_metadata() const { return updated_at_ != never; }
  [[nodiscard]] kafka::Leadership leadership(int partition) const { return leaders_[partition]; }
  [[nodiscard]] const std::vector<int>& led_by(int broker) const { return led_by_[broker]; }
  [[nodiscard]] const std::vector<int>& leaderless() const { return led_by_.back(); }

  // Whether a request can go to this broker now; if not, starts what is needed.
  bool ready(int broker);
  // Any broker that is ready, or none.
  int any_ready();
  void send(int broker, kafka::Request request, OnReply on_reply, Instant deadline = never);

  // For a thread that looks for timeouts only when it wakes, and then sleeps for up to request.timeout.ms.
  void note_awake();

  void hang_up_idle_channels();
  void refresh_after_error();
  void refresh_for_missing_leader();
  void take_hint(int partition, kafka::Leadership hint);

  [[nodiscard]] Cause holdup(int partition, Cause otherwise) const;

 private:
  void refresh_by(Instant instant);
  void on_channel_change();
  void on_channel_lost(bool was_ready);
  void refresh_if_due();
  int choose_broker();
  void on_metadata(const Reply& reply);
  void back_off_refresh(int streak);
  void group_by_leader();

  ClientContext context_;
  std::vector<int> partitions_;
  sim::Callback changed_;
  std::deque<Channel> channels_;
  std::vector<kafka::Leadership> leaders_;
  std::vector<std::vector<int>> led_by_;
  std::vector<bool> listed_;

  Instant updated_at_ = never;
  Instant refresh_wanted_;
  Instant refresh_allowed_;
  bool refreshing_ = false;
  int failed_refreshes_ = 0;
  int unchanged_refreshes_ = 0;
  Duration head_start_;
  sim::Timer refresh_timer_;
};

}  // namespace mirrorlab::clients
