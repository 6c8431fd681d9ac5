#include "models/pipeline/commits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "models/pipeline/pipeline.hpp"
#include "models/pipeline/worker.hpp"
#include "replicator/core/flush.hpp"

namespace mirrorlab::pipeline {
namespace {

// From the end of its tasks until a stopping Connect worker closes its store for offsets, as measured.
constexpr Duration time_to_stop_other_stores = 1s;
// Of the writes that outlast Connect's timeout, as measured. It oversleeps for the rest.
constexpr double share_that_time_out = 0.1;

}  // namespace

Commits::Commits(Worker& worker, Random random) : worker_(worker), random_(random), agenda_(worker.host().gate) {}

void Commits::make(core::TaskId task, core::Generation generation, const core::action::Commit& commit) {
  const Write write{task, generation, commit, worker_.host().now()};
  const bool holds_up_exit = commit.delay <= time_to_stop_other_stores;
  if (holds_up_exit) ++holding_up_exit_;
  const auto go = [this, write, holds_up_exit] {
    if (!write.commit.patience || !unanswered_.contains(write.commit.commit - 1)) return begin(write, holds_up_exit);
    follow_previous(write);
    if (holds_up_exit) hold_exit_no_longer();
  };
  commit.delay == Duration{} ? go() : agenda_.after(commit.delay, go);
}

void Commits::follow_previous(const Write& write) {
  const auto previous = write.commit.commit - 1;
  unanswered_.at(previous) = [this, write] {
    const bool holds_up_exit = worker_.host().now() - write.made_at <= time_to_stop_other_stores;
    if (holds_up_exit) ++holding_up_exit_;
    agenda_.after({}, [this, write, holds_up_exit] { begin(write, holds_up_exit); });
  };
  const Duration patience = write.commit.patience.value_or(Duration{});
  agenda_.after(patience, [this, previous, patience, task = write.task] {
    const auto found = unanswered_.find(previous);
    if (found == unanswered_.end()) return;
    found->second = nullptr;
    count(task, {patience, core::previous_flush_phrase});
  });
}

void Commits::begin(const Write& write, bool holds_up_exit) {
  const core::Config& config = worker_.pipeline().core_config();
  unanswered_[write.commit.commit];
  if (config.oversleeps_write) agenda_.after(config.commit_timeout, [this, write] { pass_timeout(write); });
  const auto answer = [this, write, holds_up_exit, began = worker_.host().now()](bool stored) {
    end_wait(write, stored ? Outcome::stored : Outcome::refused, worker_.host().now() - began);
    if (holds_up_exit) hold_exit_no_longer();
  };
  worker_.store().store(write.task, write.commit.positions, answer);
}

void Commits::end_wait(const Write& write, Outcome outcome, Duration took) {
  const auto waiting = unanswered_.extract(write.commit.commit);
  if (!waiting) return;
  if (waiting.mapped()) waiting.mapped()();
  const bool oversleeps = worker_.pipeline().core_config().oversleeps_write;
  if (oversleeps) count(write.task, {took, ""});  // Its task may be gone.
  if (oversleeps || outcome == Outcome::stored)
    worker_.post({write.task, write.generation, core::event::Committed{write.commit.commit, outcome}});
}

void Commits::pass_timeout(const Write& write) {
  if (!unanswered_.contains(write.commit.commit)) return;
  Pipeline& pipeline = worker_.pipeline();
  const Duration timeout = pipeline.core_config().commit_timeout;
  if (random_.uniform() < share_that_time_out) return end_wait(write, Outcome::timed_out, timeout);
  pipeline.world().journal.sample("commit_overdue", worker_.name(), [&] {
    return fmt::format("{}: a commit's write is unanswered after offset.flush.timeout.ms ({}), and Connect waits on",
                       pipeline.task_name(write.task), format_duration(timeout));
  });
  track_age(write, timeout);
}

// Its answer may never come, and the longest commit is then this one.
void Commits::track_age(const Write& write, Duration age) {
  if (!unanswered_.contains(write.commit.commit)) return;
  count(write.task, {age, ""});
  agenda_.after(1s, [this, write, age] { track_age(write, age + 1s); });
}

void Commits::count(core::TaskId task, const core::action::CommitEnded& ended) {
  Pipeline& pipeline = worker_.pipeline();
  PipelineStats& stats = pipeline.stats();
  stats.commit_duration_max = std::max(stats.commit_duration_max.value_or(Duration{}), ended.took);
  if (ended.error.empty()) return;
  ++stats.commit_failures;
  pipeline.world().journal.sample("commit_failed", worker_.name(),
                                  [&] { return fmt::format("{}: {}", pipeline.task_name(task), ended.error); });
}

void Commits::await(Duration patience, const sim::Callback& then) {
  if (holding_up_exit_ == 0) return then();
  on_free_to_exit_ = then;
  agenda_.after(patience, then);
}

void Commits::hold_exit_no_longer() {
  if (--holding_up_exit_ == 0 && on_free_to_exit_) agenda_.after({}, on_free_to_exit_);
}

}  // namespace mirrorlab::pipeline
