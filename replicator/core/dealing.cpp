#include "replicator/core/dealing.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "base/java_hash.hpp"

namespace mirrorlab::core {
namespace {

// The buckets of a java.util.HashMap that was asked for `requested` and then given `entries`.
std::size_t bucket_count(std::size_t requested, std::size_t entries) {
  auto buckets = std::bit_ceil(requested);
  while (entries > buckets * 3 / 4) buckets *= 2;
  return buckets;
}

// The names pass through several maps on their way from the broker to the connector. Each one orders them by bucket,
// and within a bucket keeps the order of the one before. Names that share a bucket in all of them stay in the
// broker's order, for which the order given stands in.
std::vector<std::size_t> hash_map_order(const std::vector<SourceTopic>& topics) {
  std::vector<std::size_t> spread;
  spread.reserve(topics.size());
  for (const auto& topic : topics) {
    const auto hash = java_hash(topic.name);
    spread.push_back(hash ^ (hash >> 16U));
  }
  const auto size = topics.size();
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  // The connector's set of names; the admin client's futures; its copy of those; and the descriptions.
  for (const auto requested : {std::size_t{16}, size, size * 4 / 3 + 1, size}) {
    const auto buckets = bucket_count(requested, size);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
      return spread[left] % buckets < spread[right] % buckets;
    });
  }
  return order;
}

// The first tasks take one partition more than the rest.
std::size_t contiguous_task(std::size_t index, std::size_t partitions, std::size_t tasks) {
  const auto share = partitions / tasks;
  const auto larger = partitions % tasks;
  return index < larger * (share + 1) ? index / (share + 1) : (index - larger) / share;
}

}  // namespace

std::vector<std::vector<DealtPartition>> deal_partitions(const std::vector<SourceTopic>& topics, int max_tasks,
                                                         bool contiguous) {
  ensure(max_tasks > 0, "partitions are dealt to at least one task");
  std::vector<DealtPartition> all;
  for (const auto topic : hash_map_order(topics)) {
    for (int partition = 0; partition < topics[topic].partitions; ++partition) {
      all.push_back({static_cast<int>(topic), partition});
    }
  }
  std::vector<std::vector<DealtPartition>> tasks(std::min(all.size(), static_cast<std::size_t>(max_tasks)));
  for (std::size_t index = 0; index < all.size(); ++index) {
    tasks[contiguous ? contiguous_task(index, all.size(), tasks.size()) : index % tasks.size()].push_back(all[index]);
  }
  return tasks;
}

}  // namespace mirrorlab::core
