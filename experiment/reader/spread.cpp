#include "experiment/reader/spread.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/zipf.hpp"

namespace mirrorlab::reader {
namespace {

using Weights = std::vector<double>;

// Rarer keys than these are so many and so light that they are spread evenly.
constexpr std::int64_t keys_placed_singly = 100'000;

Weights by_partition(std::size_t partitions, double skew) {
  Weights weights;
  while (weights.size() < partitions) weights.push_back(zipf(std::ssize(weights) + 1, skew));
  return weights;
}

// A key's hash belongs to the key, so the run's seed does not move it.
Weights by_key(std::size_t partitions, double skew, std::int64_t keys) {
  const auto placed = std::min(keys, keys_placed_singly);
  Weights weights(partitions, zipf_tail(placed, keys, skew) / static_cast<double>(partitions));
  Random hashes(0, "keys");
  for (std::int64_t rank = 1; rank <= placed; ++rank) weights[hashes.next() % partitions] += zipf(rank, skew);
  return weights;
}

Weights normalised(Weights weights, double total) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight = weight / sum * total;
  return weights;
}

// One weight for each partition of all the topics, in order.
Weights stated_weights(const Node& node, const std::vector<std::size_t>& sizes) {
  Weights weights;
  for (const auto* item : items_of(node)) weights.push_back(number_of(*item, 0, 1e15));
  const auto all = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
  const bool for_each_topic = std::ranges::count(sizes, weights.size()) == std::ssize(sizes);
  if (!for_each_topic && weights.size() != all) {
    node.refuse(fmt::format("`weights` has {} for {}", counted(std::ssize(weights), "number"),
                            counted(static_cast<std::int64_t>(all), "partition")),
                "give one for each partition");
  }
  if (std::ranges::max(weights) == 0) node.refuse("every weight is 0", "give some partition a weight");
  for (std::size_t next = 0; weights.size() < all; ++next) weights.push_back(weights[next]);
  return normalised(weights, 1);
}

Weights computed_weights(const Section& load, const std::vector<std::size_t>& sizes) {
  const auto* skew_node = load.find("skew");
  const double skew = skew_node != nullptr ? number_of(*skew_node, 0, 10) : 0;
  std::int64_t keys = 0;
  if (const auto* node = load.find("keys")) {
    keys = parsed(*node, [](std::string_view text, const Location& where) {
      return parse_whole(text, where, 1, 1'000'000'000'000);
    });
  }
  Weights weights;
  std::map<std::size_t, Weights> by_size;
  for (const auto size : sizes) {
    auto& topic = by_size[size];
    if (topic.empty()) {
      topic = normalised(keys > 0 ? by_key(size, skew, keys) : by_partition(size, skew), ratio(1, std::ssize(sizes)));
    }
    weights.insert(weights.end(), topic.begin(), topic.end());
  }
  return weights;
}

}  // namespace

std::vector<LoadShare> read_shares(const Section& load, const Cluster& cluster, const std::vector<int>& topics) {
  std::vector<LoadShare> shares;
  std::vector<std::size_t> sizes;
  for (const int topic : topics) {
    const auto& assignment = cluster.topics[topic].assignment;
    sizes.push_back(assignment.size());
    for (int partition = 0; partition < std::ssize(assignment); ++partition) shares.push_back({topic, partition});
  }
  const auto* stated = load.find("weights");
  for (const auto* rival : {load.find("skew"), load.find("keys")}) {
    if (stated == nullptr || rival == nullptr) continue;
    blame(*rival, stated)
        .refuse(fmt::format("`weights` and `{}` both divide the load", rival->key), "keep one of them");
  }
  const auto weights = stated != nullptr ? stated_weights(*stated, sizes) : computed_weights(load, sizes);
  for (std::size_t index = 0; index < shares.size(); ++index) shares[index].share = weights[index];
  std::erase_if(shares, [](const LoadShare& share) { return share.share == 0; });
  return shares;
}

}  // namespace mirrorlab::reader
