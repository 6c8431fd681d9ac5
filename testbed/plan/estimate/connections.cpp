#include "testbed/plan/estimate/connections.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/java_hash.hpp"
#include "experiment/socket_window.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::plan {
namespace {

constexpr double segment = 1448;
constexpr double mathis_constant = 1.22;
constexpr double idempotent_records_in_flight = 5;  // Of one partition, on librdkafka.

double a_byte(Duration a_megabyte) { return to_seconds(a_megabyte) / 1e6; }

Way way_between(const explain::Path& path, const HostSpec& sender, std::optional<Bytes> send_buffer,
                const HostSpec& receiver, std::optional<Bytes> receive_buffer) {
  Way way{std::max(to_seconds(path.rtt), 1e-6), std::min(sender.nic, receiver.nic),
          static_cast<double>(std::min(send_window(sender, send_buffer), receive_window(receiver, receive_buffer)))};
  if (path.link == nullptr) return way;
  way.link = path.link;
  way.link_bandwidth = path.bandwidth;
  if (path.bandwidth <= way.bandwidth) std::tie(way.bandwidth, way.narrow) = std::pair{path.bandwidth, Cause::link};
  if (path.link->max_window) way.window = std::min(way.window, static_cast<double>(*path.link->max_window));
  if (const double lossy = mathis_constant * segment / std::sqrt(path.loss); path.loss > 0 && lossy < way.window) {
    std::tie(way.window, way.windowed) = std::pair{lossy, Cause::link};
  }
  return way;
}

Way way_to_follower(const Scenario& scenario, const Cluster& cluster) {
  return way_between({.rtt = scenario.sites[cluster.site].rtt}, cluster.host, cluster.config.send_buffer, cluster.host,
                     cluster.config.replica_receive_buffer);
}

// The time of one turn of a connection, and what most of it goes to.
class Turn {
 public:
  void add(Cause cause, double seconds) {
    total_ += seconds;
    if (seconds > longest_) std::tie(longest_, cause_) = std::pair{seconds, cause};
  }

  // What a message takes beyond the one round trip that an empty one would.
  void add_transfer(const Way& way, double bytes) {
    if (way.window >= way.bandwidth * way.rtt) return add(way.narrow, bytes / way.bandwidth);
    const double more_windows = std::ceil(bytes / way.window) - 1;
    add(way.windowed, more_windows * way.rtt);
    add(way.narrow, (bytes - more_windows * way.window) / way.bandwidth);
  }

  // The same for one of many that follow each other without a pause.
  void add_streaming(const Way& way, double bytes) {
    const double by_window = way.window / way.rtt;
    add(by_window < way.bandwidth ? way.windowed : way.narrow, bytes / std::min(by_window, way.bandwidth));
  }

  [[nodiscard]] double seconds() const { return total_; }
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  double total_ = 0;
  double longest_ = 0;
  Cause cause_ = Cause::none;
};

// The lanes of one connection, when the busiest of them fills its part of each request.
struct Cargo {
  std::vector<int> lanes;
  int busiest = 0;
  double requests = 0;  // A second, that the busiest needs.
  double bytes = 0;     // A second, of all.

