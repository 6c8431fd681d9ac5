#include "models/spark/cleaner.hpp"

#include <algorithm>
#include <utility>

#include "models/spark/executor.hpp"

namespace mirrorlab::spark {

Cleaner::Cleaner(Context& context)
    : context_(context),
      periodic_gc_(context.world.loop, [this] { collect_forgotten(); }),
      ttl_(context.world.loop, [this] { expire(); }) {
  collect_forgotten();
  expire();
}

void Cleaner::on_completed(const Batch& batch) {
  const Instant time = batch.record.time;
  for (const Split& split : batch.splits) {
    if (split.block) remembered_.emplace(time, Kept{*split.block});
  }
  for (const auto& block : batch.cached) {
    if (block) remembered_.emplace(time, Kept{*block, true});
  }
  const auto still_wanted = remembered_.upper_bound(time - context_.job.remember);
  for (auto old = remembered_.begin(); old != still_wanted; old = remembered_.erase(old)) {
    const Kept& kept = old->second;
    // Without unpersist, nothing but a time to live ever removes a receiver's block.
    if (context_.config.unpersist) {
      free(kept.block);
    } else if (kept.cached && context_.config.periodic_gc) {
      forgotten_.push_back(kept.block);
    }
  }
}

void Cleaner::free(const BlockRef& block) {
  for (const int holder : block.holders) {
    if (const auto& executor = context_.executors[holder]) executor->blocks().remove(block.id);
  }
}

void Cleaner::collect_forgotten() {
  for (const BlockRef& block : std::exchange(forgotten_, {})) free(block);
  if (const auto period = context_.config.periodic_gc) periodic_gc_.set_after(*period);
}

// spark.cleaner.ttl goes by age alone, and so also removes what a queued batch still needs.
void Cleaner::expire() {
  const auto ttl = context_.config.cleaner_ttl;
  if (!ttl) return;
  for (const auto& executor : context_.executors) {
    if (executor) executor->blocks().remove_older_than(context_.now() - *ttl);
  }
  ttl_.set_after(std::max<Duration>(10s, *ttl / 10));
}

}  // namespace mirrorlab::spark
