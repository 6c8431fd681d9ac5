#pragma once

#include <memory>
#include <vector>

#include "models/kafka/protocol.hpp"

namespace mirrorlab::kafka {

class Broker;
class Replica;

// One thread of a follower: a connection to one leader, with one fetch at a time.
class Fetcher final : public sim::SocketHandler {
 public:
  Fetcher(Broker& broker, int leader, Duration first_wait);

  void add(Replica& replica);
  void remove(Replica& replica);
  void wake() { timer_.set_now(); }

  void on_connected() override;
  void on_message(std::unique_ptr<sim::Message> message) override;
  void on_closed() override;

 private:
  enum class Step { resting, connecting, fetching, appending, writing };
  struct Followed {
    int partition = 0;
    Replica* replica = nullptr;  // Null once removed.
    bool to_list = false;        // The leader's session does not have its current offset.
    bool in_session = false;
    bool has_backed_off = false;
    Instant resumes;
  };

  Followed& entry(int partition);
  void list(Followed& followed);
  void back_off(Followed& followed);
  void go_on();
  void fetch();
  void take(const FetchResponse::Part& part);

  Broker& broker_;
  int leader_;
  Duration next_wait_;
  std::vector<Followed> followed_;  // By partition.
  std::vector<int> to_list_;
  std::vector<int> to_forget_;
  int in_session_ = 0;
  Step step_ = Step::resting;
  Instant deadline_;
  std::unique_ptr<sim::Message> response_;
  sim::Socket socket_;
  sim::Thread thread_;
  sim::Timer timer_;
};

}  // namespace mirrorlab::kafka
