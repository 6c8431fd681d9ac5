// Which of a Connect cluster's connectors a pipeline is.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/formats/connect_mirror.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using Flows = std::vector<ConnectFlow>;

Flows flows_in(const std::vector<ConnectCluster>& clusters) {
  Flows flows;
  for (const auto& cluster : clusters) {
    for (const auto& connector : cluster.connectors) {
      if (connector.kind == ConnectorKind::source) flows.push_back({cluster, connector});
    }
  }
  return flows;
}

std::string aliases_of(const ConnectFlow& flow) {
  return Flow{flow.connector.source_alias(), flow.connector.target_alias()}.name();
}

std::vector<std::string> names_of(const ConnectFlow& flow) {
  return {aliases_of(flow), flow.cluster.name, flow.connector.name, flow.cluster.name + "/" + aliases_of(flow)};
}

Flows called(const Flows& flows, const std::string& name) {
  Flows found;
  for (const auto& flow : flows) {
    if (!name.empty() && std::ranges::count(names_of(flow), name) > 0) found.push_back(flow);
  }
  return found;
}

// For each, the plainest name that no other has.
std::vector<std::string> choices(const Flows& flows) {
  std::vector<std::string> choices;
  for (const auto& flow : flows) {
    const auto names = names_of(flow);
    const auto own = std::ranges::find_if(names, [&](const auto& name) { return called(flows, name).size() == 1; });
    choices.push_back(own != names.end() ? *own : names.front());
  }
  return choices;
}

[[noreturn]] void refuse_idle(const ConnectCluster& cluster) {
  if (cluster.pods) {
    throw InputError(cluster.pods->where, "no mirror of this resource has a sourceConnector, so nothing is copied",
                     "add sourceConnector: {} to an item of spec.mirrors");
  }
  const Entry& declaration = cluster.connectors.front().declaration;
  throw InputError(declaration.where, "this connector is not a MirrorSourceConnector, so it copies no topics",
                   "name the file of the connector of class org.apache.kafka.connect.mirror.MirrorSourceConnector");
}

ConnectFlow pick(const Flows& flows, const MirrorInput& input) {
  std::string wanted = input.flow ? input.flow->value : Flow{input.from, input.to}.name();
  if (called(flows, wanted).empty()) std::erase(wanted, ' ');
  const auto named = called(flows, wanted);
  if (named.size() == 1) return named.front();
  if (!input.flow && flows.size() == 1) return flows.front();
  const auto names = choices(flows);
  if (input.flow && named.empty()) {
    throw InputError(input.flow->where, fmt::format("\"{}\" is not a flow of this mirror", input.flow->value),
                     "name one of " + join(names, ", "));
  }
  throw InputError(input.flow ? input.flow->where : input.where,
                   fmt::format("the files hold several source connectors: {}", join(names, ", ")),
                   fmt::format("say which one this pipeline is, as in flow: {}", names.front()));
}

}  // namespace

std::vector<std::string> flow_names(const std::vector<ConnectCluster>& clusters) { return choices(flows_in(clusters)); }

ConnectFlow choose_flow(const std::vector<ConnectCluster>& clusters, const MirrorInput& input, Warnings& warnings) {
  const auto flows = flows_in(clusters);
  if (flows.empty()) {
    const auto& cluster = clusters.front();
    if (cluster.pods || !cluster.connectors.empty()) refuse_idle(cluster);
    static const Connector unwritten{.declaration = {"/connector.class", "MirrorSourceConnector"}};
    return {cluster, unwritten};
  }
  const auto flow = pick(flows, input);
  if (input.from != input.to &&
      (flow.connector.source_alias() == input.to || flow.connector.target_alias() == input.from)) {
    warn(warnings, input.flow ? input.flow->where : input.where,
         fmt::format("the file's flow {} is simulated from {} to {}, which looks swapped", aliases_of(flow), input.from,
                     input.to),
         "check `from`, `to` and `flow`");
  }
  return flow;
}

}  // namespace mirrorlab::settings
