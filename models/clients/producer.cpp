#include "models/clients/producer.hpp"

#include <algorithm>
#include <utility>

#include "base/prefetch.hpp"
#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {
namespace {

// By then the shortest back-off is all but certain, and each look costs a walk over the queues.
constexpr Count most_looks_owed = 100;

std::vector<int> column(const std::vector<Producer::Destination>& destinations, int Producer::Destination::*field) {
  std::vector<int> values;
  values.reserve(destinations.size());
  for (const auto& destination : destinations) values.push_back(destination.*field);
  return values;
}

void prefetch_heads(const std::vector<BatchQueue>& queues) {
  for (const BatchQueue& queue : queues) {
    if (!queue.waiting.empty()) prefetch(*queue.waiting.front());
    if (!queue.sent.empty()) prefetch(*queue.sent.front());
  }
}

}  // namespace

using kafka::Error;

Producer::Producer(const Placement& place, const settings::ProducerConfig& config, const Costs& costs,
                   const std::vector<Destination>& destinations, ProducerListener& listener)
    : config_(config),
      costs_(costs),
      listener_(listener),
      client_(place, config.client, config.connection, column(destinations, &Destination::partition),
              [this] { wake(); }),
      profile_(client_.profile()),
      rules_(config, profile_),
      accumulator_(config, profile_, column(destinations, &Destination::topic)),
      sequencers_(destinations.size()),
      drain_starts_(place.brokers.size()),
      thread_(place.host.cpu,
              [this] {
                if (std::exchange(woken_while_busy_, false)) work();
              }),
      wake_timer_(place.host.gate, [this] { work(); }) {}

Count Producer::send(int destination, const kafka::Piece& piece) {
  if (fatal_) return refuse(piece, *fatal_);
  const Bytes size = accumulator_.upper_bound(piece.records);
  if (size > std::min(config_.max_request_size, config_.buffer_memory)) return refuse(piece, rules_.too_large(size));

  const BatchQueue& queue = accumulator_.queues()[destination];
  const bool had_batches = !queue.waiting.empty();
  const bool can_take = client_.has_metadata() || !profile_.pools_batches;
  const Count taken = can_take ? accumulator_.append(destination, piece, client_.now()) : 0;
  if (taken > 0) {
    blocked_.reset();
    if (had_batches && !accumulator_.head_is_full(queue)) return taken;
    // The application makes a call a record, and each wakes the sender to draw its jitter again.
    looks_owed_ = std::min(looks_owed_ + taken, most_looks_owed);
    wake();
    return taken;
  }
  if (!blocked_) blocked_ = {client_.now(), piece.records};
  if (client_.now() - blocked_->since >= config_.max_block) {
    // Each record waits its own max.block.ms, so with none they all fail at once.
    return refuse(config_.max_block > Duration{} ? piece.slice(0, 1) : piece, rules_.no_room(can_take));
  }
  if (!can_take) wake();  // A wait for metadata wakes the network thread, and a wait for room does not.
  wake_timer_.set_now();
  return 0;
}

Count Producer::refuse(const kafka::Piece& piece, const SendError& error) {
  blocked_.reset();
  listener_.on_failed(piece, error);
  return piece.count();
}

void Producer::flush() {
  flushing_ = true;
  blocked_.reset();
  wake();
}

// One turn of the network thread's loop.
void Producer::work() {
  if (thread_.busy()) {
    woken_while_busy_ = true;
    return;
  }
  if (profile_.sleeps_past_timeouts && client_.now() >= sleeps_until_) client_.note_awake();
  Round& round = round_;
  round = {std::move(round.brokers)};
  round.brokers.clear();
  if (config_.idempotent && !producer_id_) get_producer_id();
  prefetch_heads(accumulator_.queues());
  for (int destination = 0; destination < client_.partitions(); ++destination) {
    BatchQueue& queue = accumulator_.queues()[destination];
    if (queue.records == 0) continue;
    expire(queue, round);
    if (queue.waiting.empty()) continue;
    const int leader = client_.leadership(destination).leader;
    if (leader == kafka::no_broker) {
      client_.refresh_for_missing_leader();
    } else if (std::ranges::find(round.brokers, leader) == round.brokers.end() && is_due(destination, round)) {
      round.brokers.push_back(leader);
    }
  }
  if (awaiting_quiet_) awaiting_quiet_ = std::ranges::any_of(accumulator_.queues(), &BatchQueue::requests_out);
  for (const int broker : round.brokers) {
    if (client_.ready(broker) && (producer_id_ || !config_.idempotent) && !awaiting_quiet_) drain(broker, round);
  }
  sleeps_until_ = round.next_look;
  unblock(round);
  plan_next_look(round);
}

