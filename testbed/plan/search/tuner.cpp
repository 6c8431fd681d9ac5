#include "testbed/plan/search/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace mirrorlab::plan {
namespace {

constexpr double ample = 100;     // No goal needs a higher multiple of the load.
constexpr double as_good = 0.98;  // Of the best load limit.
constexpr double free_room = 2;   // A setting that costs nothing gets this much more than it needs.
constexpr int most_notches_tried = 8;

}  // namespace

Choice made_generous(Space& space, Choice choice, bool (*wanted)(const Knob&)) {
  Choice all = choice;
  for (int index = 0; index < space.size(); ++index) {
    if (wanted(space.knob(index))) all[index] = space.knob(index).generous;
  }
  if (space.admits(all)) return all;
  for (int index = 0; index < space.size(); ++index) {
    if (space.admits(with(choice, index, all[index]))) choice[index] = all[index];
  }
  return choice;
}

Tuner::Tuner(Space& space)
    : space_(space),
      generous_(made_generous(space, space.start(), [](const Knob& knob) { return knob.is_estimated(); })) {}

double Tuner::score(const Choice& choice) {
  if (!space_.admits(choice)) return std::numeric_limits<double>::lowest();
  double sum = 0;
  for (const double limit : space_.limits(choice)) sum += std::log(std::min(limit, ample));
  return sum;
}

bool Tuner::carries(const Choice& choice, const std::vector<double>& loads) {
  return std::ranges::equal(space_.limits(choice), loads, std::greater_equal{});
}

std::vector<double> Tuner::within_reach(const Choice& choice, std::vector<double> loads) {
  const auto& limits = space_.limits(choice);
  for (std::size_t index = 0; index < loads.size(); ++index) {
    // Just short of the load is not as good as just enough for it.
    const double nearly = std::max(as_good * std::min(limits[index], ample), std::min(limits[index], 1.0));
    loads[index] = std::min(loads[index], limits[index] < 1 ? as_good * limits[index] : nearly);
  }
  return loads;
}

Choice Tuner::climb(Choice choice, int fixed) {
  for (bool improved = true; std::exchange(improved, false);) {
    for (int index = fixed; index < space_.size(); ++index) {
      const Knob& knob = space_.knob(index);
      if (knob.effect != Effect::mixed) continue;
      for (int notch = knob.last(); notch >= 0; notch -= 1 + knob.last() / most_notches_tried) {
        if (score(with(choice, index, notch)) <= score(choice) + 1e-3) continue;
        choice[index] = notch;
        improved = true;
      }
    }
  }
  return choice;
}

// Both ends of a connection have to be wide before either helps, so it starts with everything generous. That may not
// fit a fixed heap, so it also starts from where it is.
Choice Tuner::strongest(const Choice& from, int fixed) {
  Choice generous = from;
  for (int index = fixed; index < space_.size(); ++index) {
    if (space_.knob(index).is_estimated()) generous[index] = generous_[index];
  }
  generous = climb(std::move(generous), fixed);
  if (space_.admits(generous) && score(generous) >= score(from)) return generous;
  return climb(from, fixed);
}

Choice Tuner::leanest(const Choice& from, int fixed, double load) {
  Choice choice = strongest(from, fixed);
  if (!space_.admits(choice)) return choice;
  const auto loads = within_reach(choice, std::vector(space_.limits(choice).size(), load));
  for (int index = fixed; index < space_.size() && space_.knob(index).is_priced(); ++index) {
    if (!space_.knob(index).is_estimated()) continue;
    choice = simplest(choice, loads);
    for (int notch = 0; notch <= choice[index]; ++notch) {
      Choice smaller = strongest(with(choice, index, notch), index + 1);
      if (!carries(smaller, loads)) continue;
      choice = std::move(smaller);
      break;
    }
  }
  return simplest(choice, loads);
}

// Undoes each change that is not needed, and then takes the others back as far as leaves some room.
Choice Tuner::simplest(const Choice& choice, const std::vector<double>& loads) {
  std::vector<int> changed;
  for (int index = 0; index < space_.size(); ++index) {
    const Knob& knob = space_.knob(index);
    if (!knob.is_priced() && knob.is_estimated() && choice[index] != knob.as_is) changed.push_back(index);
  }
  const auto undo = [&](auto first, const auto& last) {
    Choice fewer = choice;
    for (; first != last; ++first) {
      if (Choice undone = with(fewer, *first, space_.as_is()[*first]); carries(undone, loads))
        fewer = std::move(undone);
    }
    return fewer;
  };
  const auto changes = [this](const Choice& one) { return space_.cost(one)[static_cast<std::size_t>(Price::none)]; };
  Choice best =
      std::ranges::min(undo(changed.begin(), changed.end()), undo(changed.rbegin(), changed.rend()), {}, changes);

  std::vector<double> roomy = loads;
  for (double& load : roomy) load *= free_room;
  roomy = within_reach(best, std::move(roomy));
  std::ranges::transform(roomy, loads, roomy.begin(), [](double one, double other) { return std::max(one, other); });
  for (const int index : changed) {
    const int as_is = space_.as_is()[index];
    const int step = best[index] > as_is ? 1 : -1;
    for (int notch = as_is; notch != best[index]; notch += step) {
      if (!carries(with(best, index, notch), roomy)) continue;
      best[index] = notch;
      break;
    }
  }
  return best;
}

}  // namespace mirrorlab::plan
