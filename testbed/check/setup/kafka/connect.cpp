#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/broker_config.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/formats/connect_faults.hpp"
#include "settings/formats/mirror_files.hpp"
#include "settings/formats/pods.hpp"
#include "settings/wording.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

using settings::ConnectCluster;
using settings::Connector;
using settings::ConnectorKind;
using settings::Flaw;

// A cluster, and the file of its workers: the same as its connectors' for Strimzi, and empty if none is given.
struct Workers {
  ConnectCluster cluster;
  std::string file;
};

Flaw flaw_of(settings::ConnectFault::Kind kind) {
  using enum settings::ConnectFault::Kind;
  switch (kind) {
    case halted: return Flaw::idle_flow;
    case no_source_alias:
    case transform_untyped: return Flaw::missing;
    case override_refused: return Flaw::override_refused;
    case converter: return Flaw::changed_payload;
    case misdirected: return Flaw::misdirected;
    default: return Flaw::not_modelled;
  }
}

// Of another connector, only what Connect itself reads for one that writes to Kafka.
Connector cut_to_connects_keys(Connector connector) {
  const bool is_sink = connector.declaration.value.find("Sink") != std::string::npos;
  std::erase_if(connector.config, [&](const settings::Assignment& given) {
    return given.key != "tasks.max" &&
           (is_sink || (given.key != "errors.tolerance" && !given.key.starts_with("producer.override.")));
  });
  return connector;
}

// A dedicated mirror gives all three connectors one config. Here each has its own.
void find_keys_of_siblings(const ConnectCluster& cluster, const Connector& source, RemarkList& remarks) {
  for (const auto& given : source.config) {
    const auto has = [&](std::string_view word) { return given.key.find(word) != std::string::npos; };
    const auto* key = settings::connector_keys().find(given.key);
    const bool for_checkpoints = has("group") || has("checkpoints");
    const bool for_heartbeats = has("emit.heartbeats") || has("heartbeats.topic");
    if (key == nullptr || key->name != given.entry.key || !(for_checkpoints || for_heartbeats)) continue;
    const auto has_it_too = [&](const Connector& other) {
      return other.kind == (for_checkpoints ? ConnectorKind::checkpoint : ConnectorKind::heartbeat) &&
             settings::winner(other.config, given.key) != nullptr;
    };
    if (std::ranges::any_of(cluster.connectors, has_it_too)) continue;
    const std::string owner = for_checkpoints ? "MirrorCheckpointConnector" : "MirrorHeartbeatConnector";
    remarks.push_back(
        {Flaw::foreign_key, given.entry.where,
         given.key + " is ignored: it is a setting of the " + owner + ", not of the MirrorSourceConnector",
         "move it to the config of the " + owner});
  }
}

// The checkpoint connector finds the copies and their offset syncs by its own values of these.
void find_disagreements(const ConnectCluster& cluster, const Connector& source, RemarkList& remarks) {
  for (const auto& other : cluster.connectors) {
    if (other.kind != ConnectorKind::checkpoint || other.source_alias() != source.source_alias() ||
        other.target_alias() != source.target_alias())
      continue;
    const auto& keys = settings::connector_keys();
    for (const settings::Key* key : {&keys.policy, &keys.separator, &keys.syncs_location}) {
      const auto* own = settings::winner(source.config, key->name);
      const auto* theirs = settings::winner(other.config, key->name);
      const auto value_of = [&](const settings::Assignment* given) {
        return given != nullptr ? trim(given->value) : key->defaults.front().value;
      };
      if (value_of(own) == value_of(theirs) || settings::has_placeholder(value_of(own)) ||
          settings::has_placeholder(value_of(theirs)))
        continue;
      remarks.push_back({Flaw::idle_setting, (theirs != nullptr ? theirs : own)->entry.where,
                         key->name + " differs between the source and checkpoint connectors, so group offsets are not "
                                     "translated for the copies",
                         "give both connectors the same value"});
    }
  }
}

