#include "testbed/engine/loads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/format.hpp"

namespace mirrorlab::engine {

Loads::Loads(Testbed& bed) : bed_(bed), writers_(bed.clusters.size()), timer_(bed.loop, [this] { tick(); }) {
  for (int cluster = 0; cluster < std::ssize(bed.clusters); ++cluster)
    ticks_a_round_.push_back(ticks_a_round(bed.scenario, cluster));
  for (const Load& load : bed.scenario.loads) {
    arrivals_.emplace_back(load, bed.world.random.fork("load " + load.name));
    if (load.pipeline) {
      turns_.emplace_back(load, 1, 1);
      continue;
    }
    turns_.emplace_back(load, bed.scenario.clusters[load.cluster].brokers, ticks_a_round_[load.cluster]);
    if (!writers_[load.cluster])
      writers_[load.cluster] = std::make_unique<kafka::Writers>(*bed.clusters[load.cluster], bed.scenario.tick);
  }
  preload();
  // Faults come at round times. Ticks that did too would never have a request under way when one strikes.
  const Instant first_tick{
      bed.scenario.first_tick.value_or(bed.world.random.fork("ticks").between(1ns, bed.scenario.tick))};
  timer_.set(std::min(first_tick, bed.loads_end()));
}

// Oldest first across all loads, since they may share a partition or a change log.
void Loads::preload() {
  struct Next {
    const kafka::Arrivals* arrivals;
    std::size_t share;
    Count slice;
    kafka::Records records;
  };
  const auto later = [](const Next& left, const Next& right) {
    return std::tie(left.records.first_stamp, left.arrivals, left.share) >
           std::tie(right.records.first_stamp, right.arrivals, right.share);
  };
  std::vector<Next> heap;
  const auto queue = [&](const kafka::Arrivals& arrivals, std::size_t share, Count slice) {
    const auto records = arrivals.backlog(share, slice);
    if (!records) return;
    heap.push_back({&arrivals, share, slice, *records});
    std::ranges::push_heap(heap, later);
  };
  for (const kafka::Arrivals& arrivals : arrivals_) {
    for (std::size_t share = 0; share < arrivals.load().shares.size(); ++share) queue(arrivals, share, 0);
  }
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    const Next next = heap.back();
    heap.pop_back();
    put(next.arrivals->load(), next.share, next.records, true);
    queue(*next.arrivals, next.share, next.slice + 1);
  }
}

void Loads::put(const Load& load, std::size_t share, const kafka::Records& records, bool backlog) {
  const LoadShare& where = load.shares[share];
  if (load.pipeline) return bed_.pipelines[*load.pipeline]->write(load, where, records);
  kafka::Partition& partition = bed_.clusters[load.cluster]->partition(where.topic, where.partition);
  backlog ? writers_[load.cluster]->preload(partition, records) : writers_[load.cluster]->offer(partition, records);
}

void Loads::add_record(int load, Bytes size) {
  kafka::Records record = arrivals_[load].make(1, bed_.now());
  record.size = size;
  put(arrivals_[load].load(), 0, record);
  if (!timer_.armed()) timer_.set_now();
}

void Loads::tick() {
  const Instant now = bed_.now();
  if (now <= bed_.loads_end()) {
    for (std::size_t load = 0; load < arrivals_.size(); ++load) {
      kafka::Arrivals& arrivals = arrivals_[load];
      const Instant until = std::min(now + turns_[load].lead() * bed_.scenario.tick, bed_.loads_end());
      const auto& counts = turns_[load].release(arrivals.until(until), now == bed_.loads_end());
      for (std::size_t share = 0; share < counts.size(); ++share) {
        if (counts[share] > 0) put(arrivals.load(), share, arrivals.make(counts[share], now));
      }
    }
  }
  for (const auto& writers : writers_) {
    if (writers) writers->flush();
  }
  const Instant next = now + bed_.scenario.tick;
  if (now < bed_.loads_end()) return timer_.set(std::min(next, bed_.loads_end()));
  if (std::ranges::any_of(writers_, [](const auto& writers) { return writers && !writers->all_acknowledged(); }))
    timer_.set(next);
}

std::vector<std::string> Loads::warnings() const {
  std::vector<std::string> warnings;
  for (std::size_t cluster = 0; cluster < writers_.size(); ++cluster) {
    if (const int ticks = ticks_a_round_[cluster]; ticks > 1)
      warnings.push_back(warning_of_turns(bed_.scenario.clusters[cluster].name, ticks * bed_.scenario.tick));
    if (!writers_[cluster] || writers_[cluster]->longest_wait() < 1s) continue;
    const Count left = unwritten(cluster);
    warnings.push_back(
        fmt::format("{} kept its own writers waiting for up to {}{}; a record's lag and age count only from its append",
                    bed_.scenario.clusters[cluster].name, format_duration(writers_[cluster]->longest_wait()),
                    left > 0 ? fmt::format(", and never took {} from them", counted(left, "record")) : ""));
  }
  return warnings;
}

}  // namespace mirrorlab::engine
