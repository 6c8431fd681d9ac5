#include "settings/mirror/routing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/owners.hpp"
#include "settings/clients/translation.hpp"

namespace mirrorlab::settings {
namespace {

using enum MirrorPart;

// From here on, a cluster's consumer. keys reach the connector under source. and target.
constexpr Version sided_client_keys{2, 8};

constexpr std::string_view not_for_a_cluster =
    "a cluster's keys go to its clients and workers, and this is not one of theirs";

bool strip(std::string_view& key, std::string_view prefix) {
  if (!key.starts_with(prefix)) return false;
  key.remove_prefix(prefix.size());
  return true;
}

std::string_view after_first_word(std::string_view key) { return key.substr(key.find('.') + 1); }

ClientRole role_of(MirrorPart part) { return part == producer ? ClientRole::producer : ClientRole::consumer; }

const Catalogue& catalogue_of(MirrorPart part) {
  if (part == worker) return worker_keys();
  if (part == connector) return connector_keys();
  return java_keys(role_of(part));
}

bool is_security(std::string_view key) { return security_keys().find(key) != nullptr; }

bool matters(const Key* key) { return key != nullptr && key->role != Role::irrelevant; }

Route reaching(MirrorPart part, std::string_view key, Rank rank) { return {Destination{part, std::string(key)}, rank}; }

bool any_into(const std::vector<Flow>& flows, const std::string& alias) {
  return std::ranges::any_of(flows, [&](const Flow& flow) { return flow.target == alias; });
}

bool any_out_of(const std::vector<Flow>& flows, const std::string& alias) {
  return std::ranges::any_of(flows, [&](const Flow& flow) { return flow.source == alias; });
}

// The longest alias that the key starts with, which is taken off it.
std::optional<std::string> strip_alias(std::string_view& key, const std::vector<std::string>& aliases,
                                       std::string_view after) {
  std::optional<std::string> best;
  for (const auto& alias : aliases) {
    if (key.starts_with(alias + std::string(after)) && (!best || alias.size() > best->size())) best = alias;
  }
  if (best) key.remove_prefix(best->size() + after.size());
  return best;
}

}  // namespace

Router::Router(const MirrorInput& input, Layout layout, Flow flow)
    : layout_(std::move(layout)),
      flow_(std::move(flow)),
      version_(mirror_maker_version(input)),
      dialect_(input.dialect),
      family_(input.client.family) {}

const Key* Router::find(MirrorPart part, std::string_view key) const {
  const Key* found = catalogue_of(part).find(key);
  if (found != nullptr || family_ == ClientFamily::java || part == worker || part == connector) return found;
  return librdkafka_keys(role_of(part)).find(key);
}

Route Router::route(std::string_view key) const {
  if (key.ends_with("connector.client.config.override.policy")) {
    return {.miss = "is ignored: a dedicated MirrorMaker 2 always allows overrides", .flaw = Flaw::idle_setting};
  }
  // Before the aliases, since source.cluster.alias keeps its meaning beside a cluster that is called source.
  if (is_security(key)) return {};
  if (const Key* own = process_keys().find(key)) {
    if (own->life.since <= version_) return {};
    return {.miss = fmt::format("is ignored: it is new in Kafka {}, and this is {}", release_name(own->life.since),
                                version_.text()),
            .flaw = Flaw::newer_key};
  }
  if (const Key* known = find(connector, key); known != nullptr && known->reach != Reach::flow_only) {
    return to_connector(key, Rank::top_level);
  }
  auto rest = key;
  if (const auto source = strip_alias(rest, layout_.aliases, "->")) {
    const auto target = strip_alias(rest, layout_.aliases, ".");
    if (!target || target == source) return route_unlisted();
    return Flow{*source, *target} == flow_ ? route_in_flow(rest) : Route{};
  }
  if (const auto alias = strip_alias(rest, layout_.aliases, ".")) {
    if (alias == flow_.target) return route_in_target(rest);
    return alias == flow_.source ? route_in_source(rest) : Route{};
  }
  return key.find("->") == std::string_view::npos ? route_top_level(key) : route_unlisted();
}

Route Router::route_in_flow(std::string_view key) const {
  if (is_security(key)) return ignored(key, "addresses and security settings are taken from a cluster, not a flow");
  if (find(connector, key) != nullptr) return to_connector(key, Rank::flow);
  auto rest = key;
  if (strip(rest, "producer.override.")) return to_client(producer, rest, Rank::flow_and_side);
  if (strip(rest, "consumer.")) return to_client(consumer, rest, Rank::flow);
  if (strip(rest, "source.consumer.")) {
    if (version_ < sided_client_keys) return ignored(key, "source.consumer. keys are read only from Kafka 2.8");
    return to_client(consumer, rest, Rank::flow_and_side);
  }
  if (strip(rest, "target.consumer.")) return to_another(consumer, rest, "consumers that read the target");
  if (strip(rest, "producer.") || strip(rest, "source.producer."))
    return to_another(producer, rest, "the offset-sync producer");
  if (strip(rest, "target.producer.")) {
    return to_another(producer, rest, "the offset-sync producer, and only if offset-syncs.topic.location=target");
  }
  if (strip(rest, "admin.") || strip(rest, "source.admin.") || strip(rest, "target.admin.")) return to_admin(rest);
  if (strip(rest, "source.cluster.") || strip(rest, "target.cluster.")) {
    if (is_security(rest)) return {};
    return ignored(key, "only addresses and security settings are taken from source.cluster. and target.cluster.",
                   key.starts_with("source.") ? consumer : producer);
  }
  if (dialect_ == Dialect::srm && strip(rest, "worker.")) {
    auto route = route_in_target(rest);
    route.rank = Rank::flow_and_side;
    return route;
  }
  return ignored(key, "a flow's keys go to its connectors, and this is not one of theirs");
}

Route Router::route_in_target(std::string_view key) const {
  if (is_security(key)) return {};
  if (find(connector, key) != nullptr && find(worker, key) == nullptr && !key.starts_with("admin.")) {
    return ignored(key, not_for_a_cluster);
  }
  auto rest = key;
  if (strip(rest, "producer.")) return to_client(producer, rest, Rank::cluster);
  if (strip(rest, "admin.") && find(worker, key) == nullptr) return to_admin(rest);
  if (strip(rest, "consumer.")) {
    if (any_out_of(layout_.enabled, flow_.target)) return {};
    return to_another(consumer, rest, "consumers that read " + flow_.target);
  }
  const Key* own = find(worker, key);
  if (own == nullptr && find(producer, key) == nullptr && find(consumer, key) == nullptr) {
    return ignored(key, not_for_a_cluster);
  }
  Route route;
  if (!matters(own) && (matters(find(producer, key)) || matters(find(consumer, key)))) {
    route =
        to_another(matters(find(producer, key)) ? producer : consumer, key, "the worker's clients for its own topics");
  }
  route.reaches = Destination{worker, std::string(key)};
  route.rank = Rank::cluster;
  return route;
}

Route Router::route_in_source(std::string_view key) const {
  if (is_security(key)) return {};
  auto rest = key;
  if (find(connector, key) == nullptr && strip(rest, "consumer.")) {
    if (version_ < sided_client_keys) return ignored(key, "a cluster's consumer. keys are read only from Kafka 2.8");
    return to_client(consumer, rest, Rank::cluster);
  }
  // Anything else can only serve the flows into this cluster, just as the target's keys serve this one.
  auto route = route_in_target(key);
  if (!route.reaches) return route.miss.empty() ? route : ignored(key, not_for_a_cluster, consumer);
  const auto [part, name] = *route.reaches;
  if (any_into(layout_.enabled, flow_.source)) return {};
  if (part == producer)
    return to_another(producer, name, "the offset-sync producer and the flows into " + flow_.source);
  const bool is_tuning = !is_top_level_worker_key(key) && (matters(find(worker, key)) || !route.miss.empty());
  if (!is_tuning && any_into(layout_.workers, flow_.source)) return {};
  route = ignored(
      key, fmt::format("it is for workers that write to {}, and this flow's write to {}", flow_.source, flow_.target),
      consumer);
  route.serves_another = any_into(layout_.workers, flow_.source);
  return route;
}

Route Router::route_top_level(std::string_view key) const {
  if (is_top_level_worker_key(key) && find(worker, key) != nullptr)
    return reaching(worker, key, Rank::worker_top_level);
  auto on_srm = route_srm_prefix(key);
  if (dialect_ == Dialect::srm && on_srm) return *on_srm;

  auto route = ignored(key, "at the top level it reaches no worker or client");
  if (route.flaw == Flaw::unknown_key && !route.meant) {
    route.advice = nearest_key(key, process_keys().names(version_)).value_or("");
  }
  route.works_on_srm = on_srm && on_srm->miss.empty();
  const bool is_understood = route.meant && !is_security(after_first_word(key));
  return !is_understood && is_cluster_key(after_first_word(key)) ? route_unlisted() : route;
}

// Whether the key would be sound after the alias of a cluster.
bool Router::is_cluster_key(std::string_view key) const {
  if (key.find('.') == std::string_view::npos) return false;
  const auto route = route_in_target(key);
  return route.miss.empty() && (!route.reaches || find(route.reaches->part, route.reaches->key) != nullptr);
}

std::optional<Route> Router::route_srm_prefix(std::string_view key) const {
  if (key.starts_with("streams.replication.manager.")) return Route{};
  if (find(worker, key) != nullptr) return reaching(worker, key, Rank::srm_top_level);
  std::optional<Route> route;
  if (strip(key, "workers.")) {
    route = route_in_target(key);
  } else if (strip(key, "connectors.")) {
    route = route_in_flow(key);
  }
  // An override is applied after the worker's producer. keys, however it reached the connector.
  if (route) route->rank = route->rank == Rank::flow_and_side ? Rank::worker_top_level : Rank::srm_prefix;
  return route;
}

Route Router::route_unlisted() const {
  return {.miss = fmt::format("is ignored: its prefix is not a cluster or flow of this file, whose aliases are {}",
                              join(layout_.aliases, ", ")),
          .advice = "the aliases exactly as in `clusters`"};
}

Route Router::to_connector(std::string_view key, Rank rank) const {
  if (dialect_ == Dialect::srm || find(connector, key)->reach != Reach::srm_only) return reaching(connector, key, rank);
  return {.miss = "is ignored: only Cloudera's SRM has it", .works_on_srm = true, .flaw = Flaw::foreign_key};
}

Route Router::to_client(MirrorPart part, std::string_view key, Rank rank) const {
  if (!key.starts_with("override.")) return reaching(part, key, rank);
  return ignored(fmt::format("{}.{}", part == producer ? "producer" : "consumer", key),
                 "the client takes override. for part of the name, and knows no such key");
}

Route Router::to_admin(std::string_view key) const {
  strip(key, "override.");
  if (java_admin_keys().find(key) != nullptr) return {};
  if (key == "timeout.ms") return ignored("admin.timeout.ms", "despite its look, it is a setting of the connectors");
  return {.miss = "is ignored: it is not a setting of the admin client",
          .flaw = real_owner(key) ? Flaw::foreign_key : Flaw::unknown_key};
}

Route Router::to_another(MirrorPart part, std::string_view key, std::string_view other) const {
  const Key* known = find(part, key);
  if (known == nullptr) {
    return ignored(fmt::format("{}.{}", part == producer ? "producer" : "consumer", key),
                   fmt::format("it goes to {}, where it means nothing", other));
  }
  if (!matters(known)) return {};
  return {.miss = fmt::format("is ignored by the {}: it reaches only {}",
                              part == producer ? "data producer" : "task's consumer", other),
          .meant = Destination{part, std::string(key)},
          .serves_another = true};
}

Route Router::ignored(std::string_view key, std::string_view reason, MirrorPart likely_client) const {
  static constexpr std::array noise{"source.", "target.",  "cluster.",   "override.",
                                    "worker.", "workers.", "connectors."};
  std::vector<MirrorPart> parts{connector, worker, likely_client, likely_client == producer ? consumer : producer};
  const auto written = key;
  const auto all_parts = parts;
  for (;;) {
    if (auto meant = exact_meaning(key, parts))
      return {.miss = fmt::format("is ignored: {}", reason), .meant = std::move(meant)};
    if (strip(key, "producer.")) {
      parts = {producer};
    } else if (strip(key, "consumer.")) {
      parts = {consumer};
    } else if (std::ranges::none_of(noise, [&](const char* prefix) { return strip(key, prefix); })) {
      break;
    }
  }
  if (const auto owner = real_owner(key)) {
    return {.miss = fmt::format("is ignored: {} is a setting of {}", key, *owner), .flaw = Flaw::foreign_key};
  }
  auto meant = nearest_meaning(key, parts);
  if (!meant && key != written) meant = nearest_meaning(written, all_parts);
  return {
      .miss = "is ignored: MirrorMaker 2 has no such setting", .meant = std::move(meant), .flaw = Flaw::unknown_key};
}

std::optional<Destination> Router::exact_meaning(std::string_view key, const std::vector<MirrorPart>& parts) const {
  auto part = std::ranges::find_if(parts, [&](MirrorPart candidate) { return matters(find(candidate, key)); });
  if (part == parts.end()) {
    part = std::ranges::find_if(parts, [&](MirrorPart candidate) { return find(candidate, key) != nullptr; });
  }
  if (part == parts.end()) return std::nullopt;
  return Destination{*part, std::string(key)};
}

std::optional<Destination> Router::nearest_meaning(std::string_view key, const std::vector<MirrorPart>& parts) const {
  std::vector<std::string> names;
  for (const auto part : parts) std::ranges::move(catalogue_of(part).names(version_), std::back_inserter(names));
  const auto name = nearest_key(key, names);
  return name ? exact_meaning(*name, parts) : std::nullopt;
}

bool is_top_level_worker_key(std::string_view key) {
  static constexpr std::array prefixes{"offset.storage",  "config.storage",   "status.storage", "key.converter",
                                       "value.converter", "header.converter", "task",           "worker"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return key.starts_with(prefix); });
}

std::string spell(const Flow& flow, const Destination& destination, std::string_view current) {
  const auto& key = destination.key;
  const auto prefix = flow.name() + ".";
  switch (destination.part) {
    case producer: return prefix + "producer.override." + key;
    case connector: return prefix + key;
    case consumer: {
      const bool outranked =
          current == flow.source + ".consumer." + key || current.ends_with(".source.consumer." + key);
      return prefix + (outranked ? "source.consumer." : "consumer.") + key;
    }
    case worker:
      if (current == prefix + "worker." + key) return std::string(current);
      return is_top_level_worker_key(key) ? key : flow.target + "." + key;
  }
  return key;
}

}  // namespace mirrorlab::settings
