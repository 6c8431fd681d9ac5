#include "models/kafka/writers.hpp"

#include <algorithm>

#include "base/prefetch.hpp"
#include "experiment/scenario.hpp"
#include "models/kafka/arrivals.hpp"
#include "models/kafka/broker.hpp"

namespace mirrorlab::kafka {

// One delivery at a time to one broker: over its NIC, through its cores, onto its disk.
class Writers::Feed {
 public:
  Feed(Broker& broker, sim::Host& writers)
      : broker_(broker),
        network_(broker.cluster().world().network),
        route_(network_.route(writers, broker.host())),
        arrived_(network_.loop(), [this] { thread_.work(broker_.cost_of_request(size_)); }),
        thread_(broker.host().cpu, [this] { written_.set(broker_.write(size_)); }),
        written_(broker.host().gate, [this] { append(); }) {}

  // Takes what waits, up to a limit: a writer that has been held up catches up in steps, as a real one does.
  void take(Queue& queue, Bytes most_a_partition) {
    if (sent_) return;
    Bytes taken = 0;
    auto records = queue.waiting.begin();
    while (records != queue.waiting.end() && taken < most_a_partition) {
      const Count count = std::clamp<Count>((most_a_partition - taken) / records->encoded_size(), 1, records->count());
      const bool whole = count == records->count();
      parts_.push_back({&queue, as_stored(whole ? *records : records->slice(0, count), {}, {})});
      size_ += parts_.back().run.stored;
      taken += count * records->encoded_size();
      if (!whole) {
        *records = records->slice(count, records->count() - count);
        break;
      }
      ++records;
    }
    queue.waiting.erase(queue.waiting.begin(), records);
    queue.in_transit = true;
  }

  void send() {
    if (sent_ || parts_.empty()) return;
    sent_ = true;
    if (const auto leaves = network_.reserve(route_, size_)) return arrived_.set(*leaves);
    network_.share(route_, size_, [this] { arrived_.set_now(); });
  }

  // A delivery that is stuck on a frozen broker must not hold its partitions after they have moved.
  void abandon_if_stuck() {
    if (broker_.responsive()) return;
    give_parts_back();
  }

 private:
  struct Part {
    Queue* queue;
    Log::Run run;
  };

  // Those that were not appended return to the front of their queues, in order.
  void give_parts_back() {
    for (; !parts_.empty(); parts_.pop_back()) {
      Queue* queue = parts_.back().queue;
      if (queue == nullptr) continue;
      queue->waiting.insert(queue->waiting.begin(), parts_.back().run.records);
      queue->in_transit = false;
    }
  }

  [[nodiscard]] Replica* leader_for(Queue& queue) const {
    Replica* leader = writable_leader(queue);
    const bool unchanged =
        leader != nullptr && &leader->broker() == &broker_ && leader->shared_log() == queue.written_to;
    return unchanged ? leader : nullptr;
  }

  void append() {
    leaders_.clear();
    for (const Part& part : parts_) leaders_.push_back(part.queue->last_leader);
    Replica::prefetch_leaders(leaders_);
    for (Part& part : parts_) {
      Replica* leader = leader_for(*part.queue);
      if (leader == nullptr) continue;
      part.run.first_appended = part.run.last_appended = broker_.now();
      leader->append(part.run);
      part.queue->unacknowledged.push_back({part.run.records, leader->end()});
      part.queue->in_transit = false;
      part.queue = nullptr;
    }
    give_parts_back();
    size_ = 0;
    sent_ = false;
  }

