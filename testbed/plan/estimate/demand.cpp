#include "testbed/plan/estimate/demand.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "testbed/plan/estimate/connections.hpp"

namespace mirrorlab::plan {
namespace {

constexpr double changes_a_poll = 500;

// A record is copied twice on its way through a JVM, and wrapped in objects.
double garbage_of(const Traffic& traffic) { return 2 * traffic.size + 300; }

double megabytes(Duration cost, double bytes) { return to_seconds(cost) * bytes / 1e6; }

double records_a_poll(const Task& task) {
  return task.mirror != nullptr ? static_cast<double>(task.mirror->config.consumer.max_poll_records) : changes_a_poll;
}

// What a task holds while it keeps up: a round trip's records, in whole batches on Java.
double held_when_calm(const Scenario& scenario, const Layout& layout, const State& state, const Task& task) {
  const auto& producer = *task.producer;
  const double rtt = way_to_target(scenario, task, layout.lanes[task.lanes.front()].to.cluster).rtt;
  const double stay = 2 * rtt + to_seconds(producer.linger);
  double bytes = 0;
  for (const int index : task.lanes) {
    const Lane& lane = layout.lanes[index];
    const double records = state.rates[index] * stay;
    const double batches = std::min(std::ceil(records), 1 + std::ceil(records / lane.written.batch));
    bytes +=
        producer.client.is_java() ? batches * static_cast<double>(producer.batch_size) : records * lane.traffic.size;
  }
  return bytes;
}

double held_by_consumer(const Layout& layout, const Task& task) {
  if (task.mirror == nullptr) return 0;
  const auto& consumer = task.mirror->config.consumer;
  std::map<int, double> by_leader;
  for (const int index : task.lanes) {
    const Lane& lane = layout.lanes[index];
    if (lane.traffic.rate + lane.traffic.backlog <= 0) continue;
    by_leader[lane.from->leader] +=
        fetched_at_once(lane, consumer) * (consumer.client.is_java() ? lane.read.bytes : lane.traffic.size);
  }
  auto bytes = static_cast<double>(consumer.queued_bytes);
  for (const auto& [leader, fetch] : by_leader) bytes += std::min(fetch, static_cast<double>(consumer.fetch_max_bytes));
  return bytes;
}

int producers_of(const Layout& layout, const Task& task) {
  if (task.mirror != nullptr) return 1;
  return static_cast<int>(
      std::ranges::count_if(task.lanes, [&](int lane) { return layout.lanes[lane].to.partition == 0; }));
}

// The rows of one machine.
struct Machine {
  int cores = 0;
  int in = 0;
  int out = 0;
  int disk = 0;
};

class Hardware {
 public:
  Hardware(Demand& demand, const Scenario& scenario, const Layout& layout, const State& state)
      : demand_(demand), scenario_(scenario), layout_(layout), state_(state) {
    for (int index = 0; index < std::ssize(scenario.clusters); ++index) {
      auto& brokers = brokers_.emplace_back();
      for (int broker = 0; broker < scenario.clusters[index].brokers; ++broker) {
        brokers.push_back({demand.add({Part::broker_cores, Cause::cpu, index, broker}),
                           demand.add({Part::broker_nic, Cause::nic, index, broker}),
                           demand.add({Part::broker_nic, Cause::nic, index, broker}),
                           demand.add({Part::disk, Cause::disk, index, broker})});
      }
    }
    for (int index = 0; index < std::ssize(scenario.pipelines); ++index) {
      auto& workers = workers_.emplace_back();
      for (int worker = 0; worker < scenario.pipelines[index].workers; ++worker) {
        workers.push_back({demand.add({Part::worker_cores, Cause::cpu, index, worker}),
                           demand.add({Part::worker_nic, Cause::nic, index, worker}),
                           demand.add({Part::worker_nic, Cause::nic, index, worker})});
      }
    }
    first_link_ = static_cast<int>(demand.resources.size());
    for (int index = 0; index < 2 * std::ssize(scenario.links); ++index)
      demand.add({Part::link, Cause::link, index / 2});
    time_collections();
  }

  // Every replica takes the records in and stores them, and the leader sends them on.
  void charge_replicas(int index) {
    const Lane& lane = layout_.lanes[index];
    const Cluster& cluster = scenario_.clusters[lane.to.cluster];
    const auto& replicas = cluster.topics[lane.to.topic].assignment[lane.to.partition];
    const auto followers = static_cast<double>(replicas.size() - 1);
    const double work = megabytes(cluster.costs.broker_megabyte, lane.written.bytes) / cluster.host.cores;
    for (const int replica : replicas) {
      const Machine& broker = brokers_[lane.to.cluster][replica];
      const double copies = replica == lane.to.leader ? followers : 0;
      demand_.charge(broker.in, index, lane.written.bytes / cluster.host.nic, Stage::produce);
      demand_.charge(broker.out, index, copies * lane.written.bytes / cluster.host.nic, Stage::produce);
      demand_.charge(broker.disk, index, lane.written.bytes / cluster.host.disk, Stage::produce);
      demand_.charge(broker.cores, index, (1 + copies) * work, Stage::produce);
    }
  }

