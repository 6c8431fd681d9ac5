#include <algorithm>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/setup/kafka/listeners.hpp"

namespace mirrorlab::check {
namespace {

void refuse_node(Findings& findings, const Place& place, const std::string& why, std::string_view fix) {
  findings.error(place, "the node does not start: " + why, fix);
}

void check_zookeeper(const KafkaSetup& kafka, const Program& broker, Findings& findings) {
  for (const auto& line : kafka.lines) {
    if (line.where.file != broker.file || line.key != "zookeeper.connect") continue;
    refuse_node(findings, line,
                "Kafka " + broker.version.text() + " has no ZooKeeper mode, and process.roles is not set",
                "migrate to KRaft on Kafka 3.9 first");
  }
}

void check_roles(const Program& broker, Findings& findings) {
  const auto roles = broker["process.roles"];
  for (const auto& role : roles.list()) {
    if (role != "broker" && role != "controller")
      return refuse_node(findings, roles, roles.text() + " names a role that does not exist",
                         "write broker, controller or broker,controller");
  }
  const bool controls = holds(roles.list(), "controller");
  const auto id = broker["node.id"];
  const auto voters = broker["controller.quorum.voters"];
  const bool votes =
      std::ranges::any_of(voters.list(), [&](const std::string& voter) { return voter.starts_with(id.value + "@"); });
  if (id.number() >= 0 && !voters.list().empty() && !is_template_marker(voters.value) && votes != controls) {
    refuse_node(findings, voters, id.text() + (votes ? " is" : " is not") + " among the voters, with " + roles.text(),
                "list the controllers, and only them, in " + voters.name);
  }
  const auto listeners = broker["listeners"];
  if (listeners.list().empty() || is_template_marker(listeners.value)) return;
  const auto controllers = names_in(broker["controller.listener.names"]);
  const auto is_a_brokers = [&](const std::string& name) { return !holds(controllers, name); };
  if (roles.is("controller") && !controllers.empty() && std::ranges::any_of(names_in(listeners), is_a_brokers)) {
    return refuse_node(findings, listeners,
                       "a node that is only a controller has a listener that is not among controller.listener.names",
                       "remove that listener");
  }
  for (const auto& name : controllers) {
    if (holds(names_in(listeners), name) == controls) continue;
    refuse_node(findings, listeners,
                std::string("the controller's listener ") + (controls ? "is not" : "is") +
                    " among the listeners, with " + roles.text(),
                "give that listener to the controllers, and only to them");
  }
}

}  // namespace

extern const Rule node_roles{
    .code = "STA008",
    .summary = "the node's roles do not fit its other settings",
    .why =
        "Under KRaft a controller must be among the voters and listen on a controller listener, and a node that is "
        "only a broker must do neither. Kafka 4.0 has no ZooKeeper mode.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        const auto roles = broker["process.roles"];
        if (is_known(broker["node.id"].number()) && is_known(broker["broker.id"].number()) &&
            broker["node.id"].number() != broker["broker.id"].number()) {
          refuse_node(findings, broker["broker.id"],
                      broker["broker.id"].text() + " differs from " + broker["node.id"].text(), "remove broker.id");
        }
        if (!roles.is_set() && broker.version >= Version{4, 0}) check_zookeeper(setup.kafka, broker, findings);
        if (!roles.list().empty() && roles.value.find('#') == std::string::npos) check_roles(broker, findings);
      }
    }};

}  // namespace mirrorlab::check
