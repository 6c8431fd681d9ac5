#pragma once

#include <deque>
#include <map>

#include "models/kafka/protocol.hpp"

namespace mirrorlab::kafka {

// The batches that idempotent producers wrote to one log. A broker judges by the last five of each; older ones are
// kept only while a truncation could make them the last five again.
class ProducerHistory {
 public:
  struct Verdict {
    Error error = Error::none;
    std::optional<Offset> duplicate_ends;
  };

  [[nodiscard]] Verdict judge(const Sequence& sequence, Count count) const;
  void add(const Sequence& sequence, Count count, Offset end);
  void truncate(Offset end);
  void forget_below(Offset settled);

 private:
  struct Entry {
    Sequence sequence;
    Count count;
    Offset end;
  };
  std::map<std::int64_t, std::deque<Entry>> producers_;
};

}  // namespace mirrorlab::kafka
