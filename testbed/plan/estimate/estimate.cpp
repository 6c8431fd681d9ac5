#include "testbed/plan/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/format.hpp"
#include "testbed/plan/estimate/solver.hpp"

namespace mirrorlab::plan {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr int refinements = 3;
constexpr double nearly_all = 0.9;
constexpr double well_above = 1.5;

// The scenario as it would be if the whole load got through.
struct Ideal {
  explicit Ideal(const Scenario& scenario)
      : layout(lay_out(scenario)),
        state(when_all_gets_through(layout)),
        demand(demand_of(scenario, layout, state)),
        usage(usage_of(demand, state.rates)) {}

  // Calls visit(pipeline, charge) for each charge of a pipeline's lane that has something to carry.
  template <typename Visit>
  void for_each_charge(const Visit& visit) const {
    for (const Charge& charge : demand.charges) {
      const Lane& lane = layout.lanes[charge.lane];
      if (lane.task && lane.traffic.rate + lane.traffic.backlog > 0) visit(layout.tasks[*lane.task].pipeline, charge);
    }
  }

  Layout layout;
  State state;
  Demand demand;
  std::vector<double> usage;
};

// By pipeline: the fullest heap, and whose it is.
struct Heap {
  double live = 0;
  double fill = 0;
  int worker = 0;
};

std::vector<Heap> fullest_heaps(const Scenario& scenario, const Layout& layout, const State& state) {
  const auto heaps = live_heaps(scenario, layout, state);
  std::vector<Heap> fullest(heaps.size());
  for (const Task& task : layout.tasks) {
    const double live = heaps[task.pipeline][task.worker];
    if (live > fullest[task.pipeline].live)
      fullest[task.pipeline] = {live, live / heap_limit(scenario.pipelines[task.pipeline], task), task.worker};
  }
  return fullest;
}

std::vector<double> load_limits(const Scenario& scenario, const Ideal& ideal) {
  std::vector<double> limits(scenario.pipelines.size(), unlimited);
  ideal.for_each_charge([&](int pipeline, const Charge& charge) {
    if (ideal.usage[charge.resource] > 0)
      limits[pipeline] = std::min(limits[pipeline], 1 / ideal.usage[charge.resource]);
  });
  const auto heaps = fullest_heaps(scenario, ideal.layout, ideal.state);
  for (std::size_t pipeline = 0; pipeline < limits.size(); ++pipeline) {
    if (heaps[pipeline].fill > 1) limits[pipeline] = std::min(limits[pipeline], 1 / heaps[pipeline].fill);
  }
  return limits;
}

std::vector<Bytes> memory_when_full(const Scenario& scenario, const Layout& layout) {
  State state = when_all_gets_through(layout);
  std::ranges::fill(state.held, Stage::produce);
  std::vector<Bytes> memory;
  for (const Heap& heap : fullest_heaps(scenario, layout, state)) memory.push_back(std::llround(heap.live));
  return memory;
}

// What reaches each lane's source, given what the lanes before it carry.
std::vector<double> arrivals(const Layout& layout, const State& state) {
  std::vector<double> rates;
  rates.reserve(layout.lanes.size());
  for (const Lane& lane : layout.lanes) {
    double& rate = rates.emplace_back(lane.from ? 0 : lane.traffic.rate);
    for (const int feeder : lane.feeders) rate += state.rates[feeder];
  }
  return rates;
}

State steady_state(const Scenario& scenario, const Ideal& ideal) {
  if (std::ranges::all_of(ideal.usage, [](double share) { return share <= 1; })) return ideal.state;
  State state = share_out(ideal.demand, ideal.layout, ideal.state.rates);
  // Each round also carries a shortfall one step down a chain.
  for (std::size_t round = 1; round < refinements + scenario.pipelines.size() - 1; ++round) {
    state = share_out(demand_of(scenario, ideal.layout, state), ideal.layout, arrivals(ideal.layout, state));
  }
  return state;
}

std::string name_of(const Scenario& scenario, const Lane& lane) {
  const Place& place = lane.from.value_or(lane.to);
  return fmt::format("{}-{}", scenario.clusters[place.cluster].topics[place.topic].name, place.partition);
}

// Against the mean of its pipeline's other partitions, in records or in bytes.
bool stands_out(const Layout& layout, const Lane& lane) {
  const auto pipeline_of = [&](const Lane& one) { return one.task ? layout.tasks[*one.task].pipeline : -1; };
  double others = 0;
  double records = 0;
  double bytes = 0;
  for (const Lane& other : layout.lanes) {
    if (&other == &lane || pipeline_of(other) != pipeline_of(lane)) continue;
    ++others;
    records += other.traffic.rate;
    bytes += other.traffic.rate * other.traffic.size;
  }
  return lane.traffic.rate * others >= well_above * records ||
         lane.traffic.rate * lane.traffic.size * others >= well_above * bytes;
}

std::string hot_partition(const Scenario& scenario, const Ideal& ideal, int resource) {
  if (ideal.demand.resources[resource].part > Part::producer_buffer) return "";
  std::map<int, double> by_lane;
  for (const Charge& charge : ideal.demand.charges) {
    if (charge.resource == resource) by_lane[charge.lane] += charge.seconds * ideal.state.rates[charge.lane];
  }
  for (const auto& [lane, share] : by_lane) {
    if (share >= nearly_all * ideal.usage[resource] && stands_out(ideal.layout, ideal.layout.lanes[lane]))
      return name_of(scenario, ideal.layout.lanes[lane]);
  }
  return "";
}

std::vector<Utilisation> busiest_resources(const Scenario& scenario, const Ideal& ideal, int pipeline) {
  std::map<std::pair<Part, int>, int> busiest;  // Clusters and links are told apart; tasks and workers are not.
  std::vector<bool> seen(ideal.usage.size());
  ideal.for_each_charge([&](int owner, const Charge& charge) {
    if (owner != pipeline || seen[charge.resource] || ideal.usage[charge.resource] <= 0) return;
    seen[charge.resource] = true;
    const Resource& resource = ideal.demand.resources[charge.resource];
    const std::pair kind{resource.part, resource.part >= Part::link ? resource.owner : 0};
    int& kept = busiest.try_emplace(kind, charge.resource).first->second;
    if (ideal.usage[charge.resource] > ideal.usage[kept]) kept = charge.resource;
  });
  std::vector<Utilisation> resources;
  for (const auto& [kind, index] : busiest) {
    const Resource& resource = ideal.demand.resources[index];
    resources.push_back({describe(resource, scenario, ideal.layout), resource.cause, ideal.usage[index],
                         hot_partition(scenario, ideal, index)});
  }
  std::ranges::stable_sort(resources, std::greater{}, &Utilisation::share);
  return resources;
}

std::vector<std::optional<Utilisation>> intakes(const Scenario& scenario, const Ideal& ideal) {
  const Layout& layout = ideal.layout;
  std::vector<double> rates = ideal.state.rates;
  std::vector<std::vector<int>> readers(layout.lanes.size());
  for (std::size_t index = 0; index < layout.lanes.size(); ++index) {
    const Lane& lane = layout.lanes[index];
    if (!lane.task) continue;
    rates[index] = 0;
    for (const int feeder : lane.feeders) readers[feeder].push_back(layout.tasks[*lane.task].pipeline);
  }
  const auto usage = usage_of(ideal.demand, rates);
  std::vector<std::optional<Utilisation>> fullest(scenario.pipelines.size());
  for (const Charge& charge : ideal.demand.charges) {
    if (rates[charge.lane] <= 0) continue;
    const Resource& resource = ideal.demand.resources[charge.resource];
    for (const int pipeline : readers[charge.lane]) {
      if (auto& kept = fullest[pipeline]; !kept || usage[charge.resource] > kept->share)
        kept = Utilisation{describe(resource, scenario, layout), resource.cause, usage[charge.resource]};
    }
  }
  return fullest;
}

// Each resource has to work off its part of what waits with the time that the load leaves it.
std::vector<double> catch_up_times(const Scenario& scenario, const Ideal& ideal, Duration outage) {
  std::vector<double> waiting;
  for (const Lane& lane : ideal.layout.lanes) {
    waiting.push_back(lane.task ? lane.traffic.backlog + lane.traffic.rate * to_seconds(outage) : 0);
  }
  const auto work = usage_of(ideal.demand, waiting);
  std::vector<double> times(scenario.pipelines.size());
  ideal.for_each_charge([&](int pipeline, const Charge& charge) {
    const double spare = 1 - ideal.usage[charge.resource];
    times[pipeline] = std::max(times[pipeline], spare > 0 ? work[charge.resource] / spare : unlimited);
  });
  return times;
}

// The heap is not used up in proportion to the load, so it binds only once it overflows.
void add_heap(PipelineEstimate& estimate, const Heap& heap, std::string name) {
  estimate.memory = std::llround(heap.live);
  auto& resources = estimate.resources;
  resources.insert(heap.fill > 1 ? resources.begin() : resources.end(), {std::move(name), Cause::memory, heap.fill});
  if (heap.fill <= 1) return;
  estimate.throughput = 0;
  estimate.catch_up_time.reset();
}

void warn_of_the_source(Estimate& estimate, const PipelineEstimate& one, const Scenario& scenario, int pipeline) {
  if (one.intake && one.intake->share > 1) {
    estimate.warnings.push_back(
        fmt::format("the source of {} cannot take its load of {}, which needs {} of what {} can do", one.name,
                    format_rate(one.written), percent(one.intake->share), one.intake->resource));
  }
  const auto* mirror = std::get_if<MirrorSpec>(&scenario.pipelines[pipeline].spec);
  if (mirror == nullptr) return;
  for (const TopicRoute& route : mirror->routes) {
    const Topic& topic = scenario.clusters[mirror->from].topics[route.source];
    const Duration kept = topic.config.retention.value_or(forever);
    if (estimate.outage <= kept) continue;
    return estimate.warnings.push_back(
        fmt::format("{} would lose records: {} keeps them for {}, less than the outage. Its time to catch up is as if "
                    "all were still there",
                    one.name, topic.name, format_duration(kept)));
  }
}

}  // namespace

