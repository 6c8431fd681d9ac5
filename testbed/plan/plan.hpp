#pragma once

#include <functional>

#include "experiment/source.hpp"
#include "testbed/plan/estimate.hpp"

// The cheapest settings that meet a scenario's expectations. The estimate proposes, and simulations decide.
namespace mirrorlab::plan {

struct Question {
  std::vector<std::string> vary;  // Each PATH, PATH=LOW..HIGH or PATH=A,B,C. Empty: the usual settings of each kind.
  double headroom = 0;            // The share that is added to every load.
  int seeds = 3;
  std::size_t most_listed = 1024;  // Of choices, for going through them all.
};

struct Change {
  std::string path;
  std::string from;  // Empty for a default that is not known.
  std::string to;
};

// The changes, as they go into the user's files and machines.
struct Patch {
  std::string diff;                    // Unified, with names from `folder`.
  std::string folder;                  // Empty if the scenario is not from a file.
  std::vector<std::string> sets;       // Each PATH=VALUE that no file could take.
  std::vector<std::string> elsewhere;  // What is left to do on the real system, each as "where: what".
};

// What holds a pipeline back.
struct Bottleneck {
  std::string pipeline;
  std::string cause;     // As the metric `bottleneck` names it; or the first_failure_cause, or another of docs/plan.md.
  std::string resource;  // By the estimate. Empty if that does not see it.
  std::string hot_partition;
  double share = 0;                    // Of the resource, that the load takes.
  std::string capped_by;               // The link whose max_window is the limit.
  std::optional<Duration> round_trip;  // Of the link, if the goal asks for less.
  std::vector<Verdict> sacrificed;     // In a conflict: what was missed by a run that met the rest.
};

// Multiples of the scenario's load.
struct LoadLimit {
  double works_at = 1;
  std::optional<double> fails_at;  // Empty if no load that was tried is too much.
  std::optional<double> estimated;
  std::vector<Verdict> unmet;  // At `fails_at`.
  Bottleneck next;
};

// Tasks = workers x cores, and at most the partitions.
struct RuleOfThumb {
  int workers = 0;
  int cores = 0;
  int tasks = 0;
  std::vector<Verdict> unmet;  // In a simulation of the plan with that many.
};

// What a mirror carries with other numbers of tasks, by the estimate.
struct Scaling {
  struct Point {
    int tasks = 0;
    BytesPerSecond throughput = 0;  // Of the load that it has.
    BytesPerSecond capacity = 0;    // The highest load that it would keep up with.
  };

  std::string pipeline;
  int tasks = 0;  // The plan's.
  int partitions = 0;
  BytesPerSecond offered = 0;
  std::vector<Point> curve;
  RuleOfThumb rule;
};

struct Plan {
  Question question;
  std::string scenario;
  std::vector<std::uint64_t> seeds;
  std::vector<Expectation> goal;
  std::vector<std::string> varied;
  bool feasible = false;
  bool exhaustive = false;

  // If it is not feasible, these are of what came closest.
  std::vector<Change> changes;
  std::vector<Change> kept;     // The workers and tasks that could have changed, and stay.
  std::vector<Result> results;  // By seed; or the one that fails.
  Result before;                // As the scenario stands.
  Estimate estimate;
  std::vector<Verdict> proofs;      // Of every run that confirmed it: also with faults moved, or for longer.
  std::vector<Verdict> shortfalls;  // Why the closest is no plan.

  Patch patch;
  std::optional<LoadLimit> limit;  // Empty too if the plan is already falling behind.
  std::vector<Scaling> scalings;
  std::optional<Bottleneck> obstacle;  // If it is not feasible.

  std::vector<std::string> cautions;  // What the plan leaves at risk.
  std::vector<std::string> warnings;
  int simulations = 0;
};

// Called often, from one thread at a time. It may throw to abandon the search.
using Progress = std::function<void(double share, const std::string& note)>;

// Throws InputError or RunError.
Plan find_plan(ScenarioSource source, const Question& question, const Progress& progress = {});

// `source` with that share added to every load.
ScenarioSource with_headroom(ScenarioSource source, double headroom);

std::string to_json(const Plan& plan);

}  // namespace mirrorlab::plan
