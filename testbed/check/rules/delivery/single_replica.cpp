#include "base/text.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

void check_keys(const Program& program, Findings& findings) {
  std::vector<std::string> keys;
  const Setting* first = nullptr;
  for (const auto& setting : program.settings) {
    if (!setting.name.ends_with("replication.factor") || !setting.is_set() || setting.number() != 1) continue;
    keys.push_back(setting.key);
    if (first == nullptr || setting.where.line < first->where.line) first = &setting;
  }
  if (first == nullptr) return;
  findings.note(
      *first, "one broker's failure takes away the topics that get one replica from " + join(keys, ", "),
      "in production, set " + program.line(first->name, 3) + (keys.size() > 1 ? ", and the others alike" : ""));
}

}  // namespace

extern const Rule single_replica{
    .code = "DUR016",
    .summary = "a topic has one replica",
    .why =
        "Right for a laptop, as in Kafka's samples. In production, one broker's restart then takes the copies, a "
        "mirror's positions or the groups' offsets offline, and the loss of its disk loses them.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        check_keys(broker, findings);
      }
      for (const auto& worker : setup.kafka.workers) check_keys(worker, findings);
      for (const auto& connector : setup.kafka.connectors) check_keys(connector, findings);
    }};

}  // namespace mirrorlab::check
