#include "settings/catalogue/broker.hpp"

#include "settings/catalogue/java.hpp"

namespace mirrorlab::settings {

BrokerKeys::BrokerKeys() : Catalogue({.owner = "the broker"}) {
  unmodelled(
      "num.io.threads:int[1..]=8 num.network.threads:int[1..]=3 queued.max.requests:int[1..]=500 "
      "queued.max.request.bytes@1.0:long=-1",
      "requests share the host's cores with no limit from thread pools or queues");
  unmodelled(
      "quota.producer.default@-3.0:long[1..]=9223372036854775807 "
      "quota.consumer.default@-3.0:long[1..]=9223372036854775807 client.quota.callback.class@2.0",
      "no client is throttled, so real throughput may be lower");
  unmodelled("leader.replication.throttled.rate@0.11 follower.replication.throttled.rate@0.11",
             "replication is never throttled");
  unmodelled(
      "max.connections@2.3:int[0..]=2147483647 max.connections.per.ip:int[0..]=2147483647 "
      "max.connections.per.ip.overrides max.connection.creation.rate@2.7:int[0..]=2147483647",
      "every connection is accepted");
  unmodelled(
      "log.flush.interval.messages:long[1..]=9223372036854775807 log.flush.interval.ms:long "
      "log.flush.scheduler.interval.ms:long=9223372036854775807",
      "no write waits for the disk, so real latency may be higher");
  unmodelled("compression.type:~gzip,lz4,producer,snappy,uncompressed,zstd=producer",
             "batches are stored as they were sent, with no recompression");
  unmodelled(
      "log.message.timestamp.difference.max.ms@-4.0:long=9223372036854775807 "
      "log.message.timestamp.before.max.ms@3.6:long[0..]=9223372036854775807 "
      "log.message.timestamp.after.max.ms@3.6:long[0..]",
      "no record is refused for its timestamp");
  unmodelled("log.roll.jitter.ms:long log.roll.jitter.hours:int[0..]=0", "segments are closed exactly on time");
  unmodelled(
      "remote.log.storage.system.enable@3.0=false log.local.retention.ms@3.6:long[-2..]=-2 "
      "log.local.retention.bytes@3.6:long[-2..]=-2",
      "all that is retained stays on the broker and reads at the same speed");
  unmodelled("replica.selector.class@2.4", "consumers always read from the leader");
  unmodelled("broker.rack", "replicas are placed in turn, whatever the racks, unless a topic has an assignment");
  unmodelled(
      "eligible.leader.replicas.enable@3.7-4.0=false unclean.leader.election.interval.ms@3.9:long[1..]=300000 "
      "leader.imbalance.per.broker.percentage@-4.0:int=10",
      "elections run as they do by default");
  unmodelled("controlled.shutdown.max.retries@-4.0:int=3 controlled.shutdown.retry.backoff.ms@-4.0:long=5000",
             "a controlled shutdown succeeds at the first attempt");
  unmodelled("producer.id.expiration.ms@3.4:int[1..]=86400000", "a broker never forgets an idempotent producer");
  unmodelled("max.incremental.fetch.session.cache.slots@1.1:int[0..]=1000", "idle partitions add no bytes to a fetch");
  unmodelled("inter.broker.protocol.version@-4.0 log.message.format.version@-4.0",
             "the broker uses its own version's protocol and record format");
  // Read by plug-ins, or outside the main table of keys.
  irrelevant(
      "listener.name.* config.providers* metrics.context.* super.users allow.everyone.if.no.acl.found "
      "authorizer.zookeeper.* rsm.config.* rlmm.config.* remote.log.metadata.* kafka.csv.metrics.* confluent.* "
      "cruise.control.* strimzi.* client.quota.callback.* opa.authorizer.* ranger.* ldap.* kafka.http.metrics.* "
      "kafka.rest.* metrics.reporter.* prometheus.metrics.reporter.* producer.metrics.enable");
  irrelevant(R"(
    add.partitions.to.txn.retry.backoff.max.ms@4.0:int[0..] add.partitions.to.txn.retry.backoff.ms@4.0:int[1..]
    advertised.host.name@-3.0 advertised.listeners advertised.port@-3.0:int alter.config.policy.class.name
    alter.log.dirs.replication.quota.window.num@1.1:int[1..]
    alter.log.dirs.replication.quota.window.size.seconds@1.1:int[1..] authorizer.class.name
    auto.create.topics.enable:bool auto.include.jmx.reporter@3.4-4.0:bool background.threads:int[1..] broker.id:int
    broker.id.generation.enable@-4.0:bool compression.gzip.level@3.8:int compression.lz4.level@3.8:int[1..17]
    compression.zstd.level@3.8:int[-131072..22] connection.failed.authentication.delay.ms@2.1:int[0..]
    connections.max.reauth.ms@2.2:long control.plane.listener.name@2.2-4.0 controller.listener.names@2.8
    controller.performance.always.log.threshold.ms@4.0:long[0..]
    controller.performance.sample.period.ms@4.0:long[100..] controller.quorum.append.linger.ms@2.8:int
    controller.quorum.auto.join.enable@4.2:bool controller.quorum.bootstrap.servers@3.8
    controller.quorum.election.backoff.max.ms@2.8:int controller.quorum.election.timeout.ms@2.8:int
    controller.quorum.fetch.max.bytes@4.3:int[1..] controller.quorum.fetch.snapshot.max.bytes@4.3:int[1..]
    controller.quorum.fetch.timeout.ms@2.8:int controller.quorum.request.timeout.ms@2.8:int
    controller.quorum.retry.backoff.ms@2.8:int controller.quorum.voters@2.8 controller.quota.window.num@2.7:int[1..]
    controller.quota.window.size.seconds@2.7:int[1..] controller.socket.timeout.ms:int cordoned.log.dirs@4.3
    create.topic.policy.class.name delegation.token.expiry.check.interval.ms@1.1:long[1..]
    delegation.token.expiry.time.ms@1.1:long[1..] delegation.token.master.key@1.1-4.0
    delegation.token.max.lifetime.ms@1.1:long[1..] delegation.token.secret.key@2.8
    delete.records.purgatory.purge.interval.requests:int delete.topic.enable:bool early.start.listeners@3.3
    follower.fetch.last.tiered.offset.enable@4.3:bool group.consumer.assignment.interval.ms@4.3:int[0..]
    group.consumer.assignors@3.5 group.consumer.heartbeat.interval.ms@3.5:int[1..]
    group.consumer.max.assignment.interval.ms@4.3:int[0..] group.consumer.max.heartbeat.interval.ms@3.5:int[1..]
    group.consumer.max.session.timeout.ms@3.5:int[1..] group.consumer.max.size@3.5:int[1..]
    group.consumer.migration.policy@3.8:~bidirectional,disabled,downgrade,upgrade
    group.consumer.min.assignment.interval.ms@4.3:int[0..] group.consumer.min.heartbeat.interval.ms@3.5:int[1..]
    group.consumer.min.session.timeout.ms@3.5:int[1..] group.consumer.regex.refresh.interval.ms@4.1:int[10000..]
    group.consumer.session.timeout.ms@3.5:int[1..] group.coordinator.append.linger.ms@3.8:int[-1..]
    group.coordinator.background.threads@4.3:int[1..] group.coordinator.cached.buffer.max.bytes@4.3:int[524288..]
    group.coordinator.new.enable@3.5-4.1:bool group.coordinator.rebalance.protocols@3.7
    group.coordinator.threads@3.5:int[1..]
    group.max.size@2.2:int[1..] group.share.assignment.interval.ms@4.3:int[0..]
    group.share.assignors@4.1 group.share.delivery.count.limit@3.9:int[2..10] group.share.enable@3.9-4.3:bool
    group.share.heartbeat.interval.ms@3.9:int[1..] group.share.initialize.retry.interval.ms@4.2:int[1..]
    group.share.max.assignment.interval.ms@4.3:int[0..] group.share.max.delivery.count.limit@4.3:int[5..25]
    group.share.max.groups@3.9-4.1:short[1..100] group.share.max.heartbeat.interval.ms@3.9:int[1..]
    group.share.max.partition.max.record.locks@4.3:int[2000..10000]
    group.share.max.record.lock.duration.ms@3.9:int[30000..3600000] group.share.max.session.timeout.ms@3.9:int[1..]
    group.share.max.share.sessions@4.1:int[1..] group.share.max.size@3.9:int[1..1000]
    group.share.min.assignment.interval.ms@4.3:int[0..] group.share.min.delivery.count.limit@4.3:int[2..5]
    group.share.min.heartbeat.interval.ms@3.9:int[1..] group.share.min.partition.max.record.locks@4.3:int[100..2000]
    group.share.min.record.lock.duration.ms@3.9:int[1000..30000] group.share.min.session.timeout.ms@3.9:int[1..]
    group.share.partition.max.record.locks@3.9:int[100..10000] group.share.persister.class.name@4.0
    group.share.record.lock.duration.ms@3.9:int[1000..3600000] group.share.session.timeout.ms@3.9:int[1..]
    group.streams.assignment.interval.ms@4.3:int[0..] group.streams.heartbeat.interval.ms@4.1:int[1..]
    group.streams.initial.rebalance.delay.ms@4.2:int[0..] group.streams.max.assignment.interval.ms@4.3:int[0..]
    group.streams.max.heartbeat.interval.ms@4.1:int[1..] group.streams.max.session.timeout.ms@4.1:int[1..]
    group.streams.max.size@4.1:int[1..] group.streams.max.standby.replicas@4.1:int[0..]
    group.streams.min.assignment.interval.ms@4.3:int[0..] group.streams.min.heartbeat.interval.ms@4.1:int[1..]
    group.streams.min.session.timeout.ms@4.1:int[1..] group.streams.num.standby.replicas@4.1:int[0..]
    group.streams.session.timeout.ms@4.1:int[1..] host.name@-3.0 initial.broker.registration.timeout.ms@2.8:int
    inter.broker.listener.name internal.metadata.delete.delay.millis@4.1:long
    internal.metadata.log.segment.bytes@4.1:int internal.metadata.max.batch.size.in.bytes@4.1:int
    internal.metadata.max.fetch.size.in.bytes@4.1-4.3:int kafka.metrics.polling.interval.secs@2.1:int[1..]
    kafka.metrics.reporters@2.1 listener.security.protocol.map listeners log.cleaner.backoff.ms:long[0..]
    log.cleaner.dedupe.buffer.size:long log.cleaner.delete.retention.ms:long log.cleaner.enable:bool
    log.cleaner.io.buffer.load.factor:double log.cleaner.io.buffer.size:int[0..]
    log.cleaner.io.max.bytes.per.second:double log.cleaner.max.compaction.lag.ms@2.3:long
    log.cleaner.min.cleanable.ratio:double[0..1] log.cleaner.min.compaction.lag.ms:long log.cleaner.threads:int[0..]
    log.dir log.dir.failure.timeout.ms@3.8:long[1..] log.dirs log.flush.offset.checkpoint.interval.ms:int[0..]
    log.flush.start.offset.checkpoint.interval.ms:int[0..] log.index.interval.bytes:int[0..]
    log.index.size.max.bytes:int[4..] log.initial.task.delay.ms@3.8:long[0..]
    log.message.downconversion.enable@2.0-4.0:bool log.preallocate:bool log.segment.delete.delay.ms:long[0..]
    max.request.partition.size.limit@3.8:int[1..] metadata.log.dir@2.8
    metadata.log.max.record.bytes.between.snapshots@3.0:long[1..] metadata.log.max.snapshot.interval.ms@3.4:long[0..]
    metadata.log.segment.bytes@3.0:int[12..] metadata.log.segment.min.bytes@3.0-4.1:int[12..]
    metadata.log.segment.ms@3.0:long metadata.max.idle.interval.ms@3.3:int[0..] metadata.max.retention.bytes@3.0:long
    metadata.max.retention.ms@3.0:long metric.reporters metrics.num.samples:int[1..] metrics.recording.level
    metrics.sample.window.ms:long[1..] node.id@2.8:int num.recovery.threads.per.data.dir:int[1..]
    num.replica.alter.log.dirs.threads@1.1:int offset.metadata.max.bytes:int offsets.commit.required.acks@-4.0:short
    offsets.commit.timeout.ms:int[1..] offsets.load.buffer.size:int[1..] offsets.retention.check.interval.ms:long[1..]
    offsets.retention.minutes:int[1..] offsets.topic.compression.codec:int offsets.topic.num.partitions:int[1..]
    offsets.topic.segment.bytes:int[1..]
    password.encoder.cipher.algorithm@1.1-4.0 password.encoder.iterations@1.1-4.0:int[1024..]
    password.encoder.key.length@1.1-4.0:int[8..] password.encoder.keyfactory.algorithm@1.1-4.0
    password.encoder.old.secret@1.1-4.0 password.encoder.secret@1.1-4.0 port@-3.0:int principal.builder.class
    producer.id.expiration.check.interval.ms@3.4:int[1..] quota.window.num:int[1..] quota.window.size.seconds:int[1..]
    remote.fetch.max.wait.ms@3.8:int[1..] remote.list.offsets.request.timeout.ms@4.0:long[1..]
    remote.log.index.file.cache.total.size.bytes@3.0:long[1..] remote.log.index.file.cache.ttl.ms@4.3:long[-1..]
    remote.log.manager.copier.thread.pool.size@3.8:int remote.log.manager.copy.max.bytes.per.second@3.8:long[1..]
    remote.log.manager.copy.quota.window.num@3.8:int[1..]
    remote.log.manager.copy.quota.window.size.seconds@3.8:int[1..]
    remote.log.manager.expiration.thread.pool.size@3.8:int remote.log.manager.fetch.max.bytes.per.second@3.8:long[1..]
    remote.log.manager.fetch.quota.window.num@3.8:int[1..]
    remote.log.manager.fetch.quota.window.size.seconds@3.8:int[1..]
    remote.log.manager.follower.thread.pool.size@4.2:int[1..] remote.log.manager.task.interval.ms@3.0:long[1..]
    remote.log.manager.task.retry.backoff.max.ms@3.0:long[1..] remote.log.manager.task.retry.backoff.ms@3.0:long[1..]
    remote.log.manager.task.retry.jitter@3.0:double[0..1] remote.log.manager.thread.pool.size@3.0:int[1..]
    remote.log.metadata.custom.metadata.max.bytes@3.6:int[0..] remote.log.metadata.manager.class.name@3.0
    remote.log.metadata.manager.class.path@3.0 remote.log.metadata.manager.impl.prefix@3.0
    remote.log.metadata.manager.listener.name@3.0 remote.log.reader.max.pending.tasks@3.0:int[1..]
    remote.log.reader.threads@3.0:int[1..] remote.log.storage.manager.class.name@3.0
    remote.log.storage.manager.class.path@3.0 remote.log.storage.manager.impl.prefix@3.0
    replication.quota.window.num:int[1..] replication.quota.window.size.seconds:int[1..]
    reserved.broker.max.id@-4.0:int[0..] sasl.enabled.mechanisms sasl.jaas.config@1.1
    sasl.kerberos.principal.to.local.rules sasl.login.refresh.buffer.seconds@2.0:short
    sasl.login.refresh.min.period.seconds@2.0:short sasl.login.refresh.window.factor@2.0:double
    sasl.login.refresh.window.jitter@2.0:double sasl.mechanism.controller.protocol@2.8
    sasl.mechanism.inter.broker.protocol sasl.server.callback.handler.class@2.0 sasl.server.max.receive.size@2.8:int
    security.inter.broker.protocol security.providers@2.4 server.max.startup.time.ms@3.5:long[0..]
    share.coordinator.append.linger.ms@4.0:int[-1..] share.coordinator.cached.buffer.max.bytes@4.3:int[524288..]
    share.coordinator.cold.partition.snapshot.interval.ms@4.1:int[1..] share.coordinator.load.buffer.size@4.0:int[1..]
    share.coordinator.snapshot.update.records.per.snapshot@4.0:int[0..]
    share.coordinator.state.topic.compression.codec@4.0:int share.coordinator.state.topic.min.isr@4.0:short[1..]
    share.coordinator.state.topic.num.partitions@4.0:int[1..]
    share.coordinator.state.topic.prune.interval.ms@4.0:int[1..]
    share.coordinator.state.topic.replication.factor@4.0:short[1..]
    share.coordinator.state.topic.segment.bytes@4.0:int[1..] share.coordinator.threads@4.0:int[1..]
    share.coordinator.write.timeout.ms@4.0:int[1..] share.fetch.max.fetch.records@4.0-4.1:int
    share.fetch.purgatory.purge.interval.requests@4.0:int socket.connection.setup.timeout.max.ms@2.7:long
    socket.connection.setup.timeout.ms@2.7:long socket.listen.backlog.size@3.2:int[1..] ssl.allow.dn.changes@3.7:bool
    ssl.allow.san.changes@3.7:bool ssl.client.auth:none,requested,required ssl.principal.mapping.rules@2.2
    telemetry.max.bytes@3.7:int[1..] transaction.abort.timed.out.transaction.cleanup.interval.ms:int[1..]
    transaction.max.timeout.ms:int[1..] transaction.partition.verification.enable@3.6:bool
    transaction.remove.expired.transaction.cleanup.interval.ms:int[1..]
    transaction.state.log.load.buffer.size:int[1..] transaction.state.log.min.isr:int[1..]=2
    transaction.state.log.num.partitions:int[1..] transaction.state.log.replication.factor:short[1..]=3
    transaction.state.log.segment.bytes:int[1..] transaction.two.phase.commit.enable@4.1:bool
    transactional.id.expiration.ms:int[1..] unstable.api.versions.enable@3.5:bool
    unstable.feature.versions.enable@3.8:bool unstable.metadata.versions.enable@3.7-3.8
    zookeeper.clientCnxnSocket@2.5-4.0 zookeeper.connection.timeout.ms@-4.0:int
    zookeeper.max.in.flight.requests@1.1-4.0:int[1..] zookeeper.metadata.migration.enable@3.4-4.0:bool
    zookeeper.metadata.migration.min.batch.size@3.6-4.0:int[1..] zookeeper.set.acl@-4.0:bool
    zookeeper.ssl.cipher.suites@2.5-4.0 zookeeper.ssl.client.enable@2.5-4.0:bool zookeeper.ssl.crl.enable@2.5-4.0:bool
    zookeeper.ssl.enabled.protocols@2.5-4.0 zookeeper.ssl.endpoint.identification.algorithm@2.5-4.0
    zookeeper.ssl.keystore.location@2.5-4.0 zookeeper.ssl.keystore.password@2.5-4.0
    zookeeper.ssl.keystore.type@2.5-4.0 zookeeper.ssl.ocsp.enable@2.5-4.0:bool zookeeper.ssl.protocol@2.5-4.0
    zookeeper.ssl.truststore.location@2.5-4.0 zookeeper.ssl.truststore.password@2.5-4.0
    zookeeper.ssl.truststore.type@2.5-4.0 zookeeper.sync.time.ms@-3.2:int)");
  // It has its own keys for what these three do on a client.
  for (const auto& [name, key] : security_keys().keys()) {
    const bool is_a_clients = name == "bootstrap.servers" || name == "security.protocol" || name == "sasl.mechanism";
    if (!is_a_clients && find(name) == nullptr) add(key);
  }
}

TopicKeys::TopicKeys() : Catalogue({.owner = "a topic", .refuses_unknown = true}) {
  unmodelled("flush.messages=9223372036854775807 flush.ms=9223372036854775807",
             "no write waits for the disk, so real latency may be higher");
  unmodelled("compression.type=producer", "batches are stored as they were sent, with no recompression");
  unmodelled(
      "message.timestamp.difference.max.ms@-4.0=9223372036854775807 "
      "message.timestamp.before.max.ms@3.6=9223372036854775807 message.timestamp.after.max.ms@3.6",
      "no record is refused for its timestamp");
  unmodelled("segment.jitter.ms=0", "segments are closed exactly on time");
  unmodelled("remote.storage.enable@3.0=false local.retention.ms@3.0=-2 local.retention.bytes@3.0=-2",
             "all that is retained stays on the broker and reads at the same speed");
  unmodelled("leader.replication.throttled.replicas follower.replication.throttled.replicas",
             "replication is never throttled");
  // Read by plug-ins, or outside the main table of keys.
  irrelevant("confluent.*");
  irrelevant(R"(
    compression.gzip.level@3.8 compression.lz4.level@3.8 compression.zstd.level@3.8 delete.retention.ms
    file.delete.delay.ms index.interval.bytes internal.segment.bytes@4.1 max.compaction.lag.ms@2.3
    message.downconversion.enable@2.0-4.0 message.format.version@-4.0 min.cleanable.dirty.ratio min.compaction.lag.ms
    preallocate remote.log.copy.disable@3.9 remote.log.delete.on.disable@3.9 segment.index.bytes)");
}

const BrokerKeys& broker_keys() {
  static const BrokerKeys keys;
  return keys;
}

const TopicKeys& topic_keys() {
  static const TopicKeys keys;
  return keys;
}

}  // namespace mirrorlab::settings
