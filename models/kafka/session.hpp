#pragma once

#include <memory>
#include <vector>

#include "models/kafka/fetch_session.hpp"
#include "models/kafka/protocol.hpp"

namespace mirrorlab::kafka {

// A broker's end of one connection. It reads no further request until it has answered the current one, so a request
// that waits holds up all those behind it.
class Session final : public Server {
 public:
  Session(Broker& broker, sim::Socket socket);
  ~Session() override;

  void on_message(std::unique_ptr<sim::Message> message) override;
  void on_flushed() override;
  void on_closed() override;
  [[nodiscard]] Cause holdup() const override;

  // One partition of the waiting produce request has its answer.
  void settle(int part, Error error);
  [[nodiscard]] bool idle_for(Duration limit) const;

 private:
  enum class Step { reading, validating, writing, replicating, concluding, polling, reading_disk, answering, flushing };

  [[nodiscard]] Request& request() const { return request_in(*message_); }
  void go_on();
  void write();
  void append(const ProduceRequest& request);
  [[nodiscard]] Duration cost_of_concluding() const;
  void conclude();
  void end_produce();
  void poll();
  [[nodiscard]] Response answer_at_once();
  void answer(Response response, Bytes bytes_read = 0);
  void read_next();
  void leave_purgatory();

  Broker& broker_;
  sim::Socket socket_;
  Step step_ = Step::reading;
  std::unique_ptr<sim::Message> message_;
  Response response_;
  Instant last_active_;
  Instant deadline_;
  std::vector<Replica*> awaited_;  // By part; null once settled.
  int unsettled_ = 0;
  std::optional<int> settled_last_;
  bool waited_ = false;
  std::unique_ptr<FetchSession> fetches_;
  sim::Thread thread_;
  sim::Timer timer_;
};

}  // namespace mirrorlab::kafka
