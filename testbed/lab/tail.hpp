#pragma once

#include <deque>
#include <map>

#include "testbed/lab/ledger.hpp"
#include "testbed/lab/log_reader.hpp"

namespace mirrorlab::lab {

// Watches what the pipelines write: their copies, and the positions that they commit.
class Tail {
 public:
  Tail(const Bench& bench, const Layout& layout, const std::deque<LiveCluster>& clusters, Ledger& ledger);

  void poll();
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] Instant last_arrival() const { return last_arrival_; }

  // Where a task would go on in a lane's source if it started now.
  [[nodiscard]] Offset committed(int pipeline, const audit::LanePlan& lane) const;

  // Reads the targets anew from their beginnings, and corrects the ledger by what they hold.
  void read_back();
  // The records that a start from the last commit would still copy.
  [[nodiscard]] std::vector<audit::Outstanding> outstanding(int pipeline) const;

 private:
  [[nodiscard]] std::optional<Sighting> take(const LogReader::Record& record);
  void take_commit(const LogReader::Record& record);
  void read_back(int cluster);

  const Bench& bench_;
  const Layout& layout_;
  const std::deque<LiveCluster>& clusters_;
  Ledger& ledger_;
  std::map<int, std::vector<Place>> places_;  // By cluster.
  std::deque<LogReader> readers_;
  std::map<std::tuple<int, std::string, std::string, int>, Offset> commits_;  // By target, alias, topic and partition.
  Instant last_arrival_;
};

}  // namespace mirrorlab::lab
