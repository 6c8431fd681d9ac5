#include "models/xdr/node.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/format.hpp"
#include "models/xdr/process.hpp"
#include "sim/host_loss.hpp"

namespace mirrorlab::xdr {

Node::Node(Context context, WriteRecorder& recorder, bool is_sole_copy)
    : context_(std::move(context)),
      recorder_(recorder),
      is_sole_copy_(is_sole_copy),
      log_(
          context_.source.digestlog_entries(),
          [this](const Digests& digests, Instant /*stamp*/) {
            lose(digests, context_.counters.queue_overflows, "queue_overflow",
                 "Ran out of queue space: the digest log's disk is too slow, and xdr_queue_overflow_error rises");
          },
          [this](const Digests& digests, Instant stamp) {
            const bool unread =
                digests.role != Digests::Role::replica && (!process_ || process_->has_yet_to_read(stamp));
            if (unread) context_.counters.overwritten_unread += digests.writes.size();
            lose(digests, context_.counters.overwritten, "log_overwritten",
                 "The digest log is full and overwrites its oldest entries: dlog_overwritten_error rises");
          }) {
  context_.counters.ships.resize(context_.destinations.size());
}

Node::~Node() = default;

void Node::start() { process_ = std::make_unique<Process>(context_, log_, 0); }

void Node::shut_down() {
  if (stops_++ > 0) return;
  shipped_until_ = last_ship_time();
  process_.reset();
}

void Node::crash() {
  sim::abort_connections(context_.world.network, context_.host);
  shut_down();
  log_.lose_queue([this](const Digests& digests, Instant /*stamp*/) {
    if (is_sole_copy_) abandon(digests);
  });
}

void Node::restart() {
  if (--stops_ > 0) return;
  ++context_.counters.restarts;
  const Position from = log_.rewind(shipped_until_ - settings::aerospike::restart_replay);
  process_ = std::make_unique<Process>(context_, log_, from);
  context_.world.journal.record(
      "log_replayed", name(),
      fmt::format("XDR resumes {} before its last ship time, and replays {} entries of the digest log",
                  format_duration(settings::aerospike::restart_replay), format_count(log_.end() - from)));
}

void Node::write_off() {
  written_off_ = true;
  if (!is_sole_copy_) return;
  log_.read({log_.position_of(last_ship_time()), log_.end()},
            [this](const Digests& digests, Instant /*stamp*/) { abandon(digests); });
}

bool Node::stops_writes() const {
  const Count least = context_.source.config.min_digestlog_free_pct;
  return least > 0 && 100 * log_.free_share() < static_cast<double>(least);
}

void Node::log(std::vector<Digests> digests, Instant oldest, Instant newest) {
  Count writes = 0;
  for (const Digests& each : digests) {
    writes += each.writes.size();
    if (each.role == Digests::Role::master) context_.counters.mastered += each.writes.size();
  }
  if (!context_.source.config.switched_off) {
    context_.counters.logged += writes;
    log_.append(std::move(digests), oldest, newest);
  }
  if (process_) process_->on_logged(writes);
}

void Node::relog(const Digests& digests) {
  log_.append({digests}, context_.now(), context_.now());
  if (process_) process_->on_logged(0);
}

Count Node::adopt(Instant from, const DigestLog::Filter& filter) {
  const Count adopted = log_.adopt(from, filter);
  if (adopted > 0) process_->ship_adopted(from);
  return adopted;
}

void Node::reclaim(Instant shipped_until) {
  log_.reclaim(shipped_until);
  log_.coarsen(process_->marks());
}

void Node::abandon(const Digests& digests) {
  if (digests.role == Digests::Role::replica) return;
  context_.keyspace.split(digests.branch, digests.writes,
                          [this](int stream, Interval writes) { recorder_.abandoned(context_.now(), stream, writes); });
}

void Node::lose(const Digests& digests, Count& counter, std::string_view event, std::string_view message) {
  counter += digests.writes.size();
  context_.world.journal.sample(event, name(), [&] { return std::string(message); });
  abandon(digests);
}

Instant Node::last_ship_time() const {
  return process_ ? std::min(context_.now(), process_->last_ship_time()) : shipped_until_;
}

bool Node::has_work() const { return is_present() && process_->has_work(); }

Count Node::backlog() const {
  if (process_) return process_->backlog();
  return is_sole_copy_ ? log_.end() - log_.position_of(shipped_until_) : 0;
}

XdrHoldup Node::holdup() const { return is_present() ? process_->holdup() : XdrHoldup{XdrLimit::node_down}; }

XdrGauges Node::gauges() {
  XdrGauges gauges = process_ ? process_->gauges() : XdrGauges{};
  if (!is_present()) return {};
  gauges.log_used = log_.used();
  return gauges;
}

void Node::show_owed(const Owed& owed) const {
  if (written_off_) return;
  if (process_) return process_->show_owed(owed);
  // The replay reads each key as it is now, so an old entry makes up for a later one that was lost.
  const Instant replayed_from = shipped_until_ - settings::aerospike::restart_replay;
  show_entries(context_, log_, {log_.position_of(replayed_from), log_.end()}, owed);
}

void Node::show_adoptable(Instant from, const DigestLog::Filter& filter, const Owed& owed) const {
  if (!written_off_) show_entries(context_, log_, {log_.position_of(from), log_.end()}, owed, filter);
}

}  // namespace mirrorlab::xdr
