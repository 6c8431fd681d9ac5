#include "models/xdr/process.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/format.hpp"

namespace mirrorlab::xdr {
namespace {

using Role = Digests::Role;

constexpr double full_cpu = 0.95;

Owed lowering(Instant& oldest) {
  return [&oldest](int /*stream*/, Interval /*keys*/, Instant stamp) { oldest = std::min(oldest, stamp); };
}

}  // namespace

void show_entries(const Context& context, const DigestLog& log, Interval positions, const Owed& owed,
                  const DigestLog::Filter& also) {
  log.read(positions, [&](const Digests& digests, Instant stamp) {
    if (digests.role == Role::replica && !(also && also(digests, stamp))) return;
    context.keyspace.split(digests.branch, digests.writes, [&](int stream, Interval writes) {
      show(context, {stream, writes, stamp}, owed);
    });
  });
}

Process::Process(Context& context, DigestLog& log, Position from)
    : context_(context),
      log_(log),
      sessions_{{.positions = {from, INT64_MAX}}},
      shipper_(context, {.has_room = [this] { resume(); },
                         .relog = [this](const Batch& batch) { relog(batch); },
                         .is_back = [this](int destination, Instant missed) { ship_window(destination, missed); }}),
      reads_(context,
             [this](Batch batch) {
               shipper_.push(std::move(batch));
               resume_timer_.set_now();
             }),
      reader_(context.host.cpu, [this] { hand_over(); }),
      flush_timer_(context.host.gate,
                   [this] {
                     log_.flush(flushing_to_);
                     write();
                     read();
                   }),
      resume_timer_(context.host.gate, [this] { resume(); }) {
  while (std::ssize(threads_) < context.source.config.read_threads)
    threads_.emplace_back(context, reads_, shipper_, [this] { read(); });
  write();
}

void Process::on_logged(Count client_writes) {
  reads_.serve_clients(client_writes);
  write();
}

void Process::write() {
  if (flush_timer_.armed() || log_.flushed() == log_.end()) return;
  flushing_to_ = log_.next_flush();
  const Bytes size = (flushing_to_ - log_.flushed()) * context_.source.assumptions.digestlog_entry;
  flush_timer_.set(context_.host.disk.write(context_.now(), size));
}

// One full queue stalls the reader for all. Sessions take turns.
void Process::read() {
  if (reader_.busy() || !context_.source.config.shipping_enabled || !shipper_.has_booted()) return;
  std::erase_if(sessions_,
                [&](const Session& each) { return each.kind != Session::Kind::main && unread(each).size() == 0; });
  if (unread() == 0 || std::ranges::any_of(threads_, &ReadThread::is_full)) return;
  while (unread(sessions_[++turn_ % sessions_.size()]).size() == 0) {
  }
  Session& session = sessions_[turn_ % sessions_.size()];
  Interval positions = unread(session);
  const Count most = std::ssize(threads_) * (context_.source.assumptions.request_queue / 4 + 1);
  positions.end = std::min(positions.end, positions.first + most);
  session.positions.first = positions.end;
  log_.read(positions, [&](const Digests& digests, Instant stamp) {
    if (digests.role == Role::replica || (session.kind == Session::Kind::failed_node && digests.role != Role::adopted))
      return;
    auto counter = digests.role == Role::adopted ? &XdrCounters::processed_replica : &XdrCounters::processed_main;
    if (session.kind == Session::Kind::link_down) counter = &XdrCounters::processed_link_down;
    context_.keyspace.split(digests.branch, digests.writes, [&](int stream, Interval writes) {
      in_hand_.push_back({stream, writes, stamp, session.targets, counter});
    });
  });
  // Even at no cost, a long log is not read in one instant.
  reader_.work(std::max(context_.source.costs.log_entry * positions.size(), 1ns));
}

void Process::hand_over() {
  for (const Request& request : in_hand_) threads_[context_.keyspace.thread_of(request.stream)].push(request);
  in_hand_.clear();
  resume();
}

// The threads take turns at going first, since slots for reads may be short.
void Process::resume() {
  const std::size_t first = first_thread_;
  for (std::size_t turn = first; turn < first + threads_.size() && reads_.room() > 0; ++turn) {
    threads_[turn % threads_.size()].resume();
    first_thread_ = turn + 1;
  }
  read();
}

void Process::relog(const Batch& batch) {
  std::vector<Digests> digests;
  for (const auto& [stream, keys, version] : batch.records) {
    digests.push_back({context_.keyspace.branch_of(stream), context_.stream(stream).writes_of(keys, version)});
    context_.relog_at_replicas(stream, digests.back().writes);
  }
  context_.counters.relogged += batch.count;
  ++context_.counters.relogged_batches;
  log_.append(std::move(digests), context_.now(), context_.now());
  write();
}

void Process::ship_window(int destination, Instant from) {
  const Session session{
      Session::Kind::link_down, {log_.position_of(from), sessions_.front().positions.first}, only(destination)};
  sessions_.push_back(session);
  context_.world.journal.record(
      "link_up", context_.name,
      fmt::format("dc_state of {} is CLUSTER_WINDOW_SHIP: a window shipper replays {} entries of the digest log",
                  context_.destinations[destination].spec().name, format_count(unread(session).size())));
}

void Process::ship_adopted(Instant from) {
  sessions_.push_back({Session::Kind::failed_node, {log_.position_of(from), sessions_.front().positions.first}});
  read();
}

Interval Process::unread(const Session& session) const {
  const Position end = std::min(session.positions.end, log_.flushed());
  return {std::min(std::max(session.positions.first, log_.oldest()), end), end};
}

Count Process::unread() const {
  Count entries = 0;
  for (const Session& session : sessions_) entries += unread(session).size();
  return entries;
}

Count Process::queued() const {
  Count entries = 0;
  for (const ReadThread& thread : threads_) entries += thread.queued();
  return entries;
}

Count Process::missed() const {
  return std::max<Count>(0, sessions_.front().positions.first - log_.position_of(shipper_.missed_from()));
}

Count Process::backlog() const {
  return log_.end() - log_.flushed() + unread() + missed() + queued() + reads_.in_flight() + shipper_.in_flight();
}

bool Process::has_work() const { return context_.source.config.shipping_enabled && last_ship_time() != never; }

void Process::show_unsent(const Owed& owed) const {
  for (const Request& request : in_hand_) show(context_, request, owed);
  for (const ReadThread& thread : threads_) thread.show_unsent(owed);
  reads_.show_owed(owed);
  shipper_.show_unsent(owed);
}

Instant Process::oldest_unread() const {
  Instant oldest = std::min(shipper_.missed_from(), log_.stamp_at(log_.flushed()));
  for (const Session& session : sessions_) {
    if (unread(session).size() > 0) oldest = std::min(oldest, log_.stamp_at(unread(session).first));
  }
  return oldest;
}

Instant Process::oldest_unsent() const {
  Instant oldest = oldest_unread();
  show_unsent(lowering(oldest));
  return oldest;
}

Instant Process::last_ship_time() const {
  Instant oldest = oldest_unsent();
  for (const ReadThread& thread : threads_) thread.show_dirty(lowering(oldest));
  shipper_.show_in_flight(lowering(oldest));
  return oldest;
}

void Process::show_owed(const Owed& owed) const {
  for (const Session& session : sessions_) show_entries(context_, log_, unread(session), owed);
  show_entries(context_, log_, {log_.flushed(), log_.end()}, owed);
  show_entries(context_, log_, {log_.position_of(shipper_.missed_from()), sessions_.front().positions.first}, owed);
  show_unsent(owed);
  for (const ReadThread& thread : threads_) thread.show_dirty(owed);
  shipper_.show_in_flight(owed);
}

std::vector<Position> Process::marks() const {
  std::vector<Position> marks;
  for (const Session& session : sessions_) marks.insert(marks.end(), {session.positions.first, session.positions.end});
  return marks;
}

XdrLimit Process::limit_of_threads() const {
  if (cpu_is_full_) return XdrLimit::cpu;
  if (reads_.room() == 0 || reads_.in_flight() > unread() + queued()) return reads_.limit();
  if (std::ranges::none_of(threads_, &ReadThread::is_full)) {
    if (reader_.busy()) return XdrLimit::log_reader;
    return std::ranges::any_of(threads_, &ReadThread::is_busy) ? XdrLimit::read_threads : XdrLimit::none;
  }
  const Count longest = std::ranges::max_element(threads_, {}, &ReadThread::queued)->queued();
  return threads_.size() > 1 && 4 * longest > 3 * queued() ? XdrLimit::hot_key : XdrLimit::read_threads;
}

// The stage where most records wait, or the one after it that makes them.
XdrHoldup Process::holdup() const {
  if (!context_.source.config.shipping_enabled) return {XdrLimit::suspended};
  if (!shipper_.has_booted()) return shipper_.absentee();
  const Count unwritten = log_.end() - log_.flushed();
  const Count unsent = unread() + queued() + reads_.in_flight();
  const Count most = std::max({unwritten, missed(), unsent, shipper_.in_flight()});
  if (most == 0) return {};
  if (most == unwritten) return {XdrLimit::log_disk};
  if (most == missed()) return shipper_.absentee();
  if (const XdrHoldup blockage = shipper_.blockage(); blockage.limit != XdrLimit::none) return blockage;
  if (most != unsent) return shipper_.slowest();
  if (reads_.room() == 0 && reads_.limit() != XdrLimit::service_threads) return {reads_.limit()};
  return {limit_of_threads()};
}

// Threads work in bursts, so how many run at one moment does not show whether cores are spare.
void Process::measure_cpu() {
  const Duration elapsed = context_.now() - std::exchange(cpu_measured_, context_.now());
  const Duration before = std::exchange(cpu_time_, context_.host.cpu.busy_time());
  if (elapsed > Duration{})
    cpu_is_full_ = to_seconds(cpu_time_ - before) >= full_cpu * to_seconds(elapsed) * context_.host.cpu.cores();
}

XdrGauges Process::gauges() {
  measure_cpu();
  const Instant oldest = oldest_unsent();
  XdrGauges gauges{.timelag = oldest == never ? Duration{} : context_.now() - oldest,
                   .read_latency = reads_.latency(),
                   .outstanding = unread() + missed() + queued(),
                   .reads_in_flight = reads_.in_flight(),
                   .log_needed = log_.flushed() - std::min(log_.flushed(), log_.position_of(oldest))};
  for (ReadThread& thread : threads_) {
    thread.account();
    // The rest is what the stalled reader holds.
    gauges.requests += std::min(thread.queued(), context_.source.assumptions.request_queue);
  }
  gauges.failed_node_sessions = std::ranges::count(sessions_, Session::Kind::failed_node, &Session::kind);
  gauges.link_down_sessions = std::ranges::count(sessions_, Session::Kind::link_down, &Session::kind);
  shipper_.fill(gauges);
  return gauges;
}

}  // namespace mirrorlab::xdr
