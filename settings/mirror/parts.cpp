#include "settings/mirror/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "settings/catalogue/java.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

// In rising precedence.
enum class Source { file, worker_or_connector_map, client_map };

struct Routed {
  const Entry* entry;
  Source source;
  Route route;
};

std::vector<Routed> route_all(const MirrorInput& input, const Router& router) {
  std::vector<Routed> all;
  for (const auto& entry : input.file) {
    if (!is_misread(entry)) all.push_back({&entry, Source::file, router.route(entry.key)});
  }
  for (const auto& entry : input.worker) {
    all.push_back({&entry, Source::worker_or_connector_map, router.route_in_target(entry.key)});
  }
  for (const auto& entry : input.connector) {
    all.push_back({&entry, Source::worker_or_connector_map, router.route_in_flow(entry.key)});
  }
  for (const auto& entry : input.consumer) {
    all.push_back({&entry, Source::client_map, {Destination{MirrorPart::consumer, entry.key}}});
  }
  for (const auto& entry : input.producer) {
    all.push_back({&entry, Source::client_map, {Destination{MirrorPart::producer, entry.key}}});
  }
  return all;
}

Layer layer_of(const Routed& routed, const Router& router) {
  if (routed.source != Source::file) return Layer::scenario;
  const bool is_general = routed.route.rank <= Rank::srm_prefix;
  return is_general && router.has_other_flows() ? Layer::shared : Layer::file;
}

std::string_view map_name(MirrorPart part) {
  switch (part) {
    case MirrorPart::consumer: return "consumer";
    case MirrorPart::producer: return "producer";
    case MirrorPart::worker: return "worker";
    case MirrorPart::connector: return "connector";
  }
  return "";
}

void warn_of_miss(const Routed& routed, const Router& router, Parts& parts, Remarks remarks) {
  const auto& route = routed.route;
  std::string fix = route.advice.empty() ? "remove it" : "write " + route.advice;
  if (route.meant && security_keys().find(route.meant->key) != nullptr) {
    fix = fmt::format("write {1}.{0} or {2}.{0}", route.meant->key, router.flow().source, router.flow().target);
  } else if (route.meant) {
    const Assignment* current = winner(parts[route.meant->part], route.meant->key);
    // Whoever also wrote the working spelling knows the difference.
    if (route.serves_another && current != nullptr && current->layer != Layer::scenario) return;
    fix = routed.source == Source::file
              ? "write " + spell(router.flow(), *route.meant, current != nullptr ? current->entry.key : "")
              : fmt::format("write {} in the pipeline's `{}` map", route.meant->key, map_name(route.meant->part));
  }
  if (route.works_on_srm) fix += ", or give the pipeline `dialect: srm` if this is Cloudera's SRM";
  remarks.warn(remark_on_miss(route, *routed.entry, std::move(fix)));
}

}  // namespace

Assignments& Parts::operator[](MirrorPart part) {
  if (part == MirrorPart::consumer) return consumer;
  if (part == MirrorPart::producer) return producer;
  return part == MirrorPart::worker ? worker : connector;
}

Parts share_out(const MirrorInput& input, const Router& router, Remarks remarks) {
  const auto all = route_all(input, router);
  auto ranked = all;
  std::ranges::stable_sort(ranked, {},
                           [](const Routed& routed) { return std::tuple(routed.source, routed.route.rank); });
  Parts parts;
  for (const auto& routed : ranked) {
    if (const auto& destination = routed.route.reaches) {
      parts[destination->part].push_back(
          {destination->key, routed.entry->value, *routed.entry, layer_of(routed, router)});
    }
  }
  for (const auto& routed : all) {
    if (!routed.route.miss.empty()) warn_of_miss(routed, router, parts, remarks);
  }
  return parts;
}

Remark remark_on_miss(const Route& route, const Entry& entry, std::string fix) {
  Remark remark{route.flaw, entry.where, fmt::format("{} {}", shown_key(entry), route.miss), std::move(fix)};
  if (route.meant) {
    remark.meant_key = route.meant->key;
    remark.meant_part = route.meant->part;
  }
  remark.works_on_srm = route.works_on_srm;
  return remark;
}

const Assignment* winner(const Assignments& assignments, std::string_view key) {
  const auto found = std::find_if(assignments.rbegin(), assignments.rend(),
                                  [&](const Assignment& assignment) { return assignment.key == key; });
  return found == assignments.rend() ? nullptr : &*found;
}

}  // namespace mirrorlab::settings
