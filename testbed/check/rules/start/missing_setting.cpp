#include "base/text.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

void check_address(const Program& client, Findings& findings) {
  if (!client.has_address || client["bootstrap.servers"].is_set() || client["metadata.broker.list"].is_set()) return;
  findings.note(client.place(), "the client does not start from this file alone, which names no broker",
                "add " + client.line("bootstrap.servers", "HOST:PORT") + ", unless the application sets it");
}

}  // namespace

extern const Rule missing_setting{
    .code = "STA005",
    .summary = "a required setting is missing",
    .why =
        "A mirror needs its list of clusters and an address for each. A broker, a worker or a client may get the rest "
        "of its settings from its command line, its environment or its code, so what its file lacks is only a note.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::missing, findings);
      for (const auto& cluster : setup.kafka.clusters) {
        if (cluster["bootstrap.servers"].is_set()) continue;
        findings.error(cluster.place(), "the mirror has no address for " + cluster.name,
                       "add " + cluster.line("bootstrap.servers", "HOST:PORT"));
      }
      for (const auto& broker : setup.kafka.brokers) {
        std::vector<std::string> missing;
        const auto need = [&](const char* key, const char* instead) {
          if (!broker[key].is_set() && !broker[instead].is_set()) missing.emplace_back(key);
        };
        if (!broker["zookeeper.connect"].is_set() && broker.version >= Version{3, 3}) {
          need("process.roles", "");
          need("node.id", "broker.id");
          need("controller.listener.names", "");
          need("controller.quorum.voters", "controller.quorum.bootstrap.servers");
        } else {
          need("zookeeper.connect", "process.roles");
        }
        if (missing.empty()) continue;
        findings.note(broker.place(),
                      "the broker does not start from this file alone, which lacks " + join(missing, ", "),
                      "add what does not come from --override or the environment");
      }
      for (const auto& producer : setup.kafka.producers) {
        if (producer.use == Producer::Use::application) check_address(producer, findings);
      }
      for (const auto& consumer : setup.kafka.consumers) check_address(consumer, findings);
    }};

}  // namespace mirrorlab::check