  void charge_task(int number) {
    const Task& task = layout_.tasks[number];
    const Pipeline& pipeline = scenario_.pipelines[task.pipeline];
    const Costs& costs = pipeline.costs;
    const Machine& worker = workers_[task.pipeline][task.worker];
    const Way out = way_to_target(scenario_, task, layout_.lanes[task.lanes.front()].to.cluster);
    const Way in = task.mirror != nullptr ? way_from_source(scenario_, task) : Way{};
    const Collections& collections = collections_[task.pipeline][task.worker];
    // A pause stops every task of the worker, whichever made the garbage.
    const double own_garbage = garbage_rate(task);
    const double shared = own_garbage > 0 ? collections.garbage_rate / own_garbage : 1;
    const int thread = demand_.add({Part::task_thread, Cause::task_thread, number});
    for (const int index : task.lanes) {
      const Lane& lane = layout_.lanes[index];
      const double work = work_on_record(pipeline, task, lane);
      const double paused = garbage_of(lane.traffic) * collections.seconds_a_byte;
      const double sending = to_seconds(costs.ack_record) + megabytes(costs.send_megabyte, lane.written.bytes) +
                             to_seconds(costs.send_request) / lane.written.batch;
      if (paused * shared > work) demand_.resources[thread].cause = Cause::memory;
      demand_.charge(thread, index, work + paused * shared + lag_measurement(task, in.rtt), Stage::task);
      demand_.charge(worker.cores, index, (work + sending) / pipeline.host.cores + paused, Stage::task);
      demand_.charge(worker.out, index, lane.written.bytes / pipeline.host.nic, Stage::produce);
      charge_link(out, pipeline.site, index, lane.written.bytes, Stage::produce);
      if (!lane.from) continue;
      const Cluster& source = scenario_.clusters[lane.from->cluster];
      const Machine& leader = brokers_[lane.from->cluster][lane.from->leader];
      demand_.charge(worker.in, index, lane.read.bytes / pipeline.host.nic, Stage::fetch);
      demand_.charge(leader.out, index, lane.read.bytes / source.host.nic, Stage::fetch);
      demand_.charge(leader.cores, index, megabytes(source.costs.broker_megabyte, lane.read.bytes) / source.host.cores,
                     Stage::fetch);
      charge_link(in, source.site, index, lane.read.bytes, Stage::fetch);
    }
  }

 private:
  struct Collections {
    double garbage_rate = 0;
    double seconds_a_byte = 0;
  };

  [[nodiscard]] double garbage_rate(const Task& task) const {
    double rate = 0;
    for (const int lane : task.lanes) rate += state_.rates[lane] * garbage_of(layout_.lanes[lane].traffic);
    return rate;
  }

  void time_collections() {
    const auto heaps = live_heaps(scenario_, layout_, state_);
    for (const auto& workers : heaps) collections_.emplace_back(workers.size());
    for (const Task& task : layout_.tasks) {
      if (!task.producer->client.is_java()) continue;
      const Pipeline& pipeline = scenario_.pipelines[task.pipeline];
      const double limit = heap_limit(pipeline, task);
      const double fill = std::min(heaps[task.pipeline][task.worker] / limit, 0.99);
      const double pause =
          to_seconds(pipeline.costs.gc_pause) + megabytes(pipeline.costs.gc_megabyte, fill * limit) * fill * fill;
      Collections& collections = collections_[task.pipeline][task.worker];
      collections.garbage_rate += garbage_rate(task);
      collections.seconds_a_byte = pause / (limit * (1 - fill));
    }
  }

  // SRM stops the thread for a round trip, after every poll unless it has a period.
  static double lag_measurement(const Task& task, double rtt) {
    if (task.mirror == nullptr) return 0;
    const auto& measurement = task.mirror->config.core.lag_measurement;
    return measurement && measurement->period == Duration{} ? rtt / records_a_poll(task) : 0;
  }

  void charge_link(const Way& way, int from_site, int lane, double bytes, Stage stage) {
    if (way.link == nullptr) return;
    const auto direction = 2 * (way.link - scenario_.links.data()) + (way.link->first_site == from_site ? 0 : 1);
    demand_.charge(first_link_ + static_cast<int>(direction), lane, bytes / way.link_bandwidth, stage);
  }