Mirror frame_of(const Workers& workers, const Connector& connector) {
  const bool is_strimzi = workers.cluster.pods.has_value();
  const bool is_bare = connector.config.empty();
  const auto with = [&](std::string prefix, std::string name = "") {
    return Program{.name = std::move(name),
                   .file = is_bare ? workers.file : connector.declaration.where.file,
                   .syntax = connector.syntax(),
                   .prefix = std::move(prefix),
                   .section = is_strimzi ? connector.declaration.key + ".config" : ""};
  };
  Program worker{.file = workers.file.empty() ? connector.declaration.where.file : workers.file};
  if (is_strimzi) {
    const auto& address = settings::winner(workers.cluster.worker, "bootstrap.servers")->entry.key;
    worker.syntax = settings::Syntax::yaml;
    worker.section = address.substr(0, address.rfind('.')) + ".config";
  } else if (!is_bare) {
    worker.section = workers.file.empty() ? "the worker's properties" : workers.file;
  }
  const auto is_plain = [](const std::string& alias) {
    return !alias.empty() && alias.find_first_of(" =") == std::string::npos;
  };
  const bool has_aliases = is_plain(connector.source_alias()) && is_plain(connector.target_alias());
  return {.name = has_aliases ? connector.source_alias() + "->" + connector.target_alias()
                  : is_bare   ? ""
                              : "mirror",
          .is_dedicated = false,
          .has_worker_file = workers.cluster.has_worker,
          .source = with("source.cluster.", "the source"),
          .target = with("target.cluster.", "the target"),
          .consumer = with("consumer."),
          .producer = {with(is_bare ? "producer." : "producer.override.")},
          .worker = worker,
          .connector = with("")};
}

// A placeholder leaves the amount unknown.
template <typename Read>
Amount amount_of(const std::optional<settings::Entry>& line, RemarkList& remarks, const Read& read) {
  try {
    return {line ? Place{line->where, line->key} : Place{}, read()};
  } catch (const InputError& error) {
    const auto& [where, cause, fix] = error.diagnostic();
    const bool is_halted = line && line->value == "0" && line->key == "replicas";
    if (cause.find("placeholder") == std::string::npos)
      remarks.push_back({.flaw = is_halted ? Flaw::idle_flow : Flaw::bad_value,
                         .where = where,
                         .cause = cause,
                         .fix = fix,
                         .is_fatal = !is_halted});
    return {};
  }
}

template <typename Number>
double or_unknown(const std::optional<Number>& number) {
  return number ? static_cast<double>(*number) : unknown;
}

void read_pods(const settings::Pods& pods, Mirror& mirror, RemarkList& remarks) {
  mirror.workers = amount_of(pods.replicas, remarks, [&] { return static_cast<double>(replicas_of(pods)); });
  mirror.cores = amount_of(pods.cpu_limit, remarks, [&] { return or_unknown(cores_of(pods)); });
  mirror.memory = amount_of(pods.memory_limit, remarks, [&] { return or_unknown(memory_of(pods)); });
  const auto memory =
      is_known(mirror.memory.value) ? std::optional(static_cast<Bytes>(mirror.memory.value)) : std::nullopt;
  mirror.heap = amount_of(pods.max_heap ? pods.max_heap : pods.memory_limit, remarks,
                          [&] { return or_unknown(heap_of(pods, memory)); });
}

Version version_of(Reading& reading, const Workers& workers, const std::string& file) {
  auto stated = reading.stated.java_version();
  const auto& pods = workers.cluster.pods;
  if (!stated && pods && pods->version) stated = Version::parse(pods->version->value);
  // The rules know no MirrorMaker 2 that is older, and a vendor's own numbering may look so.
  if (stated && *stated < Version{2, 4} && !reading.stated.java_version()) stated.reset();
  return reading.version_for(file, stated, settings::newest_kafka_version());
}

