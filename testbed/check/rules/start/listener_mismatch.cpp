#include <algorithm>

#include "base/text.hpp"
#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/setup/kafka/listeners.hpp"

namespace mirrorlab::check {
namespace {

bool is_readable(const Setting& setting) {
  return setting.known && std::ranges::none_of(listeners_in(setting), [](const Listener& listener) {
           return listener.port.empty() || listener.name.empty();
         });
}

void refuse(Findings& findings, const Place& place, const std::string& why, std::string_view fix) {
  findings.error(place, "the broker does not start: " + why, fix);
}

void check_each(const Program& broker, Findings& findings) {
  const auto listeners = broker["listeners"];
  std::vector<std::string> seen;
  for (const auto& [name, host, port] : listeners_in(listeners)) {
    if (holds(seen, name)) refuse(findings, listeners, "two listeners are called " + name, "give each its own name");
    // One port may serve both IPv4 and IPv6.
    const auto socket = (host.starts_with('[') ? "[]:" : ":") + port;
    if (holds(seen, socket) && port != "0")
      refuse(findings, listeners, "two listeners have port " + port, "give each its own port");
    seen.insert(seen.end(), {name, socket});
  }
}

void check_protocols(const Program& broker, Findings& findings) {
  const std::vector<std::string> protocols{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"};
  const auto map = broker["listener.security.protocol.map"];
  const auto controllers = broker["controller.listener.names"];
  if (!map.known || !controllers.known || is_template_marker(lowercase(map.value + controllers.value))) return;
  for (const auto& item : map.list()) {
    const auto protocol = names_in({.value = item.substr(item.find(':') + 1)});
    if (protocol.size() == 1 && holds(protocols, protocol.front())) continue;
    return refuse(findings, map, "a listener is mapped to something other than " + join(protocols, ", "),
                  "write each as NAME:PROTOCOL, with commas between");
  }
  // Without a map, the controllers' listeners are plain text, unless another listener is secured.
  auto mapped = map.is_set() ? names_in(map) : protocols;
  const auto is_secured = [&](const std::string& name) { return name != "PLAINTEXT" && holds(protocols, name); };
  if (!map.is_set() && std::ranges::none_of(names_in(broker["listeners"]), is_secured)) {
    for (const auto& name : names_in(controllers)) mapped.push_back(name);
  }
  for (const auto* key :
       {"listeners", "advertised.listeners", "controller.listener.names", "inter.broker.listener.name"}) {
    for (const auto& name : names_in(broker[key])) {
      if (holds(mapped, name) || (key == controllers.name && !broker["process.roles"].is_set())) continue;
      refuse(findings, broker.place({map.name, key}), "the listener " + name + " has no security protocol",
             "add " + name + ":PLAINTEXT, or its real protocol, to " + map.name);
      mapped.push_back(name);
    }
  }
}

void check_advertised(const Program& broker, Findings& findings) {
  const auto listeners = broker["listeners"];
  const auto advertised = broker["advertised.listeners"].is_set() ? broker["advertised.listeners"] : listeners;
  const auto controllers = names_in(broker["controller.listener.names"]);
  for (const auto& [name, host, port] : listeners_in(advertised)) {
    if (holds(controllers, name)) continue;
    if (host == "0.0.0.0")
      refuse(findings, advertised, "it would advertise 0.0.0.0, which no client can reach",
             "give " + name + " a real host name in advertised.listeners");
    if (listeners.is_set() && !holds(names_in(listeners), name))
      refuse(findings, advertised, name + " is advertised, but is not among the listeners",
             "add it to listeners, or do not advertise it");
  }
  const auto by_name = broker["inter.broker.listener.name"];
  const auto by_protocol = broker["security.inter.broker.protocol"];
  if (by_name.is_set() && by_protocol.is_set()) {
    return refuse(findings, by_protocol, by_name.name + " and " + by_protocol.name + " are both set",
                  "remove " + by_protocol.name);
  }
  const auto chosen = by_name.is_set() ? by_name : by_protocol;
  const auto wanted = chosen.is_set() ? names_in(chosen) : std::vector<std::string>{"PLAINTEXT"};
  if (!advertised.is_set() || wanted.size() != 1) return;
  auto usable = names_in(advertised);
  std::erase_if(usable, [&](const std::string& name) { return holds(controllers, name); });
  if (holds(usable, wanted.front())) return;
  const auto line = broker.line(by_name.name, usable.empty() ? "" : usable.front());
  refuse(findings, chosen.is_set() ? chosen : advertised,
         "the listener between brokers, " + (chosen.is_set() ? chosen.text() : "PLAINTEXT by default") +
             (holds(controllers, wanted.front()) ? ", is a controller's" : ", is not among " + advertised.name),
         usable.empty()         ? "add a listener that is not a controller's, and name it in " + by_name.name
         : by_protocol.is_set() ? "replace it with " + line
                                : "set " + line);
}

void check_advertised_controllers(const Program& broker, Findings& findings) {
  const auto advertised = broker["advertised.listeners"];
  if (broker.version < Version{3, 1} || broker.version >= Version{3, 9} || !broker["process.roles"].is_set()) return;
  for (const auto& name : names_in(advertised)) {
    if (!holds(names_in(broker["controller.listener.names"]), name)) continue;
    refuse(findings, advertised, name + " is a controller's listener, which may be advertised only from Kafka 3.9",
           "take " + name + " out of " + advertised.name);
  }
}

}  // namespace

extern const Rule listener_mismatch{
    .code = "STA007",
    .summary = "the broker's listeners do not fit together",
    .why =
        "Each listener needs a name and a port of its own, and a security protocol. Those that are advertised must "
        "exist, include the one between brokers, and have an address that a client can reach. A controller's listener "
        "cannot be the one between brokers, nor be advertised before Kafka 3.9.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        if (!is_readable(broker["listeners"]) || !is_readable(broker["advertised.listeners"])) continue;
        check_each(broker, findings);
        check_protocols(broker, findings);
        check_advertised_controllers(broker, findings);
        if (!broker["process.roles"].is("controller") && broker["process.roles"].known)
          check_advertised(broker, findings);
      }
    }};

}  // namespace mirrorlab::check
