#include "testbed/explain/spark/ending.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "experiment/scenario.hpp"
#include "experiment/spark_job.hpp"

namespace mirrorlab::explain::spark {
namespace {

using Place = std::pair<int, int>;  // A cluster, and a topic of it.

// A topic, and every one that mirrors copy into it.
std::vector<Place> upstream_of(const Scenario& scenario, Place topic) {
  std::vector<Place> places{topic};
  for (std::size_t next = 0; next < places.size(); ++next) {
    for (const Pipeline& pipeline : scenario.pipelines) {
      const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
      if (mirror == nullptr || mirror->to != places[next].first) continue;
      for (const TopicRoute& route : mirror->routes) {
        const Place source{mirror->from, route.source};
        if (route.target == places[next].second && std::ranges::count(places, source) == 0) places.push_back(source);
      }
    }
  }
  return places;
}

RateStep last_change(const Load& load, Instant loads_end) {
  RateStep last = load.steps.front();
  for (const RateStep& step : load.steps) {
    if (step.at < loads_end && step.records_per_second != last.records_per_second) last = step;
  }
  return last;
}

}  // namespace

std::optional<LastStep> last_step(const Scenario& scenario, const SparkSpec& spec) {
  std::multimap<Place, int> first_lanes;  // Of the job's topics that a place feeds.
  int lanes = 0;
  for (const int topic : spec.topics) {
    for (const Place& place : upstream_of(scenario, {spec.from, topic})) first_lanes.emplace(place, lanes);
    lanes += static_cast<int>(scenario.clusters[spec.from].topics[topic].assignment.size());
  }
  std::vector<double> readers(spec.job->receivers > 0 ? spec.job->receivers : lanes);
  Instant at{};
  for (const Load& load : scenario.loads) {
    if (load.pipeline && std::holds_alternative<XdrSpec>(scenario.pipelines[*load.pipeline].spec)) continue;
    const RateStep step = last_change(load, Instant{scenario.duration});
    for (const LoadShare& part : load.shares) {
      for (auto [fed, end] = first_lanes.equal_range({load.cluster, part.topic}); fed != end; ++fed) {
        readers[(fed->second + part.partition) % std::ssize(readers)] += part.share * step.records_per_second;
        at = std::max(at, step.at);
      }
    }
  }
  const double arrivals = std::reduce(readers.begin(), readers.end());
  if (at == Instant{} || arrivals == 0) return std::nullopt;
  return LastStep{at, arrivals, std::ranges::max(readers)};
}

}  // namespace mirrorlab::explain::spark
