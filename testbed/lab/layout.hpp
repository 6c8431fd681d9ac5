#pragma once

#include <vector>

#include "experiment/scenario.hpp"
#include "testbed/audit/audit.hpp"

namespace mirrorlab::lab {

struct Place {
  int cluster = 0;
  int topic = 0;
  int partition = 0;
};

// Numbers a scenario's partitions for the audit, and says which task copies each to where.
class Layout {
 public:
  explicit Layout(const Scenario& scenario);

  [[nodiscard]] PartitionKey key_of(Place place) const {
    return first_keys_[place.cluster][place.topic] + place.partition;
  }
  // Not for the keys of a change log's streams, which follow those of all partitions.
  [[nodiscard]] Place place_of(PartitionKey key) const { return places_[key]; }
  [[nodiscard]] int keys() const { return keys_; }

  [[nodiscard]] const std::vector<audit::PipelinePlan>& plans() const { return plans_; }
  [[nodiscard]] bool is_target(PartitionKey key) const { return is_target_[key]; }

 private:
  [[nodiscard]] audit::PipelinePlan plan_of(const Scenario& scenario, const MirrorSpec& mirror) const;
  audit::PipelinePlan plan_of(const Scenario& scenario, const CdcSpec& cdc, int workers);

  std::vector<std::vector<PartitionKey>> first_keys_;
  std::vector<Place> places_;
  int keys_ = 0;
  std::vector<audit::PipelinePlan> plans_;
  std::vector<bool> is_target_;
};

}  // namespace mirrorlab::lab
