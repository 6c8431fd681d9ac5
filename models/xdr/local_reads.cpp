#include "models/xdr/local_reads.hpp"

#include <utility>

namespace mirrorlab::xdr {
namespace {

constexpr Duration longest_job = 2ms;

}  // namespace

LocalReads::LocalReads(Context& context, std::function<void(Batch)> on_read)
    : context_(context), on_read_(std::move(on_read)), timer_(context.host.gate, [this] { finish(); }) {}

void LocalReads::reserve(Count reads) {
  in_flight_ += reads;
  context_.counters.most_reads_in_flight = std::max(context_.counters.most_reads_in_flight, in_flight_);
}

void LocalReads::submit(Batch batch) {
  const Duration work = scaled(context_.source.costs.service_read, static_cast<double>(batch.count));
  Job job{std::move(batch), work, context_.now()};
  if (work == Duration{} && waiting_.empty()) return fetch(std::move(job));
  waiting_.push_back(std::move(job));
  dispatch();
}

void LocalReads::serve_clients(Count writes) {
  const Duration work = scaled(context_.source.costs.client_write, static_cast<double>(writes));
  if (work == Duration{}) return;
  if (waiting_.empty() || waiting_.back().batch.count > 0) waiting_.emplace_back();
  waiting_.back().work = std::min(waiting_.back().work + work, forever);
  dispatch();
}

void LocalReads::dispatch() {
  while (!waiting_.empty() && busy_threads() < context_.source.config.local_read_threads) {
    if (idle_.empty()) idle_.push_back(&servers_.emplace_back(*this));
    Server& server = *idle_.back();
    idle_.pop_back();
    // Clients' writes are many small ones, which spread over the threads.
    if (Job& next = waiting_.front(); next.batch.count == 0 && next.work > longest_job) {
      server.job = {.work = longest_job};
      next.work -= longest_job;
    } else {
      server.job = std::move(next);
      waiting_.pop_front();
    }
    server.thread.work(server.job.work);
  }
}

void LocalReads::served(Server& server) {
  Job job = std::exchange(server.job, {});
  idle_.push_back(&server);
  if (job.batch.count > 0) fetch(std::move(job));
  dispatch();
}

void LocalReads::fetch(Job job) {
  const XdrCosts& costs = context_.source.costs;
  const Instant now = context_.now();
  service_time_ = now - job.submitted;
  const double seconds = costs.read_capacity ? static_cast<double>(job.batch.count) / *costs.read_capacity : 0;
  storage_free_at_ = std::max(storage_free_at_, now) + from_seconds(seconds);
  job.due = std::max(job.submitted + costs.read_latency, storage_free_at_);
  // Slots that come free together are taken together, so that batches do not crumble while slots are short.
  const Duration grain = std::max<Duration>(costs.read_latency / 400, 1ns);
  job.due += (grain - job.due.time_since_epoch() % grain) % grain;
  fetching_.push_back(std::move(job));
  timer_.set_by(fetching_.front().due);
}

void LocalReads::finish() {
  while (!fetching_.empty() && fetching_.front().due <= context_.now()) {
    const Job job = std::move(fetching_.front());
    fetching_.pop_front();
    Batch read{.targets = job.batch.targets};
    for (const Versions& wanted : job.batch.records) {
      context_.keyspace.read(wanted.stream, wanted.keys,
                             [&](const Versions& found) { read.add(found, job.batch.stamp); });
    }
    in_flight_ -= read.count;
    context_.counters.reads += read.count;
    latency_ = context_.now() - job.submitted;
    on_read_(std::move(read));
  }
  if (!fetching_.empty()) timer_.set(fetching_.front().due);
}

XdrLimit LocalReads::limit() const {
  const Duration storage_time = storage_free_at_ - context_.now();
  if (std::max(storage_time, service_time_) <= context_.source.costs.read_latency) return XdrLimit::reads_in_flight;
  return storage_time > service_time_ ? XdrLimit::storage : XdrLimit::service_threads;
}

void LocalReads::show_owed(const Owed& owed) const {
  for (const Job& job : waiting_) show(job.batch, owed);
  for (const Server& server : servers_) show(server.job.batch, owed);
  for (const Job& job : fetching_) show(job.batch, owed);
}

}  // namespace mirrorlab::xdr
