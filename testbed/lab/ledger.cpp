#include "testbed/lab/ledger.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>

namespace mirrorlab::lab {
namespace {

constexpr Duration sample_period = 100ms;

struct LabelHash {
  std::size_t operator()(Label label) const { return std::hash<std::int64_t>{}(label.sequence * 8191 + label.stream); }
};

// A record was in its log no later than the next one.
void make_times_rise(std::vector<Sighting>& log) {
  for (std::size_t index = log.size(); index > 1; --index)
    log[index - 2].at = std::min(log[index - 2].at, log[index - 1].at);
}

}  // namespace

void Ledger::hold(PartitionKey key, Label label) { held_[key][label.stream].add({label.sequence, label.sequence + 1}); }

bool Ledger::holds(PartitionKey key, Label label) const {
  const auto stream = held_[key].find(label.stream);
  return stream != held_[key].end() && stream->second.overlap({label.sequence, label.sequence + 1}) > 0;
}

void Ledger::add(PartitionKey key, const Sighting& sighting) {
  auto& log = logs_[key];
  if (!log.empty() && sighting.offset <= log.back().offset) {
    const auto place = std::ranges::lower_bound(log, sighting.offset, {}, &Sighting::offset);
    if (place->offset == sighting.offset && place->label == sighting.label) return;
    log.erase(place, log.end());
  }
  log.push_back(sighting);
  hold(key, sighting.label);
}

Count Ledger::settle(PartitionKey key, Offset start, std::vector<Sighting> final_reading) {
  auto& log = logs_[key];
  const auto unexpired = std::ranges::lower_bound(log, start, {}, &Sighting::offset);
  Count gone = log.end() - unexpired;
  for (Sighting& sighting : final_reading) {
    const auto seen = std::ranges::lower_bound(unexpired, log.end(), sighting.offset, {}, &Sighting::offset);
    if (seen == log.end() || seen->offset != sighting.offset || seen->label != sighting.label) continue;
    sighting.at = seen->at;
    --gone;
  }
  log.erase(unexpired, log.end());
  log.insert(log.end(), final_reading.begin(), final_reading.end());
  make_times_rise(log);
  held_[key].clear();
  for (const Sighting& sighting : log) hold(key, sighting.label);
  return gone;
}

// A copy can be seen before the acknowledgement of its original is.
void Ledger::put_causes_first(const audit::LanePlan& lane) {
  std::unordered_map<Label, Instant, LabelHash> arrivals;
  for (const Sighting& copy : logs_[lane.target]) arrivals.emplace(copy.label, copy.at);
  for (Sighting& original : logs_[lane.source]) {
    if (const auto arrival = arrivals.find(original.label); arrival != arrivals.end())
      original.at = std::min(original.at, arrival->second - 1ns);
  }
  make_times_rise(logs_[lane.source]);
}

void Ledger::replay(const std::vector<audit::PipelinePlan>& plans, Recorder& audit, Instant end,
                    const std::function<void(Instant)>& sample) {
  // Each pass carries a correction one step further up a chain.
  for (std::size_t pass = 0; pass < plans.size(); ++pass) {
    for (const audit::PipelinePlan& plan : plans) {
      for (const audit::LanePlan& lane : plan.lanes) put_causes_first(lane);
    }
  }
  using Next = std::tuple<Instant, PartitionKey, std::size_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> heads;
  const auto queue = [&](PartitionKey key, std::size_t index) {
    if (index < logs_[key].size()) heads.emplace(logs_[key][index].at, key, index);
  };
  for (PartitionKey key = 0; key < std::ssize(logs_); ++key) queue(key, 0);

  for (Instant now;; now = std::min(now + sample_period, end)) {
    while (!heads.empty() && (std::get<Instant>(heads.top()) <= now || now == end)) {
      const auto [at, key, index] = heads.top();
      heads.pop();
      const Sighting& one = logs_[key][index];
      audit.committed(std::clamp(at, Instant{}, end),
                      {key, one.offset, {one.label.stream, one.label.sequence, 1}, one.size, at, at});
      queue(key, index + 1);
    }
    sample(now);
    if (now == end) return;
  }
}

}  // namespace mirrorlab::lab
