#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/setup/kafka/listeners.hpp"

namespace mirrorlab::check {
namespace {

constexpr double mebibyte = 1024 * 1024;
constexpr const char* buffer = "log.cleaner.dedupe.buffer.size";
constexpr const char* threads = "log.cleaner.threads";
constexpr const char* delay = "connection.failed.authentication.delay.ms";
constexpr const char* idle = "connections.max.idle.ms";
constexpr const char* per_address = "max.connections.per.ip";
constexpr const char* exceptions = "max.connections.per.ip.overrides";
constexpr const char* highest_id = "reserved.broker.max.id";
constexpr const char* mechanism = "sasl.mechanism.inter.broker.protocol";
constexpr const char* mechanisms = "sasl.enabled.mechanisms";

double number_or(const Setting& setting, double preset) { return setting.is_set() ? setting.number() : preset; }

bool uses_sasl_between_brokers(const Program& broker) {
  const auto name = broker["inter.broker.listener.name"];
  const auto map = broker["listener.security.protocol.map"];
  if (!name.is_set()) return lowercase(broker["security.inter.broker.protocol"].value).starts_with("sasl");
  if (!map.is_set()) return lowercase(name.value).starts_with("sasl");
  return std::ranges::any_of(map.list(), [&](const std::string& item) {
    return lowercase(item).starts_with(lowercase(name.value) + ":sasl");
  });
}

bool lacks_mechanism(const KafkaSetup& kafka, const Program& broker) {
  const bool has_its_own = std::ranges::any_of(kafka.lines, [&](const Line& line) {
    return line.where.file == broker.file && line.key.starts_with("listener.name.") && line.key.ends_with(mechanisms);
  });
  if (has_its_own || !broker[mechanism].known || !broker[mechanisms].known || !uses_sasl_between_brokers(broker))
    return false;
  const auto enabled = broker[mechanisms].is_set() ? broker[mechanisms].list() : std::vector<std::string>{"GSSAPI"};
  return !holds(enabled, broker[mechanism].is_set() ? broker[mechanism].value : "GSSAPI");
}

}  // namespace

extern const Rule broker_limits{
    .code = "STA012",
    .summary = "the broker's limits contradict each other",
    .why =
        "The broker compares a few more of its settings as it starts: the cleaner's buffer with its threads, the delay "
        "after a failed login with the idle limit, a ban on connections with its exceptions, and the mechanism between "
        "brokers with those that are enabled.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        const auto refuse = [&](const char* key, const char* other, const std::string& why, const std::string& fix) {
          findings.error(broker.place({key, other}), "the broker does not start: " + why, fix);
        };
        if (std::floor(number_or(broker[buffer], 128 * mebibyte) / number_or(broker[threads], 1)) <= mebibyte) {
          refuse(
              buffer, threads, "each of its log.cleaner.threads needs more than 1 MiB of " + std::string(buffer),
              "set " + broker.line(buffer, 128 * mebibyte * number_or(broker[threads], 1)) + ", or run fewer threads");
        }
        if (broker[idle].number() > 0 && number_or(broker[delay], 100) >= broker[idle].number()) {
          refuse(delay, idle, broker[idle].text() + " does not exceed " + delay, "set " + broker.line(idle, 600'000));
        }
        if (broker[per_address].number() == 0 && broker[exceptions].value.empty()) {
          refuse(per_address, exceptions, broker[per_address].text() + " lets nobody connect",
                 "raise it, or set " + std::string(exceptions));
        }
        if (broker["zookeeper.connect"].is_set() && !broker["process.roles"].is_set() &&
            !broker["broker.id.generation.enable"].is("false") &&
            broker["broker.id"].number() > number_or(broker[highest_id], 1000)) {
          refuse("broker.id", highest_id, broker["broker.id"].text() + " is above " + highest_id,
                 "set " + broker.line(highest_id, broker["broker.id"].number()));
        }
        if (lacks_mechanism(setup.kafka, broker)) {
          refuse(mechanism, mechanisms,
                 "the SASL mechanism between brokers, GSSAPI by default, is not among " + std::string(mechanisms),
                 "set " + std::string(mechanism) + " to one of those");
        }
      }
    }};

}  // namespace mirrorlab::check
