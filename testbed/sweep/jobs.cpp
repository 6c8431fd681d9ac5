#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/format.hpp"
#include "testbed/sweep/sweep.hpp"

namespace mirrorlab::sweep {
namespace {

// Carries what a pulse threw past the handlers of a run's own errors.
struct Interrupted {
  std::exception_ptr reason;
};

Outcome outcome_of(Result result) {
  Outcome outcome{.passed = result.passed(), .metrics = std::move(result.metrics)};
  for (const Verdict& verdict : result.expectations) {
    const auto& name = verdict.expectation.metric;
    if (find_field(outcome.metrics, name) == nullptr) outcome.metrics.emplace_back(name, verdict.actual);
  }
  return outcome;
}

// Outcomes on their way from the jobs to the thread that records them.
class Inbox {
 public:
  using Items = std::vector<std::pair<std::size_t, Outcome>>;

  void put(std::size_t run, Outcome outcome) {
    const std::scoped_lock lock(mutex_);
    items_.emplace_back(run, std::move(outcome));
    filled_.notify_one();
  }

  Items take(Duration patience) {
    std::unique_lock lock(mutex_);
    filled_.wait_for(lock, patience, [this] { return !items_.empty(); });
    return std::exchange(items_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  Items items_;
};

}  // namespace

Outcome attempt(Runner& runner, const ScenarioSource& source, std::optional<Duration> timeout, const Pulse& pulse) {
  const auto began = std::chrono::steady_clock::now();
  const auto watch = [&](double simulated) {
    try {
      if (pulse) pulse();
    } catch (const std::exception&) {
      throw Interrupted{std::current_exception()};
    }
    if (!timeout || std::chrono::steady_clock::now() - began < *timeout) return;
    throw RunError("timed out after " + format_duration(*timeout) + ", with " + format_seconds(simulated) +
                   " simulated");
  };
  try {
    return outcome_of(runner.run(source, watch));
  } catch (const Interrupted& interrupted) {
    std::rethrow_exception(interrupted.reason);
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

void run_pending(Sweep& sweep, std::span<Runner> runners, std::optional<Duration> timeout, const Pulse& pulse) {
  ensure(!runners.empty(), "a sweep has at least one job");
  const auto pending = sweep.pending();
  std::atomic<std::size_t> next = 0;
  Inbox inbox;
  const auto work = [&](const std::stop_token& stop, Runner* runner) {
    const auto heed = [&] {
      if (stop.stop_requested()) throw RunError("abandoned");
    };
    for (auto index = next++; index < pending.size() && !stop.stop_requested(); index = next++) {
      try {
        inbox.put(pending[index], attempt(*runner, sweep.design().source_of(pending[index]), timeout, heed));
      } catch (const std::exception& error) {
        inbox.put(pending[index], {.error = error.what()});  // If abandoned, nobody takes it.
      }
    }
  };

  std::vector<std::jthread> jobs;
  try {
    for (Runner& runner : runners.first(std::min(runners.size(), pending.size()))) jobs.emplace_back(work, &runner);
    while (sweep.done() < sweep.design().runs()) {
      for (const auto& [run, outcome] : inbox.take(100ms)) sweep.record(run, outcome);
      if (pulse) pulse();
    }
  } catch (const std::exception&) {
    for (auto& job : jobs) job.request_stop();  // All at once, not each after the last has ended.
    throw;
  }
}

}  // namespace mirrorlab::sweep
