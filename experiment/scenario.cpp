#include "experiment/scenario.hpp"

#include <algorithm>

namespace mirrorlab {

const Link* link_between(const Scenario& scenario, int one, int other) {
  const auto found = std::ranges::find_if(scenario.links, [&](const Link& link) {
    return std::minmax(link.first_site, link.second_site) == std::minmax(one, other);
  });
  return found == scenario.links.end() ? nullptr : &*found;
}

}  // namespace mirrorlab
