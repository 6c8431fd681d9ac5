#pragma once

#include <list>
#include <map>

#include "testbed/lab/loads.hpp"
#include "testbed/lab/tail.hpp"
#include "testbed/lab/workers.hpp"

namespace mirrorlab::lab {

// Inflicts the scenario's faults on real processes and links, and ends them.
class Faults {
 public:
  Faults(const Bench& bench, std::deque<LiveCluster>& clusters, std::deque<Workers>& pipelines, Loads& loads,
         Tail& tail);

  void poll();
  [[nodiscard]] bool finished() const { return agenda_.empty(); }
  [[nodiscard]] std::optional<audit::FaultWindow> window() const;

 private:
  using Action = std::function<void()>;

  void after(Duration delay, Action action) { agenda_.emplace(bench_.journal.now() + delay, std::move(action)); }
  void once(const std::function<bool()>& holds, const Action& action);
  void begin(const Fault& fault);
  void ended();
  // Returns its remedy, if it has one.
  Action inflict(const Fault& fault);
  Action disturb_link(const Fault& fault);
  void shape(int link);
  void roll(const Fault& fault, int index);
  Member& member_of(const Fault& fault, int index);

  const Bench& bench_;
  std::deque<LiveCluster>& clusters_;
  std::deque<Workers>& pipelines_;
  Loads& loads_;
  Tail& tail_;
  std::multimap<Instant, Action> agenda_;
  std::list<const Fault*> link_faults_;
  std::optional<audit::FaultWindow> window_;
  int under_way_ = 0;
};

}  // namespace mirrorlab::lab
