#include "testbed/plan/estimate/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "models/kafka/records.hpp"
#include "replicator/core/dealing.hpp"

namespace mirrorlab::plan {
namespace {

constexpr double batch_header = kafka::batch_header_size;
constexpr double writers_batch = 16 * KiB;
constexpr double java_compression_caution = 1.05;

Instant peak_of(const Scenario& scenario) {
  std::map<Instant, double> changes;
  for (const Load& load : scenario.loads) {
    double before = 0;
    for (const RateStep& step : load.steps) {
      if (step.at >= Instant{scenario.duration}) break;
      changes[step.at] += (step.records_per_second - before) * static_cast<double>(load.record_size);
      before = step.records_per_second;
    }
  }
  Instant peak;
  double rate = 0;
  double most = 0;
  for (const auto& [at, change] : changes) {
    rate += change;
    if (rate > most) std::tie(peak, most) = std::pair{at, rate};
  }
  return peak;
}

Traffic traffic_of(const Load& load, Instant at) {
  const auto encoded = static_cast<double>(kafka::Records{.size = load.record_size}.encoded_size());
  Traffic traffic{0, static_cast<double>(load.backlog), static_cast<double>(load.record_size), encoded,
                  encoded / load.compression_ratio};
  for (const RateStep& step : load.steps) {
    if (step.at <= at) traffic.rate = step.records_per_second;
  }
  return traffic;
}

// A backlog counts towards the means as if it had come over an hour.
void merge(Traffic& sum, const Traffic& part, double share) {
  const auto weight = [](const Traffic& traffic) { return traffic.rate + traffic.backlog / 3600; };
  const double added = weight(part) * share;
  if (added <= 0) return;
  const double pull = added / (weight(sum) + added);
  sum = {sum.rate + part.rate * share, sum.backlog + part.backlog * share, std::lerp(sum.size, part.size, pull),
         std::lerp(sum.encoded, part.encoded, pull), std::lerp(sum.packed, part.packed, pull)};
}

Packing pack(const Traffic& traffic, const settings::ProducerConfig* producer) {
  const bool compressed =
      producer != nullptr ? producer->compression != settings::Compression::none : traffic.packed < traffic.encoded;
  const double stored = compressed ? traffic.packed : traffic.encoded;
  double batch = (writers_batch - batch_header) / stored;
  if (producer != nullptr && producer->client.is_java()) {
    // The last record has to fit at its full size.
    batch = 1 + (static_cast<double>(producer->batch_size) - batch_header - traffic.encoded) /
                    (compressed ? stored * java_compression_caution : stored);
  } else if (producer != nullptr) {
    const auto limit = static_cast<double>(std::min(producer->batch_size, producer->max_request_size));
    batch = std::min((limit - batch_header) / traffic.encoded, static_cast<double>(producer->batch_records));
  }
  batch = std::max(1.0, std::floor(batch));
  return {batch, stored + batch_header / batch, compressed};
}

class Builder {
 public:
  explicit Builder(const Scenario& scenario) : scenario_(scenario), into_(scenario.clusters.size()) {
    for (std::size_t cluster = 0; cluster < into_.size(); ++cluster) {
      for (const Topic& topic : scenario.clusters[cluster].topics) into_[cluster].emplace_back(topic.assignment.size());
    }
  }

  Layout build() && {
    for (int index = 0; index < std::ssize(scenario_.pipelines); ++index) {
      const auto& spec = scenario_.pipelines[index].spec;
      if (const auto* mirror = std::get_if<MirrorSpec>(&spec)) add_mirror(index, *mirror);
      if (const auto* cdc = std::get_if<CdcSpec>(&spec)) add_cdc(index, *cdc);
    }
    const Instant peak = peak_of(scenario_);
    for (const Load& load : scenario_.loads) {
      if (load.pipeline && std::holds_alternative<XdrSpec>(scenario_.pipelines[*load.pipeline].spec)) continue;
      const Traffic traffic = traffic_of(load, peak);
      for (const LoadShare& share : load.shares) merge(lane_for(load, share).traffic, traffic, share.share);
    }
    settled_.resize(layout_.lanes.size());
    for (int lane = 0; lane < std::ssize(layout_.lanes); ++lane) settle(lane);
    return std::move(layout_);
  }

