#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "models/clients/producer.hpp"
#include "models/pipeline/ports.hpp"

namespace mirrorlab::pipeline {

class Pipeline;
class Worker;

// One start of a task: its thread and clients. It carries out the core's actions and decides nothing.
class Task final : public clients::ProducerListener {
 public:
  Task(Worker& worker, core::TaskId id, core::Generation generation);
  ~Task() override;

  void open();
  void poll(Duration timeout);
  void send();
  void read_end_offsets();
  void close(Duration timeout);
  // It has failed or been told to stop, so what it has not sent will be read again from the last commit.
  void begin_ending() { ending_ = true; }

  [[nodiscard]] core::Generation generation() const { return generation_; }
  [[nodiscard]] bool running() const;
  [[nodiscard]] bool is_ending() const { return ending_; }
  [[nodiscard]] bool is_closing() const { return closing_; }
  [[nodiscard]] Budget first_spent() const { return first_spent_; }
  [[nodiscard]] Count in_producers() const;
  [[nodiscard]] Count before_producers() const;
  void for_each_held(const VisitPiece& visit) const;
  [[nodiscard]] Holdup holdup() const;
  void for_each_under_way(const std::function<void(Cause, Count)>& visit) const;

  void on_acknowledged(const kafka::Piece& piece) override;
  void on_failed(const kafka::Piece& piece, const clients::SendError& error) override;
  void on_room() override;
  void on_resend() override;

 private:
  template <typename What>
  void tell_core(What what);
  void try_poll();
  void end_poll();
  [[nodiscard]] Duration cost_of(const kafka::Piece& piece) const;
  void account_memory();
  void close_if_flushed();
  void end_closing();

  Worker& worker_;
  Pipeline& pipeline_;
  core::TaskId id_;
  core::Generation generation_;
  std::unique_ptr<Reader> reader_;
  std::deque<clients::Producer> producers_;
  std::vector<kafka::Piece> polled_;
  std::size_t sent_ = 0;  // How many of `polled_` the producers have taken.
  Bytes memory_ = 0;
  Budget first_spent_ = Budget::none;
  std::int64_t measurements_ = 0;
  bool measuring_ = false;
  bool blocked_ = false;
  bool ending_ = false;
  bool closing_ = false;
  bool has_failed_send_ = false;
  sim::Thread thread_;
  sim::Timer poll_timer_;
  sim::Timer close_timer_;
};

}  // namespace mirrorlab::pipeline
