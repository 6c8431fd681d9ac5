#include <algorithm>
#include <array>

#include "replicator/core/topics.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/mirror/clients.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

bool are_sound(const core::TopicRules& rules, const Program& connector) {
  for (const auto* key : {"topics", "topics.exclude", "topics.blacklist", "replication.policy.class",
                          "replication.policy.separator", "source.cluster.alias", "target.cluster.alias"}) {
    if (!connector[key].known) return false;
  }
  const auto has_problem = [](const std::string& pattern) { return core::pattern_problem(pattern).has_value(); };
  return connector["replication.policy.class"].value.starts_with("org.apache.kafka.") &&
         std::ranges::none_of(rules.include, has_problem) && std::ranges::none_of(rules.exclude, has_problem);
}

// A transaction needs it, whatever the user says.
void force_idempotence(Producer& producer) {
  auto& idempotence = *std::ranges::find(producer.settings, "enable.idempotence", &Setting::name);
  idempotence = {producer.place(), idempotence.name, {}, "true", Setting::Source::derived};
}

// Those of the connector's keys that start with one of the prefixes, which are in rising precedence.
settings::Assignments under(const settings::Assignments& connector, const std::vector<std::string>& prefixes) {
  settings::Assignments found;
  for (const auto& prefix : prefixes) {
    for (const auto& given : connector) {
      if (given.key.starts_with(prefix)) found.push_back({given.key.substr(prefix.size()), given.value, given.entry});
    }
  }
  return found;
}

Program cluster_from(const Program& frame, const settings::Assignments& connector, const std::string& side) {
  auto given = under(connector, {side + ".cluster."});
  // Each client may have been given the address by itself.
  auto by_client = under(connector, {side + ".consumer.", side + ".producer.", side + ".admin."});
  std::erase_if(by_client, [](const auto& assignment) { return assignment.key != "bootstrap.servers"; });
  given.insert(given.begin(), by_client.begin(), by_client.end());
  return program_from(frame, settings::security_keys(), given);
}

// Only what it is given: the rest are a plain producer's defaults.
Effective offset_sync_producer(const Mirror& mirror, const settings::Assignments& connector) {
  const bool at_target = mirror.connector["offset-syncs.topic.location"].is("target");
  const auto given = under(connector, {"producer.", at_target ? "target.producer." : "source.producer."});
  auto program = program_from({.name = mirror.name + ".offset-sync-producer", .version = mirror.producer.version},
                              settings::java_producer_keys(), given);
  std::erase_if(program.settings, [](const Setting& setting) { return !setting.is_set(); });
  return effective_of(program, at_target ? &mirror.target : &mirror.source);
}

void check_cluster(Reading& reading, const Program& cluster) {
  settings::Assignments given;
  for (const auto& setting : cluster.settings)
    given.push_back({setting.name, setting.value, {setting.key, setting.value, setting.where}});
  RemarkList remarks;
  const settings::Values checked(settings::security_keys(), cluster.version, given, settings::Remarks(remarks));
  reading.add_faults(remarks);
}

}  // namespace

std::optional<core::TopicRules> fill_mirror(Mirror& mirror, const settings::MirrorInput& input,
                                            const settings::Flow& flow, const settings::Parts& parts,
                                            RemarkList& remarks) {
  const auto config = settings::configure_flow(input, flow, parts, settings::Remarks(remarks));
  for (auto& remark : remarks) {
    if (remark.where.file.empty()) remark.where = {mirror.connector.file};
  }
  const std::array<std::pair<Program*, const char*>, 4> programs{{{&mirror.consumer, "consumer"},
                                                                  {&mirror.producer, "producer"},
                                                                  {&mirror.worker, "worker"},
                                                                  {&mirror.connector, "connector"}}};
  for (const auto& [program, part] : programs) {
    program->name = mirror.name.empty() ? part : mirror.name + "." + part;
    program->version = input.client.version;
    program->has_address = false;
  }
  mirror.consumer.side = Side::source;
  mirror.producer.side = Side::target;
  mirror.consumer = program_from(mirror.consumer, settings::java_consumer_keys(),
                                 task_consumer_assignments(input, parts.consumer, {}));
  mirror.producer =
      producer_from(mirror.producer, data_producer_assignments(input, parts.producer), Producer::Use::connect);
  mirror.worker = program_from(mirror.worker, settings::worker_keys(), parts.worker);
  mirror.connector = program_from(mirror.connector, settings::connector_keys(), parts.connector);
  if (mirror.worker["exactly.once.source.support"].is("enabled")) force_idempotence(mirror.producer);
  mirror.is_srm = input.dialect == settings::Dialect::srm;
  std::erase_if(mirror.connector.settings, [&](const Setting& setting) {
    const bool is_srms = settings::connector_keys().find(setting.name)->reach == settings::Reach::srm_only;
    return (is_srms && !mirror.is_srm) || (setting.name == "enabled" && !setting.is_set());
  });
  return are_sound(config.topics, mirror.connector) ? std::optional(config.topics) : std::nullopt;
}

void add_mirror(Reading& reading, Mirror mirror, std::optional<core::TopicRules> rules,
                const settings::Assignments& connector) {
  auto& setup = reading.setup;
  mirror.source.version = mirror.target.version = mirror.connector.version;
  mirror.source = cluster_from(mirror.source, connector, "source");
  mirror.target = cluster_from(mirror.target, connector, "target");
  for (const auto* cluster : {&mirror.source, &mirror.target}) {
    check_cluster(reading, *cluster);
    setup.clusters.push_back(*cluster);
  }
  const auto& stated = reading.stated;
  for (auto [amount, value] : {std::pair(&mirror.workers, stated.workers),
                               {&mirror.cores, stated.cores},
                               {&mirror.heap, stated.heap},
                               {&mirror.partitions, stated.partitions}}) {
    if (is_known(value)) *amount = {{}, value};
  }

  Program workers_address;
  if (const auto address = mirror.worker["bootstrap.servers"]; address.is_set()) workers_address.settings = {address};
  setup.effective.insert(
      setup.effective.end(),
      {effective_of(mirror.consumer, &mirror.source),
       effective_of(mirror.producer, mirror.is_dedicated ? &mirror.target : &workers_address),
       offset_sync_producer(mirror, connector), effective_of(mirror.worker), effective_of(mirror.connector)});
  setup.consumers.push_back(mirror.consumer);
  setup.producers.push_back(mirror.producer);
  setup.workers.push_back(mirror.worker);
  setup.connectors.push_back(mirror.connector);
  setup.mirrors.push_back(std::move(mirror));
  reading.topic_rules.push_back(std::move(rules));
}

}  // namespace mirrorlab::check
