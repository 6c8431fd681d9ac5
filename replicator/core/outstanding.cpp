#include "replicator/core/outstanding.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace mirrorlab::core {
namespace {

constexpr const char* answered_once = "only records that are outstanding are acknowledged";

}  // namespace

void Outstanding::add(const Span& span) {
  const Piece piece{span.first, span.last, span.count};
  const bool repeats = pieces_.empty() ? tangle_ && span.first <= tangle_->last : span.first <= pieces_.rbegin()->first;
  if (repeats) {
    if (!pieces_.empty()) entangle_through(pieces_.rbegin()->first);
    entangle(piece);
  } else {
    pieces_.emplace_hint(pieces_.end(), piece.last, piece);
  }
  end_ = span.last + 1;
}

void Outstanding::remove(const Span& span) {
  const Piece gone{span.first, span.last, span.count};
  if (tangle_ && gone.first <= tangle_->last) {
    untangle(gone);
  } else {
    cut(gone);
  }
}

void Outstanding::withdraw(const Span& rest) {
  remove(rest);
  end_ = rest.first;
}

Offset Outstanding::frontier() const {
  if (tangle_) return tangle_->first;
  return pieces_.empty() ? end_ : pieces_.begin()->second.first;
}

Count Outstanding::count_below(Offset end) const {
  Count count = tangle_ ? tangle_->count : 0;
  for (const auto& [last, piece] : pieces_) {
    if (piece.first >= end) break;
    count += std::min(piece.count, end - piece.first);
  }
  return count;
}

void Outstanding::keep(const Piece& piece) {
  ensure(piece.count >= 0 && piece.count <= piece.width(), answered_once);
  if (piece.count > 0) pieces_.emplace(piece.last, piece);
}

void Outstanding::cut(const Piece& gone) {
  auto next = pieces_.lower_bound(gone.first);
  ensure(next != pieces_.end() && next->second.first <= gone.last, answered_once);
  const Piece low = next->second;
  Piece high = low;
  Count remaining = -gone.count;
  for (; next != pieces_.end() && next->second.first <= gone.last; next = pieces_.erase(next)) {
    high = next->second;
    remaining += high.count;
  }

  // What remains lies on either side. One side's count is known if that side is empty or has no gaps.
  Piece before{low.first, std::max(low.first, gone.first) - 1};
  Piece after{std::min(high.last, gone.last) + 1, high.last};
  if (before.width() == 0 || low.dense()) {
    before.count = before.width();
  } else if (after.width() == 0 || high.dense()) {
    before.count = remaining - after.width();
  } else {
    keep({low.first, high.last, remaining});
    return;
  }
  after.count = remaining - before.count;
  keep(before);
  keep(after);
}

void Outstanding::entangle(const Piece& piece) {
  const auto old = tangle_.value_or(Piece{piece.first, piece.last, 0});
  tangle_ = Piece{std::min(old.first, piece.first), std::max(old.last, piece.last), old.count + piece.count};
}

void Outstanding::entangle_through(Offset last) {
  while (!pieces_.empty() && pieces_.begin()->second.first <= last) {
    entangle(pieces_.begin()->second);
    pieces_.erase(pieces_.begin());
  }
}

void Outstanding::untangle(Piece gone) {
  if (gone.dense() && gone.last > tangle_->last) {
    const Count beyond = gone.last - tangle_->last;
    cut({tangle_->last + 1, gone.last, beyond});
    gone.count -= beyond;
  } else {
    entangle_through(gone.last);
  }
  tangle_->count -= gone.count;
  ensure(tangle_->count >= 0, answered_once);
  if (tangle_->count == 0) tangle_.reset();
}

}  // namespace mirrorlab::core