void Producer::plan_next_look(Round& round) {
  // A Java sender that finds a broker ready but may send it nothing spins, and so soon draws the shortest back-off.
  if (std::exchange(spinning_, round.held_back) != round.held_back && spinning_) round.look_again = true;
  if (!round.within_jitter) {
    looks_owed_ = 0;
  } else if (!round.look_again && round.next_look > client_.now() && looks_owed_ > 0) {
    round.look_again = --looks_owed_ > 0;
  }
  if (round.look_again) sleeps_until_ = {};
  if (work_owed_ > Duration{}) thread_.work(std::exchange(work_owed_, {}));
  if (round.look_again && thread_.busy()) {
    woken_while_busy_ = true;
  } else {
    wake_timer_.set_by(round.look_again ? client_.now() : round.next_look);
  }
}

void Producer::unblock(Round& round) {
  if (!blocked_) return;
  const Instant gives_up = blocked_->since + config_.max_block;
  const bool can_take = (client_.has_metadata() || !profile_.pools_batches) && accumulator_.has_room(blocked_->records);
  if (can_take || fatal_ || client_.now() >= gives_up) return listener_.on_room();
  round.next_look = std::min(round.next_look, gives_up);
}

void Producer::get_producer_id() {
  if (asking_for_id_ || !client_.has_metadata()) return;
  const int broker = client_.any_ready();
  if (broker == kafka::no_broker) return;
  asking_for_id_ = true;
  client_.send(broker, kafka::InitProducerIdRequest{}, [this](const Reply& reply) {
    asking_for_id_ = false;
    if (reply.response != nullptr) producer_id_ = std::get<kafka::InitProducerIdResponse>(*reply.response).producer;
  });
}

bool Producer::is_muted(const BatchQueue& queue) const {
  return queue.requests_out > 0 && config_.connection.max_in_flight == 1 && !profile_.builds_a_request_ahead;
}

Instant Producer::backoff_ends(const OpenBatch& batch) {
  if (!batch.retrying) return batch.created;
  const double jitter = rules_.redraws(batch) && !spinning_ ? draw_jitter(client_.context().random) : least_jitter;
  return rules_.wait_ends(batch, client_.leadership(batch.partition).epoch, jitter);
}

bool Producer::is_within_jitter(const OpenBatch& batch) const {
  return rules_.redraws(batch) && !spinning_ && client_.now() >= rules_.wait_ends(batch, kafka::no_epoch, least_jitter);
}

bool Producer::is_due(int destination, Round& round) {
  const BatchQueue& queue = accumulator_.queues()[destination];
  if (is_muted(queue)) return false;
  const OpenBatch& head = *queue.waiting.front();
  const bool backing_off = client_.now() < backoff_ends(head);
  const bool exhausted = blocked_ && profile_.pools_batches;
  const Instant lingers_until = head.created + config_.linger;
  if (!backing_off && (flushing_ || exhausted || client_.now() >= lingers_until || accumulator_.head_is_full(queue)))
    return true;
  round.within_jitter = round.within_jitter || is_within_jitter(head);
  round.next_look = std::min(round.next_look, backing_off ? backoff_ends(head) : lingers_until);
  return false;
}