std::vector<std::string> not_estimated() {
  return {"faults, except a link_degrade that lasts", "retention",
          "whatever makes a task fail, such as too large a record or too few replicas"};
}

const PipelineEstimate* Estimate::of(const std::string& pipeline) const {
  const auto found = std::ranges::find(pipelines, pipeline, &PipelineEstimate::name);
  return found == pipelines.end() ? nullptr : &*found;
}

Estimate estimate(const Scenario& scenario, Duration outage) {
  const Ideal ideal(scenario);
  const Layout& layout = ideal.layout;
  const State steady = steady_state(scenario, ideal);
  const auto arriving = arrivals(layout, steady);
  const auto limits = load_limits(scenario, ideal);
  const auto heaps = fullest_heaps(scenario, layout, steady);
  const auto full = memory_when_full(scenario, layout);
  const auto catch_up = catch_up_times(scenario, ideal, outage);
  const auto intake = intakes(scenario, ideal);

  Estimate result{.outage = outage, .warnings = scenario.warnings};
  for (int index = 0; index < std::ssize(scenario.pipelines); ++index) {
    PipelineEstimate one{.name = scenario.pipelines[index].name,
                         .load_limit = limits[index],
                         .memory_when_full = full[index],
                         .resources = busiest_resources(scenario, ideal, index),
                         .intake = intake[index]};
    for (const Task& task : layout.tasks) {
      if (task.pipeline != index) continue;
      ++one.tasks;
      one.partitions += static_cast<int>(task.lanes.size());
      for (const int lane : task.lanes) {
        one.written += layout.lanes[lane].traffic.rate * layout.lanes[lane].traffic.size;
        one.offered += arriving[lane] * layout.lanes[lane].traffic.size;
        one.throughput += std::min(steady.rates[lane], arriving[lane]) * layout.lanes[lane].traffic.size;
      }
    }
    if (one.tasks == 0) {
      result.warnings.push_back(fmt::format("{} is left out: only a mirror or a cdc pipeline is estimated", one.name));
      continue;
    }
    if (std::isfinite(catch_up[index])) one.catch_up_time = catch_up[index];
    add_heap(one, heaps[index], describe({Part::heap, Cause::memory, index, heaps[index].worker}, scenario, layout));
    warn_of_the_source(result, one, scenario, index);
    result.pipelines.push_back(std::move(one));
  }
  return result;
}

std::vector<double> load_limits(const Scenario& scenario) { return load_limits(scenario, Ideal(scenario)); }

std::vector<Bytes> memory_when_full(const Scenario& scenario) { return memory_when_full(scenario, lay_out(scenario)); }

}  // namespace mirrorlab::plan
