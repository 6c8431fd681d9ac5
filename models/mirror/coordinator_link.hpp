#pragma once

#include <deque>
#include <functional>
#include <string_view>

#include "models/clients/cluster_client.hpp"
#include "settings/mirror_config.hpp"

namespace mirrorlab::mirror {

// A worker's connection to its group's coordinator: it finds that broker, notices when it has fallen silent, and
// searches again.
class CoordinatorLink {
 public:
  struct Hooks {
    sim::Callback changed;
    sim::Callback unreachable;  // A search has lasted for a heartbeat interval.
  };

  CoordinatorLink(const clients::Placement& place, const settings::MirrorConfig& config, int partition,
                  bool just_started, Hooks hooks);

  [[nodiscard]] bool can_ask() const;
  // What made it search; empty unless it does.
  [[nodiscard]] std::string_view why_lost() const { return why_lost_; }
  // `serve` runs at the coordinator, if the request gets there. `on_end` is told whether the answer came back.
  void ask(sim::Callback serve, std::function<void(bool answered)> on_end);

 private:
  void renew_session(Instant last_heartbeat);
  void lose(std::string_view why);
  void search();
  void on_found(const clients::Reply& reply);
  void back_off();

  const settings::GroupConfig& group_;
  settings::ConnectionConfig connection_;
  int partition_;
  bool bootstrapping_;
  Hooks hooks_;
  clients::ClusterClient cluster_;
  std::deque<clients::Channel> channels_;  // Apart from those that it searches on, as in Kafka's client.
  int broker_ = kafka::no_broker;
  std::string_view why_lost_;
  bool asking_the_way_ = false;
  int failed_searches_ = 0;
  sim::Timer silence_;
  sim::Timer patience_;
  sim::Timer backoff_;
};

}  // namespace mirrorlab::mirror
