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
      "exactly.once.source.support@3.3:~disabled,enabled,preparing=disabled",
      "delivery is simulated as at-least-once, so it shows duplicates that a read_committed reader would not see");
  unmodelled("connect.protocol:~eager,compatible,sessioned=sessioned",
             "rebalances are incremental: only a lost worker's tasks stop, for scheduled.rebalance.max.delay.ms");
  unmodelled("rebalance.timeout.ms:int=60000 worker.sync.timeout.ms:int=3000 worker.unsync.backoff.ms:int=300000",
             "every live worker rejoins a rebalance in time");
  unmodelled("offset.storage.min.insync.replicas@2.6", "the offsets topic has the broker's minimum");
  // Read by plug-ins, or outside the main table of keys.
  irrelevant(
      "config.providers.* metrics.context.* listeners.https.* admin.listeners.https.* key.converter.* "
      "value.converter.* header.converter.* internal.key.converter.* internal.value.converter.*");
  irrelevant(R"(
    access.control.allow.methods access.control.allow.origin admin.listeners auto.include.jmx.reporter@3.4-4.0:bool
    client.dns.lookup:default,resolve_canonical_bootstrap_servers_only,use_all_dns_ips client.id config.providers
    config.storage.topic connections.max.idle.ms:long connector.client.config.override.policy group.id
    header.converter header.converter.plugin.version@4.1 inter.worker.key.generation.algorithm
    inter.worker.key.size:int inter.worker.key.ttl.ms:int[0..] inter.worker.signature.algorithm
    inter.worker.verification.algorithms internal.key.converter@-3.0 internal.value.converter@-3.0 key.converter
    key.converter.plugin.version@4.1 listeners metadata.max.age.ms:long[0..]
    metadata.recovery.rebootstrap.trigger.ms@4.0:long[0..] metadata.recovery.strategy@3.8:~none,rebootstrap
    metric.reporters metrics.num.samples:int[1..] metrics.recording.level:DEBUG,INFO
    metrics.sample.window.ms:long[0..] offset.storage.file.filename
    plugin.discovery@3.6:~hybrid_fail,hybrid_warn,only_scan,service_load plugin.path receive.buffer.bytes:int[-1..]
    reconnect.backoff.max.ms:long[0..] reconnect.backoff.ms:long[0..] request.timeout.ms:int[0..]
    response.http.headers.config@2.6 rest.advertised.host.name rest.advertised.listener rest.advertised.port:int
    rest.extension.classes rest.host.name@-3.0 rest.port@-3.0:int retry.backoff.max.ms@3.7:long[0..]
    retry.backoff.ms:long[0..] send.buffer.bytes:int[-1..] socket.connection.setup.timeout.max.ms@2.7:long[0..]
    socket.connection.setup.timeout.ms@2.7:long[0..] ssl.client.auth status.storage.partitions:int
    status.storage.topic topic.creation.enable@2.6:bool topic.tracking.allow.reset@2.5:bool
    topic.tracking.enable@2.5:bool value.converter value.converter.plugin.version@4.1)");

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
  unmodelled(
      "exactly.once.support@3.3:~requested,required=requested transaction.boundary@3.3:~connector,interval,poll=poll "
      "transaction.boundary.interval.ms@3.3:long",
      "delivery is simulated as at-least-once, with no transactions", Reach::flow_only);
  aside(
      "emit.heartbeats.interval.seconds:long=1 emit.checkpoints.interval.seconds:long=60 offset.lag.max:long=100 "
      "groups=.* group.filter.class=org.apache.kafka.connect.mirror.DefaultGroupFilter refresh.groups.enabled=true "
      "refresh.groups.interval.seconds:long=600 sync.group.offsets.enabled@2.7=false "
      "sync.group.offsets.interval.seconds@2.7:long=60");
  irrelevant(R"(
    add.source.alias.to.metrics@3.5-4.0:bool admin.timeout.ms:long auto.include.jmx.reporter@3.4-4.0:bool
    config.action.reload:none,restart connector.class connector.plugin.version@4.1 errors.log.enable:bool
    errors.log.include.messages:bool errors.retry.delay.max.ms:long errors.retry.timeout:long
    forwarding.admin.class@3.4 header.converter header.converter.plugin.version@4.1 key.converter
    key.converter.plugin.version@4.1 metric.names.formats@4.3 metric.reporters name predicates@2.6
    refresh.topics.enabled:bool refresh.topics.interval.seconds:long
    replication.policy.internal.topic.separator.enabled@3.5:bool sync.topic.acls.enabled:bool
    sync.topic.acls.interval.seconds:long sync.topic.configs.interval.seconds:long tasks.max.enforce@3.8:bool
    use.incremental.alter.configs@3.5-4.0:never,requested,required value.converter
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
