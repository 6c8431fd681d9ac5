#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "base/text.hpp"
#include "replicator/core/worker.hpp"

namespace mirrorlab::core::scripted {

using namespace event;
using What = decltype(Event::what);

inline Span span(Offset first, Offset last, PartitionId partition = 0) {
  return {partition, first, last, last - first + 1, 100 * (last - first + 1)};
}

inline std::string text(const Span& span) { return fmt::format("{}:{}-{}", span.partition, span.first, span.last); }
inline std::string text(const action::Open& /*open*/) { return "Open"; }
inline std::string text(const action::Poll& /*poll*/) { return "Poll"; }
inline std::string text(const action::Send& send) { return "Send " + text(send.span); }
inline std::string text(const action::ReadEndOffsets& /*read*/) { return "ReadEndOffsets"; }
inline std::string text(const action::Close& close) { return fmt::format("Close {}", close.timeout / 1s); }
inline std::string text(const action::TaskFailed& failed) { return "TaskFailed " + failed.error; }
inline std::string text(const action::TaskStopped& /*stopped*/) { return "TaskStopped"; }
inline std::string text(const action::RecordsSkipped& skipped) { return "Skipped " + text(skipped.span); }
inline std::string text(const action::LagMeasured& lag) { return fmt::format("Lag {}", lag.records); }
inline std::string text(const action::LagMeasurementTimedOut& /*timeout*/) { return "LagTimedOut"; }
inline std::string text(const action::CommitEnded& ended) {
  return fmt::format("Ended {} {}", ended.took / 1s, ended.error.empty() ? "ok" : ended.error);
}
inline std::string text(const action::Commit& commit) {
  std::string line = "Commit";
  for (const auto& position : commit.positions) line += fmt::format(" {}@{}", position.partition, position.next);
  return commit.delay > 0s ? fmt::format("{} in {}", line, commit.delay / 1s) : line;
}

// A worker driven by hand. Each call returns what it did, as text.
class Script {
 public:
  explicit Script(const Config& config = {}) : worker_(config) { run_task(0, {0, 1}); }

  void run_task(TaskId task, const std::vector<PartitionId>& partitions) {
    EXPECT_EQ(tell(Start{partitions}, task), "Open");
    EXPECT_EQ(tell(Opened{}, task), "Poll");
  }

  std::string tell(const What& what, TaskId task = 0) { return tell(Event{task, generations[task], what}); }
  std::string tell(const Event& event) {
    actions.clear();
    worker_.handle(now_, event, actions);
    return heard();
  }

  // Lets time pass. Whatever happens is prefixed with its second.
  std::string until(Duration time) {
    std::vector<std::string> lines;
    while (worker_.next_deadline().value_or(Instant::max()) <= Instant{time}) {
      EXPECT_GE(worker_.next_deadline(), now_);
      now_ = *worker_.next_deadline();
      actions.clear();
      worker_.handle_deadline(now_, actions);
      if (!actions.empty()) lines.push_back(fmt::format("[{}] {}", to_seconds(now_), heard()));
    }
    now_ = Instant{time};
    return join(lines, " ");
  }

  // One turn of the loop, in which the producer takes the span.
  void send(const Span& records, TaskId task = 0) {
    EXPECT_EQ(tell(Polled{{records}}, task), "Send " + text(records));
    EXPECT_EQ(tell(Queued{records.last, records.count, records.bytes}, task), "Poll");
  }
  // The same, acknowledged and collected.
  void copy(const Span& records, TaskId task = 0) {
    send(records, task);
    tell(Acked{records}, task);
    tell(Polled{}, task);
  }
  std::string store(TaskId task = 0) { return tell(Committed{commit}, task); }
  [[nodiscard]] bool idle() const { return !worker_.next_deadline(); }

  std::vector<Action> actions;
  std::map<TaskId, Generation> generations;
  std::int64_t commit = 0;

 private:
  std::string heard() {
    std::vector<std::string> lines;
    for (const auto& action : actions) {
      generations[action.task] = action.generation;
      if (const auto* write = std::get_if<action::Commit>(&action.what)) commit = write->commit;
      lines.push_back(std::visit([](const auto& what) { return text(what); }, action.what));
    }
    return join(lines, ", ");
  }

  Worker worker_;
  Instant now_;
};

}  // namespace mirrorlab::core::scripted
