#include "models/spark/application.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "models/kafka/cluster.hpp"
#include "models/spark/cleaner.hpp"
#include "models/spark/input.hpp"
#include "models/spark/scheduler.hpp"

namespace mirrorlab::spark {

Application::Application(models::World& world, const Pipeline& spec, kafka::Cluster& cluster)
    : context_(world, spec, cluster),
      seats_(spec.workers),
      next_tick_(context_.job.batch_interval),
      input_(context_.job.receivers > 0 ? make_receivers(context_) : make_direct_stream(context_)),
      tick_timer_(world.loop, [this] { on_tick(); }),
      heartbeat_timer_(world.loop, [this] { check_heartbeats(); }),
      stop_timer_(world.loop, [this] { stop_driver(); }),
      restart_timer_(world.loop, [this] { start_driver(); }) {
  context_.abort = [this](SparkFailure kind, std::string error) { on_abort(kind, std::move(error)); };
  for (int executor = 0; executor < spec.workers; ++executor) {
    Seat& seat = seats_[executor];
    seat.host = &world.add_host(spec.site, spec.host);
    seat.launch = std::make_unique<sim::Timer>(seat.host->gate, [this, executor] { launch(executor); });
  }
}

Application::~Application() = default;

void Application::start(sim::Callback on_failure) {
  on_failure_ = std::move(on_failure);
  for (Lane& lane : context_.lanes) lane.taken = lane.partition->log->start();
  start_driver();
}

void Application::start_driver() {
  if (context_.stats.failures > 0) {
    ++context_.stats.restarts;
    const auto missed = std::max<std::int64_t>(0, (context_.now() - next_tick_) / context_.job.batch_interval + 1);
    context_.world.journal.record("application_restarted", context_.spec.name,
                                  fmt::format("Restored from the checkpoint. Batches to reschedule: {}",
                                              format_count(std::ssize(batches_) + missed)));
  }
  scheduler_ = std::make_unique<Scheduler>(
      context_, Scheduler::Hooks{[this] { input_->claim_slots(); }, [this](Batch& batch) { complete(batch); }});
  cleaner_ = std::make_unique<Cleaner>(context_);
  input_->start();
  for (int executor = 0; executor < std::ssize(seats_); ++executor) launch(executor);
  for (auto& [number, batch] : batches_) submit(batch);
  tick_timer_.set(next_tick_);
  heartbeat_timer_.set_after(context_.config.timeout_check);
}

// An error of any job reaches awaitTermination, and so ends the application.
void Application::on_abort(SparkFailure kind, std::string error) {
  if (stop_timer_.armed()) return;
  stop_timer_.set_now();
  ++context_.stats.failures;
  context_.world.journal.record("application_failed", context_.spec.name, "The application FAILED: " + error);
  if (!context_.stats.first_failure) {
    context_.stats.first_failure = {context_.now(), "The application", std::move(error)};
    context_.spark.first_failure = kind;
  }
  on_failure_();
}

void Application::stop_driver() {
  scheduler_->abandon();
  scheduler_.reset();
  cleaner_.reset();
  input_->stop();
  for (auto& executor : context_.executors) executor.reset();
  tick_timer_.cancel();
  heartbeat_timer_.cancel();
  if (!batches_.empty() && batches_.rbegin()->second.record.time == next_tick_) {
    batches_.erase(std::prev(batches_.end()));  // It was still waiting for its offsets.
    context_.spark.batches.pop_back();
  }
  for (auto& [number, batch] : batches_) {
    for (const Batch::Output& output : std::exchange(batch.written, {})) repeat_output(context_.job, batch, output);
    batch.record.submitted = batch.record.started = never;
  }
  if (const auto pause = context_.job.restart_after) restart_timer_.set_after(*pause);
}

void Application::launch(int executor) {
  Seat& seat = seats_[executor];
  if (!is_running() || seat.kept_down > 0 || context_.executors[executor] || context_.job.executor_cores[executor] == 0)
    return;
  if (seat.host->frozen()) return seat.launch->set_now();
  context_.executors[executor] = std::make_unique<Executor>(context_, ExecutorId{executor, seat.lives++}, *seat.host);
  scheduler_->on_executors_changed();
}

void Application::lose(int executor, const std::string& reason, bool counts) {
  auto& process = context_.executors[executor];
  if (!process) return;
  ++context_.spark.executors_lost;
  context_.world.journal.record("executor_lost", context_.name_of(executor),
                                fmt::format("Lost executor {}: {}", executor + 1, reason));
  scheduler_->end_tasks_of(*process, {SparkFailure::executors_lost, "ExecutorLostFailure: " + reason, counts});
  input_->on_executor_lost(*process);
  process.reset();
  scheduler_->on_executors_changed();
}

void Application::take_down(int executor, bool crashed) {
  ++seats_[executor].kept_down;
  lose(executor, crashed ? "Remote RPC client disassociated" : "it was told to stop", crashed);
}

void Application::restart(int executor) {
  --seats_[executor].kept_down;
  seats_[executor].launch->set_after(context_.spec.costs.worker_start);
}

void Application::check_heartbeats() {
  for (int executor = 0; executor < std::ssize(seats_); ++executor) {
    const auto& process = context_.executors[executor];
    const Duration silence = process ? context_.now() - process->last_heartbeat() : Duration{};
    if (silence <= context_.config.network_timeout) continue;
    lose(executor, fmt::format("Executor heartbeat timed out after {} ms", silence / 1ms), true);
    seats_[executor].launch->set_after(context_.spec.costs.worker_start);
  }
  heartbeat_timer_.set_after(context_.config.timeout_check);
}

// One thread makes the batches. If it is held up, it then makes one for every tick that it missed.
void Application::on_tick() {
  const std::int64_t number = std::ssize(context_.spark.batches);
  BatchRecord& record = context_.spark.batches.emplace_back(BatchRecord{next_tick_});
  Batch& batch = batches_.emplace(number, Batch{number, record}).first->second;
  input_->fill(batch, [this, &batch] {
    next_tick_ += context_.job.batch_interval;
    tick_timer_.set(next_tick_);
    submit(batch);
  });
}

void Application::submit(Batch& batch) {
  const auto records = [&batch] {
    Count sum = 0;
    for (const Split& split : batch.splits) sum += split.records;
    return sum;
  };
  const Count before = records();
  std::erase_if(batch.splits, [this](const Split& split) { return !context_.is_readable(split); });
  BatchRecord& record = batch.record;
  record.records = records();
  record.input_tasks = static_cast<int>(batch.splits.size());
  record.submitted = context_.now();
  if (record.records < before) {
    context_.spark.records_in_lost_blocks += before - record.records;
    context_.world.journal.sample("blocks_lost", context_.spec.name, [&] {
      return "Some blocks could not be recovered as they were not found in memory: " +
             counted(before - record.records, "record");
    });
  }
  scheduler_->submit(batch);
}

void Application::complete(Batch& batch) {
  batch.record.ended = context_.now();
  context_.spark.last_completed = &batch.record;
  for (const Split& split : batch.splits) {
    for (const kafka::Piece& piece : split.pieces) deliver(piece);
  }
  for (const kafka::Piece& piece : batch.repeated) deliver(piece);
  input_->on_completed(batch);
  cleaner_->on_completed(batch);
  batches_.erase(std::int64_t{batch.number});
}

void Application::deliver(const kafka::Piece& piece) {
  Lane& lane = context_.lanes[piece.source];
  const Instant now = context_.now();
  context_.world.recorder.committed(now,
                                    {lane.output, lane.written, piece.records.origin, piece.records.size, now, now});
  lane.written += piece.count();
}

int Application::waiting_batches() const { return is_running() ? scheduler_->waiting_batches() : 0; }

Bytes Application::largest_heap() const {
  Bytes largest = 0;
  for (const auto& executor : context_.executors) largest = std::max(largest, executor ? executor->live_heap() : 0);
  return largest;
}

// While batches queue, more input would only queue too. Otherwise what keeps records out of batches comes first.
std::vector<Cause> Application::holdups(int readers) const {
  std::vector<Cause> causes(readers, is_running() ? scheduler_->holdup() : Cause::failure);
  if (!is_running() || scheduler_->is_behind()) return causes;
  for (int reader = 0; reader < readers; ++reader) {
    if (const Cause of_input = input_->holdup(reader); of_input != Cause::none) causes[reader] = of_input;
  }
  return causes;
}

bool Application::is_held_up(int readers) const {
  if (!is_running() || batches_.size() > 1 || scheduler_->holdup() == Cause::failure) return true;
  for (int reader = 0; reader < readers; ++reader) {
    if (input_->holdup(reader) != Cause::none) return true;
  }
  return false;
}

bool Application::has_work() const {
  if (std::ranges::any_of(context_.lanes, [](const Lane& lane) { return lane.untaken() > 0; })) return true;
  if (std::ranges::any_of(batches_, [](const auto& entry) { return entry.second.record.records > 0; })) return true;
  return !input_->unbatched().empty();
}

void Application::for_each_outstanding(const std::function<void(int lane, const Origin&)>& visit) const {
  const auto visit_log = [&](int lane, Offset from, Offset to) {
    const kafka::Partition& partition = *context_.lanes[lane].partition;
    for (const kafka::Piece& piece : partition.log->pieces(from, std::min(to, partition.committed)))
      visit(lane, piece.records.origin);
  };
  const auto visit_piece = [&](const kafka::Piece& piece) { visit(piece.source, piece.records.origin); };
  const auto visit_split = [&](const Split& split) {
    if (!context_.is_readable(split) && context_.find(split.shuffled_by) == nullptr) return;
    if (!split.block) visit_log(split.lane, split.from, split.from + split.records);
    std::ranges::for_each(split.pieces, visit_piece);
  };
  for (const auto& [number, batch] : batches_) {
    std::ranges::for_each(batch.splits, visit_split);
    // What a task has written out is delivered with its batch, even if its block is gone by then.
    Batch so_far = batch;
    for (const Batch::Output& output : batch.written) repeat_output(context_.job, so_far, output);
    std::ranges::for_each(so_far.repeated, visit_piece);
  }
  if (is_running()) scheduler_->for_each_held(visit_piece);
  std::ranges::for_each(input_->unbatched(), visit_split);
  for (int lane = 0; lane < std::ssize(context_.lanes); ++lane)
    visit_log(lane, context_.lanes[lane].taken, context_.lanes[lane].partition->committed);
}

}  // namespace mirrorlab::spark
