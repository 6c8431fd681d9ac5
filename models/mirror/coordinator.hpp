#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/random.hpp"
#include "models/kafka/cluster.hpp"
#include "models/mirror/assignor.hpp"

namespace mirrorlab::mirror {

// What a coordinator can reach of a worker's process, for as long as that lives.
class Participant {
 public:
  virtual ~Participant() = default;

  virtual Deal lead(const Shares& claims, int generation) = 0;
  // Its next heartbeat will be answered with its share.
  virtual void on_dealt() = 0;
};

// The broker's side of a group: who is a member, and when a rebalance has ended. Its state moves with the leadership
// of the partition that stores it.
class Coordinator {
 public:
  struct Answer {
    enum class Kind { fine, joining, rejoin, unknown_member };
    Kind kind = Kind::fine;
    int generation = 0;
    Tasks share;
    std::optional<Instant> rejoin_at;
  };

  struct Application {
    MemberId id = 0;
    bool id_is_new = false;
    std::string name;
    std::weak_ptr<Participant> process;
    Tasks claims;
  };

  Coordinator(kafka::Cluster& cluster, std::string group, Duration session_timeout, Duration rebalance_delay);

  [[nodiscard]] const kafka::Partition& partition() const { return partition_; }
  // Null while no broker would answer for the group.
  [[nodiscard]] sim::Host* host() const;
  [[nodiscard]] bool is_rebalancing() const { return rebalancing_; }

  // A member takes a new id whenever its last was not known.
  MemberId new_id() { return ids_++; }
  Answer join(const Application& application);
  Answer heartbeat(MemberId id);
  void leave(MemberId id);

 private:
  struct Member {
    Member(Coordinator& coordinator, MemberId id);

    std::string name;
    std::weak_ptr<Participant> process;
    Tasks tasks;  // Its claims during a rebalance, and its share after.
    bool has_joined = false;
    sim::Timer session;
  };

  void on_session_over(MemberId id);
  void gather();
  void begin_rebalance();
  void finish_rebalance();
  void record_fate_of_lost_tasks(const Deal& deal);
  [[nodiscard]] bool can_store_assignment() const;

  kafka::Cluster& cluster_;
  const kafka::Partition& partition_;
  std::string group_;
  Duration session_timeout_;
  Duration rebalance_delay_;
  Random random_;
  std::map<MemberId, Member> members_;
  MemberId ids_ = 0;
  MemberId leader_ = 0;
  int generation_ = 0;
  bool rebalancing_ = false;
  bool has_lost_tasks_ = false;
  bool has_newcomers_ = false;
  std::optional<Instant> rejoin_at_;
  sim::Timer gathering_;
  sim::Timer barrier_;
};

}  // namespace mirrorlab::mirror
