#pragma once

#include <deque>
#include <map>
#include <memory>

#include "testbed/lab/cluster.hpp"
#include "testbed/lab/layout.hpp"
#include "testbed/lab/ledger.hpp"

namespace mirrorlab::kafka {
class Arrivals;
}

namespace mirrorlab::lab {

// Writes the scenario's loads, record for record as the simulation does. One counts once it is acknowledged.
class Loads {
 public:
  Loads(const Bench& bench, const Layout& layout, const std::deque<LiveCluster>& clusters, Ledger& ledger);
  ~Loads();

  // Writes the backlogs. They are in place once nothing is unanswered.
  void preload();
  // Writes what is due, and takes in acknowledgements.
  void poll();
  // One record of another size, into the load's first partition.
  void add_record(int load, Bytes size);

  [[nodiscard]] Count unanswered() const { return unanswered_; }
  [[nodiscard]] bool finished() const {
    return written_until_ >= Instant{bench_.scenario.duration} && unanswered_ == 0;
  }
  void add_warnings() const;

 private:
  struct Writer;
  struct ChangeFile {
    Descriptor file;
    std::string unwritten;
    Offset next = 0;
  };

  void write(const Load& load, const LoadShare& share, Bytes size, Instant at);
  void write_change(const Load& load, const LoadShare& share, Payload payload, Instant at);
  void send(const Load& load, const LoadShare& share, Payload payload, Instant at);
  void collect(Writer& writer);
  void flush();

  const Bench& bench_;
  const Layout& layout_;
  Ledger& ledger_;
  std::vector<kafka::Arrivals> arrivals_;
  std::map<std::pair<int, bool>, std::unique_ptr<Writer>> writers_;       // By cluster, and whether it compresses.
  std::map<std::pair<int, int>, ChangeFile> change_files_;                // By pipeline and subscription.
  std::map<std::pair<int, PartitionKey>, audit::LanePlan> change_lanes_;  // By pipeline and target.
  std::vector<std::int64_t> next_sequences_;
  std::vector<std::deque<Instant>> sent_at_;  // Of each partition's unanswered records.
  PayloadMaker maker_;
  std::string value_;
  Instant written_until_;
  Count unanswered_ = 0;
  Duration longest_wait_{};
  std::map<std::string, Count> refusals_;
};

}  // namespace mirrorlab::lab
