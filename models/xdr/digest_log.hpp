#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "base/interval_set.hpp"
#include "base/units.hpp"

namespace mirrorlab::xdr {

// Counts a log's entries from its first.
using Position = std::int64_t;

// The nodes that took a write: its master, then its replicas.
using Holders = std::vector<int>;

// Entries for some writes of one branch of the keyspace.
struct Digests {
  enum class Role { master, replica, adopted };

  int branch = 0;
  Interval writes;
  Role role = Role::master;
  const Holders* holders = nullptr;
};

// A node's ring of entries, and behind its end the queue of those that are not yet on disk.
class DigestLog {
 public:
  using Visit = std::function<void(const Digests&, Instant stamp)>;
  using Filter = std::function<bool(const Digests&, Instant stamp)>;

  // `on_dropped` hears of entries that found the queue full, and `on_overwritten` of those not reclaimed in time.
  DigestLog(Count capacity, Visit on_dropped, Visit on_overwritten);

  // Queues as many as fit.
  void append(std::vector<Digests> digests, Instant oldest, Instant newest);
  // Where one write to the disk would end.
  [[nodiscard]] Position next_flush() const;
  void flush(Position to);
  // What a crash does to the queue.
  void lose_queue(const Visit& visit);

  // The first entry that can still be read, whether or not it is reclaimed.
  [[nodiscard]] Position oldest() const { return kept_from_; }
  [[nodiscard]] Position flushed() const { return flushed_; }
  [[nodiscard]] Position end() const { return end_; }
  [[nodiscard]] Count used() const { return flushed_ - start_; }
  [[nodiscard]] double free_share() const { return 1 - ratio(used(), capacity_); }

  void read(Interval positions, const Visit& visit) const;
  // `never` at the end.
  [[nodiscard]] Instant stamp_at(Position position) const;
  // No entry before it is that recent.
  [[nodiscard]] Position position_of(Instant stamp) const;

  // Makes this node answer for the replicas' entries that pass, from that time on. Returns how many there were.
  Count adopt(Instant from, const Filter& filter);
  void reclaim(Instant shipped_until);
  // Reclaimed entries are still in the file, until it wraps. Returns the position of that time.
  Position rewind(Instant to);
  // Joins pages, so that memory grows by the second and not by the tick. It moves no entry across a mark.
  void coarsen(std::span<const Position> marks);

 private:
  // Entries in an even mixture.
  struct Page {
    Interval positions;
    Instant oldest;
    Instant newest;
    std::vector<Digests> digests;

    void read(Interval part, const Visit& visit) const;
    [[nodiscard]] Instant stamp_at(Position position) const;
    void absorb(const Page& next);
  };

  [[nodiscard]] std::size_t page_at(Position position) const;
  void forget_before(Position position);

  Count capacity_;
  Visit on_dropped_;
  Visit on_overwritten_;
  std::deque<Page> pages_;
  Position kept_from_ = 0;
  Position start_ = 0;
  Position coarse_until_ = 0;
  Position flushed_ = 0;
  Position end_ = 0;
};

}  // namespace mirrorlab::xdr
