#pragma once

#include <memory>
#include <vector>

#include "models/cdc/folded_changes.hpp"
#include "models/kafka/log.hpp"
#include "models/pipeline/ports.hpp"

namespace mirrorlab::cdc {

// One subscription's changes, in the source's order whatever their topic. To the core it is a single partition, so
// the acknowledged prefix is the bookmark, and one stuck topic holds it back for all. It never expires.
class ChangeLog {
 public:
  ChangeLog();
  ChangeLog(const ChangeLog&) = delete;
  ChangeLog& operator=(const ChangeLog&) = delete;

  void append(const kafka::Records& records, Instant now);
  void save_bookmark(Offset next) { log_.delete_below(next); }
  [[nodiscard]] Offset bookmark() const { return log_.start(); }
  [[nodiscard]] Offset end() const { return log_.end() + folded_.count(); }
  void for_each(Offset from, const pipeline::VisitPiece& visit) const;

  // Reads from the bookmark.
  std::unique_ptr<pipeline::Reader> open(sim::Gate& gate, sim::Callback on_records);

 private:
  class Reader;

  void add_to_log(const kafka::Records& records, Instant now);
  std::vector<kafka::Piece> read(Offset from, Offset to);

  settings::TopicConfig config_;
  kafka::Log log_;
  FoldedChanges folded_;  // Those after the log, once that is long. None of them has been read.
  sim::Timer* waiting_reader_ = nullptr;
};

}  // namespace mirrorlab::cdc
