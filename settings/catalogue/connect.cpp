#include "settings/catalogue/connect.hpp"

#include "settings/catalogue/broker.hpp"
#include "settings/catalogue/java.hpp"

namespace mirrorlab::settings {
namespace {

struct ProcessKeys : Catalogue {
  ProcessKeys() : Catalogue({.owner = "MirrorMaker 2"}) {
    irrelevant("config.providers.* listeners.https.*");
    irrelevant(R"(
    access.control.allow.methods@3.5 access.control.allow.origin@3.5 clusters config.providers
    dedicated.mode.enable.internal.rest@3.5 listeners@3.5 response.http.headers.config@3.5
    rest.advertised.host.name@3.5 rest.advertised.listener@3.5 rest.advertised.port@3.5 ssl.client.auth@3.5)");
  }
};

}  // namespace

WorkerKeys::WorkerKeys() : Catalogue({.owner = "the Connect worker"}) {
  for (const auto& [name, key] : security_keys().keys()) add(key);
  unmodelled(
      "exactly.once.source.support@3.3=disabled",
      "delivery is simulated as at-least-once, so it shows duplicates that a read_committed reader would not see");
  unmodelled("connect.protocol=sessioned",
             "rebalances are incremental: only a lost worker's tasks stop, for scheduled.rebalance.max.delay.ms");
  unmodelled("rebalance.timeout.ms=60000 worker.sync.timeout.ms=3000 worker.unsync.backoff.ms=300000",
             "every live worker rejoins a rebalance in time");
  unmodelled("offset.storage.min.insync.replicas@2.6", "the offsets topic has the broker's minimum");
  // Read by plug-ins, or outside the main table of keys.
  irrelevant(
      "config.providers.* metrics.context.* listeners.https.* admin.listeners.https.* key.converter.* "
      "value.converter.* header.converter.* internal.key.converter.* internal.value.converter.*");
  irrelevant(R"(
    access.control.allow.methods access.control.allow.origin admin.listeners auto.include.jmx.reporter@3.4-4.0
    client.dns.lookup client.id config.providers config.storage.topic connections.max.idle.ms
    connector.client.config.override.policy group.id header.converter header.converter.plugin.version@4.1
    inter.worker.key.generation.algorithm inter.worker.key.size inter.worker.key.ttl.ms
    inter.worker.signature.algorithm inter.worker.verification.algorithms internal.key.converter@-3.0
    internal.value.converter@-3.0 key.converter key.converter.plugin.version@4.1 listeners metadata.max.age.ms
    metadata.recovery.rebootstrap.trigger.ms@4.0 metadata.recovery.strategy@3.8 metric.reporters metrics.num.samples
    metrics.recording.level metrics.sample.window.ms plugin.discovery@3.6 plugin.path receive.buffer.bytes
    reconnect.backoff.max.ms reconnect.backoff.ms request.timeout.ms response.http.headers.config@2.6
    rest.advertised.host.name rest.advertised.listener rest.advertised.port rest.extension.classes rest.host.name@-3.0
    rest.port@-3.0 retry.backoff.max.ms@3.7 retry.backoff.ms send.buffer.bytes
    socket.connection.setup.timeout.max.ms@2.7 socket.connection.setup.timeout.ms@2.7 ssl.client.auth
    status.storage.partitions status.storage.topic topic.creation.enable@2.6 topic.tracking.allow.reset@2.5
    topic.tracking.enable@2.5 value.converter value.converter.plugin.version@4.1)");

  // Any topic setting may follow these prefixes, for the worker's own topics.
  for (const char* prefix : {"offset.storage.", "config.storage.", "status.storage."}) {
    for (const auto& [name, key] : topic_keys().keys()) {
      if (find(prefix + name) != nullptr) continue;
      add({.name = prefix + name, .type = Type::opaque, .life = {.since = {2, 6}}, .role = Role::irrelevant});
    }
  }
}

ConnectorKeys::ConnectorKeys() : Catalogue({.owner = "the mirror connectors"}) {
  for (const auto& [name, key] : security_keys().keys()) add(key);
  irrelevant(
      "transforms.* predicates.*@2.6 topic.creation.*@2.6 key.converter.* value.converter.* header.converter.* "
      "config.providers* metrics.context.* offsets.storage.topic@3.3",
      Reach::flow_only);
  unmodelled("topic.filter.class=org.apache.kafka.connect.mirror.DefaultTopicFilter",
             "topics are chosen by the patterns in topics and topics.exclude");
  unmodelled("config.property.filter.class=org.apache.kafka.connect.mirror.DefaultConfigPropertyFilter",
             "topic settings are chosen by the patterns in config.properties.exclude");
  unmodelled("use.defaults.from@3.5=target", "only the settings made on a topic itself are copied", Reach::flow_only);
  unmodelled("exactly.once.support@3.3=requested transaction.boundary@3.3=poll transaction.boundary.interval.ms@3.3",
             "delivery is simulated as at-least-once, with no transactions", Reach::flow_only);
  aside(
      "emit.heartbeats.interval.seconds=1 emit.checkpoints.interval.seconds=60 offset.lag.max=100 groups=.* "
      "group.filter.class=org.apache.kafka.connect.mirror.DefaultGroupFilter refresh.groups.enabled=true "
      "refresh.groups.interval.seconds=600 sync.group.offsets.enabled@2.7=false "
      "sync.group.offsets.interval.seconds@2.7=60");
  irrelevant(R"(
    add.source.alias.to.metrics@3.5-4.0 admin.timeout.ms auto.include.jmx.reporter@3.4-4.0 config.action.reload
    connector.class connector.plugin.version@4.1 errors.log.enable errors.log.include.messages
    errors.retry.delay.max.ms errors.retry.timeout forwarding.admin.class@3.4 header.converter
    header.converter.plugin.version@4.1 key.converter key.converter.plugin.version@4.1 metric.reporters name
    predicates@2.6 refresh.topics.enabled refresh.topics.interval.seconds
    replication.policy.internal.topic.separator.enabled@3.5 sync.topic.acls.enabled sync.topic.acls.interval.seconds
    sync.topic.configs.interval.seconds tasks.max.enforce@3.8 use.incremental.alter.configs@3.5-4.0 value.converter
    value.converter.plugin.version@4.1)");
}

const WorkerKeys& worker_keys() {
  static const WorkerKeys keys;
  return keys;
}

const ConnectorKeys& connector_keys() {
  static const ConnectorKeys keys;
  return keys;
}

const Catalogue& process_keys() {
  static const ProcessKeys keys;
  return keys;
}

}  // namespace mirrorlab::settings
