#include "settings/catalogue/broker.hpp"

namespace mirrorlab::settings {

BrokerKeys::BrokerKeys() : Catalogue({.owner = "the broker"}) {
  unmodelled("num.io.threads=8 num.network.threads=3 queued.max.requests=500 queued.max.request.bytes@1.0=-1",
             "requests share the host's cores with no limit from thread pools or queues");
  unmodelled(
      "quota.producer.default@-3.0=9223372036854775807 quota.consumer.default@-3.0=9223372036854775807 "
      "client.quota.callback.class@2.0",
      "no client is throttled, so real throughput may be lower");
  unmodelled("leader.replication.throttled.rate@0.11 follower.replication.throttled.rate@0.11",
             "replication is never throttled");
  unmodelled(
      "max.connections@2.3=2147483647 max.connections.per.ip=2147483647 max.connections.per.ip.overrides "
      "max.connection.creation.rate@2.7=2147483647",
      "every connection is accepted");
  unmodelled(
      "log.flush.interval.messages=9223372036854775807 log.flush.interval.ms "
      "log.flush.scheduler.interval.ms=9223372036854775807",
      "no write waits for the disk, so real latency may be higher");
  unmodelled("compression.type=producer", "batches are stored as they were sent, with no recompression");
  unmodelled(
      "log.message.timestamp.difference.max.ms@-4.0=9223372036854775807 "
      "log.message.timestamp.before.max.ms@3.6=9223372036854775807 log.message.timestamp.after.max.ms@3.6",
      "no record is refused for its timestamp");
  unmodelled("log.roll.jitter.ms log.roll.jitter.hours=0", "segments are closed exactly on time");
  unmodelled(
      "remote.log.storage.system.enable@3.0=false log.local.retention.ms@3.6=-2 log.local.retention.bytes@3.6=-2",
      "all that is retained stays on the broker and reads at the same speed");
  unmodelled("replica.selector.class@2.4", "consumers always read from the leader");
  unmodelled("broker.rack", "replicas are placed in turn, whatever the racks, unless a topic has an assignment");
  unmodelled(
      "eligible.leader.replicas.enable@3.7-4.0=false unclean.leader.election.interval.ms@3.9=300000 "
      "leader.imbalance.per.broker.percentage@-4.0=10",
      "elections run as they do by default");
  unmodelled("controlled.shutdown.max.retries@-4.0=3 controlled.shutdown.retry.backoff.ms@-4.0=5000",
             "a controlled shutdown succeeds at the first attempt");
  unmodelled("producer.id.expiration.ms@3.4=86400000", "a broker never forgets an idempotent producer");
  unmodelled("max.incremental.fetch.session.cache.slots@1.1=1000", "idle partitions add no bytes to a fetch");
  unmodelled("inter.broker.protocol.version@-4.0 log.message.format.version@-4.0",
             "the broker uses its own version's protocol and record format");
  // Read by plug-ins, or outside the main table of keys.
  irrelevant(
      "listener.name.* config.providers* metrics.context.* super.users allow.everyone.if.no.acl.found "
      "authorizer.zookeeper.* rsm.config.* rlmm.config.* remote.log.metadata.* kafka.csv.metrics.* confluent.* "
      "cruise.control.* strimzi.*");
  irrelevant(R"(
    add.partitions.to.txn.retry.backoff.max.ms@4.0 add.partitions.to.txn.retry.backoff.ms@4.0
    advertised.host.name@-3.0 advertised.listeners advertised.port@-3.0 alter.config.policy.class.name
    alter.log.dirs.replication.quota.window.num@1.1 alter.log.dirs.replication.quota.window.size.seconds@1.1
    authorizer.class.name auto.create.topics.enable auto.include.jmx.reporter@3.4-4.0 background.threads broker.id
    broker.id.generation.enable@-4.0 compression.gzip.level@3.8 compression.lz4.level@3.8 compression.zstd.level@3.8
    connection.failed.authentication.delay.ms@2.1 connections.max.reauth.ms@2.2 control.plane.listener.name@2.2-4.0
    controller.listener.names@2.8 controller.performance.always.log.threshold.ms@4.0
    controller.performance.sample.period.ms@4.0 controller.quorum.append.linger.ms@2.8
    controller.quorum.bootstrap.servers@3.8 controller.quorum.election.backoff.max.ms@2.8
    controller.quorum.election.timeout.ms@2.8 controller.quorum.fetch.timeout.ms@2.8
    controller.quorum.request.timeout.ms@2.8 controller.quorum.retry.backoff.ms@2.8 controller.quorum.voters@2.8
    controller.quota.window.num@2.7 controller.quota.window.size.seconds@2.7 controller.socket.timeout.ms
    create.topic.policy.class.name delegation.token.expiry.check.interval.ms@1.1 delegation.token.expiry.time.ms@1.1
    delegation.token.master.key@1.1-4.0 delegation.token.max.lifetime.ms@1.1 delegation.token.secret.key@2.8
    delete.records.purgatory.purge.interval.requests delete.topic.enable early.start.listeners@3.3
    group.consumer.assignors@3.5 group.consumer.heartbeat.interval.ms@3.5 group.consumer.max.heartbeat.interval.ms@3.5
    group.consumer.max.session.timeout.ms@3.5 group.consumer.max.size@3.5 group.consumer.migration.policy@3.8
    group.consumer.min.heartbeat.interval.ms@3.5 group.consumer.min.session.timeout.ms@3.5
    group.consumer.regex.refresh.interval.ms@4.1 group.consumer.session.timeout.ms@3.5
    group.coordinator.append.linger.ms@3.8 group.coordinator.new.enable@3.5-4.1
    group.coordinator.rebalance.protocols@3.7 group.coordinator.threads@3.5 group.initial.rebalance.delay.ms
    group.max.session.timeout.ms group.max.size@2.2 group.min.session.timeout.ms group.share.assignors@4.1
    group.share.delivery.count.limit@3.9 group.share.enable@3.9 group.share.heartbeat.interval.ms@3.9
    group.share.max.groups@3.9-4.1 group.share.max.heartbeat.interval.ms@3.9
    group.share.max.record.lock.duration.ms@3.9 group.share.max.session.timeout.ms@3.9
    group.share.max.share.sessions@4.1 group.share.max.size@3.9 group.share.min.heartbeat.interval.ms@3.9
    group.share.min.record.lock.duration.ms@3.9 group.share.min.session.timeout.ms@3.9
    group.share.partition.max.record.locks@3.9 group.share.persister.class.name@4.0
    group.share.record.lock.duration.ms@3.9 group.share.session.timeout.ms@3.9 group.streams.heartbeat.interval.ms@4.1
    group.streams.max.heartbeat.interval.ms@4.1 group.streams.max.session.timeout.ms@4.1 group.streams.max.size@4.1
    group.streams.max.standby.replicas@4.1 group.streams.min.heartbeat.interval.ms@4.1
    group.streams.min.session.timeout.ms@4.1 group.streams.num.standby.replicas@4.1
    group.streams.session.timeout.ms@4.1 host.name@-3.0 initial.broker.registration.timeout.ms@2.8
    inter.broker.listener.name internal.metadata.delete.delay.millis@4.1 internal.metadata.log.segment.bytes@4.1
    internal.metadata.max.batch.size.in.bytes@4.1 internal.metadata.max.fetch.size.in.bytes@4.1
    kafka.metrics.polling.interval.secs@2.1 kafka.metrics.reporters@2.1 listener.security.protocol.map listeners
    log.cleaner.backoff.ms log.cleaner.dedupe.buffer.size log.cleaner.delete.retention.ms log.cleaner.enable
    log.cleaner.io.buffer.load.factor log.cleaner.io.buffer.size log.cleaner.io.max.bytes.per.second
    log.cleaner.max.compaction.lag.ms@2.3 log.cleaner.min.cleanable.ratio log.cleaner.min.compaction.lag.ms
    log.cleaner.threads log.dir log.dir.failure.timeout.ms@3.8 log.dirs log.flush.offset.checkpoint.interval.ms
    log.flush.start.offset.checkpoint.interval.ms log.index.interval.bytes log.index.size.max.bytes
    log.initial.task.delay.ms@3.8 log.message.downconversion.enable@2.0-4.0 log.preallocate
    log.segment.delete.delay.ms max.request.partition.size.limit@3.8 metadata.log.dir@2.8
    metadata.log.max.record.bytes.between.snapshots@3.0 metadata.log.max.snapshot.interval.ms@3.4
    metadata.log.segment.bytes@3.0 metadata.log.segment.min.bytes@3.0-4.1 metadata.log.segment.ms@3.0
    metadata.max.idle.interval.ms@3.3 metadata.max.retention.bytes@3.0 metadata.max.retention.ms@3.0 metric.reporters
    metrics.num.samples metrics.recording.level metrics.sample.window.ms node.id@2.8 num.recovery.threads.per.data.dir
    num.replica.alter.log.dirs.threads@1.1 offset.metadata.max.bytes offsets.commit.required.acks@-4.0
    offsets.commit.timeout.ms offsets.load.buffer.size offsets.retention.check.interval.ms offsets.retention.minutes
    offsets.topic.compression.codec offsets.topic.num.partitions offsets.topic.replication.factor
    offsets.topic.segment.bytes password.encoder.cipher.algorithm@1.1-4.0 password.encoder.iterations@1.1-4.0
    password.encoder.key.length@1.1-4.0 password.encoder.keyfactory.algorithm@1.1-4.0
    password.encoder.old.secret@1.1-4.0 password.encoder.secret@1.1-4.0 port@-3.0 principal.builder.class
    producer.id.expiration.check.interval.ms@3.4 quota.window.num quota.window.size.seconds
    remote.fetch.max.wait.ms@3.8 remote.list.offsets.request.timeout.ms@4.0
    remote.log.index.file.cache.total.size.bytes@3.0 remote.log.manager.copier.thread.pool.size@3.8
    remote.log.manager.copy.max.bytes.per.second@3.8 remote.log.manager.copy.quota.window.num@3.8
    remote.log.manager.copy.quota.window.size.seconds@3.8 remote.log.manager.expiration.thread.pool.size@3.8
    remote.log.manager.fetch.max.bytes.per.second@3.8 remote.log.manager.fetch.quota.window.num@3.8
    remote.log.manager.fetch.quota.window.size.seconds@3.8 remote.log.manager.task.interval.ms@3.0
    remote.log.manager.task.retry.backoff.max.ms@3.0 remote.log.manager.task.retry.backoff.ms@3.0
    remote.log.manager.task.retry.jitter@3.0 remote.log.manager.thread.pool.size@3.0
    remote.log.metadata.custom.metadata.max.bytes@3.6 remote.log.metadata.manager.class.name@3.0
    remote.log.metadata.manager.class.path@3.0 remote.log.metadata.manager.impl.prefix@3.0
    remote.log.metadata.manager.listener.name@3.0 remote.log.reader.max.pending.tasks@3.0
    remote.log.reader.threads@3.0 remote.log.storage.manager.class.name@3.0 remote.log.storage.manager.class.path@3.0
    remote.log.storage.manager.impl.prefix@3.0 replication.quota.window.num replication.quota.window.size.seconds
    reserved.broker.max.id@-4.0 sasl.client.callback.handler.class@2.0 sasl.enabled.mechanisms sasl.jaas.config@1.1
    sasl.kerberos.kinit.cmd sasl.kerberos.min.time.before.relogin sasl.kerberos.principal.to.local.rules
    sasl.kerberos.service.name sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor
    sasl.login.callback.handler.class@2.0 sasl.login.class@2.0 sasl.login.connect.timeout.ms@3.1
    sasl.login.read.timeout.ms@3.1 sasl.login.refresh.buffer.seconds@2.0 sasl.login.refresh.min.period.seconds@2.0
    sasl.login.refresh.window.factor@2.0 sasl.login.refresh.window.jitter@2.0 sasl.login.retry.backoff.max.ms@3.1
    sasl.login.retry.backoff.ms@3.1 sasl.mechanism.controller.protocol@2.8 sasl.mechanism.inter.broker.protocol
    sasl.oauthbearer.assertion.algorithm@4.1 sasl.oauthbearer.assertion.claim.aud@4.1
    sasl.oauthbearer.assertion.claim.exp.seconds@4.1 sasl.oauthbearer.assertion.claim.iss@4.1
    sasl.oauthbearer.assertion.claim.jti.include@4.1 sasl.oauthbearer.assertion.claim.nbf.seconds@4.1
    sasl.oauthbearer.assertion.claim.sub@4.1 sasl.oauthbearer.assertion.file@4.1
    sasl.oauthbearer.assertion.private.key.file@4.1 sasl.oauthbearer.assertion.private.key.passphrase@4.1
    sasl.oauthbearer.assertion.template.file@4.1 sasl.oauthbearer.client.credentials.client.id@4.1
    sasl.oauthbearer.client.credentials.client.secret@4.1 sasl.oauthbearer.clock.skew.seconds@3.1
    sasl.oauthbearer.expected.audience@3.1 sasl.oauthbearer.expected.issuer@3.1
    sasl.oauthbearer.jwks.endpoint.refresh.ms@3.1 sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms@3.1
    sasl.oauthbearer.jwks.endpoint.retry.backoff.ms@3.1 sasl.oauthbearer.jwks.endpoint.url@3.1
    sasl.oauthbearer.jwt.retriever.class@4.1 sasl.oauthbearer.jwt.validator.class@4.1 sasl.oauthbearer.scope@4.1
    sasl.oauthbearer.scope.claim.name@3.1 sasl.oauthbearer.sub.claim.name@3.1 sasl.oauthbearer.token.endpoint.url@3.1
    sasl.server.callback.handler.class@2.0 sasl.server.max.receive.size@2.8 security.inter.broker.protocol
    security.providers@2.4 server.max.startup.time.ms@3.5 share.coordinator.append.linger.ms@4.0
    share.coordinator.cold.partition.snapshot.interval.ms@4.1 share.coordinator.load.buffer.size@4.0
    share.coordinator.snapshot.update.records.per.snapshot@4.0 share.coordinator.state.topic.compression.codec@4.0
    share.coordinator.state.topic.min.isr@4.0 share.coordinator.state.topic.num.partitions@4.0
    share.coordinator.state.topic.prune.interval.ms@4.0 share.coordinator.state.topic.replication.factor@4.0
    share.coordinator.state.topic.segment.bytes@4.0 share.coordinator.threads@4.0
    share.coordinator.write.timeout.ms@4.0 share.fetch.max.fetch.records@4.0-4.1
    share.fetch.purgatory.purge.interval.requests@4.0 socket.connection.setup.timeout.max.ms@2.7
    socket.connection.setup.timeout.ms@2.7 socket.listen.backlog.size@3.2 ssl.allow.dn.changes@3.7
    ssl.allow.san.changes@3.7 ssl.cipher.suites ssl.client.auth ssl.enabled.protocols
    ssl.endpoint.identification.algorithm ssl.engine.factory.class@2.6 ssl.key.password ssl.keymanager.algorithm
    ssl.keystore.certificate.chain@2.7 ssl.keystore.key@2.7 ssl.keystore.location ssl.keystore.password
    ssl.keystore.type ssl.principal.mapping.rules@2.2 ssl.protocol ssl.provider ssl.secure.random.implementation
    ssl.trustmanager.algorithm ssl.truststore.certificates@2.7 ssl.truststore.location ssl.truststore.password
    ssl.truststore.type telemetry.max.bytes@3.7 transaction.abort.timed.out.transaction.cleanup.interval.ms
    transaction.max.timeout.ms transaction.partition.verification.enable@3.6
    transaction.remove.expired.transaction.cleanup.interval.ms transaction.state.log.load.buffer.size
    transaction.state.log.min.isr transaction.state.log.num.partitions transaction.state.log.replication.factor
    transaction.state.log.segment.bytes transaction.two.phase.commit.enable@4.1 transactional.id.expiration.ms
    unstable.api.versions.enable@3.5 unstable.feature.versions.enable@3.8 unstable.metadata.versions.enable@3.7-3.8
    zookeeper.clientCnxnSocket@2.5-4.0 zookeeper.connection.timeout.ms@-4.0 zookeeper.max.in.flight.requests@1.1-4.0
    zookeeper.metadata.migration.enable@3.4-4.0 zookeeper.metadata.migration.min.batch.size@3.6-4.0
    zookeeper.set.acl@-4.0 zookeeper.ssl.cipher.suites@2.5-4.0 zookeeper.ssl.client.enable@2.5-4.0
    zookeeper.ssl.crl.enable@2.5-4.0 zookeeper.ssl.enabled.protocols@2.5-4.0
    zookeeper.ssl.endpoint.identification.algorithm@2.5-4.0 zookeeper.ssl.keystore.location@2.5-4.0
    zookeeper.ssl.keystore.password@2.5-4.0 zookeeper.ssl.keystore.type@2.5-4.0 zookeeper.ssl.ocsp.enable@2.5-4.0
    zookeeper.ssl.protocol@2.5-4.0 zookeeper.ssl.truststore.location@2.5-4.0 zookeeper.ssl.truststore.password@2.5-4.0
    zookeeper.ssl.truststore.type@2.5-4.0 zookeeper.sync.time.ms@-3.2)");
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
