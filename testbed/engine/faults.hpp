#pragma once

#include <list>
#include <optional>
#include <vector>

#include "testbed/engine/loads.hpp"
#include "testbed/engine/testbed.hpp"

namespace mirrorlab::engine {

// Makes the scenario's faults happen, and end.
class Faults {
 public:
  Faults(Testbed& bed, Loads& loads);

  // None is yet to begin, or to end.
  [[nodiscard]] bool finished() const { return unfinished_ == 0; }
  // Empty if none began.
  [[nodiscard]] std::optional<audit::FaultWindow> window() const;

 private:
  // What a fault that lasts does at its end.
  using Remedy = sim::Callback;

  void begin(const Fault& fault, int repeat);
  Remedy inflict(const Fault& fault);
  void end_after(const Fault& fault, Duration lasts, const Remedy& remedy);
  void ended();
  Remedy hand_leaders_over(const Fault& fault);
  Remedy degrade(const Fault& fault);
  void apply_degradations(int link);
  void roll(const Fault& fault, int member);
  void roll_on_when_settled(const Fault& fault, int member);

  Testbed& bed_;
  Loads& loads_;
  sim::Agenda agenda_;
  std::list<const Fault*> degradations_;  // In force, the latest last.
  std::int64_t unfinished_ = 0;
  int under_way_ = 0;
  std::optional<audit::FaultWindow> window_;
};

}  // namespace mirrorlab::engine
