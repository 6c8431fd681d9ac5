#pragma once

#include <functional>

#include "testbed/budget/trial.hpp"

// The longest outage of each kind that a producer survives, found by simulation.
namespace mirrorlab::budget {

struct Question {
  int seeds = 5;
  Duration limit = 10min;           // Of the search; raised to `survive` if that is longer.
  std::optional<Duration> survive;  // The outage that must be survived.
};

// What the two rules of thumb promise.
struct Rules {
  double retries_x_backoff = 0;
  std::optional<double> delivery_timeout;
};

// Whether some harm can come to records although the producer reports no error.
enum class Risk {
  ruled_out,  // By the settings.
  possible,   // The settings allow it, though no trial showed it.
  seen,
};

struct Risks {
  Risk duplicates{};
  Risk reordering{};
  Risk loss{};
};

Risks risks_allowed_by(const settings::ProducerConfig& producer);

struct Survival {
  Outage outage{};
  Duration length{};
  std::optional<GivingUp> beyond;  // What ends a longer outage. Empty: `length` is only the search limit.
  std::optional<Ending> ending;    // The worse one, of a dead or silent leader.
  Risks risks;
  bool stalls = false;          // In some outage up to `length`, nothing failed but the records stayed put.
  bool stalls_at_goal = false;  // Also in one as long as the outage that must be survived.
};

// One key to set.
struct Change {
  std::string key;  // As it must be written.
  std::string value;
  bool in_file = false;              // A line of the config file; otherwise a path for --set.
  std::optional<Location> replaces;  // Where the key is set now.
  std::string line;                  // With `in_file`: in that file's syntax.
  std::string place;                 // With `in_file`: the file, and for Strimzi the map in it.
};

struct Answer {
  Question question;
  Rules rules;
  std::vector<Survival> survivals;  // In the order of all_outages, less those that cannot befall the subject.
  std::vector<Change> remedy;       // Empty if the goal is met, or if no change was found that meets it.
  std::vector<std::string> warnings;
  bool keeps_up = true;  // With no outage at all.

  [[nodiscard]] bool falls_short(const Survival& survival) const {
    return survival.length < question.survive || survival.stalls_at_goal;
  }
  [[nodiscard]] bool met() const;
};

// Called before each trial, from one thread at a time, with the share of the work that is done.
using Progress = std::function<void(double share)>;

// Throws InputError or RunError.
Answer find_budget(const Subject& subject, Question question, const Progress& progress = {});

std::string to_json(const Subject& subject, const Answer& answer);

}  // namespace mirrorlab::budget
