#include <algorithm>

#include "base/text.hpp"
#include "settings/broker_reading.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/clients/families.hpp"
#include "settings/clients/translation.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

using settings::ClientRole;

constexpr Version last_with_zookeeper{3, 9, Version::last_patch};
constexpr Version newest_known_librdkafka{2, 15, Version::last_patch};

bool sets(const settings::Entries& entries, std::string_view key) {
  return std::ranges::any_of(entries,
                             [&](const auto& entry) { return entry.key.ends_with(key) && !entry.value.empty(); });
}

// One key of librdkafka's alone is more likely a slip in a Java file, and so is any that a broker has too.
bool is_for_librdkafka(const settings::Entries& entries, ClientRole role) {
  int its_own = 0;
  int javas_own = 0;
  for (const auto& entry : entries) {
    const bool in_java = java_keys(role).find(entry.key) != nullptr;
    const bool in_librdkafka = librdkafka_keys(role).find(entry.key) != nullptr;
    if (in_java && !in_librdkafka) ++javas_own;
    if (in_librdkafka && !in_java && settings::broker_keys().find(entry.key) == nullptr) ++its_own;
  }
  return its_own >= 2 && its_own > 2 * javas_own;
}

settings::Client client_for(Reading& reading, const File& file, bool looks_like_librdkafka) {
  const auto& stated = reading.stated.client;
  if (stated ? stated->is_java() : !looks_like_librdkafka) {
    return {settings::ClientFamily::java, reading.version_for(file.name, reading.stated.java_version(),
                                                              settings::newest_kafka_version(), "Java client")};
  }
  const auto version = stated ? std::optional(stated->version) : std::nullopt;
  return {settings::ClientFamily::librdkafka,
          reading.version_for(file.name, version, newest_known_librdkafka, "librdkafka")};
}

// A remark on a default has no line.
void place_in(const File& file, RemarkList& remarks) {
  for (auto& remark : remarks) remark.where.file = file.name;
}

// An application may give one file to both its clients, and each ignores the other's keys.
void excuse_if_shared(std::vector<Fault>& faults, const File& file, const settings::Entries& entries, ClientRole role) {
  const auto other = role == ClientRole::producer ? ClientRole::consumer : ClientRole::producer;
  const auto is_others = [&](const std::string& key) {
    return java_keys(other).find(key) != nullptr && java_keys(role).find(key) == nullptr;
  };
  if (std::ranges::count_if(entries, is_others, &settings::Entry::key) < 2) return;
  const std::string name = other == ClientRole::producer ? "producer" : "consumer";
  for (auto& fault : faults) {
    if (fault.where.file != file.name || fault.flaw != settings::Flaw::foreign_key || !is_others(fault.key)) continue;
    fault.severity = Severity::note;
    fault.fix = "keep it if a " + name + " reads this file too, and check that side with --kind " + name;
  }
}

}  // namespace

void read_broker(Reading& reading, const File& file) {
  const auto entries = reading.read_properties(file);
  const bool has_zookeeper = sets(entries, "zookeeper.connect") && !sets(entries, "process.roles");
  const auto version = reading.version_for(file.name, reading.stated.kafka,
                                           has_zookeeper ? last_with_zookeeper : settings::newest_kafka_version());
  RemarkList remarks;
  settings::read_broker(version, entries, settings::Remarks(remarks));
  place_in(file, remarks);
  reading.add_faults(remarks);

  const auto* const name = file.side == Side::source   ? "source.broker"
                           : file.side == Side::target ? "target.broker"
                                                       : "broker";
  const Program frame{.name = name, .file = file.name, .version = version, .side = file.side};
  const auto& broker = reading.setup.brokers.emplace_back(
      program_from(frame, settings::broker_keys(), settings::plain_assignments(entries)));
  reading.setup.effective.push_back(effective_of(broker));
}

void read_client(Reading& reading, const File& file) {
  const auto entries = reading.read_properties(file);
  const auto role = file.kind == settings::FileKind::producer ? ClientRole::producer : ClientRole::consumer;
  const bool is_cdc = reading.stated.is_cdc || lowercase(file.name).ends_with("kafkaproducer.properties");
  const auto client = client_for(reading, file, !is_cdc && is_for_librdkafka(entries, role));
  const auto given = settings::plain_assignments(entries);
  Program frame{.file = file.name, .version = client.version, .is_java = client.is_java(), .side = file.side};
  RemarkList remarks;
  auto& setup = reading.setup;
  if (role == ClientRole::producer) {
    frame.name = "producer";
    (client.is_java() ? settings::java_producer : settings::librdkafka_producer)(client, given,
                                                                                 settings::Remarks(remarks));
    setup.producers.push_back(producer_from(frame, given, is_cdc ? Producer::Use::cdc : Producer::Use::application));
    setup.effective.push_back(effective_of(setup.producers.back()));
  } else {
    frame.name = "consumer";
    (client.is_java() ? settings::java_consumer : settings::librdkafka_consumer)(client, given,
                                                                                 settings::Remarks(remarks));
    setup.consumers.push_back(program_from(frame, client.is_java() ? java_keys(role) : librdkafka_keys(role), given));
    setup.effective.push_back(effective_of(setup.consumers.back()));
  }
  place_in(file, remarks);
  reading.add_faults(remarks);
  if (client.is_java() && !is_cdc) excuse_if_shared(setup.faults, file, entries, role);
}

}  // namespace mirrorlab::check
