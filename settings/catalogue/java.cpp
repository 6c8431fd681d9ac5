#include "settings/catalogue/java.hpp"

namespace mirrorlab::settings {
namespace {

struct SecurityKeys : Catalogue {
  SecurityKeys() : Catalogue({.owner = "every Java client"}) {
    irrelevant(R"(
    bootstrap.servers sasl.client.callback.handler.class@2.0 sasl.jaas.config sasl.kerberos.kinit.cmd
    sasl.kerberos.min.time.before.relogin:long sasl.kerberos.service.name sasl.kerberos.ticket.renew.jitter:double
    sasl.kerberos.ticket.renew.window.factor:double sasl.login.callback.handler.class@2.0 sasl.login.class@2.0
    sasl.login.connect.timeout.ms@3.1:int sasl.login.read.timeout.ms@3.1:int
    sasl.login.refresh.buffer.seconds@2.0:short[0..3600] sasl.login.refresh.min.period.seconds@2.0:short[0..900]
    sasl.login.refresh.window.factor@2.0:double[0..1] sasl.login.refresh.window.jitter@2.0:double[0..1]
    sasl.login.retry.backoff.max.ms@3.1:long sasl.login.retry.backoff.ms@3.1:long sasl.mechanism
    sasl.oauthbearer.assertion.algorithm@4.1:~es256,rs256 sasl.oauthbearer.assertion.claim.aud@4.1
    sasl.oauthbearer.assertion.claim.exp.seconds@4.1:int[0..86400] sasl.oauthbearer.assertion.claim.iss@4.1
    sasl.oauthbearer.assertion.claim.jti.include@4.1:bool
    sasl.oauthbearer.assertion.claim.nbf.seconds@4.1:int[0..3600] sasl.oauthbearer.assertion.claim.sub@4.1
    sasl.oauthbearer.assertion.file@4.1 sasl.oauthbearer.assertion.private.key.file@4.1
    sasl.oauthbearer.assertion.private.key.passphrase@4.1 sasl.oauthbearer.assertion.template.file@4.1
    sasl.oauthbearer.client.credentials.client.id@4.1 sasl.oauthbearer.client.credentials.client.secret@4.1
    sasl.oauthbearer.clock.skew.seconds@3.1:int sasl.oauthbearer.expected.audience@3.1
    sasl.oauthbearer.expected.issuer@3.1 sasl.oauthbearer.header.urlencode@3.9:bool
    sasl.oauthbearer.jwks.endpoint.refresh.ms@3.1:long sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms@3.1:long
    sasl.oauthbearer.jwks.endpoint.retry.backoff.ms@3.1:long sasl.oauthbearer.jwks.endpoint.url@3.1
    sasl.oauthbearer.jwt.retriever.class@4.1 sasl.oauthbearer.jwt.validator.class@4.1 sasl.oauthbearer.scope@4.1
    sasl.oauthbearer.scope.claim.name@3.1 sasl.oauthbearer.sub.claim.name@3.1 sasl.oauthbearer.token.endpoint.url@3.1
    security.protocol:~PLAINTEXT,SASL_PLAINTEXT,SASL_SSL,SSL ssl.cipher.suites ssl.enabled.protocols
    ssl.endpoint.identification.algorithm ssl.engine.factory.class@2.6 ssl.key.password ssl.keymanager.algorithm
    ssl.keystore.certificate.chain@2.7 ssl.keystore.key@2.7 ssl.keystore.location ssl.keystore.password
    ssl.keystore.type ssl.protocol ssl.provider ssl.secure.random.implementation ssl.trustmanager.algorithm
    ssl.truststore.certificates@2.7 ssl.truststore.location ssl.truststore.password ssl.truststore.type)");
  }
};

struct AdminKeys : Catalogue {
  AdminKeys() : Catalogue({.owner = "the Java admin client"}) {
    for (const auto& [name, key] : security_keys().keys()) add(key);
    irrelevant("config.providers* metrics.context.*");
    irrelevant(R"(
    auto.include.jmx.reporter@3.4-4.0 bootstrap.controllers@3.7 client.dns.lookup@2.1 client.id
    connections.max.idle.ms default.api.timeout.ms@2.5 enable.metrics.push@3.7 metadata.max.age.ms
    metadata.recovery.rebootstrap.trigger.ms@4.0 metadata.recovery.strategy@3.8 metric.reporters metrics.num.samples
    metrics.recording.level metrics.sample.window.ms receive.buffer.bytes reconnect.backoff.max.ms
    reconnect.backoff.ms request.timeout.ms retries retry.backoff.max.ms@3.7 retry.backoff.ms security.providers@2.4
    send.buffer.bytes socket.connection.setup.timeout.max.ms@2.7 socket.connection.setup.timeout.ms@2.7)");
  }
};

}  // namespace

JavaClientKeys::JavaClientKeys(std::string_view owner) : Catalogue({.owner = owner}) {
  for (const auto& [name, key] : security_keys().keys()) add(key);
  unmodelled("interceptor.classes", "records pass unchanged and at no extra cost");
  // Read by plug-ins, or outside the main table of keys.
  irrelevant(
      "config.providers* metrics.context.* schema.registry.* basic.auth.* bearer.auth.* auto.register.schemas "
      "use.latest.version key.subject.name.strategy value.subject.name.strategy specific.avro.reader confluent.* "
      "key.serializer.* value.serializer.* serializer.encoding key.deserializer.* value.deserializer.* "
      "deserializer.encoding apicurio.registry.* avro.* specific.protobuf.* json.* normalize.schemas "
      "latest.compatibility.strict use.schema.id use.latest.with.metadata id.compatibility.strict "
      "max.schemas.per.subject reference.subject.name.strategy schema.reflection spring.json.* spring.deserializer.* "
      "oauth.*");
  irrelevant(R"(
    auto.include.jmx.reporter@3.4-4.0:bool
    client.dns.lookup@2.1:default,resolve_canonical_bootstrap_servers_only,use_all_dns_ips client.id
    enable.metrics.push@3.7:bool metadata.recovery.rebootstrap.trigger.ms@4.0:long[0..]
    metadata.recovery.strategy@3.8:~none,rebootstrap metric.reporters metrics.num.samples:int[1..]
    metrics.recording.level:DEBUG,INFO,TRACE metrics.sample.window.ms:long[0..] security.providers@2.4)");
}

JavaProducerKeys::JavaProducerKeys() : JavaClientKeys("the Java producer") {
  unmodelled(
      "compression.gzip.level@3.8:int=-1 compression.lz4.level@3.8:int[1..17]=9 "
      "compression.zstd.level@3.8:int[-131072..22]=3",
      "the load's compression_ratio and the codec's usual cost apply at any level");
  unmodelled(
      "partitioner.class partitioner.ignore.keys@3.3=false partitioner.adaptive.partitioning.enable@3.3=true "
      "partitioner.availability.timeout.ms@3.3:long[0..]=0",
      "records go to the partitions that the load gives them");
  unmodelled("metadata.max.idle.ms@2.5:long[5000..]=300000", "a quiet topic's metadata is never dropped");
  irrelevant(R"(
    internal.auto.downgrade.txn.commit@2.6-3.0:bool key.serializer transaction.timeout.ms:int
    transaction.two.phase.commit.enable@4.1:bool value.serializer)");
}

JavaConsumerKeys::JavaConsumerKeys() : JavaClientKeys("the Java consumer") {
  unmodelled("isolation.level:read_committed,read_uncommitted=read_uncommitted",
             "the loads have no transactions, so none holds the reader back");
  unmodelled("client.rack@2.3", "the consumer always reads from the leader");
  unmodelled("check.crcs=true", "reading costs the same either way");
  irrelevant(R"(
    allow.auto.create.topics@2.3:bool auto.commit.interval.ms:int[0..] default.api.timeout.ms@2.0:int[0..]
    enable.auto.commit:bool exclude.internal.topics:bool group.id group.instance.id@2.3
    group.protocol@3.7:~classic,consumer group.remote.assignor@3.7 internal.leave.group.on.close@-4.2:bool
    internal.throw.on.fetch.stable.offset.unsupported@2.6:bool key.deserializer max.poll.interval.ms:int[1..]
    partition.assignment.strategy share.acknowledgement.mode@4.1 share.acquire.mode@4.2 value.deserializer)");
}

const JavaProducerKeys& java_producer_keys() {
  static const JavaProducerKeys keys;
  return keys;
}

const JavaConsumerKeys& java_consumer_keys() {
  static const JavaConsumerKeys keys;
  return keys;
}

const Catalogue& java_admin_keys() {
  static const AdminKeys keys;
  return keys;
}

const Catalogue& security_keys() {
  static const SecurityKeys keys;
  return keys;
}

}  // namespace mirrorlab::settings
