#include "models/xdr/keyspace.hpp"

#include <cmath>

#include "base/random.hpp"
#include "base/zipf.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::xdr {
namespace {

constexpr Count keys_placed_singly = 16;

// Keys that are written about equally often.
struct Band {
  Count keys = 0;
  double weight = 0;
};

// Each band is as wide as all before it. Keys too rare to be written twice need not be told apart.
std::vector<Band> bands_of(const Load& load, double writes) {
  if (!load.keys) return {{KeyStream::endless, 1}};
  const Count keys = *load.keys;
  if (load.key_skew == 0) return {{keys, 1}};
  const Count singles = std::min(keys, keys_placed_singly);
  std::vector<Band> bands;
  double total = zipf_tail(singles, keys, load.key_skew);
  for (Count rank = 1; rank <= singles; ++rank) {
    bands.push_back({1, zipf(rank, load.key_skew)});
    total += bands.back().weight;
  }
  for (Count after = singles; after < keys;) {
    const bool rare = writes * zipf(after, load.key_skew) < total;
    const Count last = rare ? keys : std::min(keys, 2 * after);
    bands.push_back({last - after, zipf_tail(after, last, load.key_skew)});
    after = last;
  }
  return bands;
}

}  // namespace

void Keyspace::add_load(const Load& load, double writes) {
  const int places = successions() * layout_.threads;
  std::vector<std::vector<Weighted>> by_succession(successions());
  Random hashes(0, load.name);  // A key's hash belongs to the key, so the run's seed does not move it.
  for (const Band& band : bands_of(load, writes)) {
    const bool endless = band.keys == KeyStream::endless;
    const int first_succession = hashes.below(successions());
    const int first_thread = hashes.below(layout_.threads);
    for (int place = 0; place < std::min<Count>(places, band.keys); ++place) {
      const int succession = (first_succession + place) % successions();
      const Count keys = endless ? band.keys : band.keys / places + (place < band.keys % places ? 1 : 0);
      const int branch = add_stream({keys, succession % layout_.nodes, load.record_size, load.compression_ratio},
                                    (first_thread + place / successions()) % layout_.threads, succession);
      by_succession[succession].push_back({branch, band.weight * ratio(keys, band.keys)});
    }
  }
  std::vector<Weighted> shards;
  for (int succession = 0; succession < successions(); ++succession) {
    if (by_succession[succession].empty()) continue;
    shards.push_back(join(by_succession[succession]));
    branches_[shards.back().branch].succession = succession;
  }
  // A root counts what is offered and a shard what it accepts, so one branch cannot be both.
  const int all = join(shards).branch;
  roots_[&load] = add_branch({.left = all, .right = all, .left_share = std::int64_t{1} << 32});
}

std::vector<int> Keyspace::succession(int number) const {
  const int home = number % layout_.nodes;
  const int others = layout_.nodes - 1;
  std::vector<int> nodes{home};
  for (int turn = 0; turn < others; ++turn) {
    nodes.push_back((home + 1 + (number / layout_.nodes + turn) % others) % layout_.nodes);
  }
  return nodes;
}

int Keyspace::add_branch(const Branch& branch) {
  branches_.push_back(branch);
  return static_cast<int>(branches_.size()) - 1;
}

int Keyspace::add_stream(const KeyStream& stream, int thread, int succession) {
  leaves_.push_back({add_branch({.stream = static_cast<int>(streams_.size())}), thread, succession});
  streams_.push_back(stream);
  return leaves_.back().branch;
}

Keyspace::Weighted Keyspace::join(std::span<const Weighted> parts) {
  if (parts.size() == 1) return parts.front();
  const Weighted left = join(parts.first(parts.size() / 2));
  const Weighted right = join(parts.subspan(parts.size() / 2));
  const double weight = left.weight + right.weight;
  return {add_branch({left.branch, right.branch, std::llround(std::ldexp(left.weight / weight, 32))}), weight};
}

}  // namespace mirrorlab::xdr
