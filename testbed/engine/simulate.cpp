#include "testbed/engine/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "testbed/engine/faults.hpp"
#include "testbed/engine/huge_pages.hpp"
#include "testbed/engine/metrics.hpp"
#include "testbed/engine/timeline.hpp"
#include "testbed/explain/limits.hpp"
#include "testbed/figures/chance_duplicates.hpp"
#include "testbed/figures/hidden_failures.hpp"
#include "testbed/figures/late_recovery.hpp"
#include "testbed/figures/planned_moves.hpp"

namespace mirrorlab::engine {
namespace {

constexpr Duration sample_period = 100ms;

class Run {
 public:
  Run(const Scenario& scenario, const Progress& progress)
      : huge_pages_(scenario),
        bed_(scenario),
        loads_(bed_),
        faults_(bed_, loads_),
        timeline_(bed_),
        progress_(progress),
        timer_(bed_.loop, [this] { on_sample(); }) {
    for (const auto& pipeline : bed_.pipelines) {
      pipeline->start([this] {
        if (bed_.scenario.stop_on_failure) bed_.loop.stop();
      });
    }
  }

  Result run() {
    timer_.set_now();
    bed_.loop.run();
    sample(true);
    return result();
  }

 private:
  void sample(bool last) {
    std::vector<audit::Reading> readings;
    for (const auto& pipeline : bed_.pipelines) readings.push_back(pipeline->sample(loads_.finished()));
    timeline_.add(readings, last);
  }

  [[nodiscard]] bool all_is_done() const {
    return loads_.finished() && faults_.finished() && std::ranges::none_of(bed_.pipelines, &Player::has_work);
  }

  void on_sample() {
    const Instant limit = bed_.loads_end() + bed_.scenario.drain;
    // The loads' last tick falls on the same instant, and counts.
    if (bed_.loop.next_due() == bed_.now()) return timer_.set_now();
    if (bed_.now() >= limit || all_is_done()) return bed_.loop.stop();
    sample(false);
    huge_pages_.extend();
    if (progress_ && bed_.now().time_since_epoch() % 1s == 0s) progress_(bed_.now());
    timer_.set(std::min(bed_.now() + sample_period, limit));
  }

  Result result() {
    const Scenario& scenario = bed_.scenario;
    Result result{.scenario = scenario.name, .seed = scenario.seed};
    result.events = bed_.world.journal.events();
    result.timeline = timeline_.series();
    result.warnings = scenario.warnings;
    result.not_modelled = explain::not_modelled(scenario);
    result.run = {.simulated_time = to_seconds(bed_.now()), .requests = bed_.world.requests};
    for (const auto& pipeline : bed_.pipelines) pipeline->conclude(result, faults_.window());
    for (std::size_t index = 0; index < bed_.clusters.size(); ++index)
      add_cluster(result, *bed_.clusters[index], loads_.unwritten(index));
    add_caveats(result.warnings);
    figures::warn_of_planned_moves(result, scenario);
    figures::warn_of_chance_duplicates(result, scenario);
    figures::warn_of_hidden_failures(result, scenario);
    figures::warn_of_oversleeping(result, scenario);
    figures::warn_of_late_recovery(result, scenario, faults_.window());
    result.expectations = judge(scenario.expectations, result);
    return result;
  }

  void add_caveats(std::vector<std::string>& warnings) const {
    if (bed_.now() < bed_.loads_end()) {
      warnings.push_back(fmt::format("stop_on_failure ended the run at {}, so rates and slopes cover only part of it",
                                     format_seconds(to_seconds(bed_.now()))));
    }
    for (std::string& warning : loads_.warnings()) warnings.push_back(std::move(warning));
    for (std::string& warning : explain::beyond_the_model(bed_.scenario)) warnings.push_back(std::move(warning));
    if (const auto left_out = bed_.world.journal.left_out(); left_out > 0) {
      warnings.push_back(counted(left_out, "event") + " of kinds that had already occurred often are left out");
    }
  }

  HugePages huge_pages_;
  Testbed bed_;
  Loads loads_;
  Faults faults_;
  Timeline timeline_;
  const Progress& progress_;
  sim::Timer timer_;
};

}  // namespace

Result simulate(const Scenario& scenario, const Progress& progress) { return Run(scenario, progress).run(); }

}  // namespace mirrorlab::engine
