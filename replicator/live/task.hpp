#pragma once

#include <atomic>
#include <optional>
#include <thread>
#include <variant>

#include "replicator/live/driver.hpp"
#include "replicator/live/mailbox.hpp"
#include "replicator/live/sink.hpp"

namespace mirrorlab::live {

// One task's thread, through all its generations. It does what the core asks and says what came of it.
class Task {
 public:
  struct Links {
    std::function<void(const core::Event&)> post;
    Listener listener;
  };

  Task(const DriverConfig& config, core::TaskId id, TaskPlan plan, Links links);
  ~Task();

  // Any thread may call these.
  void ask(const core::Action& action) { mailbox_->put(action); }
  void give_up_opening() { give_up_ = true; }
  void add_to(Totals& totals) const;

 private:
  // An event comes this way from the store, which may call back when the task is long gone.
  using Letter = std::variant<core::Action, core::Event>;
  enum class Waiting { for_core, for_records, for_room, for_end_offsets, for_flush };

  void run(const std::stop_token& stop);
  void guarded(const std::function<void()>& step);
  void read(const Letter& letter);
  void carry_on();
  void wait(Waiting waiting, Duration timeout = forever);
  void tell(decltype(core::Event::what) what) const;

  void perform(const core::action::Open& open);
  void perform(const core::action::Poll& poll);
  void perform(const core::action::Send& send);
  void perform(const core::action::Commit& commit);
  void perform(const core::action::ReadEndOffsets& read);
  void perform(const core::action::Close& close);
  void perform(const auto& /*report*/) {}

  void pass_on_outcomes();
  void try_poll();
  void try_end_offsets();
  void try_close();

  const DriverConfig& config_;
  core::TaskId id_;
  TaskPlan plan_;
  Links links_;
  std::shared_ptr<Mailbox<Letter>> mailbox_ = std::make_shared<Mailbox<Letter>>();

  core::Generation generation_ = 0;
  Waiting waiting_ = Waiting::for_core;
  Instant deadline_ = Instant::max();
  std::unique_ptr<Source> source_;
  std::unique_ptr<Sink> sink_;
  std::vector<Record> polled_;
  std::size_t sent_ = 0;
  Count retried_before_ = 0;  // By earlier generations.

  std::atomic<bool> give_up_ = false;
  std::atomic<Count> records_ = 0;
  std::atomic<Bytes> bytes_ = 0;
  std::atomic<Count> unconfirmed_ = 0;
  std::atomic<Count> batches_retried_ = 0;
  std::jthread thread_;
};

}  // namespace mirrorlab::live
