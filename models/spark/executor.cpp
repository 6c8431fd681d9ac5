#include "models/spark/executor.hpp"

#include <algorithm>

#include "models/spark/feed.hpp"

namespace mirrorlab::spark {

Executor::Executor(Context& context, ExecutorId id, sim::Host& host)
    : context_(context),
      id_(id),
      host_(host),
      free_slots_(context.job.slots_of(id.index)),
      last_heartbeat_(context.now()),
      blocks_(context.config.storage_memory(context.job.heap)),
      collector_(context, host),
      heartbeat_timer_(host.gate,
                       [this] {
                         last_heartbeat_ = context_.now();
                         heartbeat_timer_.set_after(context_.config.heartbeat_interval);
                       }),
      agenda_(host.gate) {
  heartbeat_timer_.set_now();
  note_memory();
}

Executor::~Executor() = default;

void Executor::note_memory() {
  context_.stats.memory_peak = std::max(context_.stats.memory_peak, std::min(live_heap(), context_.job.heap));
  context_.spark.storage_peak = std::max(context_.spark.storage_peak, blocks_.used());
}

void Executor::store(const BlockRef& block, std::int64_t rdd) {
  if (const Bytes spilled = blocks_.put({block.id, block.size, context_.now(), rdd}); spilled > 0) {
    host_.disk.write(context_.now(), spilled);
    context_.spark.spilled += spilled;
    context_.world.journal.sample("block_spilled", context_.name_of(id_.index),
                                  [] { return "Storage memory is full: Writing block input-… to disk"; });
  }
  note_memory();
}

void Executor::send(Bytes size, bool from_disk, sim::Host& to, sim::Callback arrived) {
  const Instant ready = from_disk ? host_.disk.read(context_.now(), size) : context_.now();
  agenda_.at(ready, [this, size, &to, arrived = std::move(arrived)] {
    if (&to == &host_ || size == 0) return arrived();
    sim::Network& network = context_.world.network;
    sim::Route& route = network.route(host_, to);
    const auto leaves = network.reserve(route, size);
    leaves ? agenda_.at(*leaves + route.rtt(), arrived) : network.share(route, size, arrived);
  });
}

std::unique_ptr<Feed> Executor::borrow(int lane) {
  const auto found = std::ranges::find(feeds_, lane, &Feed::lane);
  if (found == feeds_.end()) return nullptr;
  auto feed = std::move(*found);
  feeds_.erase(found);
  return feed;
}

void Executor::give_back(std::unique_ptr<Feed> feed) {
  borrow(feed->lane());
  feed->listen({});
  feeds_.push_front(std::move(feed));
  if (std::ssize(feeds_) > context_.config.cached_consumers) feeds_.pop_back();
}

}  // namespace mirrorlab::spark
