#include "testbed/budget/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace mirrorlab::budget {
namespace {

constexpr Duration shortest_tail = 2s;
constexpr Duration calm_length = 10s;

class Metrics {
 public:
  Metrics(const Subject& subject, Result result) : name_(subject.pipeline().name), result_(std::move(result)) {}

  [[nodiscard]] const Value& value(const std::string& metric) const {
    const Value* found = find_field(result_.metrics, name_ + "." + metric);
    ensure(found != nullptr, "a run reports every metric");
    return *found;
  }
  [[nodiscard]] Count count(const std::string& metric) const { return std::get<Count>(value(metric)); }

  [[nodiscard]] std::optional<GivingUp> failure(Duration begins) const {
    const auto at = number_in(value("first_failure_at"));
    if (!at) return std::nullopt;
    GivingUp failure{from_seconds(*at) - begins, std::get<std::string>(value("first_failure_cause"))};
    const auto event = std::ranges::find_if(result_.events, [&](const RunEvent& one) {
      return (one.kind == "send_failed" || one.kind == "task_failed" || one.kind == "out_of_memory") &&
             one.where.starts_with(name_ + "/");
    });
    constexpr std::string_view lead = ": ";
    if (event != result_.events.end()) {
      failure.after = from_seconds(event->at) - begins;  // Connect reports it some seconds later.
      const auto start = event->message.find(lead);
      failure.error = event->message.substr(start == std::string::npos ? 0 : start + lead.size());
    }
    return failure;
  }

 private:
  std::string name_;
  Result result_;
};

// Whether a backlog of so many records is more than the pipeline's only producer can hold.
bool overfills_lone_producer(const Subject& subject, Count backlog) {
  const auto topics = subject.target_topics();
  if (topics.size() > 1 || subject.target().topics[topics.front()].assignment.size() > 1) return false;
  return std::ranges::all_of(subject.scenario.loads, [&](const Load& load) {
    return ratio(backlog * load.record_size, subject.producer().buffer_memory) > load.compression_ratio;
  });
}

// Records that come after the outage can fill the producer's buffer. They also wake a Java one to its timeouts.
bool needs_more_load(const Subject& subject, Count backlog, bool failed) {
  if (subject.producer().client.is_java()) return !overfills_lone_producer(subject, backlog);
  const auto* cdc = std::get_if<CdcSpec>(&subject.pipeline().spec);
  return !failed && cdc != nullptr && !cdc->wait_on_full_queue;
}

}  // namespace

Trial try_outage(Runner& runner, const Subject& subject, const Take& take, Duration length) {
  const auto run = [&](Duration tail) {
    const auto staging = stage(subject, take, length, tail);
    return std::pair(Metrics(subject, runner.run(staging.source)), staging.begins);
  };
  auto [metrics, begins] = run(shortest_tail);
  // A real load does not stop while the client is slow to recover.
  const auto early = metrics.failure(begins);
  const Duration unloaded =
      early ? early->after - length - shortest_tail : from_seconds(number_in(metrics.value("drain_time")).value_or(0));
  if (unloaded > 100ms && needs_more_load(subject, metrics.count("lag_max"), early.has_value())) {
    metrics = run(2 * shortest_tail + unloaded).first;
  }
  const auto failure = metrics.failure(begins);
  return {failure, metrics.count("duplicated"), metrics.count("reordered"), metrics.count("lost"),
          !failure && metrics.count("pending") > 0};
}

std::optional<std::string> try_calm(Runner& runner, const Subject& subject) {
  const auto staging = stage_calm(subject, calm_length);
  const Metrics metrics(subject, runner.run(staging.source));
  const Location where{subject.file ? subject.name : subject.source.name};
  if (const auto failure = metrics.failure(staging.begins)) {
    throw InputError(where, "at this load the producer gives up with no outage at all: " + failure->error,
                     "correct the load, or the setting that this error names");
  }
  if (metrics.count("produced") == 0) {
    throw InputError(where, "no record reaches the producer in the first seconds, so no outage would be felt",
                     "give it a load of at least one record a second");
  }
  if (std::get<bool>(metrics.value("keeps_up")) || number_in(metrics.value("rpo_max")) < 1.0) return std::nullopt;
  return fmt::format(
      "{}: it falls behind this load with no outage at all (bottleneck: {}), so an outage that "
      "strikes later finds less budget left than is shown",
      where.text(), std::get<std::string>(metrics.value("bottleneck")));
}

Crew::Crew() : runners_(std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, all_outages.size())) {}

void Crew::share(std::size_t count, const std::function<void(Runner&, std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> shifts;
  shifts.reserve(runners_.size());
  for (Runner& runner : runners_) {
    shifts.push_back(std::async(std::launch::async, [&, own = &runner] {
      for (auto index = next++; index < count; index = next++) job(*own, index);
    }));
  }
  for (auto& shift : shifts) shift.get();
}

}  // namespace mirrorlab::budget