  void add(int lane, double rate, double records_a_request, double bytes_a_record) {
    lanes.push_back(lane);
    bytes += rate * bytes_a_record;
    if (rate / records_a_request > requests) std::tie(busiest, requests) = std::pair{lane, rate / records_a_request};
  }
  [[nodiscard]] double request() const { return bytes / requests; }
};

// Every lane with something to carry, even if that is only a backlog.
double rate_of(const State& state, const Layout& layout, int lane) {
  return std::max(state.rates[lane], layout.lanes[lane].traffic.backlog * 1e-12);
}

// A turn's fixed part falls on the busiest lane alone, as the others ride along. The rest goes by the byte.
template <typename BytesOf>
void charge_turns(Demand& demand, int resource, Stage stage, const Cargo& cargo, double busiest_records, double request,
                  double fixed, double whole, const BytesOf& bytes_of) {
  if (request < cargo.request()) fixed = 0;
  demand.charge(resource, cargo.busiest, fixed / busiest_records, stage);
  for (const int lane : cargo.lanes) demand.charge(resource, lane, (whole - fixed) * bytes_of(lane) / request, stage);
}

// What a broker does between reading a request and answering it. It reads no other from that connection meanwhile.
void add_service(Turn& turn, const Scenario& scenario, const Task& task, const Place& to, double bytes) {
  const Cluster& cluster = scenario.clusters[to.cluster];
  const double work = to_seconds(cluster.costs.broker_request) + a_byte(cluster.costs.broker_megabyte) * bytes;
  turn.add(Cause::cpu, work);
  const auto followers = static_cast<double>(cluster.topics[to.topic].assignment[to.partition].size() - 1);
  if (followers == 0 || task.producer->acks != settings::Acks::all) return;
  Way way = way_to_follower(scenario, cluster);
  way.bandwidth /= followers;
  Turn copying;
  copying.add_transfer(way, bytes);
  turn.add(Cause::replication, way.rtt + copying.seconds() + 2 * work);
}

struct Pace {
  Turn answered;  // From sending a request to reading its answer.
  Turn apart;     // From one request to the next.
};

Pace pace_of(const Scenario& scenario, const Task& task, const Place& to, const Way& way, double bytes) {
  Pace pace;
  pace.answered.add(Cause::in_flight, way.rtt);
  pace.answered.add_transfer(way, bytes);
  add_service(pace.answered, scenario, task, to, bytes);

  Turn in_flight;
  const bool awaits_answers = task.producer->acks != settings::Acks::none;
  in_flight.add(pace.answered.cause(),
                awaits_answers ? pace.answered.seconds() / task.producer->connection.max_in_flight : 0);
  Turn streaming;
  streaming.add_streaming(way, bytes);
  // While the broker is busy, one window of the next request can wait in its socket.
  Turn serving;
  add_service(serving, scenario, task, to, bytes);
  serving.add_streaming(way, std::max(0.0, bytes - way.window));
  pace.apart = std::ranges::max({in_flight, streaming, serving}, {}, &Turn::seconds);
  return pace;
}

class Sends {
 public:
  Sends(Demand& demand, const Scenario& scenario, const Layout& layout, const State& state, int index)
      : demand_(demand),
        scenario_(scenario),
        layout_(layout),
        state_(state),
        index_(index),
        task_(layout.tasks[index]),
        producer_(*task_.producer),
        costs_(scenario.pipelines[task_.pipeline].costs),
        way_(way_to_target(scenario, task_, layout.lanes[task_.lanes.front()].to.cluster)) {}

  // One producer, which writes these lanes.
  void charge(std::span<const int> lanes) {
    thread_ = demand_.add({Part::producer_thread, Cause::cpu, index_});
    buffer_ = demand_.add({Part::producer_buffer, Cause::memory, index_});
    std::map<int, Cargo> by_leader;
    for (const int index : lanes) {
      const Lane& lane = layout_.lanes[index];
      const double rate = rate_of(state_, layout_, index);
      if (rate > 0) by_leader[lane.to.leader].add(index, rate, lane.written.batch, lane.written.bytes);
      const double work = to_seconds(costs_.ack_record) + a_byte(costs_.send_megabyte) * lane.written.bytes;
      demand_.charge(thread_, index, work, Stage::produce);
    }
    for (const auto& [leader, cargo] : by_leader) {
      producer_.client.is_java() ? charge_java(leader, cargo) : charge_librdkafka(leader, cargo);
    }
  }

 private:
  // A request carries one batch of each partition, and each batch holds a whole batch.size until it is answered.
  void charge_java(int leader, const Cargo& cargo) {
    const Lane& busiest = layout_.lanes[cargo.busiest];
    const double batch = busiest.written.batch * busiest.written.bytes;
    const double fitting = std::max(1.0, std::floor(static_cast<double>(producer_.max_request_size) / batch));
    const double request = cargo.request() > static_cast<double>(producer_.max_request_size)
                               ? std::min(cargo.request(), fitting * batch)
                               : cargo.request();
    const Pace pace = pace_of(scenario_, task_, busiest.to, way_, request);
    const double fixed = std::min(pace.apart.seconds(), way_.rtt / producer_.connection.max_in_flight);
    charge_turns(demand_, demand_.add({Part::sends, pace.apart.cause(), index_, leader}), Stage::produce, cargo,
                 busiest.written.batch, request, pace.apart.cause() == Cause::in_flight ? fixed : 0,
                 pace.apart.seconds(), [this](int lane) { return layout_.lanes[lane].written.bytes; });
    demand_.charge(thread_, cargo.busiest, to_seconds(costs_.send_request) / busiest.written.batch, Stage::produce);
    for (const int index : cargo.lanes) {
      const Lane& lane = layout_.lanes[index];
      const Packing& written = lane.written;
      // A mirror that is behind is handed a whole fetch of one partition at once, which then leaves a batch a request.
      const double queued = lane.from && state_.held[index_] == Stage::produce
                                ? fetched_at_once(lane, task_.mirror->config.consumer) / written.batch
                                : 0;
      const double room =
          static_cast<double>(producer_.buffer_memory) / static_cast<double>(std::max<Bytes>(producer_.batch_size, 1));
      const double stay = pace.answered.seconds() + std::min(queued / 2, room) * pace.apart.seconds();
      const double held = std::max(static_cast<double>(producer_.batch_size) / written.batch, written.bytes);
      demand_.charge(buffer_, index, held * stay / static_cast<double>(producer_.buffer_memory), Stage::produce);
    }
  }

