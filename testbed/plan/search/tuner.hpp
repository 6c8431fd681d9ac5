#pragma once

#include "testbed/plan/search/space.hpp"

namespace mirrorlab::plan {

// Proposes choices by the estimate alone. The first `fixed` knobs, and those that it cannot see, stay as in `from`.
class Tuner {
 public:
  explicit Tuner(Space& space);

  // The one that carries the most. The space may not admit it.
  Choice strongest(const Choice& from, int fixed);

  // The cheapest that carries this multiple of the load, or else about as much as any can.
  Choice leanest(const Choice& from, int fixed, double load);

 private:
  double score(const Choice& choice);
  bool carries(const Choice& choice, const std::vector<double>& loads);
  std::vector<double> within_reach(const Choice& choice, std::vector<double> loads);
  Choice climb(Choice choice, int fixed);
  Choice simplest(const Choice& choice, const std::vector<double>& loads);

  Space& space_;
  Choice generous_;
};

// `choice` with the generous notch of each knob that `wanted` picks, as far as the space admits that.
Choice made_generous(Space& space, Choice choice, bool (*wanted)(const Knob&));

}  // namespace mirrorlab::plan
