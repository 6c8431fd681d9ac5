#include "testbed/check/battery/harms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "testbed/check/battery/advice.hpp"
#include "testbed/check/battery/codes.hpp"

namespace mirrorlab::check {
namespace {

// How much longer than an outage records may wait before that is a finding: a failure's detection, and one timeout.
constexpr double tolerated_wait = 60;

// The metrics of one pipeline or cluster in one trial.
struct Figures {
  const Result& result;
  const std::string& owner;

  [[nodiscard]] const Value* find(std::string_view metric) const {
    return find_field(result.metrics, fmt::format("{}.{}", owner, metric));
  }
  [[nodiscard]] double number(std::string_view metric) const {
    return find(metric) != nullptr ? number_in(*find(metric)).value_or(0) : 0;
  }
  [[nodiscard]] std::string count(std::string_view metric, std::string_view noun) const {
    return counted(std::llround(number(metric)), noun);
  }
  [[nodiscard]] bool falls_behind() const { return find("keeps_up") != nullptr && *find("keeps_up") == Value{false}; }
};

struct Harm {
  std::string_view code;
  Severity severity{};
  std::string what;  // Follows the trial's title, as in "loses 3 records".
  double size = 0;   // To find the worst trial by.
};

// Each of these brings on those after it, so only the first is told.
std::optional<Harm> first_harm(const Figures& figures, const Trial& trial, const Figures& calm) {
  if (figures.number("lost") > 0)
    return Harm{codes::lost, Severity::error, "loses " + figures.count("lost", "record"), figures.number("lost")};
  if (figures.number("failures") > 0) {
    const double pending = figures.number("pending");
    return Harm{codes::failed, pending > 0 ? Severity::error : Severity::warning,
                fmt::format("has {} and {}", figures.count("failures", "failure"),
                            pending > 0 ? "leaves " + figures.count("pending", "record") + " uncopied" : "recovers"),
                pending};
  }
  if (trial.is_calm()) {
    if (!figures.falls_behind()) return std::nullopt;
    return Harm{codes::behind, Severity::error,
                fmt::format("carries {} of {}", format_rate(figures.number("throughput")),
                            format_rate(figures.number("offered")))};
  }
  const double wait = figures.number("rpo_max");
  if (figures.number("pending") > 0)
    return Harm{codes::stalled, Severity::error, "never catches up on " + figures.count("pending", "record"), wait};
  if (wait <= calm.number("rpo_max") + to_seconds(trial.outage) + tolerated_wait) return std::nullopt;
  return Harm{codes::stalled, Severity::warning, "keeps records waiting for " + format_seconds(wait), wait};
}

std::vector<Harm> harms_to_pipeline(const Figures& figures, const Trial& trial, const Figures& calm) {
  std::vector<Harm> harms;
  if (auto harm = first_harm(figures, trial, calm)) harms.push_back(std::move(*harm));
  if (const double records = figures.number("reordered"); records > 0) {
    harms.push_back({codes::reordered, Severity::warning, "reorders " + figures.count("reordered", "record"), records});
  }
  if (const double records = figures.number("duplicated"); records > 0) {
    harms.push_back({codes::duplicated, Severity::note, "repeats " + figures.count("duplicated", "record"), records});
  }
  return harms;
}

// An election takes some seconds on any cluster. A partition that waits for its broker to return has no spare replica.
std::optional<Harm> harm_to_cluster(const Figures& figures, const Trial& trial) {
  const double time = std::max(figures.number("under_min_isr_time"), figures.number("offline_time"));
  if (time < to_seconds(trial.outage) / 2) return std::nullopt;
  return Harm{codes::unwritable, Severity::warning,
              "has partitions that refuse acks=all writes for " + format_seconds(time), time};
}

// One harm, over all the trials that did it.
struct Tally {
  std::vector<std::string> cases;
  Harm worst;
  const Trial* worst_trial = nullptr;

  void add(const Trial& trial, Harm harm) {
    cases.push_back(fmt::format("{} with {}", harm.what, trial.title));
    if (worst_trial != nullptr && std::pair(harm.severity, harm.size) <= std::pair(worst.severity, worst.size)) return;
    worst = std::move(harm);
    worst_trial = &trial;
  }

  [[nodiscard]] Finding finding(const std::string& subject, Advice advice) const {
    auto message = fmt::format("{} {}", subject, join(cases, "; "));
    if (!advice.reason.empty()) message += ". " + advice.reason;
    return {std::string(worst.code), worst.severity,     std::move(advice.where),
            std::move(advice.key),   std::move(message), std::move(advice.fix)};
  }
};

void judge_pipeline(const Staging& staging, const Pipeline& pipeline, const std::vector<Trial>& trials,
                    std::vector<Finding>& findings) {
  const Figures calm{trials.front().result, pipeline.name};
  // What is wrong with no fault is wrong in every trial, and a pipeline that is behind already cannot catch up.
  std::set<std::string_view> known;
  std::map<std::string_view, Tally> tallies;
  for (const Trial& trial : trials) {
    for (auto& harm : harms_to_pipeline({trial.result, pipeline.name}, trial, calm)) {
      if (known.contains(harm.code)) continue;
      if (trial.is_calm()) known.insert(harm.code);
      if (harm.code == codes::behind) known.insert(codes::stalled);
      const auto code = harm.code;
      tallies[code].add(trial, std::move(harm));
    }
  }
  for (const auto& [code, tally] : tallies) {
    findings.push_back(
        tally.finding("pipeline " + pipeline.name, advice_for(staging, pipeline, code, *tally.worst_trial)));
  }
}

void judge_cluster(const Staging& staging, const Cluster& cluster, int index, const std::vector<Trial>& trials,
                   std::vector<Finding>& findings) {
  Tally tally;
  for (const Trial& trial : trials) {
    if (trial.cluster != index) continue;
    if (auto harm = harm_to_cluster({trial.result, cluster.name}, trial)) tally.add(trial, std::move(*harm));
  }
  if (tally.worst_trial != nullptr)
    findings.push_back(tally.finding("cluster " + cluster.name, advice_for(staging, cluster, *tally.worst_trial)));
}

}  // namespace

std::vector<Finding> harms_in(const Staging& staging, const std::vector<Trial>& trials) {
  std::vector<Finding> findings;
  if (!staging.scenario) return findings;
  const Scenario& scenario = *staging.scenario;
  for (const int index : staging.pipelines) judge_pipeline(staging, scenario.pipelines[index], trials, findings);
  for (int index = 0; index < std::ssize(scenario.clusters); ++index)
    judge_cluster(staging, scenario.clusters[index], index, trials, findings);
  return findings;
}

}  // namespace mirrorlab::check
