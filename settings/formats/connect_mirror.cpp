#include "settings/formats/connect_mirror.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/formats/auto_restart.hpp"
#include "settings/formats/connect_faults.hpp"
#include "settings/formats/connect_routing.hpp"
#include "settings/formats/placement.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr std::array all_parts{MirrorPart::consumer, MirrorPart::producer, MirrorPart::worker, MirrorPart::connector};

// The aliases, where they could serve as prefixes. The connector's own keys for them name the topics either way.
Flow aliases_of(const ConnectFlow& flow, const MirrorInput& input) {
  static const RE2 plain(R"([\w.-]+)");
  Flow aliases{flow.connector.source_alias(), flow.connector.target_alias()};
  const bool usable = RE2::FullMatch(aliases.source, plain) && RE2::FullMatch(aliases.target, plain);
  return usable && aliases.source != aliases.target ? aliases : Flow{input.from, input.to};
}

Parts written_parts(std::vector<RoutedLine> lines) {
  std::ranges::stable_sort(lines, {}, [](const RoutedLine& routed) { return routed.route.rank; });
  Parts parts;
  for (const auto& [line, of_worker, route] : lines) {
    if (!route.reaches) continue;
    // The workers' producer. keys serve every connector, and are overridden on purpose.
    const bool is_shared = of_worker && route.reaches->part == MirrorPart::producer;
    parts[route.reaches->part].push_back(
        {route.reaches->key, line.value, line.entry, is_shared ? Layer::shared : line.layer});
  }
  return parts;
}

void note_declarations(const ConnectFlow& flow, MirrorConfig& mirror) {
  mirror.connector_origins["connector.class"] = flow.connector.declaration;
  for (const char* key : {"bootstrap.servers", "connector.client.config.override.policy"}) {
    if (const Assignment* given = winner(flow.cluster.worker, key)) mirror.worker_origins[key] = given->entry;
  }
}

std::string fix_for(const RoutedLine& routed, const Assignment* current, const ConnectFlow& flow,
                    const Client& client) {
  const Route& route = routed.route;
  if (!route.meant) return route.advice.empty() ? "remove it" : "write " + route.advice;
  if (current != nullptr && current->layer != Layer::imposed) {
    return fmt::format("remove it; {} ({}) is the line that counts", current->entry.key, current->entry.where.text());
  }
  MirrorConfig sketch{.producer = {.client = client}};
  note_declarations(flow, sketch);
  const auto placement = placement_of(sketch, route.meant->part, route.meant->key);
  if (placement.file != routed.line.entry.where.file)
    return fmt::format("write {} in {}", placement.key, placement.place());
  return "write " + placement.key + (placement.block.empty() ? "" : " in " + placement.block);
}

// Each connector creates its own topic, so only those that are declared need theirs, or have a task.
void take_needs_from_siblings(const ConnectFlow& flow, MirrorConfig& mirror) {
  const auto& keys = connector_keys();
  mirror.emits_heartbeats = false;
  for (const auto& [kind, key] : {std::pair(ConnectorKind::checkpoint, &keys.checkpoints_replicas),
                                  std::pair(ConnectorKind::heartbeat, &keys.heartbeats_replicas)}) {
    const std::string& name = key->name;
    std::erase_if(mirror.replica_needs, [&](const ReplicaNeed& need) { return need.key == name; });
    for (const auto& sibling : flow.cluster.connectors) {
      if (sibling.kind != kind || sibling.source_alias() != flow.connector.source_alias()) continue;
      if (kind == ConnectorKind::heartbeat) mirror.emits_heartbeats = true;
      const Assignment* given = winner(sibling.config, name);
      const auto replicas = parse_integer(given != nullptr ? trim(given->value) : key->defaults.front().value);
      if (!replicas || *replicas < 1 || *replicas > key->limits().high) continue;
      mirror.replica_needs.push_back(
          {name, static_cast<int>(*replicas), false, given != nullptr ? std::optional(given->entry) : std::nullopt});
    }
  }
}

// The rest would name, secure or load something that only the user's own cluster has.
bool is_tuning(MirrorPart part, const std::string& name) {
  const Key* key = part == MirrorPart::worker ? worker_keys().find(name) : connector_keys().find(name);
  if (part == MirrorPart::consumer || part == MirrorPart::producer || key == nullptr) return true;
  return key->role != Role::irrelevant || name.ends_with("replication.factor") || name.starts_with("transforms.");
}

}  // namespace

Parts share_out(const ConnectFlow& flow, const MirrorInput& input, Remarks remarks) {
  const auto lines = route_lines(flow.cluster, flow.connector, input);
  auto parts = written_parts(lines);
  for (const auto& routed : lines) {
    const Route& route = routed.route;
    if (route.miss.empty()) continue;
    const Assignment* current = route.meant ? winner(parts[route.meant->part], route.meant->key) : nullptr;
    // Whoever also wrote the working spelling knows the difference.
    if (route.serves_another && current != nullptr) continue;
    remarks.warn(remark_on_miss(route, routed.line.entry, fix_for(routed, current, flow, input.client)));
  }
  MirrorInput maps = input;
  maps.has_file = false;
  maps.file.clear();
  auto added = share_out(maps, Router(maps, read_layout(maps), {maps.from, maps.to}), remarks);
  for (const auto part : all_parts) std::ranges::move(added[part], std::back_inserter(parts[part]));
  return parts;
}

MirrorConfig resolve_mirror(const ConnectFlow& flow, const MirrorInput& input, Warnings& warnings) {
  require_mirror_maker(input);
  const auto parts = share_out(flow, input, warnings);
  for (const auto& fault : faults_of(flow, parts, mirror_maker_version(input))) {
    const auto& [where, cause, fix] = fault.diagnostic;
    if (fault.stops_it) throw InputError(where, cause, fix);
    warn(warnings, where, cause, fix);
  }
  auto mirror = configure_flow(input, aliases_of(flow, input), parts, warnings);
  note_declarations(flow, mirror);
  note_auto_restart(flow.connector, mirror);
  take_needs_from_siblings(flow, mirror);
  return mirror;
}

Entries dedicated_equivalent(const ConnectFlow& flow, const MirrorInput& input, const MirrorConfig& mirror) {
  auto parts = written_parts(route_lines(flow.cluster, flow.connector, input));
  const Flow aliases{mirror.source_alias, mirror.target_alias};
  Entries entries{{"clusters", aliases.source + ", " + aliases.target, input.where},
                  {aliases.name() + ".enabled", "true", input.where}};
  for (const auto part : all_parts) {
    for (const auto& line : parts[part]) {
      if (is_tuning(part, line.key))
        entries.push_back({spell(aliases, {part, line.key}, ""), line.value, line.entry.where});
    }
  }
  return entries;
}

}  // namespace mirrorlab::settings
