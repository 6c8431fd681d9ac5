#include "models/spark/attempt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/kafka/cluster.hpp"
#include "models/spark/feed.hpp"

namespace mirrorlab::spark {
namespace {

// Work goes in steps so that garbage builds up, and collections fall, within a long task.
constexpr Count smallest_step = 2000;
constexpr Count most_steps = 64;

Count share_of(Count whole, double share) { return std::llround(static_cast<double>(whole) * share); }

void copy_first(const std::vector<kafka::Piece>& pieces, Count& wanted, std::vector<kafka::Piece>& copies) {
  for (const kafka::Piece& piece : pieces) {
    const Count count = std::min(wanted, piece.count());
    if (count > 0) copies.push_back(piece.slice(0, count));
    wanted -= count;
  }
}

}  // namespace

void repeat_output(const SparkJob& job, Batch& batch, Batch::Output output) {
  if (!job.shuffles()) return copy_first(batch.splits[output.task].pieces, output.records, batch.repeated);
  // Records have no keys here, so any of the batch's stand for those that went to this task.
  Count wanted = share_of(output.records, 1 / job.shuffle);
  for (const Split& split : batch.splits) copy_first(split.pieces, wanted, batch.repeated);
}

Attempt::Attempt(Context& context, Executor& executor, Task task, sim::Callback ended)
    : context_(context),
      executor_(executor),
      task_(task),
      ended_(std::move(ended)),
      began_(context.now()),
      senders_(std::make_shared<std::vector<int>>()),
      thread_(executor.host().cpu, [this] { go_on(); }),
      timer_(executor.host().gate, [this] { go_on(); }) {
  executor_.take_slot();
  thread_.work(context.job.costs.task);
}

Attempt::~Attempt() { executor_.free_slot(); }

void Attempt::go_on() {
  switch (phase_) {
    case Phase::starting: return open();
    case Phase::pulling:
    case Phase::polling: task_.batch->record.fetch_time += context_.now() - phase_began_; return step();
    case Phase::computing: done_ += std::exchange(in_hand_, 0); return step();
    case Phase::writing: return end();
    case Phase::ended: break;
  }
}

void Attempt::open() {
  phase_ = Phase::pulling;
  phase_began_ = context_.now();
  if (!open_cached()) {
    reads_input_ = !reads_shuffle();
    if (reads_input_) {
      records_ = split().records;
      work_a_record_ = context_.spec.costs.record;
      const auto& block = split().block;
      block ? open_block(*block) : open_range();
    } else {
      open_shuffle();
    }
  }
  if (has_ended()) return;
  price_output();
  if (senders_->empty()) step();
}

bool Attempt::open_cached() {
  if (task_.before_shuffle || task_.batch->cached.empty()) return false;
  const auto& block = task_.batch->cached[task_.index];
  if (!block) return false;
  Executor* holder = context_.holder_of(*block, &executor_);
  if (holder == nullptr) {
    ++context_.spark.recomputed;
    return false;
  }
  from_cache_ = true;
  const SparkJob& job = context_.job;
  if (job.cache == SparkJob::Cache::serialized || holder != &executor_)
    serialization_a_record_ = job.serializer(job.picks_kryo()).each_way;
  records_ = block->records;
  payload_ = block->payload;
  pull_block(*holder, *block);
  return true;
}

void Attempt::open_shuffle() {
  const SparkJob& job = context_.job;
  Count records = 0;
  std::map<int, Bytes> payloads;
  for (const Split& source : task_.batch->splits) {
    if (context_.find(source.shuffled_by) == nullptr)
      return fail({SparkFailure::executors_lost, "MetadataFetchFailedException: Missing an output location", false});
    records += source.records;
    payloads[source.shuffled_by.index] += source.payload;
  }
  const int tasks = job.parallelism();
  const Count crossing = share_of(records, job.shuffle);
  records_ = crossing / tasks + (task_.index < crossing % tasks ? 1 : 0);
  const Serializer serializer = job.serializer(job.picks_kryo());
  work_a_record_ = job.costs.shuffle_record;
  serialization_a_record_ = serializer.each_way;
  for (const auto& [writer, payload] : payloads) {
    const Bytes own = share_of(payload, job.shuffle / tasks);
    payload_ += own;
    if (writer != executor_.id().index && own > 0)
      pull(*context_.executors[writer], grown(own, serializer.growth), false);
  }
}

void Attempt::open_block(const BlockRef& block) {
  payload_ = split().payload;
  serialization_a_record_ = context_.job.serializer(context_.config.kryo).each_way;
  if (Executor* holder = context_.holder_of(block, &executor_)) return pull_block(*holder, block);
  if (split().logged) return pull(executor_, block.size, true);
  const auto& ttl = context_.config.cleaner_ttl;
  const bool expired = ttl && task_.batch->record.time - context_.job.batch_interval + *ttl <= context_.now();
  fail({expired ? SparkFailure::block_expired : SparkFailure::block_lost,
        fmt::format("Could not compute split, block input-{}-{} not found", split().receiver, block.id)});
}

void Attempt::open_range() {
  if (records_ == 0) return;
  feed_ = executor_.borrow(split().lane);
  if (!feed_) owed_ = context_.job.costs.consumer_start;
  if (!feed_ || feed_->next() != split().from || feed_->out_of_range())
    feed_ = std::make_unique<Feed>(context_, executor_.host(), split().lane, split().from);
  feed_->listen([this] {
    if (phase_ == Phase::polling) timer_.set_now();
  });
}

void Attempt::price_output() {
  const SparkJob& job = context_.job;
  const Duration each_way = job.serializer(job.picks_kryo()).each_way;
  if (task_.before_shuffle) {
    serialization_a_record_ += scaled(each_way, job.shuffle);
    return;
  }
  work_a_record_ += job.costs.output_record;
  // The task that caches bytes reads them back for its own output.
  if (job.cache == SparkJob::Cache::serialized && !from_cache_) serialization_a_record_ += 2 * each_way;
}

void Attempt::pull_block(Executor& holder, const BlockRef& block) {
  const bool from_disk = holder.blocks().find(block.id) == BlockStore::Place::disk;
  holder.blocks().touch(block.id);
  if (from_disk || &holder != &executor_) pull(holder, block.size, from_disk);
}

void Attempt::pull(Executor& from, Bytes size, bool from_disk) {
  const int sender = from.id().index;
  on_disk_ = from_disk;
  senders_->push_back(sender);
  from.send(size, from_disk, executor_.host(), [this, sender, weak = std::weak_ptr(senders_)] {
    const auto senders = weak.lock();
    if (senders && std::erase(*senders, sender) > 0 && senders->empty()) timer_.set_now();
  });
}

void Attempt::step() {
  if (done_ == records_) return finish();
  if (feed_) return poll();
  const Count records = std::min(records_ - done_, std::max(smallest_step, records_ / most_steps));
  compute(records, share_of(payload_, ratio(records, records_)), {});
}

void Attempt::poll() {
  std::vector<kafka::Piece> fresh;
  feed_->take(split().from + records_, fresh);
  if (fresh.empty()) {
    const auto place = [this] {
      return fmt::format("{} at offset {}", kafka::name_of(*context_.lanes[split().lane].partition), feed_->next());
    };
    if (feed_->out_of_range()) return fail({SparkFailure::offsets_gone, "OffsetOutOfRangeException for " + place()});
    if (context_.now() >= poll_deadline_) {
      return fail({SparkFailure::kafka_silent, fmt::format("Failed to get records for {} after polling for {}", place(),
                                                           context_.config.poll_timeout / 1ms)});
    }
    poll_deadline_ = std::min(poll_deadline_, context_.now() + std::max<Duration>(context_.config.poll_timeout, 1ms));
    phase_ = Phase::polling;
    phase_began_ = context_.now();
    return timer_.set(poll_deadline_);
  }
  poll_deadline_ = never;
  timer_.cancel();
  Count records = 0;
  Bytes payload = 0;
  Duration intake = context_.spec.costs.poll;
  for (const kafka::Piece& piece : fresh) {
    records += piece.count();
    payload += piece.records.payload();
    intake += context_.intake_cost(piece);
    kafka::join_onto(pieces_, piece);
  }
  payload_ += payload;
  compute(records, payload, intake);
}

void Attempt::compute(Count records, Bytes payload, Duration extra) {
  const Duration serialization = times(serialization_a_record_, records);
  task_.batch->record.serialization_time += serialization;
  phase_ = Phase::computing;
  phase_began_ = context_.now();
  in_hand_ = records;
  in_hand_cost_ = times(work_a_record_, records) + serialization + extra + std::exchange(owed_, {});
  thread_.work(in_hand_cost_);
  executor_.make_garbage(records, payload);
}

void Attempt::finish() {
  if (feed_) {
    executor_.give_back(std::move(feed_));
    split().pieces = std::move(pieces_);
    split().payload = payload_;
  }
  const SparkJob& job = context_.job;
  if (!task_.before_shuffle) {
    if (job.cache != SparkJob::Cache::none && !from_cache_) cache();
    task_.batch->written.push_back({task_.index, records_});
    return end();
  }
  split().shuffled_by = executor_.id();
  const Bytes size = grown(share_of(payload_, job.shuffle), job.serializer(job.picks_kryo()).growth);
  phase_ = Phase::writing;
  timer_.set(executor_.host().disk.write(context_.now(), size));
}

void Attempt::cache() {
  const SparkJob& job = context_.job;
  const double growth =
      job.cache == SparkJob::Cache::objects ? job.costs.object_growth : job.serializer(job.picks_kryo()).growth;
  auto& known = task_.batch->cached[task_.index];
  if (known && context_.holder_of(*known) != nullptr) return;
  const BlockRef block{context_.next_block++, grown(payload_, growth), {executor_.id().index}, records_, payload_};
  executor_.store(block, task_.batch->number);
  known = block;
}

void Attempt::fail(Error error) {
  if (has_ended()) return;
  error_ = std::move(error);
  if (!task_.before_shuffle) {
    const double progress = std::min(1.0, ratio((context_.now() - phase_began_).count(), in_hand_cost_.count() + 1));
    Count written = done_ + share_of(in_hand_, progress);
    feed_ ? copy_first(pieces_, written, task_.batch->repeated)
          : repeat_output(context_.job, *task_.batch, {task_.index, written});
  }
  senders_->clear();
  thread_.cancel();
  timer_.cancel();
  end();
}

void Attempt::end() {
  phase_ = Phase::ended;
  BatchRecord& record = task_.batch->record;
  const Duration took = context_.now() - began_;
  ++record.tasks;
  record.task_time += took;
  record.input_time += reads_input_ ? took : Duration{};
  record.longest_task = std::max(record.longest_task, took);
  ended_();
}

bool Attempt::awaits(int executor) const { return std::ranges::count(*senders_, executor) > 0; }

std::vector<kafka::Piece> Attempt::held() const {
  if (!feed_) return reads_input_ && !has_ended() ? split().pieces : std::vector<kafka::Piece>{};
  std::vector<kafka::Piece> pieces = feed_->held();
  pieces.insert(pieces.end(), pieces_.begin(), pieces_.end());
  return pieces;
}

Cause Attempt::holdup() const {
  if (executor_.collecting()) return Cause::memory;
  if (executor_.host().frozen()) return Cause::failure;
  if (phase_ == Phase::polling) return feed_->holdup();
  if (phase_ == Phase::pulling) return on_disk_ ? Cause::disk : Cause::nic;
  if (phase_ == Phase::writing) return Cause::disk;
  return executor_.host().cpu.oversubscribed() ? Cause::cpu : Cause::task_thread;
}

}  // namespace mirrorlab::spark
