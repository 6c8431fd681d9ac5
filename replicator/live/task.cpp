#include "replicator/live/task.hpp"

#include <algorithm>

#include "replicator/live/clock.hpp"

namespace mirrorlab::live {
namespace {

constexpr Duration end_offsets_attempt = 2s;

std::vector<core::Span> spans_of(const std::vector<Record>& records) {
  std::vector<core::Span> spans;
  for (const Record& record : records) {
    if (spans.empty() || spans.back().partition != record.source || record.offset <= spans.back().last) {
      spans.push_back({record.source, record.offset});
    }
    spans.back().last = record.offset;
    spans.back().count += 1;
    spans.back().bytes += size_of(record);
  }
  return spans;
}

}  // namespace

Task::Task(const DriverConfig& config, core::TaskId id, TaskPlan plan, Links links)
    : config_(config),
      id_(id),
      plan_(std::move(plan)),
      links_(std::move(links)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Task::~Task() {
  thread_.request_stop();
  mailbox_->ring();
}

void Task::add_to(Totals& totals) const {
  totals.records += records_;
  totals.bytes += bytes_;
  totals.unconfirmed += unconfirmed_;
  totals.batches_retried += batches_retried_;
}

void Task::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    for (const Letter& letter : mailbox_->take(std::min(deadline_, now() + 1s) - now())) guarded([&] { read(letter); });
    guarded([this] { carry_on(); });
  }
}

// What is unanswered stays so, and no commit can pass it.
void Task::guarded(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    source_.reset();
    sink_.reset();
    if (waiting_ == Waiting::for_flush) return mailbox_->ring();
    wait(Waiting::for_core);
    tell(core::event::Broke{error.what()});
  }
}

void Task::read(const Letter& letter) {
  if (const auto* event = std::get_if<core::Event>(&letter)) return links_.post(*event);
  const auto& action = std::get<core::Action>(letter);
  if (std::holds_alternative<core::action::Open>(action.what)) generation_ = action.generation;
  if (action.generation == generation_) std::visit([this](const auto& what) { perform(what); }, action.what);
}

void Task::carry_on() {
  if (sink_) pass_on_outcomes();
  if (waiting_ == Waiting::for_flush) return try_close();
  if (!source_) return wait(Waiting::for_core);
  if (waiting_ == Waiting::for_records) try_poll();
  if (waiting_ == Waiting::for_end_offsets) try_end_offsets();
}

void Task::wait(Waiting waiting, Duration timeout) {
  waiting_ = waiting;
  deadline_ = now() + timeout;
}

void Task::tell(decltype(core::Event::what) what) const { links_.post({id_, generation_, std::move(what)}); }

void Task::perform(const core::action::Open& /*open*/) {
  wait(Waiting::for_core);
  const auto committed = plan_.store->load([this] { return give_up_.load(); });
  if (!give_up_) {
    const Wake wake = [mailbox = mailbox_] { mailbox->ring(); };
    unconfirmed_ = 0;
    retried_before_ = batches_retried_;
    sink_ = std::make_unique<Sink>(config_, plan_.destinations, links_.listener, wake);
    source_ = plan_.open_source(committed, wake);
    links_.listener({.kind = News::Kind::task_started, .partitions = plan_.source_partitions});
  }
  tell(core::event::Opened{});
}

void Task::perform(const core::action::Poll& poll) { wait(Waiting::for_records, poll.timeout); }

void Task::perform(const core::action::Send& send) {
  const auto queued = sink_ ? sink_->send(std::span(polled_).subspan(sent_, send.span.count)) : core::event::Queued{};
  if (queued.count == 0) {
    wait(Waiting::for_room);
    return tell(core::event::QueueFull{});
  }
  sent_ += queued.count;
  tell(queued);
}

void Task::perform(const core::action::Commit& commit) {
  const core::Event committed{id_, generation_, core::event::Committed{commit.commit}};
  plan_.store->store(commit.positions, [mailbox = mailbox_, committed] { mailbox->put(committed); });
}

void Task::perform(const core::action::ReadEndOffsets& /*read*/) { wait(Waiting::for_end_offsets, glance); }

void Task::perform(const core::action::Close& close) {
  wait(Waiting::for_flush, close.timeout);
  if (sink_ && !sink_->empty() && close.timeout > 0s) sink_->hurry();
}

void Task::pass_on_outcomes() {
  auto outcomes = sink_->take_outcomes();
  batches_retried_ = std::max(batches_retried_.load(), retried_before_ + sink_->batches_retried());
  for (Outcome& outcome : outcomes) {
    if (outcome.error.empty() || config_.core.skip_failed_records) unconfirmed_ -= outcome.span.count;
    if (outcome.error.empty()) {
      records_ += outcome.span.count;
      bytes_ += outcome.span.bytes;
      tell(core::event::Acked{outcome.span});
    } else {
      tell(core::event::SendFailed{outcome.span, std::move(outcome.error)});
    }
  }
  if (outcomes.empty() || waiting_ != Waiting::for_room) return;
  wait(Waiting::for_core);
  tell(core::event::QueueHasRoom{});
}

void Task::try_poll() {
  polled_.clear();
  sent_ = 0;
  source_->poll(polled_);
  if (polled_.empty() && now() < deadline_) return;
  unconfirmed_ += std::ssize(polled_);
  wait(Waiting::for_core);
  tell(core::event::Polled{spans_of(polled_)});
}

// In short attempts, so that commits are written meanwhile. The core knows when it has waited long enough.
void Task::try_end_offsets() {
  auto ends = source_->end_offsets(end_offsets_attempt);
  if (!ends) return wait(Waiting::for_end_offsets, glance);
  wait(Waiting::for_core);
  tell(core::event::EndOffsetsRead{std::move(*ends)});
}

void Task::try_close() {
  if (sink_ && !sink_->empty() && now() < deadline_) return;
  // A poll that crossed a stop was never meant to be sent.
  if (sink_ && give_up_ && sent_ == 0) unconfirmed_ -= std::ssize(polled_);
  polled_.clear();
  source_.reset();
  sink_.reset();
  wait(Waiting::for_core);
  tell(core::event::Closed{});
}

}  // namespace mirrorlab::live