  // A request carries one batch, and an idempotent partition waits for its answer.
  void charge_librdkafka(int leader, const Cargo& cargo) {
    const Lane& busiest = layout_.lanes[cargo.busiest];
    const Pace pace = pace_of(scenario_, task_, busiest.to, way_, busiest.written.batch * busiest.written.bytes);
    const int connection = demand_.add({Part::sends, pace.apart.cause(), index_, leader});
    for (const int index : cargo.lanes) {
      const Lane& lane = layout_.lanes[index];
      demand_.charge(connection, index, pace.apart.seconds() / lane.written.batch, Stage::produce);
      demand_.charge(thread_, index, to_seconds(costs_.send_request) / lane.written.batch, Stage::produce);
      const double held = std::max(lane.traffic.size / static_cast<double>(producer_.buffer_memory),
                                   1 / static_cast<double>(producer_.buffer_records));
      demand_.charge(buffer_, index, held * pace.answered.seconds(), Stage::produce);
    }
    if (!producer_.idempotent) return;
    const double records = busiest.written.batch * std::ceil(idempotent_records_in_flight / busiest.written.batch);
    demand_.charge(demand_.add({Part::sends, pace.answered.cause(), index_, leader}), cargo.busiest,
                   pace.answered.seconds() / records, Stage::produce);
  }

  Demand& demand_;
  const Scenario& scenario_;
  const Layout& layout_;
  const State& state_;
  int index_;
  const Task& task_;
  const settings::ProducerConfig& producer_;
  const Costs& costs_;
  Way way_;
  int thread_ = 0;
  int buffer_ = 0;
};

}  // namespace

Way way_from_source(const Scenario& scenario, const Task& task) {
  const Pipeline& pipeline = scenario.pipelines[task.pipeline];
  const Cluster& source = scenario.clusters[task.mirror->from];
  return way_between(explain::path_to(scenario, pipeline, task.mirror->from), source.host, source.config.send_buffer,
                     pipeline.host, task.mirror->config.consumer.connection.receive_buffer);
}

Way way_to_target(const Scenario& scenario, const Task& task, int cluster) {
  const Pipeline& pipeline = scenario.pipelines[task.pipeline];
  const Cluster& target = scenario.clusters[cluster];
  return way_between(explain::path_to(scenario, pipeline, cluster), pipeline.host,
                     task.producer->connection.send_buffer, target.host, target.config.receive_buffer);
}

double fetched_at_once(const Lane& lane, const settings::ConsumerConfig& consumer) {
  const auto limit = static_cast<double>(std::min(consumer.partition_fetch_bytes, consumer.fetch_max_bytes));
  return lane.read.batch * std::max(1.0, std::floor(limit / (lane.read.batch * lane.read.bytes)));
}