  Demand& demand_;
  const Scenario& scenario_;
  const Layout& layout_;
  const State& state_;
  std::vector<std::vector<Machine>> brokers_;
  std::vector<std::vector<Machine>> workers_;
  std::vector<std::vector<Collections>> collections_;
  int first_link_ = 0;
};

}  // namespace

State when_all_gets_through(const Layout& layout) {
  State state;
  for (const Lane& lane : layout.lanes) state.rates.push_back(lane.traffic.rate);
  state.held.resize(layout.tasks.size());
  return state;
}

Demand demand_of(const Scenario& scenario, const Layout& layout, const State& state) {
  Demand demand;
  demand.charges.reserve(20 * layout.lanes.size());
  Hardware hardware(demand, scenario, layout, state);
  for (int lane = 0; lane < std::ssize(layout.lanes); ++lane) hardware.charge_replicas(lane);
  charge_followers(demand, scenario, layout);
  for (int task = 0; task < std::ssize(layout.tasks); ++task) {
    hardware.charge_task(task);
    if (layout.tasks[task].mirror != nullptr) charge_fetches(demand, scenario, layout, state, task);
    charge_sends(demand, scenario, layout, state, task);
  }
  return demand;
}

std::vector<std::vector<double>> live_heaps(const Scenario& scenario, const Layout& layout, const State& state) {
  std::vector<std::vector<double>> heaps;
  for (const Pipeline& pipeline : scenario.pipelines) heaps.emplace_back(pipeline.workers);
  for (std::size_t index = 0; index < layout.tasks.size(); ++index) {
    const Task& task = layout.tasks[index];
    double& live = heaps[task.pipeline][task.worker];
    if (live == 0 && task.producer->client.is_java())
      live = static_cast<double>(scenario.pipelines[task.pipeline].costs.heap_base);
    const auto buffers = static_cast<double>(task.producer->buffer_memory) * producers_of(layout, task);
    const auto held = state.held[index];
    live += held == Stage::produce ? buffers : std::min(buffers, held_when_calm(scenario, layout, state, task));
    if (held && held != Stage::fetch) live += held_by_consumer(layout, task);
  }
  return heaps;
}

double heap_limit(const Pipeline& pipeline, const Task& task) {
  return static_cast<double>(task.producer->client.is_java() ? pipeline.host.heap : pipeline.host.memory);
}

double work_on_record(const Pipeline& pipeline, const Task& task, const Lane& lane) {
  const Costs& costs = pipeline.costs;
  const Duration a_megabyte = costs.megabyte + compression_cost(costs, task.producer->compression) +
                              (lane.read.compressed ? costs.decompress : Duration{});
  return to_seconds(costs.record) + megabytes(a_megabyte, lane.traffic.size) +
         to_seconds(costs.poll) / records_a_poll(task);
}

std::string describe(const Resource& resource, const Scenario& scenario, const Layout& layout) {
  const auto task = [&] {
    const Task& own = layout.tasks[resource.owner];
    return own.mirror != nullptr ? fmt::format("task {}", own.number) : fmt::format("subscription {}", own.number + 1);
  };
  const auto member = [&](const auto& owners, int owner) {
    return fmt::format("{}/{}", owners[owner].name, resource.member + 1);
  };
  const auto lane = [&]() -> const Lane& { return layout.lanes[layout.tasks[resource.owner].lanes.front()]; };
  switch (resource.part) {
    case Part::task_thread: return "the thread of " + task();
    case Part::producer_thread: return "the producer's thread of " + task();
    case Part::fetches:
      return fmt::format("the fetches of {} from {}", task(), member(scenario.clusters, lane().from->cluster));
    case Part::sends: return fmt::format("the sends of {} to {}", task(), member(scenario.clusters, lane().to.cluster));
    case Part::producer_buffer: return "the producer's buffer of " + task();
    case Part::worker_cores: return "the cores of " + member(scenario.pipelines, resource.owner);
    case Part::worker_nic: return "the NIC of " + member(scenario.pipelines, resource.owner);
    case Part::heap: return "the heap of " + member(scenario.pipelines, resource.owner);
    case Part::link: return "the link " + scenario.links[resource.owner].name;
    case Part::broker_cores: return "the cores of " + member(scenario.clusters, resource.owner);
    case Part::broker_nic: return "the NIC of " + member(scenario.clusters, resource.owner);
    case Part::disk: return "the disk of " + member(scenario.clusters, resource.owner);
    case Part::fetcher: break;
  }
  return "a follower fetcher of " + member(scenario.clusters, resource.owner);
}

}  // namespace mirrorlab::plan
