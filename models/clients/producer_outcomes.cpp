// What becomes of a producer's batch: it is acknowledged, retried, split, refused or expired.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "models/clients/producer.hpp"

namespace mirrorlab::clients {

using kafka::Error;

void Producer::expire(BatchQueue& queue, Round& round) {
  const auto is_over = [&](Instant deadline) {
    deadline = client_.context().noticed(deadline);
    if (deadline > client_.now()) round.next_look = std::min(round.next_look, deadline);
    return deadline <= client_.now();
  };
  const auto give_up = [&](const BatchPointer& batch) {
    if (batch->sequence.present() && profile_.on_sequence_gap == OnSequenceGap::fail_producer) {
      start_new_epoch(batch->partition);
    } else if (batch->sequence.present() && batch->retrying) {
      sequencers_[batch->partition].lost_track_of(*batch);
    }
    fail(*batch, fatal_.value_or(rules_.expired(*batch, client_.now())));
  };
  // It may still be written: an expired batch's outcome is unknown.
  while (profile_.expiry == Expiry::since_created && !queue.sent.empty() &&
         is_over(rules_.expires_in_flight(*queue.sent.front()))) {
    const BatchPointer batch = queue.sent.front();
    queue.sent.erase(queue.sent.begin());
    give_up(batch);
  }
  if (profile_.expiry == Expiry::queue_age && is_muted(queue)) return;
  while (!queue.waiting.empty()) {
    const bool full = profile_.expiry == Expiry::queue_age && accumulator_.head_is_full(queue);
    if (!fatal_ && !is_over(rules_.expires_queued(*queue.waiting.front(), full))) return;
    BatchPointer batch = std::move(queue.waiting.front());
    queue.waiting.pop_front();
    if (auto younger = accumulator_.cut_off_after(batch, client_.now() - config_.delivery_timeout))
      queue.waiting.push_front(std::move(younger));
    give_up(batch);
  }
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
  if (gap) start_new_epoch(batch->partition);
  const bool out_of_time = client_.now() >= rules_.expires_in_flight(*batch);
  if (retry == Retry::free || (retry == Retry::counted && batch->retries < config_.retries)) {
    rules_.begin_wait(*batch, retry, client_.now(), client_.context().random);
    if (!out_of_time || profile_.expiry == Expiry::by_message) {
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
  if (batch->sequence.present() && !leaves_gap) start_new_epoch(batch->partition);
  const SendError why = out_of_time ? rules_.expired(*batch, client_.now()) : rules_.refused(*batch, retry);
  if (gap && profile_.on_sequence_gap == OnSequenceGap::fail_producer) fatal_ = why;
  fail(*batch, why);
}

void Producer::start_new_epoch(int destination) {
  sequencers_[destination].start_new_epoch();
  awaiting_quiet_ = profile_.new_epoch_awaits_quiet;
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

}  // namespace mirrorlab::clients
