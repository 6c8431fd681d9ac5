#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/setup/kafka/listeners.hpp"

namespace mirrorlab::check {
namespace {

// An address can hold a password, so none is quoted.
void check_list(const Setting& setting, bool needs_port, std::string_view form, Findings& findings) {
  if (!setting.is_set() || !needs_port || setting.value.find('#') != std::string::npos) return;
  int position = 0;
  for (const auto& item : setting.list()) {
    ++position;
    const auto listener = parse_listener(item);
    if (!listener.port.empty() && (!listener.name.empty() || !form.starts_with("NAME"))) continue;
    if (is_template_marker(item)) {
      return findings.note(setting,
                           setting.key + " holds what looks like a template's marker, which Kafka would refuse",
                           fmt::format("have it replaced by {} before the file is read", form));
    }
    return findings.error(setting, fmt::format("address {} of {} is not {}", position, setting.key, form),
                          fmt::format("write each as {}, with commas between and no quotes", form));
  }
}

}  // namespace

extern const Rule bad_address{
    .code = "STA006",
    .summary = "an address is not HOST:PORT",
    .why =
        "A Java client refuses a bootstrap server that has no port, and a broker a listener that is not "
        "`NAME://HOST:PORT`. What looks like a marker for a script to replace, such as `<HOST>`, is only a note.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto* programs : {&setup.kafka.clusters, &setup.kafka.consumers, &setup.kafka.workers}) {
        for (const auto& program : *programs)
          check_list(program["bootstrap.servers"], program.is_java, "HOST:PORT", findings);
      }
      for (const auto& producer : setup.kafka.producers)
        check_list(producer["bootstrap.servers"], producer.is_java, "HOST:PORT", findings);
      for (const auto& broker : setup.kafka.brokers) {
        for (const auto* key : {"listeners", "advertised.listeners"})
          check_list(broker[key], true, "NAME://HOST:PORT", findings);
      }
    }};

}  // namespace mirrorlab::check
