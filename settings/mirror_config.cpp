#include "settings/mirror_config.hpp"

#include <fmt/core.h>

#include "settings/catalogue/connect.hpp"
#include "settings/clients/families.hpp"
#include "settings/mirror/clients.hpp"
#include "settings/mirror/parts.hpp"
#include "settings/mirror/topics.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::settings {
namespace {

constexpr Version first_mirror_maker_2{2, 4};

int read_offsets_partitions(const Values& worker) {
  const Key& key = worker_keys().offsets_partitions;
  if (worker.number(key) > 0) return worker.small_number(key);
  if (worker.number(key) == 0) {
    worker.refuse(Flaw::bad_value, {key}, fmt::format("no topic can be created with {}", worker.describe(key)),
                  "use 1 or more");
  }
  worker.warn(Flaw::not_modelled, {key},
              fmt::format("{} is simulated as one partition, a broker's usual default", worker.describe(key)), "");
  return 1;
}

void read_worker(const Values& worker, Version version, MirrorConfig& mirror) {
  const auto& keys = worker_keys();
  check_group_timers(worker, keys.heartbeat_interval, keys.session_timeout);
  mirror.group = {worker.millis(keys.session_timeout), worker.millis(keys.heartbeat_interval),
                  worker.millis(keys.rebalance_delay)};
  mirror.core.commit_interval = worker.millis(keys.commit_interval);
  mirror.core.commit_timeout = worker.millis(keys.commit_timeout);
  mirror.core.shutdown_timeout = worker.millis(keys.shutdown_timeout);
  mirror.core.commit_style =
      version < Version{3, 0, 1} ? core::CommitStyle::all_or_nothing : core::CommitStyle::acknowledged_prefix;
  mirror.offsets_topic = worker.text(keys.offsets_topic);
  if (mirror.offsets_topic.empty()) mirror.offsets_topic = fmt::format("mm2-offsets.{}.internal", mirror.source_alias);
  mirror.offsets_partitions = read_offsets_partitions(worker);
  mirror.offsets_replication_factor = worker.small_number(keys.offsets_replicas);
  mirror.worker_origins = worker.origins();
}

bool skips_failed_records(const Values& connector, Version version) {
  const Key& key = connector_keys().tolerance;
  if (connector.text(key) != "all") return false;
  if (version >= Version{3, 2}) return true;
  connector.warn(Flaw::idle_setting, {key},
                 fmt::format("{} covers failed sends only from Kafka 3.2; on {} one still fails the task",
                             connector.describe(key), version.text()),
                 "remove it, unless you need it for transforms and converters");
  return false;
}

// A transform's own keys do not pass from the top level, though its name does.
void check_transforms(const Values& connector, const Assignments& assignments, const Flow& flow) {
  const Key& key = connector_keys().transforms;
  for (const auto& name : connector.list(key)) {
    if (winner(assignments, fmt::format("transforms.{}.type", name)) != nullptr) continue;
    connector.refuse(
        Flaw::missing, {key},
        fmt::format("the connector does not start: {} names a transform whose type does not reach it",
                    connector.spelling(key)),
        fmt::format("write each transform's keys under the flow, as in {}.transforms.NAME.type", flow.name()));
  }
}

void read_connector(const Values& connector, Version version, MirrorConfig& mirror) {
  const auto& keys = connector_keys();
  if (connector.is_set(keys.enabled) && !connector.flag(keys.enabled)) {
    connector.refuse(Flaw::not_modelled, {keys.enabled},
                     fmt::format("with {}, nothing is copied", connector.describe(keys.enabled)), "set it to true");
  }
  mirror.max_tasks = connector.small_number(keys.max_tasks);
  mirror.contiguous_dealing = version < Version{2, 5};
  mirror.replication_factor = connector.small_number(keys.replication_factor);
  mirror.core.poll_timeout = connector.millis(keys.poll_timeout);
  mirror.core.skip_failed_records = skips_failed_records(connector, version);
  if (mirror.dialect == Dialect::srm && connector.flag(keys.lag_enabled)) {
    mirror.core.lag_measurement = {connector.millis(keys.lag_period), connector.millis(keys.lag_timeout)};
  }
  mirror.connector_origins = connector.origins();
}

Assignments known_to_worker(Assignments assignments) {
  std::erase_if(assignments,
                [](const Assignment& assignment) { return worker_keys().find(assignment.key) == nullptr; });
  return assignments;
}

MirrorConfig read_mirror(const MirrorInput& input, Warnings& warnings) {
  require_mirror_maker(input);
  const auto layout = read_layout(input);
  const Router router(input, layout, choose_flow(input, layout, warnings));
  return configure_flow(input, router.flow(), share_out(input, router, warnings), warnings);
}

}  // namespace

void require_mirror_maker(const MirrorInput& input) {
  if (mirror_maker_version(input) >= first_mirror_maker_2) return;
  throw InputError(input.where, fmt::format("there is no MirrorMaker 2 for {}", input.client.name()),
                   "use client java-2.4 or later");
}

MirrorConfig configure_flow(const MirrorInput& input, const Flow& flow, const Parts& parts, Remarks remarks) {
  const auto version = mirror_maker_version(input);
  const Values connector(connector_keys(), version, parts.connector, remarks);
  const Values worker(worker_keys(), version, known_to_worker(parts.worker), remarks);

  MirrorConfig mirror;
  mirror.dialect = input.dialect;
  mirror.source_alias = flow.source;
  mirror.target_alias = flow.target;
  check_transforms(connector, parts.connector, flow);
  read_connector(connector, version, mirror);
  read_worker(worker, version, mirror);
  read_topics(connector, version, mirror);
  read_replica_needs(connector, worker, version, mirror);
  read_clients(input, parts, mirror, remarks);
  return mirror;
}

MirrorConfig resolve_mirror(const MirrorInput& input, Warnings& warnings) {
  const auto with_file = [&](const Entries& file, Warnings& sink) {
    MirrorInput changed = input;
    changed.file = file;
    return read_mirror(changed, sink);
  };
  return minding_byte_order_mark(input.file, with_file, warnings);
}

std::string working_spelling(const MirrorConfig& mirror, MirrorPart part, std::string_view key) {
  // Only these two parts have a spelling that beats the usual one.
  const Origins& origins = part == MirrorPart::consumer ? mirror.consumer.origins : mirror.worker_origins;
  const auto current = origins.find(key);
  return spell({mirror.source_alias, mirror.target_alias}, {part, std::string(key)},
               current == origins.end() ? "" : current->second.key);
}

}  // namespace mirrorlab::settings
