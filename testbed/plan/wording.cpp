#include "testbed/plan/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/metrics.hpp"
#include "testbed/report/sections.hpp"

namespace mirrorlab::plan {
namespace {

std::string remedy_for(const Bottleneck& obstacle) {
  const std::string& cause = obstacle.cause;
  if (!obstacle.capped_by.empty()) {
    return fmt::format(
        "No socket buffer lifts {}.max_window. It takes a higher one, or more connections: more tasks, "
        "with the partitions for them.",
        obstacle.capped_by);
  }
  if (cause == "socket_window") {
    return "It takes larger socket buffers at both ends of that connection, and tcp_rmem and tcp_wmem to match. "
           "Without --vary, the plan tries them.";
  }
  if (cause == "link") {
    return "No number of tasks helps. It takes a better link, or fewer bytes on it: a load with a compression_ratio "
           "lets the plan try compression.";
  }
  if (!obstacle.hot_partition.empty() && cause != "memory") {
    return "A partition cannot be shared between tasks, so it takes more partitions or a more even spread of keys, "
           "unless a setting that was not varied lifts that limit.";
  }
  if (cause == "task_thread") return "It takes more tasks, and more partitions once each task has only one.";
  if (cause == "disk" || cause == "nic") return "It takes more or faster machines.";
  return "Name more settings or wider ranges with --vary.";
}

std::string times(double multiple) { return fmt::format("{:.3g}x", multiple); }

}  // namespace

std::pair<Value, Value> spread_of(const Plan& plan, const Expectation& expectation) {
  std::vector<Value> values{judge({expectation}, plan.results.front()).front().actual};
  for (const Verdict& proof : plan.proofs) {
    if (proof.expectation.metric == expectation.metric) values.push_back(proof.actual);
  }
  const auto [low, high] = std::ranges::minmax(values, {}, number_in);
  return {low, high};
}

std::string unmet_text(const std::vector<Verdict>& verdicts) {
  std::vector<std::string> parts;
  parts.reserve(verdicts.size());
  for (const auto& [expectation, actual, met] : verdicts) {
    parts.push_back(fmt::format("{} is {}, wanted {}", expectation.metric, format_metric(expectation.metric, actual),
                                report::wanted_by(expectation, actual)));
  }
  return join(parts, "; ");
}

std::string_view rule_verdict(const Scaling& scaling) {
  const RuleOfThumb& rule = scaling.rule;
  if (!rule.unmet.empty()) return rule.tasks < scaling.tasks ? "too_few" : "fails";
  return rule.tasks > scaling.tasks ? "too_many" : "right";
}

std::string rule_text(const Scaling& scaling, bool feasible) {
  const RuleOfThumb& rule = scaling.rule;
  const auto gives =
      fmt::format("The rule of thumb, tasks = workers x cores and at most the partitions, gives {} ({} x {}; {}).",
                  rule.tasks, rule.workers, rule.cores, counted(scaling.partitions, "partition"));
  const auto verdict = rule_verdict(scaling);
  if (verdict == "too_many")
    return fmt::format("{} That meets the goal too, but with {} more than it takes.", gives,
                       counted(rule.tasks - scaling.tasks, "task"));
  if (verdict == "right") return gives + " That meets the goal, with no more tasks than the plan.";
  const char* lead = !feasible              ? "That misses the goal too"
                     : verdict == "too_few" ? "That is too few"
                                            : "That misses the goal";
  return fmt::format("{} {}: {}.", gives, lead, unmet_text(rule.unmet));
}

std::string obstacle_text(const Plan& plan, const Bottleneck& obstacle) {
  const auto& unmet = plan.shortfalls;
  if (obstacle.cause == "no_fault")
    return "recovery_time counts from a fault, and the scenario has none. Add the outage to `faults`.";
  if (obstacle.cause == "short_run") {
    return fmt::format(
        "The run is too short to tell: {}. That is judged over the last quarter of the run, and a fault reaches into "
        "that. "
        "Lengthen `duration` to cover the faults and the recovery from them.",
        unmet_text(unmet));
  }
  if (!obstacle.sacrificed.empty()) {
    return fmt::format(
        "The expectations conflict in every run that was tried. In the closest, {}. Other settings mend "
        "that, but then {}. Drop or loosen one of them.",
        unmet_text(unmet), unmet_text(obstacle.sacrificed));
  }
  if (obstacle.round_trip) {
    return fmt::format(
        "The limit of {} is {}, whose round trip of {} is more than the goal allows: {}. It takes a "
        "shorter link or a looser goal.",
        obstacle.pipeline, obstacle.resource, format_duration(*obstacle.round_trip), unmet_text(unmet));
  }
  if (obstacle.resource.empty()) {
    const auto limit =
        obstacle.cause == "unknown" ? "" : fmt::format("The limit of {} is {}. ", obstacle.pipeline, obstacle.cause);
    return fmt::format(
        "{}No setting that was varied mends this: {}. The explanation of the closest run says what would.", limit,
        unmet_text(unmet));
  }
  const auto taker = obstacle.hot_partition.empty() || obstacle.cause == "link"
                         ? "the load"
                         : fmt::format("one hot partition, {},", obstacle.hot_partition);
  return fmt::format("The limit of {} is {} ({}). With the best settings, {} takes {:.0f}% of what that can do{}. {}",
                     obstacle.pipeline, obstacle.resource, obstacle.cause, taker, 100 * obstacle.share,
                     obstacle.share < 1 ? ", and the rest is all there is for catching up" : "", remedy_for(obstacle));
}

std::string limit_text(const Plan& plan, const LoadLimit& limit) {
  const PipelineEstimate* own = plan.estimate.of(limit.next.pipeline);
  const auto rate = [&](double multiple) {
    return own != nullptr ? " (" + format_rate(own->written * multiple / (1 + plan.question.headroom)) + ")" : "";
  };
  std::string text =
      fmt::format("It meets the goal at {} the scenario's load{}", times(limit.works_at), rate(limit.works_at));
  text += limit.fails_at ? fmt::format(", and not at {}{}: {}.", times(*limit.fails_at), rate(*limit.fails_at),
                                       unmet_text(limit.unmet))
                         : ", the most that was tried.";
  if (limit.next.cause.empty()) return text;
  text += fmt::format(" The next bottleneck is {}", limit.next.cause);
  if (limit.next.resource.empty()) return text + ".";
  return fmt::format("{}: {}, {:.0f}% used {}.", text, limit.next.resource, 100 * limit.next.share,
                     plan.question.headroom > 0 ? "with the headroom" : "now");
}

}  // namespace mirrorlab::plan
