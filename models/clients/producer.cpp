#include "models/clients/producer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {
namespace {

std::vector<int> column(const std::vector<Producer::Destination>& destinations, int Producer::Destination::*field) {
  std::vector<int> values;
  values.reserve(destinations.size());
  for (const auto& destination : destinations) values.push_back(destination.*field);
  return values;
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
    if (!had_batches || accumulator_.head_is_full(queue)) wake();
    return taken;
  }
  if (!blocked_) blocked_ = {client_.now(), piece.records};
  if (client_.now() - blocked_->since >= config_.max_block) {
    // Each record waits its own max.block.ms, so with none they all fail at once.
    return refuse(config_.max_block > Duration{} ? piece.slice(0, 1) : piece, rules_.no_room(can_take));
  }
  wake();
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
  Round& round = round_;
  round = {std::move(round.brokers)};
  round.brokers.clear();
  if (config_.idempotent && !producer_id_) get_producer_id();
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
  for (const int broker : round.brokers) {
    if (client_.ready(broker) && (producer_id_ || !config_.idempotent)) drain(broker, round);
  }
  unblock(round);

  // A Java sender that finds a broker ready but may send it nothing spins, and so soon draws the shortest back-off.
  if (std::exchange(spinning_, round.held_back) != round.held_back && spinning_) round.look_again = true;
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

void Producer::expire(BatchQueue& queue, Round& round) {
  const auto is_over = [&](Instant deadline) {
    deadline = client_.context().noticed(deadline);
    if (deadline > client_.now()) round.next_look = std::min(round.next_look, deadline);
    return deadline <= client_.now();
  };
  const auto give_up = [&](const BatchPointer& batch) {
    if (batch->sequence.present() && profile_.on_sequence_gap == OnSequenceGap::fail_producer) {
      sequencers_[batch->partition].start_new_epoch();
    } else if (batch->sequence.present() && batch->retrying) {
      sequencers_[batch->partition].lost_track_of(*batch);
    }
    fail(*batch, fatal_.value_or(rules_.expired(*batch, client_.now())));
  };
  // It may still be written: an expired batch's outcome is unknown.
  while (!queue.sent.empty() && is_over(rules_.expires_in_flight(*queue.sent.front()))) {
    const BatchPointer batch = queue.sent.front();
    queue.sent.erase(queue.sent.begin());
    give_up(batch);
  }
  if (profile_.expiry == Expiry::queue_age && is_muted(queue)) return;
  while (!queue.waiting.empty()) {
    const bool full = profile_.expiry == Expiry::queue_age && accumulator_.head_is_full(queue);
    if (!fatal_ && !is_over(rules_.expires_queued(*queue.waiting.front(), full))) return;
    const BatchPointer batch = std::move(queue.waiting.front());
    queue.waiting.pop_front();
    give_up(batch);
  }
}

bool Producer::is_muted(const BatchQueue& queue) const {
  return queue.requests_out > 0 && config_.connection.max_in_flight == 1 && !profile_.builds_a_request_ahead;
}

Instant Producer::backoff_ends(const OpenBatch& batch) {
  if (!batch.retrying) return batch.created;
  const double jitter = rules_.redraws(batch) && !spinning_ ? draw_jitter(client_.context().random) : least_jitter;
  return rules_.wait_ends(batch, client_.leadership(batch.partition).epoch, jitter);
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
      round.look_again = round.look_again || (rules_.redraws(head) && !spinning_ && !round.held_back &&
                                              client_.now() >= rules_.wait_ends(head, kafka::no_epoch, least_jitter));
      continue;
    }
    if (!batches.empty() && size + head.size > config_.max_request_size) break;
    if (producer_id_ && !sequencers_[destination].admit(queue, *producer_id_, profile_)) {
      if (profile_.one_batch_a_request) continue;
      round.held_back = true;
      continue;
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

void Producer::on_reply(const std::vector<BatchPointer>& batches, const Reply& reply) {
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const BatchPointer& batch = batches[index];
    BatchQueue& queue = accumulator_.queues()[batch->partition];
    --queue.requests_out;
    std::erase(queue.sent, batch);
    Error error = reply.error;
    if (reply.response != nullptr) {
      const auto& part = std::get<kafka::ProduceResponse>(*reply.response).parts[index];
      error = part.error;
      client_.take_hint(batch->partition, part.hint);
    }
    if (error == Error::not_leader || error == Error::fenced_leader_epoch) client_.refresh_after_error();
    if (error == Error::none && batch->sequence.present()) sequencers_[batch->partition].acknowledged(*batch);
    if (batch->done) continue;
    if (error != Error::none) {
      on_error(batch, error, reply.was_sent);
      continue;
    }
    if (config_.acks == settings::Acks::none) {
      while (!unconfirmed_.empty() && unconfirmed_.front().expired()) unconfirmed_.pop_front();
      unconfirmed_.push_back(batch);
    }
    succeed(*batch);
  }
}

void Producer::on_error(const BatchPointer& batch, Error error, bool was_sent) {
  batch->last_error = error;
  Sequencer& sequencer = sequencers_[batch->partition];
  const Placement& place = client_.context().place;
  if (error == Error::message_too_large && batch->count > 1 && profile_.splits_large_batches) {
    place.world.journal.sample("batch_split", place.owner, [&] {
      return fmt::format("MESSAGE_TOO_LARGE for a batch of {} bytes, splitting and retrying",
                         format_count(batch->size));
    });
    const auto parts = accumulator_.split(*batch);
    std::for_each(parts.rbegin(), parts.rend(), [this](const BatchPointer& part) { requeue(part); });
    return;
  }

  Retry retry = rules_.after(error, was_sent);
  const bool gap = error == Error::out_of_order_sequence && sequencer.is_gap(*batch);
  if (gap && profile_.on_sequence_gap != OnSequenceGap::renumber) retry = Retry::never;
  if (gap) sequencer.start_new_epoch();
  const bool out_of_time = client_.now() >= rules_.expires_in_flight(*batch);
  if (retry == Retry::free || (retry == Retry::counted && batch->retries < config_.retries)) {
    rules_.begin_wait(*batch, retry, client_.now(), client_.context().random);
    if (!out_of_time) {
      place.world.journal.sample("produce_retried", place.owner, [&] {
        return fmt::format("Got error produce response, retrying: {}", kafka::exception_name(error));
      });
      sequencer.will_retry();
      return requeue(batch);
    }
  }
  // The Java client leaves the gap of a batch that ran out of retries for its successor to run into.
  const bool leaves_gap = retry != Retry::never && !out_of_time && error != Error::out_of_order_sequence &&
                          profile_.on_sequence_gap != OnSequenceGap::fail_producer;
  if (batch->sequence.present() && !leaves_gap) sequencer.start_new_epoch();
  const SendError why = out_of_time ? rules_.expired(*batch, client_.now()) : rules_.refused(*batch, retry);
  if (gap && profile_.on_sequence_gap == OnSequenceGap::fail_producer) fatal_ = why;
  fail(*batch, why);
}

// Java puts a batch without numbers in front of all others, even of an older one that came back just before it.
void Producer::requeue(const BatchPointer& batch) {
  auto& waiting = accumulator_.queues()[batch->partition].waiting;
  const auto place = std::ranges::find_if_not(waiting, [&](const BatchPointer& other) {
    if (batch->sequence.present()) return other->sequence.present() && other->sequence.first < batch->sequence.first;
    return profile_.one_batch_a_request && other->retrying && other->created <= batch->created;
  });
  waiting.insert(place, batch);
}

void Producer::succeed(OpenBatch& batch) {
  accumulator_.release(batch);
  work_owed_ += costs_.ack_record * batch.count;
  for (const kafka::Piece& piece : batch.pieces) listener_.on_acknowledged(piece);
}

void Producer::fail(OpenBatch& batch, const SendError& error) {
  accumulator_.release(batch);
  for (const kafka::Piece& piece : batch.pieces) listener_.on_failed(piece, error);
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

void Producer::for_each_held(const std::function<void(const kafka::Piece&)>& visit) const {
  const auto visit_batch = [&](const auto& batch) { std::ranges::for_each(batch->pieces, visit); };
  for (const BatchQueue& queue : accumulator_.queues()) {
    std::ranges::for_each(queue.sent, visit_batch);
    std::ranges::for_each(queue.waiting, visit_batch);
  }
  for (const auto& batch : unconfirmed_) {
    if (!batch.expired()) visit_batch(batch.lock());
  }
}

}  // namespace mirrorlab::clients