  Broker& broker_;
  sim::Network& network_;
  sim::Route& route_;
  std::vector<Part> parts_;
  std::vector<Replica*> leaders_;
  Bytes size_ = 0;
  bool sent_ = false;
  sim::Timer arrived_;
  sim::Thread thread_;
  sim::Timer written_;
};

// A coarse tick stands for several deliveries, and must not cap the load.
Writers::Writers(Cluster& cluster, Duration tick)
    : cluster_(cluster),
      most_a_partition_(std::max<Bytes>(MiB, MiB * (tick / 1ms) / 10)),
      queues_(cluster.partitions().size()),
      in_use_(queues_.size()) {
  HostSpec many_machines;
  many_machines.nic = cluster.spec().host.nic * cluster.spec().brokers;
  sim::Host& host = cluster.world().add_host(cluster.spec().site, many_machines);
  for (int index = 0; index < cluster.spec().brokers; ++index)
    feeds_.push_back(std::make_unique<Feed>(cluster.broker(index), host));
}

Writers::~Writers() = default;

Writers::Queue& Writers::number(Partition& partition, Records& records) {
  Queue& queue = queues_[partition.index];
  queue.partition = &partition;
  records.origin = {partition.key, queue.next_sequence, records.count()};
  queue.next_sequence += records.count();
  return queue;
}

void Writers::preload(Partition& partition, Records records) {
  number(partition, records);
  cluster_.preload(partition, as_stored(records, records.first_stamp, records.last_stamp));
}

void Writers::offer(Partition& partition, Records records) {
  auto& waiting = number(partition, records).waiting;
  in_use_[partition.index] = 1;
  if (!waiting.empty() && waiting.back().leads_into(records)) return waiting.back().extend(records);
  waiting.push_back(records);
}

Replica* Writers::writable_leader(Queue& queue) {
  const Partition& partition = *queue.partition;
  if (queue.last_leader == nullptr || queue.last_leader->broker().index() != partition.state.leadership.leader) {
    const int place = partition.place_of(partition.state.leadership.leader);
    if (place < 0) return nullptr;
    queue.last_leader = partition.replicas[place];
  }
  Replica* leader = queue.last_leader;
  const bool ready = leader->serves_clients() && leader->shared_log() == partition.log && leader->has_enough_replicas();
  return ready && leader->broker().responsive() ? leader : nullptr;
}

// Forgets what is committed, and queues again what a new leader lacks.
void Writers::settle(Queue& queue) {
  auto& written = queue.unacknowledged;
  const Partition& partition = *queue.partition;
  if (queue.written_to != partition.log) {
    const Offset common = queue.written_to ? queue.written_to->common_prefix(*partition.log) : 0;
    for (; !written.empty() && written.back().end > common; written.pop_back()) {
      const Records& records = written.back().records;
      const Count missing = std::min(records.count(), written.back().end - common);
      queue.waiting.insert(queue.waiting.begin(), records.slice(records.count() - missing, missing));
    }
    queue.written_to = partition.log;
  }
  const auto open = std::ranges::find_if(written, [&](const Written& one) { return one.end > partition.committed; });
  written.erase(written.begin(), open);
}

void Writers::flush(Queue& queue) {
  settle(queue);
  if (queue.waiting.empty()) return;
  longest_wait_ = std::max(longest_wait_, cluster_.world().now() - queue.waiting.front().first_stamp);
  if (const Replica* leader = writable_leader(queue)) feeds_[leader->broker().index()]->take(queue, most_a_partition_);
}

void Writers::flush() {
  for (const auto& feed : feeds_) feed->abandon_if_stuck();
  std::vector<Queue*> used;
  for (std::size_t index = 0; index < queues_.size(); ++index) {
    if (in_use_[index] == 0) continue;
    prefetch(*used.emplace_back(&queues_[index]));
  }
  for (const Queue* queue : used) {
    prefetch(*queue->partition);
    if (queue->last_leader != nullptr && !queue->waiting.empty()) queue->last_leader->prefetch_position();
  }
  for (Queue* queue : used) {
    if (!queue->in_transit) flush(*queue);
    if (queue->idle()) in_use_[queue->partition->index] = 0;
  }
  for (const auto& feed : feeds_) feed->send();
}

Count Writers::overdue() const {
  Count records = 0;
  for (const Queue& queue : queues_) {
    if (queue.waiting.empty() || cluster_.world().now() - queue.waiting.front().first_stamp <= 1s) continue;
    for (const Records& some : queue.waiting) records += some.count();
  }
  return records;
}

bool Writers::all_acknowledged() const { return std::ranges::all_of(queues_, &Queue::idle); }

}  // namespace mirrorlab::kafka
