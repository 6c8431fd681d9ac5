#include "testbed/check/battery/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/format.hpp"
#include "settings/formats/syntax.hpp"
#include "testbed/check/battery/staging.hpp"

namespace mirrorlab::check {
namespace {

constexpr Duration onset = 30s;
constexpr Duration process_outage = 30s;
constexpr Duration freeze = 45s;  // Longer than a request's default timeout.
constexpr Duration restart = 15s;
constexpr Duration rejoining = 15s;  // What a rolling restart is thought to wait for each broker.
constexpr Duration link_outage = 60s;
constexpr Duration aftermath = 30s;
constexpr Duration longest_drain = 15min;  // Well past a lost worker's default rebalance delay.

std::string in_seconds(Duration time) { return fmt::format("{}s", (time + 999ms) / 1s); }

// The leader of most of what is written there, by a load or by a mirror of one.
int busiest_broker(const Scenario& scenario, int cluster) {
  std::vector<double> led(scenario.clusters[cluster].brokers);
  std::multimap<std::pair<int, int>, int> copies;
  for (const auto& pipeline : scenario.pipelines) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    if (mirror == nullptr || mirror->to != cluster) continue;
    for (const auto& route : mirror->routes) copies.emplace(std::pair(mirror->from, route.source), route.target);
  }
  const auto& topics = scenario.clusters[cluster].topics;
  for (const Load& load : scenario.loads) {
    const double rate = std::ranges::max(load.steps, {}, &RateStep::records_per_second).records_per_second *
                        static_cast<double>(load.record_size);
    for (const LoadShare& share : load.shares) {
      const auto add = [&](int topic) { led[topics[topic].assignment[share.partition].front()] += rate * share.share; };
      if (load.cluster == cluster) add(share.topic);
      const auto [first, last] = copies.equal_range({load.cluster, share.topic});
      for (auto copy = first; copy != last; ++copy) add(copy->second);
    }
  }
  return static_cast<int>(std::ranges::max_element(led) - led.begin());
}

class Battery {
 public:
  explicit Battery(const Scenario& scenario)
      : scenario_(scenario),
        is_steady_(std::ranges::all_of(scenario.loads, [](const Load& load) { return load.steps.size() == 1; })),
        trials_{{.title = "no fault at all", .overrides = {"drain=" + in_seconds(aftermath)}}} {}

  void strike_brokers(int index) {
    const Cluster& cluster = scenario_.clusters[index];
    const auto broker = fmt::format("{}/{}", cluster.name, busiest_broker(scenario_, index) + 1);
    add("a crash of broker " + broker, "broker_crash", broker, process_outage).cluster = index;
    add("a freeze of broker " + broker, "broker_freeze", broker, freeze).cluster = index;
    add(fmt::format("a rolling restart of {}, each broker down", cluster.name), "rolling_restart", cluster.name,
        restart, cluster.brokers)
        .cluster = index;
  }

  // The first worker leads a mirror's group, and its loss would spare the others the rebalance delay.
  void strike_worker(const Pipeline& pipeline) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    int busy = pipeline.workers;
    if (mirror != nullptr) {
      int partitions = 0;
      for (const auto& route : mirror->routes)
        partitions += static_cast<int>(scenario_.clusters[mirror->from].topics[route.source].assignment.size());
      busy = std::min({busy, mirror->config.max_tasks, partitions});
    }
    const auto worker = fmt::format("{}/{}", pipeline.name, busy);
    add("the loss of worker " + worker, "worker_crash", worker, process_outage);
  }

  void cut(const Link& link) { add("a cut of link " + link.name, "link_cut", link.name, link_outage); }

  std::vector<Trial> take() { return std::move(trials_); }

 private:
  // With `members`, that many go down in turn.
  Trial& add(const std::string& title, std::string_view kind, const std::string& where, Duration outage,
             int members = 0) {
    Duration duration = onset + (members > 0 ? members * (outage + rejoining) : outage) + aftermath;
    if (!is_steady_) duration = std::max(duration, scenario_.duration);
    const auto fault = fmt::format("faults={{battery-fault: {{kind: {}, where: {}, at: {}, {}: {}}}}}", kind,
                                   settings::yaml_scalar(where), in_seconds(onset), members > 0 ? "down_each" : "for",
                                   in_seconds(outage));
    std::vector<std::string> overrides{"duration=" + in_seconds(duration), "drain=" + in_seconds(longest_drain), fault};
    if (scenario_.warmup > onset) overrides.emplace_back("warmup=0");
    return trials_.emplace_back(Trial{.title = fmt::format("{} for {}", title, format_duration(outage)),
                                      .overrides = std::move(overrides),
                                      .outage = outage,
                                      .duration = duration});
  }

  const Scenario& scenario_;
  bool is_steady_;
  std::vector<Trial> trials_;
};

// An xdr pipeline's destinations are not clusters, so any link of its site may be theirs.
bool crosses(const Scenario& scenario, const Pipeline& pipeline, const Link& link) {
  if (link.first_site != pipeline.site && link.second_site != pipeline.site) return false;
  const int far_site = link.first_site == pipeline.site ? link.second_site : link.first_site;
  const auto clusters = clusters_of(pipeline);
  return clusters.empty() ||
         std::ranges::any_of(clusters, [&](int cluster) { return scenario.clusters[cluster].site == far_site; });
}

}  // namespace

std::vector<Trial> trials_for(const Scenario& scenario, const std::vector<int>& pipelines) {
  Battery battery(scenario);
  std::set<int> clusters;
  for (const int index : pipelines) {
    for (const int cluster : clusters_of(scenario.pipelines[index])) clusters.insert(cluster);
  }
  for (const int cluster : clusters) battery.strike_brokers(cluster);
  for (const int index : pipelines) battery.strike_worker(scenario.pipelines[index]);
  for (const Link& link : scenario.links) {
    if (std::ranges::any_of(pipelines, [&](int index) { return crosses(scenario, scenario.pipelines[index], link); }))
      battery.cut(link);
  }
  return battery.take();
}

}  // namespace mirrorlab::check
