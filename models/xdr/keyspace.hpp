#pragma once

#include <map>
#include <span>
#include <vector>

#include "experiment/write_recorder.hpp"

namespace mirrorlab {
struct Load;
}

namespace mirrorlab::xdr {

// Where the keys of the loads live. Each load is a tree that deals its writes out exactly, first to shards and then to
// streams. Every branch numbers its own writes, so an interval at a branch stands for a mixture of all below it.
class Keyspace {
 public:
  struct Layout {
    int nodes = 1;
    int heirs = 1;  // How many nodes share the keys of one that fails.
    int threads = 1;
  };

  // Keys that have the same succession of nodes.
  struct Shard {
    int branch = 0;
    int succession = 0;
  };

  explicit Keyspace(Layout layout) : layout_(layout) {}

  // `writes` is about how many it will make.
  void add_load(const Load& load, double writes);

  [[nodiscard]] const std::vector<KeyStream>& streams() const { return streams_; }
  [[nodiscard]] int thread_of(int stream) const { return leaves_[stream].thread; }
  [[nodiscard]] int branch_of(int stream) const { return leaves_[stream].branch; }
  [[nodiscard]] int succession_of(int stream) const { return leaves_[stream].succession; }
  // All the nodes, in the order in which they would be master.
  [[nodiscard]] std::vector<int> succession(int number) const;
  [[nodiscard]] int successions() const { return layout_.nodes * layout_.heirs; }

  // Deals a load's next writes out, calling `visit(shard, count)`.
  template <typename Visit>
  void offer(const Load& load, Count count, const Visit& visit) {
    const int root = roots_.at(&load);
    const auto is_shard = [](const Branch& branch) { return branch.succession >= 0; };
    descend(root, take(root, count), is_shard, [&](int branch, Interval writes) {
      visit(Shard{branch, branches_[branch].succession}, writes.size());
    });
  }
  // Numbers the next writes that a shard accepts, and calls `visit(stream, count)`.
  template <typename Visit>
  Interval accept(const Shard& shard, Count count, const Visit& visit) {
    const Interval writes = take(shard.branch, count);
    split(shard.branch, writes, [&](int stream, Interval own) {
      leaves_[stream].written = own.end;
      visit(stream, own.size());
    });
    return writes;
  }

  // Calls `visit(stream, writes)` with what some writes of a shard, or of a stream, are made of.
  template <typename Visit>
  void split(int branch, Interval writes, const Visit& visit) const {
    const auto is_leaf = [](const Branch& each) { return each.stream >= 0; };
    descend(branch, writes, is_leaf, [&](int leaf, Interval own) { visit(branches_[leaf].stream, own); });
  }

  // Calls `visit(versions)` with what a read of these keys finds now.
  template <typename Visit>
  void read(int stream, Interval keys, const Visit& visit) const {
    const Count rounds = leaves_[stream].written / streams_[stream].keys;
    const Count next = std::clamp(leaves_[stream].written % streams_[stream].keys, keys.first, keys.end);
    if (next > keys.first) visit(Versions{stream, {keys.first, next}, rounds + 1});
    if (next < keys.end) visit(Versions{stream, {next, keys.end}, rounds});
  }

 private:
  struct Branch {
    int left = 0;
    int right = 0;
    std::int64_t left_share = 0;  // Of 2^32.
    int stream = -1;
    int succession = -1;
    Count taken = 0;

    [[nodiscard]] Count left_of(Count writes) const {
      __extension__ using Wide = __int128;
      return static_cast<Count>((Wide{writes} * left_share + (Wide{1} << 31)) >> 32);
    }
  };
  struct Leaf {
    int branch = 0;
    int thread = 0;
    int succession = 0;
    Count written = 0;
  };
  struct Weighted {
    int branch = 0;
    double weight = 0;
  };

  template <typename Stop, typename Visit>
  void descend(int number, Interval writes, const Stop& stop, const Visit& visit) const {
    if (writes.size() <= 0) return;
    const Branch& branch = branches_[number];
    if (stop(branch)) return visit(number, writes);
    const Interval left{branch.left_of(writes.first), branch.left_of(writes.end)};
    descend(branch.left, left, stop, visit);
    descend(branch.right, {writes.first - left.first, writes.end - left.end}, stop, visit);
  }

  Interval take(int branch, Count count) {
    Count& taken = branches_[branch].taken;
    taken += count;
    return {taken - count, taken};
  }
  int add_branch(const Branch& branch);
  int add_stream(const KeyStream& stream, int thread, int succession);
  Weighted join(std::span<const Weighted> parts);

  Layout layout_;
  std::vector<Branch> branches_;
  std::map<const Load*, int> roots_;
  std::vector<KeyStream> streams_;
  std::vector<Leaf> leaves_;
};

}  // namespace mirrorlab::xdr
