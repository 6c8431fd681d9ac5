#include "models/xdr/digest_log.hpp"

#include <algorithm>
#include <utility>

#include "settings/aerospike/xdr_config.hpp"

namespace mirrorlab::xdr {
namespace {

constexpr Count largest_flush = 10'000;
constexpr Duration longest_page = 1s;
constexpr std::size_t most_parts_a_page = 256;

Count share_of(Count amount, Count part, Count whole) {
  __extension__ using Wide = __int128;
  return static_cast<Count>(Wide{amount} * part / whole);
}

}  // namespace

// Each part in turn takes its share of what the earlier ones left, so that any cuts of a page add up to all of it.
void DigestLog::Page::read(Interval part, const Visit& visit) const {
  const Instant stamp = stamp_at(part.first);
  Interval left{part.first - positions.first, part.end - positions.first};
  Count whole = positions.size();
  for (Digests each : digests) {
    const Count size = each.writes.size();
    const Interval taken{share_of(left.first, size, whole), share_of(left.end, size, whole)};
    each.writes = {each.writes.first + taken.first, each.writes.first + taken.end};
    if (taken.size() > 0) visit(each, stamp);
    left = {left.first - taken.first, left.end - taken.end};
    whole -= size;
  }
}

Instant DigestLog::Page::stamp_at(Position position) const {
  return oldest + Duration{share_of((newest - oldest).count(), position - positions.first, positions.size())};
}

void DigestLog::Page::absorb(const Page& next) {
  positions.end = next.positions.end;
  newest = next.newest;
  for (const Digests& more : next.digests) {
    const auto before = std::ranges::find_if(digests, [&](const Digests& each) {
      return each.branch == more.branch && each.writes.end == more.writes.first && each.role == more.role &&
             each.holders == more.holders;
    });
    if (before == digests.end()) {
      digests.push_back(more);
    } else {
      before->writes.end = more.writes.end;
    }
  }
}

DigestLog::DigestLog(Count capacity, Visit on_dropped, Visit on_overwritten)
    : capacity_(capacity), on_dropped_(std::move(on_dropped)), on_overwritten_(std::move(on_overwritten)) {}

void DigestLog::append(std::vector<Digests> digests, Instant oldest, Instant newest) {
  Page page{{end_, end_}, oldest, pages_.empty() ? newest : std::max(newest, pages_.back().newest), std::move(digests)};
  for (const Digests& each : page.digests) page.positions.end += each.writes.size();
  // What was written before the run began is on disk already.
  const bool is_backlog = newest <= Instant{} && flushed_ == end_;
  if (const Position limit = flushed_ + settings::aerospike::write_queue_entries;
      page.positions.end > limit && !is_backlog) {
    std::vector<Digests> fitting;
    page.read({end_, limit}, [&](const Digests& each, Instant /*stamp*/) { fitting.push_back(each); });
    page.read({limit, page.positions.end}, on_dropped_);
    page.digests = std::move(fitting);
    page.positions.end = limit;
  }
  if (page.digests.empty()) return;
  end_ = page.positions.end;
  pages_.push_back(std::move(page));
  if (is_backlog) flush(end_);
}

Position DigestLog::next_flush() const {
  return pages_[page_at(std::min(end_, flushed_ + largest_flush) - 1)].positions.end;
}

void DigestLog::flush(Position to) {
  flushed_ = to;
  read({start_, flushed_ - capacity_}, on_overwritten_);
  start_ = std::max(start_, flushed_ - capacity_);
  forget_before(flushed_ - capacity_);
}

void DigestLog::lose_queue(const Visit& visit) {
  read({flushed_, end_}, visit);
  while (!pages_.empty() && pages_.back().positions.first >= flushed_) pages_.pop_back();
  end_ = flushed_;
}

void DigestLog::read(Interval positions, const Visit& visit) const {
  positions.first = std::max(positions.first, kept_from_);
  if (positions.size() <= 0) return;
  for (auto index = page_at(positions.first); positions.size() > 0; ++index) {
    const Position end = std::min(positions.end, pages_[index].positions.end);
    pages_[index].read({positions.first, end}, visit);
    positions.first = end;
  }
}

Instant DigestLog::stamp_at(Position position) const {
  position = std::max(position, kept_from_);
  return position < end_ ? pages_[page_at(position)].stamp_at(position) : never;
}

Position DigestLog::position_of(Instant stamp) const {
  const auto page = std::ranges::lower_bound(pages_, stamp, {}, &Page::newest);
  return page == pages_.end() ? end_ : std::max(page->positions.first, kept_from_);
}

Count DigestLog::adopt(Instant from, const Filter& filter) {
  Count adopted = 0;
  for (auto page = std::ranges::lower_bound(pages_, from, {}, &Page::newest); page != pages_.end(); ++page) {
    for (Digests& each : page->digests) {
      if (each.role != Digests::Role::replica || !filter(each, page->newest)) continue;
      each.role = Digests::Role::adopted;
      adopted += each.writes.size();
    }
  }
  return adopted;
}

void DigestLog::reclaim(Instant shipped_until) {
  start_ = std::clamp(position_of(shipped_until), start_, flushed_);
  forget_before(std::min(start_, position_of(shipped_until - settings::aerospike::restart_replay)));
}

Position DigestLog::rewind(Instant to) {
  const Position position = std::min(position_of(to), flushed_);
  start_ = std::min(start_, position);
  return position;
}

void DigestLog::coarsen(std::span<const Position> marks) {
  if (pages_.empty()) return;
  auto kept = std::min(page_at(coarse_until_), pages_.size() - 1);
  for (auto next = kept + 1; next < pages_.size(); ++next) {
    Page& page = pages_[kept];
    const Interval both{page.positions.first, pages_[next].positions.end};
    const auto is_within = [&](Position mark) { return both.first < mark && mark < both.end; };
    if (both.end <= flushed_ && pages_[next].newest - page.oldest < longest_page &&
        page.digests.size() < most_parts_a_page && !is_within(start_) && !is_within(kept_from_) &&
        std::ranges::none_of(marks, is_within)) {
      page.absorb(pages_[next]);
    } else if (++kept != next) {
      pages_[kept] = std::move(pages_[next]);
    }
  }
  pages_.resize(kept + 1);
  coarse_until_ = flushed_;
}

std::size_t DigestLog::page_at(Position position) const {
  const auto ends_by = [position](const Page& page) { return page.positions.end <= position; };
  return static_cast<std::size_t>(std::ranges::partition_point(pages_, ends_by) - pages_.begin());
}

void DigestLog::forget_before(Position position) {
  kept_from_ = std::max(kept_from_, position);
  while (!pages_.empty() && pages_.front().positions.end <= kept_from_) pages_.pop_front();
}

}  // namespace mirrorlab::xdr
