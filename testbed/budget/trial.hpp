#pragma once

#include <functional>

#include "testbed/budget/outage.hpp"
#include "testbed/run/runner.hpp"

namespace mirrorlab::budget {

// The producer gave up on a record.
struct GivingUp {
  Duration after{};   // From the start of the outage.
  std::string cause;  // As the metric first_failure_cause gives it.
  std::string error;
};

// What one simulated outage came to.
struct Trial {
  std::optional<GivingUp> failure;
  Count duplicated = 0;
  Count reordered = 0;
  Count lost = 0;
  bool stalled = false;  // Nothing failed, yet records still waited ten minutes after the loads had stopped.
};

Trial try_outage(Runner& runner, const Subject& subject, const Take& take, Duration length);

// Throws InputError if the subject fails, or carries nothing, with no outage at all. Warns if it falls behind.
std::optional<std::string> try_calm(Runner& runner, const Subject& subject);

// Runs jobs side by side, with an engine for each core.
class Crew {
 public:
  Crew();

  // Calls job(runner, index) for each index below `count`, and passes on the first exception.
  void share(std::size_t count, const std::function<void(Runner&, std::size_t)>& job);
  Runner& first() { return runners_.front(); }

 private:
  std::vector<Runner> runners_;
};

}  // namespace mirrorlab::budget
