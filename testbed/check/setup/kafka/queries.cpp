#include <algorithm>
#include <cmath>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

double Producer::retry_waits() const {
  const auto cap_setting = (*this)["retry.backoff.max.ms"];
  double retries = (*this)["retries"].number();
  double wait = (*this)["retry.backoff.ms"].number();
  const double cap = cap_setting.value.empty() ? wait : cap_setting.number();
  if (wait == 0) return 0 * retries;
  double total = 0;
  for (; retries > 0 && wait < cap; --retries, wait *= 2) total += wait;
  return is_known(wait) ? total + retries * cap : unknown;
}

double Mirror::tasks() const {
  const double most = connector["tasks.max"].number();
  return partitions.value < most ? partitions.value : most;
}

double Mirror::tasks_a_worker() const { return std::ceil(tasks() / (workers.value > 1 ? workers.value : 1)); }

void KafkaSetup::relay(settings::Flaw flaw, Findings& findings) const {
  for (const auto& fault : faults) {
    if (fault.flaw == flaw) findings.add(fault.severity, fault, fault.message, fault.fix);
  }
}

bool KafkaSetup::has_fault_at(const Place& place) const {
  return place.where.line > 0 && std::ranges::any_of(faults, [&](const Fault& fault) {
           return fault.where == place.where && fault.key == place.key;
         });
}

std::vector<const Program*> KafkaSetup::brokers_of(const Program& client, Side usual) const {
  std::vector<const Program*> found;
  for (const auto& broker : brokers) {
    const bool is_its = broker.side == client.side || (client.side == Side::unstated && broker.side == usual);
    if (is_its && !broker["process.roles"].is("controller")) found.push_back(&broker);
  }
  return found;
}

}  // namespace mirrorlab::check
