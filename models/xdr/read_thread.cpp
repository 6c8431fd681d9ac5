#include "models/xdr/read_thread.hpp"

#include <utility>

namespace mirrorlab::xdr {
namespace {

// A batch stands for records that go one by one, so it must be brief.
constexpr Duration longest_batch = 2ms;
constexpr Count most_reads_a_batch = 256;
constexpr Count most_skips_a_batch = 100'000;

Count fitting_a_batch(Duration cost, Count most) {
  return std::clamp<Count>(longest_batch / std::max(cost, 1ns), 1, most);
}

}  // namespace

ReadThread::ReadThread(Context& context, LocalReads& reads, const Shipper& shipper, sim::Callback on_room)
    : context_(context),
      reads_(reads),
      shipper_(shipper),
      on_room_(std::move(on_room)),
      hot_keys_(context.source.config.hotkey_time),
      thread_(context.host.cpu, [this] { finish(); }),
      expiry_timer_(context.host.gate, [this] { resume(); }) {}

void ReadThread::push(const Request& request) {
  queue_.push_back(request);
  queued_ += request.writes.size();
}

void ReadThread::resume() {
  if (is_busy() || shipper_.is_backed_up() || reads_.room() == 0) return;
  const XdrSource& source = context_.source;
  const Duration typical =
      queue_.empty() ? source.costs.record : source.thread_time(context_.stream(queue_.front().stream).record_size);
  const Count most_reads = std::min(reads_.room(), fitting_a_batch(typical, most_reads_a_batch));
  const Count most_skips = fitting_a_batch(source.costs.skip, most_skips_a_batch);

  hot_keys_.expire(context_.now(), most_reads, batch_);
  context_.counters.hotkey_fetches += batch_.count;
  Count skips = 0;
  while (!queue_.empty() && batch_.count < most_reads && skips < most_skips) {
    Request& request = queue_.front();
    if (batch_.count > 0 && request.targets != batch_.targets) break;
    batch_.targets = request.targets;
    skips += process(request, most_reads - batch_.count, most_skips - skips);
    if (request.writes.size() == 0) queue_.pop_front();
  }
  if (batch_.count == 0 && skips == 0) return expiry_timer_.set(hot_keys_.next_expiry());

  Duration work = source.costs.skip * skips;
  for (const Versions& records : batch_.records) {
    work += source.thread_time(context_.stream(records.stream).record_size) * records.keys.size();
  }
  context_.counters.hotkey_skips += skips;
  reads_.reserve(batch_.count);
  accounted_ = context_.now();
  thread_.work(work);
  if (!is_full()) on_room_();
}

// Takes entries off the request, and returns how many of them it skipped.
Count ReadThread::process(Request& request, Count most_reads, Count most_skips) {
  const KeyStream& stream = context_.stream(request.stream);
  const bool may_repeat = stream.keys != KeyStream::endless && context_.source.config.hotkey_time > Duration{};
  const Count most = may_repeat && stream.keys <= most_reads ? stream.keys + most_skips : most_reads;
  const Interval writes{request.writes.first, std::min(request.writes.end, request.writes.first + most)};
  const Count before = batch_.count;
  // Going round the keys a third time changes nothing: all are dirty by then.
  for (Count first = writes.first, round = 0; first < writes.end && (round < 2 || !may_repeat); ++round) {
    const Count end = first + std::min(writes.end - first, stream.keys);
    stream.for_each_version({first, end}, [&](Interval keys, std::int64_t /*version*/) {
      if (!may_repeat) return batch_.add({request.stream, keys}, request.stamp);
      hot_keys_.admit(context_.now(), request.stream, keys, request.stamp, batch_);
    });
    first = end;
  }
  request.writes.first = writes.end;
  queued_ -= writes.size();
  context_.counters.*request.counter += writes.size();
  return writes.size() - (batch_.count - before);
}

void ReadThread::finish() {
  context_.counters.read_threads_active += context_.now() - accounted_;
  if (Batch batch = std::exchange(batch_, {}); batch.count > 0) reads_.submit(std::move(batch));
  resume();
}

void ReadThread::account() {
  const Duration elapsed = context_.now() - std::exchange(accounted_, context_.now());
  if (is_busy() && !context_.host.frozen()) context_.counters.read_threads_active += elapsed;
}

void ReadThread::show_unsent(const Owed& owed) const {
  show(batch_, owed);
  for (const Request& request : queue_) show(context_, request, owed);
}

void show(const Context& context, const Request& request, const Owed& owed) {
  context.stream(request.stream).for_each_version(request.writes, [&](Interval keys, std::int64_t /*version*/) {
    owed(request.stream, keys, request.stamp);
  });
}

}  // namespace mirrorlab::xdr
