#pragma once

#include <string>
#include <vector>

#include "experiment/metrics.hpp"
#include "testbed/explain/outcome.hpp"

// Writes what a run found under the names of the interface, whichever backend ran it.
namespace mirrorlab::figures {

// `in_place` beats what the outcome says: null, for one, where a backend cannot measure a metric.
void add_pipeline(Result& result, const std::string& name, const std::vector<std::string>& topic_names,
                  const explain::Outcome& outcome, const Fields& in_place = {});

// `fields` must have every metric of that owner.
void add_metrics(Result& result, MetricOwner owner, const std::string& name, const Fields& fields);
void add_cluster(Result& result, const std::string& name, const Fields& fields);

}  // namespace mirrorlab::figures
