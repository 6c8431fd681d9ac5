#pragma once

#include <map>

#include "models/spark/context.hpp"

namespace mirrorlab::spark {

class Cleaner;
class Input;
class Scheduler;

// A Spark Streaming application on a cluster manager that replaces lost executors. It makes a batch at every tick,
// whether or not the last one is done, and a batch's records count as delivered when its last job ends.
class Application {
 public:
  Application(models::World& world, const Pipeline& spec, kafka::Cluster& cluster);
  ~Application();

  void start(sim::Callback on_failure);

  // Keeps the executor down until a matching restart(). Only a crash counts against its tasks.
  void take_down(int executor, bool crashed);
  void restart(int executor);
  [[nodiscard]] sim::Host& host(int executor) const { return *seats_[executor].host; }

  [[nodiscard]] bool has_settled(int executor) const { return !seats_[executor].launch->armed(); }

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] bool is_running() const { return scheduler_ != nullptr; }
  [[nodiscard]] bool is_failing() const { return stop_timer_.armed(); }
  [[nodiscard]] int waiting_batches() const;
  [[nodiscard]] Bytes largest_heap() const;
  // What holds up the records of each partition of a direct stream, or of each receiver.
  [[nodiscard]] std::vector<Cause> holdups(int readers) const;
  // By anything but the work on a batch that is still within its interval.
  [[nodiscard]] bool is_held_up(int readers) const;
  [[nodiscard]] bool has_work() const;
  // Every record that can still be processed.
  void for_each_outstanding(const std::function<void(int lane, const Origin&)>& visit) const;

 private:
  struct Seat {
    sim::Host* host = nullptr;
    int kept_down = 0;
    int lives = 0;
    std::unique_ptr<sim::Timer> launch;
  };

  void start_driver();
  void stop_driver();
  void on_abort(SparkFailure kind, std::string error);
  void launch(int executor);
  void lose(int executor, const std::string& reason, bool counts);
  void check_heartbeats();
  void on_tick();
  void submit(Batch& batch);
  void complete(Batch& batch);
  void deliver(const kafka::Piece& piece);

  Context context_;
  std::vector<Seat> seats_;
  sim::Callback on_failure_;
  Instant next_tick_;
  std::map<std::int64_t, Batch> batches_;  // Unfinished, as a checkpoint holds them.
  std::unique_ptr<Input> input_;
  std::unique_ptr<Cleaner> cleaner_;
  std::unique_ptr<Scheduler> scheduler_;  // Null while the driver is down.
  sim::Timer tick_timer_;
  sim::Timer heartbeat_timer_;
  sim::Timer stop_timer_;
  sim::Timer restart_timer_;
};

}  // namespace mirrorlab::spark
