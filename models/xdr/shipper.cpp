#include "models/xdr/shipper.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/format.hpp"

namespace mirrorlab::xdr {
namespace {

// These two bound the number of messages.
constexpr Duration turn_period = 1ms;
constexpr double largest_message = 128e3;

}  // namespace

Shipper::Shipper(Context& context, Hooks hooks)
    : context_(context), hooks_(std::move(hooks)), timer_(context.host.gate, [this] { ship(); }) {
  // A retry goes to every destination, so a batch that failed at several is logged again just once.
  const auto relog = [this](Shipment& shipment) {
    if (!std::exchange(shipment.relogged, true)) hooks_.relog(shipment.batch);
  };
  for (int destination = 0; destination < std::ssize(context.destinations); ++destination) {
    lanes_.push_back({std::make_unique<Client>(context, destination, Client::Hooks{[this] { wake(); }, relog})});
  }
}

void Shipper::push(Batch batch) {
  queued_ += batch.count;
  queue_.push_back(std::move(batch));
  wake();
}

void Shipper::wake() { timer_.set_by(last_turn_ + turn_period); }

void Shipper::ship() {
  last_turn_ = context_.now();
  review_links();
  blocked_by_.reset();
  while (!queue_.empty() && ship_next()) {
  }
  if (queue_.empty()) {
    for (Lane& lane : lanes_) lane.throttled = false;
  }
  hooks_.has_room();
}

void Shipper::review_links() {
  for (int destination = 0; destination < std::ssize(lanes_); ++destination) {
    Lane& lane = lanes_[destination];
    if (!lane.client->is_connected()) continue;
    lane.has_answered = true;
    if (std::exchange(lane.down, false)) hooks_.is_back(destination, std::exchange(lane.missed_from, never));
  }
  booted_ = std::ranges::all_of(lanes_, &Lane::has_answered);
  for (int destination = 0; destination < std::ssize(lanes_); ++destination) {
    const Instant suspect_since = lanes_[destination].client->suspect_since();
    // The last one that is up is never marked down.
    if (suspect_since == never || std::ranges::count(lanes_, false, &Lane::down) == 1) continue;
    const Instant deadline = suspect_since + settings::aerospike::link_down_grace;
    deadline <= context_.now() ? mark_down(destination) : timer_.set_by(deadline);
  }
}

void Shipper::mark_down(int destination) {
  Lane& lane = lanes_[destination];
  lane.down = true;
  lane.client->show_owed(
      [&](int /*stream*/, Interval /*keys*/, Instant stamp) { lane.missed_from = std::min(lane.missed_from, stamp); });
  lane.client->give_up();
  context_.world.journal.record("link_down", context_.name,
                                fmt::format("dc_state of {} is CLUSTER_DOWN after {} with no answer; the others go on, "
                                            "and the digest log is not reclaimed",
                                            context_.destinations[destination].spec().name,
                                            format_duration(settings::aerospike::link_down_grace)));
}

bool Shipper::ship_next() {
  const Targets targets = queue_.front().targets;
  const double record_size = wire_size(queue_.front().records.back());
  Count room = queued_;
  for (int destination = 0; destination < std::ssize(lanes_); ++destination) {
    Lane& lane = lanes_[destination];
    if (lane.down || (targets & only(destination)) == 0) continue;
    const auto allowance = lane.client->allowance(record_size);
    room = std::min(room, allowance.records);
    if (room > 0) continue;
    blocked_by_ = {allowance.limit, destination};
    lane.throttled = allowance.limit != XdrLimit::none;
    timer_.set_by(allowance.until);
    return false;
  }
  const auto shipment = take(room);
  for (int destination = 0; destination < std::ssize(lanes_); ++destination) {
    Lane& lane = lanes_[destination];
    if ((targets & only(destination)) == 0) continue;
    if (lane.down) {
      lane.missed_from = std::min(lane.missed_from, shipment->batch.stamp);
      continue;
    }
    if (lane.throttled) context_.counters.ships[destination].throttled += shipment->batch.count;
    lane.client->send(shipment);
    if (lanes_.size() > 1) timer_.set_by(context_.now() + settings::aerospike::link_down_grace);
  }
  return true;
}

std::shared_ptr<Shipment> Shipper::take(Count most) {
  Batch taken{.targets = queue_.front().targets};
  double size = 0;
  while (!queue_.empty() && queue_.front().targets == taken.targets && taken.count < most && size < largest_message) {
    Batch& batch = queue_.front();
    Versions& rest = batch.records.back();
    const auto fitting = static_cast<Count>(std::ceil((largest_message - size) / wire_size(rest)));
    const Count count = std::min({rest.keys.size(), most - taken.count, fitting});
    taken.add({rest.stream, {rest.keys.first, rest.keys.first + count}, rest.version}, batch.stamp);
    size += static_cast<double>(count) * wire_size(rest);
    rest.keys.first += count;
    if (rest.keys.size() == 0) batch.records.pop_back();
    if (batch.records.empty()) queue_.pop_front();
  }
  queued_ -= taken.count;
  return std::make_shared<Shipment>(Shipment{std::move(taken), std::llround(size)});
}

double Shipper::wire_size(const Versions& records) const {
  const KeyStream& stream = context_.stream(records.stream);
  return context_.source.wire_size(stream.record_size, stream.compression_ratio);
}

bool Shipper::is_backed_up() const {
  return blocked_by_ && queued_ >= context_.source.assumptions.response_queue * context_.source.config.read_threads;
}

Instant Shipper::missed_from() const { return std::ranges::min_element(lanes_, {}, &Lane::missed_from)->missed_from; }

Count Shipper::in_flight() const { return lanes_[slowest().destination].client->throttle().in_flight(); }

XdrHoldup Shipper::blockage() const {
  if (!blocked_by_) return {};
  const auto [limit, destination] = *blocked_by_;
  const XdrLimit obstacle = lanes_[destination].client->obstacle();
  if (obstacle != XdrLimit::none) return {obstacle, destination};
  return {limit == XdrLimit::none ? XdrLimit::ships_in_flight : limit, destination};
}

XdrHoldup Shipper::slowest() const {
  const auto lane =
      std::ranges::max_element(lanes_, {}, [](const Lane& each) { return each.client->throttle().in_flight(); });
  return {lane->client->obstacle(), static_cast<int>(lane - lanes_.begin())};
}

XdrHoldup Shipper::absentee() const {
  const auto lane = std::ranges::find_if(lanes_, [](const Lane& each) { return each.down || !each.has_answered; });
  if (lane == lanes_.end()) return {};
  return {XdrLimit::unreachable, static_cast<int>(lane - lanes_.begin())};
}

void Shipper::show_unsent(const Owed& owed) const {
  for (const Batch& batch : queue_) show(batch, owed);
}

void Shipper::show_in_flight(const Owed& owed) const {
  for (const Lane& lane : lanes_) lane.client->show_owed(owed);
}

void Shipper::fill(XdrGauges& gauges) const {
  gauges.responses = queued_;
  gauges.ships_in_flight = in_flight();
  for (const Lane& lane : lanes_)
    gauges.ship_latency = std::max(gauges.ship_latency, lane.client->throttle().latency());
}

}  // namespace mirrorlab::xdr
