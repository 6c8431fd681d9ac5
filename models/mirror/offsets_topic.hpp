#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "models/pipeline/pipeline.hpp"

namespace mirrorlab::mirror {

// A mirror's committed positions. They are records in a topic on the target, so a commit shares that cluster's
// troubles, and one that timed out can still take effect.
class OffsetsTopic {
 public:
  OffsetsTopic(pipeline::Pipeline& mirror, const MirrorSpec& spec);
  ~OffsetsTopic();

  [[nodiscard]] std::optional<Offset> committed(int lane) const { return committed_[lane]; }
  std::unique_ptr<pipeline::PositionStore> connect(pipeline::Worker& worker);

 private:
  class Client;
  struct Write {
    int lane;
    Offset next;
  };

  pipeline::Pipeline& mirror_;
  const settings::MirrorConfig& config_;
  std::vector<kafka::Partition*> partitions_;
  std::vector<std::optional<Offset>> committed_;  // By lane.
  std::map<std::int64_t, Write> under_way_;       // By the sequence number of its record.
  std::int64_t written_ = 0;
};

}  // namespace mirrorlab::mirror