void read_connector(Reading& reading, const Workers& workers, const Connector& whole) {
  const bool is_mirror = whole.kind == ConnectorKind::source && !whole.config.empty();
  const auto connector = whole.kind == ConnectorKind::other ? cut_to_connects_keys(whole) : whole;
  auto mirror = frame_of(workers, connector);
  const settings::MirrorInput input{
      .where = {mirror.connector.file},
      .client = {settings::ClientFamily::java, version_of(reading, workers, mirror.connector.file)},
      .dialect = reading.stated.dialect,
      .from = "A",
      .to = "B"};
  if (is_mirror) settings::require_mirror_maker(input);

  RemarkList remarks;
  const settings::ConnectFlow flow{workers.cluster, connector};
  auto parts = share_out(flow, input, settings::Remarks(remarks));
  // Sinks, which are not checked, do take the worker's consumer. keys.
  std::erase_if(remarks, [&](const settings::Remark& remark) {
    return !is_mirror && remark.flaw == Flaw::wrong_prefix && remark.meant_part == settings::MirrorPart::consumer &&
           remark.cause.starts_with("consumer.");
  });
  for (const auto& [kind, stops_it, key, diagnostic] : faults_of(flow, parts, input.client.version)) {
    if (whole.kind == ConnectorKind::other && flaw_of(kind) == Flaw::missing) continue;
    remarks.push_back({.flaw = flaw_of(kind),
                       .where = diagnostic.where,
                       .cause = diagnostic.cause,
                       .fix = diagnostic.fix,
                       .is_fatal = stops_it && flaw_of(kind) != Flaw::idle_flow});
  }
  if (is_mirror) {
    find_keys_of_siblings(workers.cluster, connector, remarks);
    find_disagreements(workers.cluster, connector, remarks);
  }
  if (workers.cluster.pods) read_pods(*workers.cluster.pods, mirror, remarks);
  // The worker's address and security settings are no part of a simulation.
  for (const auto& given : workers.cluster.worker) {
    if (settings::security_keys().find(given.key) != nullptr) parts.worker.push_back(given);
  }
  auto rules = fill_mirror(mirror, input, {input.from, input.to}, parts, remarks);
  mirror.producer.restarts = connector.auto_restart.has_value();
  reading.add_faults(remarks, &mirror);

  auto& setup = reading.setup;
  if (is_mirror)
    return add_mirror(reading, std::move(mirror), connector.halted ? std::nullopt : std::move(rules), connector.config);
  if (whole.kind == ConnectorKind::other)
    setup.other_connectors.push_back({whole.declaration.where, "connector.class"});
  setup.workers.push_back(mirror.worker);
  setup.connectors.push_back(mirror.connector);
  setup.producers.push_back(mirror.producer);
  if (whole.config.empty())
    setup.effective.insert(setup.effective.end(), {effective_of(mirror.producer), effective_of(mirror.worker)});
}

void add_lines(Reading& reading, const ConnectCluster& cluster) {
  const auto add = [&](const settings::Assignments& config, settings::Syntax syntax) {
    settings::Entries entries;
    for (const auto& given : config) {
      if (given.layer != settings::Layer::imposed) entries.push_back(given.entry);
    }
    reading.add_lines(entries, syntax);
  };
  add(cluster.worker, settings::Syntax::yaml);
  for (const auto& connector : cluster.connectors) add(connector.config, connector.syntax());
}

std::vector<ConnectCluster> read_clusters(Reading& reading, const File& file) {
  if (settings::syntax_of(file.bytes) == settings::Syntax::properties) reading.read_properties(file);
  RemarkList remarks;
  auto read = settings::read_mirror_file(file.bytes, file.name, settings::Remarks(remarks));
  if (read.clusters.empty()) {
    throw InputError({file.name}, "this is neither a connector nor a KafkaMirrorMaker2",
                     "check that it is the right file, or leave out --kind");
  }
  for (const auto& cluster : read.entries.empty() ? read.clusters : std::vector<ConnectCluster>{})
    add_lines(reading, cluster);
  reading.add_faults(remarks);
  return std::move(read.clusters);
}

}  // namespace

void read_connect(Reading& reading) {
  using enum settings::FileKind;
  std::vector<Workers> plain;
  reading.files.read_each(worker, [&](const File& file) {
    plain.push_back(
        {{.has_worker = true, .worker = settings::plain_assignments(reading.read_properties(file))}, file.name});
  });
  // With several workers' files, it is not known on which a connector runs.
  Workers shared = plain.size() == 1 ? plain.front() : Workers{};
  reading.files.read_each(connector, [&](const File& file) {
    for (auto& cluster : read_clusters(reading, file))
      std::ranges::move(cluster.connectors, std::back_inserter(shared.cluster.connectors));
  });
  reading.files.read_each(connector, [&](const File& file) {
    for (const auto& each : shared.cluster.connectors) {
      if (each.declaration.where.file == file.name) read_connector(reading, shared, each);
    }
  });
  const bool runs_a_mirror = !shared.file.empty() &&
                             std::ranges::count(shared.cluster.connectors, ConnectorKind::source, &Connector::kind) > 0;
  for (const auto& workers : plain) {
    version_of(reading, workers, workers.file);
    if (!runs_a_mirror) read_connector(reading, workers, {});
  }
  reading.files.read_each(strimzi, [&](const File& file) {
    for (auto& cluster : read_clusters(reading, file)) {
      const Workers workers{std::move(cluster), file.name};
      for (const auto& each : workers.cluster.connectors) read_connector(reading, workers, each);
      if (!workers.cluster.connectors.empty()) continue;
      reading.add_faults(
          {{Flaw::idle_flow, workers.cluster.pods->where, "this resource has no connector, so nothing is copied",
            "add sourceConnector to an item of spec.mirrors"}});
    }
  });
}

}  // namespace mirrorlab::check