void charge_fetches(Demand& demand, const Scenario& scenario, const Layout& layout, const State& state, int task) {
  const Task& own = layout.tasks[task];
  const auto& consumer = own.mirror->config.consumer;
  const Cluster& source = scenario.clusters[own.mirror->from];
  const Way way = way_from_source(scenario, own);
  std::map<int, Cargo> by_leader;
  for (const int index : own.lanes) {
    const Lane& lane = layout.lanes[index];
    const double rate = rate_of(state, layout, index);
    if (rate > 0) by_leader[lane.from->leader].add(index, rate, fetched_at_once(lane, consumer), lane.read.bytes);
  }
  for (const auto& [leader, cargo] : by_leader) {
    const Lane& busiest = layout.lanes[cargo.busiest];
    const double chunk = fetched_at_once(busiest, consumer);
    const double chunk_bytes = chunk * busiest.read.bytes;
    const auto most = static_cast<double>(std::min(consumer.fetch_max_bytes, source.config.fetch_max_bytes));
    const double bytes = std::min(cargo.request(), std::max(most, chunk_bytes));
    const auto a_poll = static_cast<double>(consumer.max_poll_records);
    const double before_last_poll = a_poll * (std::ceil(bytes / busiest.read.bytes / a_poll - 1e-9) - 1);

    // Java asks again only for what it has handed over. Before 4.0 it does so as soon as one partition is, and the
    // others then miss that fetch.
    const bool java = consumer.client.is_java();
    const bool splits = java && consumer.client.version < Version{4, 0} && cargo.lanes.size() > 1 &&
                        before_last_poll > 0 && bytes == cargo.request();
    const double fixed = (splits ? 2 : 1) * (way.rtt + to_seconds(source.costs.broker_request));
    Turn turn;
    turn.add(Cause::fetch_size, fixed);
    turn.add(Cause::cpu, a_byte(source.costs.broker_megabyte) * bytes);
    double gain = 1;
    if (splits) {
      const double again = std::floor(a_poll / chunk) * chunk_bytes;
      gain += again / bytes;
      turn.add_transfer(way, std::max(chunk_bytes, again));
      turn.add_transfer(way, again > 0 ? bytes : std::max(1.0, bytes - chunk_bytes));
    } else {
      turn.add_transfer(way, bytes);
      const double work = work_on_record(scenario.pipelines[own.pipeline], own, busiest);
      if (java && bytes == cargo.request()) turn.add(Cause::task_thread, work * before_last_poll);
    }
    charge_turns(demand, demand.add({Part::fetches, turn.cause(), task, leader}), Stage::fetch, cargo, chunk, bytes,
                 fixed / gain, turn.seconds() / gain, [&](int lane) { return layout.lanes[lane].read.bytes; });
  }
}

void charge_sends(Demand& demand, const Scenario& scenario, const Layout& layout, const State& state, int task) {
  const Task& own = layout.tasks[task];
  Sends sends(demand, scenario, layout, state, task);
  if (own.mirror != nullptr) return sends.charge(own.lanes);
  // A subscription has a producer for each topic.
  for (auto first = own.lanes.begin(); first != own.lanes.end();) {
    const int topic = layout.lanes[*first].to.topic;
    const auto last =
        std::find_if(first, own.lanes.end(), [&](int lane) { return layout.lanes[lane].to.topic != topic; });
    sends.charge({first, last});
    first = last;
  }
}

void charge_followers(Demand& demand, const Scenario& scenario, const Layout& layout) {
  std::vector<double> seconds_a_byte;
  for (const Cluster& cluster : scenario.clusters) {
    const Way way = way_to_follower(scenario, cluster);
    const double at_once = std::min(way.window, static_cast<double>(cluster.config.replica_fetch_response_max_bytes));
    seconds_a_byte.push_back(std::max(way.rtt / at_once, 1 / way.bandwidth) +
                             2 * a_byte(cluster.costs.broker_megabyte));
  }
  std::map<std::tuple<int, int, int, int>, int> fetchers;
  for (int index = 0; index < std::ssize(layout.lanes); ++index) {
    const Lane& lane = layout.lanes[index];
    const Cluster& cluster = scenario.clusters[lane.to.cluster];
    const Topic& topic = cluster.topics[lane.to.topic];
    const auto hash = static_cast<std::int32_t>(31 * java_hash(topic.name) + lane.to.partition);
    const auto number = static_cast<int>(std::abs(std::int64_t{hash}) % cluster.config.replica_fetchers);
    for (const int follower : std::span(topic.assignment[lane.to.partition]).subspan(1)) {
      const auto [fetcher, fresh] = fetchers.try_emplace({lane.to.cluster, lane.to.leader, follower, number});
      if (fresh) fetcher->second = demand.add({Part::fetcher, Cause::replication, lane.to.cluster, follower});
      demand.charge(fetcher->second, index, seconds_a_byte[lane.to.cluster] * lane.written.bytes, Stage::produce);
    }
  }
}

}  // namespace mirrorlab::plan
