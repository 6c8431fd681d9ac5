#pragma once

#include <map>
#include <optional>

#include "replicator/core/port.hpp"

namespace mirrorlab::core {

// One partition's records that were sent and are not yet acknowledged.
class Outstanding {
 public:
  void add(const Span& span);
  void remove(const Span& span);
  // Takes back the end of the span that was added last.
  void withdraw(const Span& rest);

  // Every record sent below this offset is acknowledged. Where offsets have gaps it may stay at the start of a span
  // until all of that span is, since nothing else tells a gap from a record that is still on its way.
  [[nodiscard]] Offset frontier() const;

  [[nodiscard]] bool empty() const { return pieces_.empty() && !tangle_; }
  [[nodiscard]] Count count_below(Offset end) const;

 private:
  // `count` records are outstanding somewhere from `first` to `last`.
  struct Piece {
    Offset first = 0;
    Offset last = 0;
    Count count = 0;

    [[nodiscard]] Count width() const { return last - first + 1; }
    [[nodiscard]] bool dense() const { return count == width(); }
  };

  void keep(const Piece& piece);
  void cut(const Piece& gone);
  void entangle(const Piece& piece);
  void entangle_through(Offset last);
  void untangle(Piece gone);

  std::map<Offset, Piece> pieces_;  // By last offset.
  // When the consumer goes back after a truncation, an offset can be outstanding twice and acknowledgements cannot be
  // told apart. Such records lie before all pieces, and are only counted.
  std::optional<Piece> tangle_;
  Offset end_ = 0;  // Of the latest span.
};

}  // namespace mirrorlab::core
