#include "settings/catalogue/librdkafka.hpp"

namespace mirrorlab::settings {

LibrdkafkaKeys::LibrdkafkaKeys(std::string_view owner)
    : Catalogue({.owner = owner, .product = "librdkafka", .refuses_unknown = true, .loose_words = true}) {
  unmodelled("socket.max.fails=1", "the first request that times out closes its connection");
  unmodelled("metadata.max.age.ms=900000",
             "cached metadata never expires; topic.metadata.refresh.interval.ms is what refreshes it");
  unmodelled("topic.metadata.propagation.max.ms=30000", "a topic is never reported missing");
  unmodelled("socket.nagle.disable=true", "small requests are never held back");
  unmodelled("client.rack", "a consumer always reads from the leader");
  irrelevant(R"(
    allow.auto.create.topics:bool api.version.fallback.ms api.version.request:bool api.version.request.timeout.ms
    background_event_cb bootstrap.servers broker.address.family broker.address.ttl broker.version.fallback
    builtin.features client.dns.lookup@2.2 client.id closesocket_cb connect_cb debug default_topic_conf
    enable.metrics.push@2.5:bool enable.random.seed:bool enable.sasl.oauthbearer.unsecure.jwt:bool
    enable.ssl.certificate.verification:bool enabled_events error_cb https.ca.location@2.11 https.ca.pem@2.11
    interceptors internal.termination.signal log.connection.close:bool log.queue:bool log.thread.name:bool log_cb
    log_level message.copy.max.bytes metadata.broker.list metadata.recovery.rebootstrap.trigger.ms@2.11
    metadata.recovery.strategy@2.10 oauthbearer_token_refresh_cb opaque open_cb plugin.library.paths
    reconnect.backoff.jitter.ms resolve_cb sasl.kerberos.keytab sasl.kerberos.kinit.cmd
    sasl.kerberos.min.time.before.relogin sasl.kerberos.principal sasl.kerberos.service.name sasl.mechanism
    sasl.mechanisms sasl.oauthbearer.assertion.algorithm@2.11 sasl.oauthbearer.assertion.claim.aud@2.11
    sasl.oauthbearer.assertion.claim.exp.seconds@2.11 sasl.oauthbearer.assertion.claim.iss@2.11
    sasl.oauthbearer.assertion.claim.jti.include@2.11 sasl.oauthbearer.assertion.claim.nbf.seconds@2.11
    sasl.oauthbearer.assertion.claim.sub@2.11 sasl.oauthbearer.assertion.file@2.11
    sasl.oauthbearer.assertion.jwt.template.file@2.11 sasl.oauthbearer.assertion.private.key.file@2.11
    sasl.oauthbearer.assertion.private.key.passphrase@2.11 sasl.oauthbearer.assertion.private.key.pem@2.11
    sasl.oauthbearer.client.credentials.client.id@2.11 sasl.oauthbearer.client.credentials.client.secret@2.11
    sasl.oauthbearer.client.id sasl.oauthbearer.client.secret sasl.oauthbearer.config sasl.oauthbearer.extensions
    sasl.oauthbearer.grant.type@2.11 sasl.oauthbearer.metadata.authentication.type@2.12 sasl.oauthbearer.method
    sasl.oauthbearer.scope sasl.oauthbearer.sub.claim.name@2.13 sasl.oauthbearer.token.endpoint.url sasl.password
    sasl.username security.protocol:plaintext,ssl,sasl_plaintext,sasl_ssl socket.blocking.max.ms
    socket.keepalive.enable:bool socket_cb ssl.ca.certificate.stores ssl.ca.location ssl.ca.pem
    ssl.certificate.location ssl.certificate.pem ssl.certificate.verify_cb ssl.cipher.suites ssl.crl.location
    ssl.curves.list ssl.endpoint.identification.algorithm ssl.engine.id ssl.engine.location ssl.key.location
    ssl.key.password ssl.key.pem ssl.keystore.location ssl.keystore.password ssl.providers ssl.sigalgs.list ssl_ca
    ssl_certificate ssl_engine_callback_data ssl_key statistics.interval.ms:int[0..] stats_cb throttle_cb
    topic.blacklist topic.metadata.refresh.fast.cnt topic.metadata.refresh.sparse)");
}

LibrdkafkaProducerKeys::LibrdkafkaProducerKeys() : LibrdkafkaKeys("the librdkafka producer") {
  unmodelled("compression.level=-1", "the load's compression_ratio and the codec's usual cost apply at any level");
  unmodelled("partitioner=consistent_random sticky.partitioning.linger.ms=10",
             "records go to the partitions that the load gives them");
  unmodelled("queuing.strategy=fifo", "records are sent oldest first");
  irrelevant(R"(
    delivery.report.only.error:bool dr_cb dr_msg_cb msg_order_cmp partitioner_cb produce.offset.report
    transaction.timeout.ms:int[0..])");
}

LibrdkafkaConsumerKeys::LibrdkafkaConsumerKeys() : LibrdkafkaKeys("the librdkafka consumer") {
  unmodelled("isolation.level:read_committed,read_uncommitted=read_committed",
             "the loads have no transactions, so none holds the reader back");
  unmodelled("check.crcs=false", "reading costs the same either way");
  irrelevant(R"(
    auto.commit.enable auto.commit.interval.ms:int[0..] consume.callback.max.messages consume_cb
    coordinator.query.interval.ms enable.auto.commit:bool enable.auto.offset.store:bool enable.partition.eof:bool
    group.id group.instance.id group.protocol@2.4 group.protocol.type group.remote.assignor@2.4
    heartbeat.interval.ms:int[0..] max.poll.records@2.13 offset.store.method offset.store.path
    offset.store.sync.interval.ms offset_commit_cb partition.assignment.strategy rebalance_cb
    share.acknowledgement.mode@2.13)");
}

const LibrdkafkaProducerKeys& librdkafka_producer_keys() {
  static const LibrdkafkaProducerKeys keys;
  return keys;
}

const LibrdkafkaConsumerKeys& librdkafka_consumer_keys() {
  static const LibrdkafkaConsumerKeys keys;
  return keys;
}

}  // namespace mirrorlab::settings