// At most one batch a partition. Those that still linger ride along.
void Producer::drain(int broker, Round& round) {
  const auto& led = client_.led_by(broker);
  std::vector<BatchPointer> batches;
  Bytes size = 0;
  std::size_t& last_examined = drain_starts_[broker];
  const std::size_t start = last_examined + (profile_.one_batch_a_request ? 1 : 0);
  for (std::size_t step = 0; step < led.size(); ++step) {
    last_examined = (start + step) % led.size();
    const int destination = led[last_examined];
    BatchQueue& queue = accumulator_.queues()[destination];
    if (queue.waiting.empty() || is_muted(queue)) continue;
    if (profile_.one_batch_a_request && !is_due(destination, round)) continue;
    const OpenBatch& head = *queue.waiting.front();
    if (client_.now() < backoff_ends(head)) {
      round.look_again = round.look_again || is_within_jitter(head);
      continue;
    }
    if (!batches.empty() && size + head.size > config_.max_request_size) break;
    if (producer_id_ && !sequencers_[destination].admit(queue, *producer_id_, profile_)) {
      if (profile_.one_batch_a_request) continue;
      // Java ends the walk here and starts the next one here too, so this broker's other partitions wait as well.
      round.held_back = true;
      break;
    }
    size += head.size;
    batches.push_back(queue.sent.emplace_back(std::move(queue.waiting.front())));
    queue.waiting.pop_front();
    ++queue.requests_out;
    if (profile_.one_batch_a_request) break;
  }
  if (batches.empty()) return;
  round.look_again = true;
  work_owed_ += costs_.send_request + cost_of_bytes(costs_.send_megabyte, size);
  transmit(broker, std::move(batches));
}

void Producer::transmit(int broker, std::vector<BatchPointer> batches) {
  kafka::ProduceRequest request{config_.acks, config_.ack_timeout};
  request.parts.reserve(batches.size());
  for (const auto& batch : batches) {
    prefetch(batch->pieces.front());
    accumulator_.seal(*batch);
    if (batch->last_error != Error::none) listener_.on_resend();
    batch->renumbered = false;
    batch->leader_epoch = client_.leadership(batch->partition).epoch;
    request.parts.push_back({client_.cluster_partition(batch->partition), batch, batch->sequence});
  }
  const Instant deadline = profile_.one_batch_a_request ? rules_.expires_in_flight(*batches.front()) : never;
  client_.send(
      broker, std::move(request),
      [this, batches = std::move(batches)](const Reply& reply) { on_reply(batches, reply); }, deadline);
}

Cause Producer::holdup() const {
  const auto& queues = accumulator_.queues();
  const auto longest = std::ranges::max_element(queues, {}, &BatchQueue::records);
  if (longest->records == 0 || (!longest->waiting.empty() && longest->waiting.front()->last_error != Error::none))
    return Cause::failure;
  if (!longest->sent.empty() && longest->sent.front()->last_error != Error::none) return Cause::failure;
  // Batches that leave half empty because the buffer is spent are held up by memory, not by the round trip.
  const bool starved = blocked_ && profile_.pools_batches && longest->waiting.size() <= 1;
  const Cause cause =
      client_.holdup(static_cast<int>(longest - queues.begin()), starved ? Cause::memory : Cause::in_flight);
  return cause == Cause::in_flight && thread_.busy() && longest->requests_out == 0 ? Cause::cpu : cause;
}

void Producer::for_each_under_way(const std::function<void(Cause, Count)>& visit) const {
  for (const auto& unconfirmed : unconfirmed_) {
    if (const auto batch = unconfirmed.lock()) visit(client_.holdup(batch->partition, Cause::none), batch->count);
  }
}

void Producer::for_each_unanswered(const std::function<void(const kafka::Piece&)>& visit) const {
  const auto visit_batch = [&](const auto& batch) { std::ranges::for_each(batch->pieces, visit); };
  for (const BatchQueue& queue : accumulator_.queues()) {
    std::ranges::for_each(queue.sent, visit_batch);
    std::ranges::for_each(queue.waiting, visit_batch);
  }
}

void Producer::for_each_held(const std::function<void(const kafka::Piece&)>& visit) const {
  for_each_unanswered(visit);
  for (const auto& batch : unconfirmed_) {
    if (!batch.expired()) std::ranges::for_each(batch.lock()->pieces, visit);
  }
}

}  // namespace mirrorlab::clients