 private:
  [[nodiscard]] Place place(int cluster, int topic, int partition) const {
    return {cluster, topic, partition, scenario_.clusters[cluster].topics[topic].assignment[partition].front()};
  }

  std::vector<int>& into(const Place& place) { return into_[place.cluster][place.topic][place.partition]; }

  Lane& add_lane(const Place& to, std::optional<int> task) {
    const int index = static_cast<int>(layout_.lanes.size());
    into(to).push_back(index);
    if (task) layout_.tasks[*task].lanes.push_back(index);
    return layout_.lanes.emplace_back(Lane{.to = to, .task = task});
  }

  void add_mirror(int pipeline, const MirrorSpec& mirror) {
    std::vector<core::SourceTopic> topics;
    for (const TopicRoute& route : mirror.routes) {
      const Topic& topic = scenario_.clusters[mirror.from].topics[route.source];
      topics.push_back({topic.name, static_cast<int>(topic.assignment.size())});
    }
    int number = 0;
    for (const auto& dealt : core::deal_partitions(topics, mirror.config.max_tasks, mirror.config.contiguous_dealing)) {
      const int task = static_cast<int>(layout_.tasks.size());
      layout_.tasks.push_back(
          {pipeline, number, number % scenario_.pipelines[pipeline].workers, &mirror.config.producer, &mirror});
      ++number;
      for (const auto [topic, partition] : dealt) {
        const TopicRoute& route = mirror.routes[topic];
        add_lane(place(mirror.to, route.target, partition), task).from = place(mirror.from, route.source, partition);
      }
    }
  }

  void add_cdc(int pipeline, const CdcSpec& cdc) {
    const int first = static_cast<int>(layout_.tasks.size());
    const int workers = scenario_.pipelines[pipeline].workers;
    for (int worker = 0; worker < workers; ++worker) layout_.tasks.push_back({pipeline, worker, worker, &cdc.producer});
    for (int turn = 0; turn < std::ssize(cdc.topics); ++turn) {
      for (int partition = 0; partition < std::ssize(into_[cdc.to][cdc.topics[turn]]); ++partition) {
        add_lane(place(cdc.to, cdc.topics[turn], partition), first + turn % workers);
      }
    }
  }

  Lane& lane_for(const Load& load, const LoadShare& share) {
    const Place to = place(load.cluster, share.topic, share.partition);
    for (const int index : into(to)) {
      Lane& lane = layout_.lanes[index];
      if (lane.task ? load.pipeline == layout_.tasks[*lane.task].pipeline : !load.pipeline) return lane;
    }
    return add_lane(to, std::nullopt);
  }

  // A mirror carries what the lanes before it do. The reader has refused chains that circle.
  void settle(int index) {
    if (settled_[index]) return;
    settled_[index] = true;
    Lane& lane = layout_.lanes[index];
    if (lane.from) lane.feeders = into(*lane.from);
    double busiest = -1;
    for (const int before : lane.feeders) {
      settle(before);
      const Lane& feeder = layout_.lanes[before];
      merge(lane.traffic, feeder.traffic, 1);
      if (feeder.traffic.rate <= busiest) continue;
      busiest = feeder.traffic.rate;
      lane.read = feeder.written;
    }
    if (lane.feeders.size() > 1) {
      lane.read.bytes =
          (lane.read.compressed ? lane.traffic.packed : lane.traffic.encoded) + batch_header / lane.read.batch;
    }
    lane.written = pack(lane.traffic, lane.task ? layout_.tasks[*lane.task].producer : nullptr);
  }

  const Scenario& scenario_;
  Layout layout_;
  std::vector<std::vector<std::vector<std::vector<int>>>> into_;  // Lanes, by cluster, topic and partition.
  std::vector<bool> settled_;
};

}  // namespace

Layout lay_out(const Scenario& scenario) { return Builder(scenario).build(); }

}  // namespace mirrorlab::plan
