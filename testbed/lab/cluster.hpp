#pragma once

#include <deque>
#include <map>

#include "testbed/lab/client.hpp"
#include "testbed/lab/leadership.hpp"
#include "testbed/lab/member.hpp"

namespace mirrorlab::lab {

// A real cluster: one that the lab starts, or with --bootstrap one that it borrows.
//
// The controller is never faulted, and shares a JVM with the brokers that no fault names. Each other broker has its
// own.
class LiveCluster {
 public:
  LiveCluster(const Bench& bench, int index);
  LiveCluster(const LiveCluster&) = delete;
  LiveCluster& operator=(const LiveCluster&) = delete;
  ~LiveCluster();

  // Throws RunError if a broker has died of its own accord.
  void poll();

  // In this order, with poll() between the attempts.
  [[nodiscard]] bool has_all_brokers();
  void create_topics();
  [[nodiscard]] bool has_all_leaders();
  // Removes what it created on a borrowed cluster, or warns.
  void delete_topics();

  [[nodiscard]] Client client(rd_kafka_type_t type, const Properties& more) const;
  [[nodiscard]] const Cluster& spec() const { return spec_; }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] bool is_borrowed() const { return members_.empty(); }
  [[nodiscard]] const Leadership& leadership() const { return leadership_; }
  [[nodiscard]] std::deque<Member>& members() { return members_; }

  [[nodiscard]] Member& broker(int index) { return *own_jvms_.at(index); }
  [[nodiscard]] bool has_settled(int broker) const;
  void move_leaders(const Fault& fault);
  void move_leaders(const std::vector<Move>& moves);
  [[nodiscard]] bool is_moving_leaders() const { return moves_under_way_ > 0; }

 private:
  void start(int index);
  [[nodiscard]] Path write_node(int id, const std::string& endpoint, const std::string& controller) const;
  void hear(Member& member, const std::string& line);
  void refuse_clashes(const Census& census) const;

  const Bench& bench_;
  const Cluster& spec_;
  std::string address_;
  std::deque<Member> members_;  // The controller's JVM first.
  std::map<int, Member*> own_jvms_;
  std::set<const Member*> serving_;
  Leadership leadership_;
  Client admin_;
  std::vector<int> broker_ids_;
  Words created_;
  int moves_under_way_ = 0;
};

}  // namespace mirrorlab::lab
