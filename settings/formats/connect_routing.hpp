#pragma once

#include "settings/formats/connect.hpp"
#include "settings/mirror/routing.hpp"

// The prefix rules of a Connect cluster: what one line does for one connector.
namespace mirrorlab::settings {

struct RoutedLine {
  Assignment line;
  bool of_worker = false;
  Route route;
};

// The workers' lines and then the connector's. Of `input`, only the client and the dialect count.
std::vector<RoutedLine> route_lines(const ConnectCluster& cluster, const Connector& connector,
                                    const MirrorInput& input);

}  // namespace mirrorlab::settings
