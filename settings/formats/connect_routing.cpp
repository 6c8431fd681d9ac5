#include "settings/formats/connect_routing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "settings/catalogue/java.hpp"

namespace mirrorlab::settings {
namespace {

// Dedicated mode turns what follows A->B. into a connector's config, and what follows B. into a worker's. So Router
// knows where each key goes, and only the reasons differ.
Router plain_router(const MirrorInput& input) {
  const Flow flow{"the source", "the target"};
  return {input, {{flow.source, flow.target}, {flow}, {flow}}, flow};
}

// Whether the key is a real one in the wrong place, and not a slip of the pen.
bool is_misplaced(const Route& route, std::string_view key) {
  return !route.reaches && route.meant && key.ends_with(route.meant->key);
}

Route with_reason(Route route, std::string_view reason) {
  route.miss = fmt::format("is ignored: {}", reason);
  return route;
}

std::optional<Route> route_dedicated_key(const Router& router, std::string_view key) {
  const auto arrow = key.find("->");
  if (key != "clusters" && arrow == std::string_view::npos) return std::nullopt;
  Route route;
  if (key != "clusters") {
    const auto inner = router.route_in_flow(key.substr(key.find('.', arrow) + 1));
    route.meant = inner.reaches ? inner.reaches : inner.meant;
    if (route.meant && route.meant->key == "enabled") route.meant.reset();
  }
  return with_reason(route, "only a dedicated MirrorMaker 2 reads such a key");
}

Route route_in_worker(const Router& router, std::string_view key) {
  if (key == "offset.storage.file.filename" || key.starts_with("connector.client.config.override.")) return {};
  if (auto route = route_dedicated_key(router, key)) return *route;
  auto route = router.route_in_target(key);
  if (route.miss.empty() || route.reaches || key.starts_with("admin.") || key.starts_with("producer.")) return route;
  if (route.serves_another) {
    route.miss = "is ignored by the task's consumer, which the connector builds for itself";
    return route;
  }
  if (key.starts_with("consumer.")) return route;
  return with_reason(route, is_misplaced(route, key) ? "a worker does not pass this key on to its connectors"
                                                     : "a Connect worker has no such setting");
}

Route route_in_connector(const Router& router, const Assignment& line) {
  const std::string_view key = line.key;
  if (auto route = route_dedicated_key(router, key)) return *route;
  if (security_keys().find(key) != nullptr) {
    return with_reason({.advice = fmt::format("source.cluster.{0} or target.cluster.{0}", key)},
                       "a connector takes addresses and security settings for one cluster at a time");
  }
  auto route = router.route_in_flow(key);
  if (route.miss.empty()) return route;
  if (line.entry.key != key) return with_reason(route, "of a source cluster's config, only the TLS settings are used");
  static constexpr std::array prefixes{"producer.", "consumer.", "admin.", "source.", "target."};
  if (std::ranges::any_of(prefixes, [&](const char* prefix) { return key.starts_with(prefix); })) return route;
  if (!is_misplaced(route, key)) return route;
  return with_reason(route, route.meant->part == MirrorPart::worker
                                ? "it is a setting of the workers, which a connector cannot change"
                                : "without its prefix it reaches no client");
}

}  // namespace

std::vector<RoutedLine> route_lines(const ConnectCluster& cluster, const Connector& connector,
                                    const MirrorInput& input) {
  const auto router = plain_router(input);
  std::vector<RoutedLine> lines;
  for (const auto& line : cluster.worker) lines.push_back({line, true, route_in_worker(router, line.key)});
  for (const auto& line : connector.config) lines.push_back({line, false, route_in_connector(router, line)});
  return lines;
}

}  // namespace mirrorlab::settings
