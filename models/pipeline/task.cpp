#include "models/pipeline/task.hpp"

#include <algorithm>
#include <utility>

#include "models/clients/backoff.hpp"
#include "models/pipeline/pipeline.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::pipeline {
namespace {

constexpr std::string_view closed_forcefully = "KafkaException: Producer is closed forcefully";

core::Span span_of(const kafka::Piece& piece) {
  return {piece.source, piece.offset, piece.end() - 1, piece.count(), piece.records.payload()};
}

}  // namespace

Task::Task(Worker& worker, core::TaskId id, core::Generation generation)
    : worker_(worker),
      pipeline_(worker.pipeline()),
      id_(id),
      generation_(generation),
      thread_(worker.host().cpu, [this] { end_poll(); }),
      poll_timer_(worker.host().gate, [this] { end_poll(); }),
      close_timer_(worker.host().gate, [this] { end_closing(); }) {}

Task::~Task() { worker_.heap().grow_by(-memory_); }

template <typename What>
void Task::tell_core(What what) {
  worker_.post({id_, generation_, std::move(what)});
}

void Task::open() {
  reader_ = pipeline_.make_reader(id_, worker_, [this] {
    if (poll_timer_.armed()) try_poll();
  });
  for (const auto& destinations : pipeline_.layout(id_).producers) {
    const auto place = worker_.place(pipeline_.target(), "producer " + std::to_string(id_));
    producers_.emplace_back(place, pipeline_.producer_config(), pipeline_.spec().costs, destinations, *this);
  }
  tell_core(core::event::Opened{});
}

void Task::poll(Duration timeout) {
  measuring_ = false;
  polled_.clear();
  sent_ = 0;
  poll_timer_.set_after(std::max(timeout, clients::shortest_wait));
  try_poll();
}

// The thread pays for a whole poll's records first, and then hands them over in no time.
void Task::try_poll() {
  if (ending_ && !pipeline_.core_config().outlives_cancellation) return;
  reader_->poll(polled_);
  if (polled_.empty()) return;
  poll_timer_.cancel();
  Duration cost = pipeline_.spec().costs.poll;
  for (const kafka::Piece& piece : polled_) {
    cost += cost_of(piece);
    worker_.heap().make_garbage(piece.count(), piece.records.payload());
  }
  thread_.work(cost);
  account_memory();
}

Duration Task::cost_of(const kafka::Piece& piece) const {
  const Costs& costs = pipeline_.spec().costs;
  const Duration a_megabyte = costs.megabyte + compression_cost(costs, pipeline_.producer_config().compression) +
                              (piece.was_compressed ? costs.decompress : Duration{});
  return costs.record * piece.count() + cost_of_bytes(a_megabyte, piece.records.payload());
}

void Task::end_poll() {
  core::event::Polled polled;
  polled.spans.reserve(polled_.size());
  std::ranges::transform(polled_, std::back_inserter(polled.spans), span_of);
  tell_core(std::move(polled));
}

void Task::send() {
  kafka::Piece& piece = polled_[sent_];
  const Lane& lane = pipeline_.lanes()[pipeline_.lane_of(id_, piece)];
  const Count taken = producers_[lane.producer].send(lane.destination, piece);
  if (taken == 0) {
    blocked_ = true;
    account_memory();
    return tell_core(core::event::QueueFull{});
  }
  const core::event::Queued queued{piece.offset + taken - 1, taken, taken * piece.records.size};
  if (taken < piece.count()) {
    piece = piece.after(taken);
  } else if (++sent_ == polled_.size()) {
    account_memory();
  }
  tell_core(queued);
}

void Task::read_end_offsets() {
  measuring_ = true;
  reader_->read_end_offsets([this, measurement = ++measurements_](std::vector<core::Position> ends) {
    if (measurement == measurements_) tell_core(core::event::EndOffsetsRead{std::move(ends)});
  });
}

void Task::close(Duration timeout) {
  ending_ = closing_ = true;
  for (auto& producer : producers_) producer.flush();
  close_timer_.set_by(worker_.host().now() + timeout);
  close_if_flushed();
}

void Task::close_if_flushed() {
  if (close_timer_.armed() && in_producers() == 0) close_timer_.set_now();
}

// The core may skip what the producers still hold. Otherwise it has no use for their failure.
void Task::end_closing() {
  if (pipeline_.core_config().skip_failed_records) {
    std::vector<kafka::Piece> aborted;
    for (const auto& producer : producers_)
      producer.for_each_unanswered([&](const kafka::Piece& piece) { aborted.push_back(piece); });
    for (const kafka::Piece& piece : aborted)
      tell_core(core::event::SendFailed{span_of(piece), std::string(closed_forcefully)});
  }
  worker_.task_closed(id_);
}

void Task::account_memory() {
  Bytes memory = reader_->footprint();
  for (auto index = sent_; index < polled_.size(); ++index) memory += polled_[index].records.payload();
  for (const auto& producer : producers_) memory += producer.footprint();
  worker_.heap().grow_by(memory - std::exchange(memory_, memory));
}

void Task::on_acknowledged(const kafka::Piece& piece) {
  tell_core(core::event::Acked{span_of(piece)});
  close_if_flushed();
}

void Task::on_failed(const kafka::Piece& piece, const clients::SendError& error) {
  if (!std::exchange(has_failed_send_, true)) first_spent_ = error.spent;
  tell_core(core::event::SendFailed{span_of(piece), error.text});
  close_if_flushed();
}

void Task::on_room() {
  if (std::exchange(blocked_, false)) tell_core(core::event::QueueHasRoom{});
}

void Task::on_resend() { ++pipeline_.stats().batches_retried; }

// The core fails a task only at its next poll or record, but from a failed send on it is bound to start again from its
// last commit.
bool Task::running() const {
  return reader_ && !ending_ && (!has_failed_send_ || pipeline_.core_config().skip_failed_records);
}

Count Task::in_producers() const {
  Count records = 0;
  for (const auto& producer : producers_) records += producer.records();
  return records;
}

Count Task::before_producers() const {
  if (!running()) return 0;
  Count records = reader_->unread();
  for (auto index = sent_; index < polled_.size(); ++index) records += polled_[index].count();
  return records;
}

void Task::for_each_held(const VisitPiece& visit) const {
  for (const auto& producer : producers_) producer.for_each_held(visit);
  if (!running()) return;
  for (auto index = sent_; index < polled_.size(); ++index) visit(polled_[index]);
  reader_->for_each_unread(visit);
}

void Task::for_each_under_way(const std::function<void(Cause, Count)>& visit) const {
  for (const auto& producer : producers_) producer.for_each_under_way(visit);
}

// Follows the task to wherever most of its records wait.
Holdup Task::holdup() const {
  if (worker_.heap().collecting()) return {Cause::memory, Stage::task};
  if (!running() || worker_.host().frozen()) return {Cause::failure, Stage::task};
  if (blocked_ || in_producers() > before_producers()) {
    const auto fullest = std::ranges::max_element(producers_, {}, &clients::Producer::records);
    return {fullest->holdup(), Stage::produce};
  }
  if (measuring_) return {Cause::task_thread, Stage::lag_measurement};
  if (thread_.busy()) return {worker_.host().cpu.oversubscribed() ? Cause::cpu : Cause::task_thread, Stage::task};
  return {reader_->holdup(), Stage::fetch};
}

}  // namespace mirrorlab::pipeline
