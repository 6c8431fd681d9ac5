#pragma once

#include <memory>
#include <vector>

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
  [[nodiscard]] Offset end() const { return log_.end(); }
  void for_each(Offset from, const pipeline::VisitPiece& visit) const;

  // Reads from the bookmark.
  std::unique_ptr<pipeline::Reader> open(sim::Gate& gate, sim::Callback on_records);

 private:
  class Reader;

  settings::TopicConfig config_;
  kafka::Log log_;
  sim::Timer* waiting_reader_ = nullptr;
};

}  // namespace mirrorlab::cdc
