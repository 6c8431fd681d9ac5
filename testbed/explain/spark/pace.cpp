#include "testbed/explain/spark/pace.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "testbed/audit/trend.hpp"

namespace mirrorlab::explain::spark {
namespace {

constexpr std::size_t fewest_batches = 3;
constexpr double tolerated_share = audit::LagTrend::tolerated_share;

}  // namespace

Pace::Pace(const SparkStats& stats, Duration interval, Instant loads_end, Instant now, const Ending& ending) {
  std::vector<const BatchRecord*> complete;
  Duration oldest_unfinished{};
  for (const BatchRecord& batch : stats.batches) {
    if (batch.time > loads_end) break;
    if (batch.is_complete()) complete.push_back(&batch);
    if (!batch.is_complete()) oldest_unfinished = std::max(oldest_unfinished, now - batch.time);
  }
  const std::size_t quarter = std::max(fewest_batches, complete.size() / 4);
  const auto narrow_to = [&complete](auto wanted) {
    if (std::cmp_less(std::ranges::count_if(complete, wanted), fewest_batches)) return false;
    std::erase_if(complete, std::not_fn(wanted));
    return true;
  };
  after_step =
      ending.step && narrow_to([&](const BatchRecord* batch) { return batch->time - interval > ending.step->at; });
  during_outage = ending.outage.executors > 0 && narrow_to([&](const BatchRecord* batch) {
                    return batch->started >= ending.outage.since && batch->ended <= ending.outage.until;
                  });
  const auto recent = std::span(complete).last(std::min(complete.size(), quarter));
  batches = static_cast<int>(recent.size());

  audit::LineFit delays;
  audit::LineFit lefts;
  for (const BatchRecord* batch : recent) {
    delays.add(to_seconds(batch->time), to_seconds(batch->total_delay()));
    lefts.add(to_seconds(batch->time), static_cast<double>(batch->left));
    const auto add = [this](double& mean, auto value) { mean += static_cast<double>(value) / batches; };
    add(records, batch->records);
    add(processing_time, to_seconds(batch->processing_time()));
    add(input_tasks, batch->input_tasks);
    add(tasks, batch->tasks);
    add(task_time, to_seconds(batch->task_time));
    add(input_time, to_seconds(batch->input_time));
    add(longest_task, to_seconds(batch->longest_task));
    add(fetch_time, to_seconds(batch->fetch_time));
    add(serialization_time, to_seconds(batch->serialization_time));
    add(rate_limit, batch->rate_limit);
    add(left, batch->left);
    add(capped, batch->capped);
    add(waited_for_locality, batch->waited_for_locality);
  }
  delay_growth = delays.slope();
  left_growth = lefts.slope();
  const bool piles_up = delay_growth >= tolerated_share && delays.latest() > to_seconds(interval);
  const bool stuck = to_seconds(oldest_unfinished) > 2 * (delays.latest() + to_seconds(interval));
  stable = !piles_up && !stuck;
}

bool Pace::falls_behind_in_kafka(double arrivals) const {
  return rate_limit > 0 && left > records / 10 && left_growth > tolerated_share * arrivals;
}

}  // namespace mirrorlab::explain::spark
