#include "settings/aerospike/keys.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace mirrorlab::settings::aerospike {
namespace {

using enum Form;

// Each row stands for all the keys that its name lists. Releases are those of the last patch of each line.
constexpr auto families = std::to_array<Key>({
    {"", "logging mod-lua network security service xdr", block},
    {"", "namespace", named_block},
    {"service", "transaction-pending-limit", number, {4, 0}, {4, 3, 1}},
    {"service", "nsup-period", number, {4, 0}, {4, 5, 1}},
    {"service", "scan-max-udf-transactions scan-threads", number, {4, 0}, {4, 7}},
    {"service", "fabric-dump-msgs", flag, {4, 0}, {4, 9}},
    {"service",
     "auto-dun auto-undun batch-retransmit clib-library defrag-queue-escape defrag-queue-hwm defrag-queue-lwm "
     "defrag-queue-priority dump-message-above-size fabric-workers fb-health-bad-pct fb-health-good-pct "
     "fb-health-msg-per-burst fb-health-msg-timeout generation-disable max-msgs-per-type migrate-priority "
     "migrate-read-priority migrate-read-sleep migrate-rx-lifetime-ms migrate-xmit-hwm migrate-xmit-lwm "
     "migrate-xmit-priority migrate-xmit-sleep nsup-auto-hwm nsup-auto-hwm-pct nsup-max-deletes nsup-queue-escape "
     "nsup-queue-hwm nsup-queue-lwm nsup-reduce-priority nsup-reduce-sleep nsup-threads paxos-max-cluster-size "
     "paxos-protocol paxos-recovery-policy paxos-retransmit-period replication-fire-and-forget scan-memory "
     "scan-priority scan-retransmit scheduler-priority scheduler-type transaction-duplicate-threads "
     "trial-account-key udf-runtime-max-gmemory udf-runtime-max-memory use-queue-per-device "
     "write-duplicate-resolution-disable",
     text,
     {4, 0},
     {5, 0},
     {4, 0}},
    {"service", "nsup-startup-evict", flag, {4, 0}, {5, 0}, {4, 3}},
    {"service", "batch-priority", number, {4, 0}, {5, 0}, {4, 4}},
    {"service", "batch-threads", text, {4, 0}, {5, 0}, {4, 4}},
    {"service", "nsup-delete-sleep prole-extra-ttl", number, {4, 0}, {5, 0}, {4, 5, 1}},
    {"service", "scan-max-active", number, {4, 0}, {5, 0}, {4, 7}},
    {"service", "enable-benchmarks-svc", flag, {4, 0}, {5, 0}, {4, 8}},
    {"service", "client-fd-max", text, {4, 0}, {5, 0}},
    {"service", "hist-track-back hist-track-slice", number, {4, 0}, {5, 1}},
    {"service", "hist-track-thresholds", text, {4, 0}, {5, 1}},
    {"service", "query-pre-reserve-partitions", flag, {4, 0}, {5, 7}},
    {"service", "query-bufpool-size sindex-gc-max-rate", number, {4, 0}, {5, 7}},
    {"service", "query-in-transaction-thread query-req-in-query-thread", flag, {4, 0}, {6, 0}},
    {"service",
     "paxos-single-replica-limit query-long-q-max-size query-priority-sleep-us query-rec-count-bound "
     "query-req-max-inflight query-short-q-max-size query-threads query-untracked-time-ms query-worker-threads "
     "scan-max-done",
     number,
     {4, 0},
     {6, 0}},
    {"service", "query-batch-size query-priority query-threshold", text, {4, 0}, {6, 0}},
    {"service", "advertise-ipv6 enable-benchmarks-fabric enable-hist-info log-local-time log-millis", flag},
    {"service",
     "batch-index-threads batch-max-buffers-per-queue batch-max-unused-buffers migrate-max-num-incoming "
     "migrate-threads min-cluster-size sindex-builder-threads sindex-gc-period ticker-interval "
     "transaction-retry-ms",
     number},
    {"service",
     "auto-pin cluster-name debug-allocations feature-key-file group info-threads node-id node-id-interface "
     "pidfile run-as-daemon transaction-max-ms user work-directory",
     text},
    {"service", "object-size-hist-period", number, {4, 2}, {4, 5, 1}},
    {"service", "keep-caps-ssd-health", flag, {4, 3}},
    {"service", "enable-health-check", flag, {4, 3, 1}},
    {"service", "migrate-fill-delay", seconds, {4, 3, 1}},
    {"service", "disable-udf-execution", flag, {4, 5, 3}},
    {"service", "indent-allocations", flag, {4, 6}},
    {"service", "scan-threads-limit", number, {4, 7}, {6, 0}},
    {"service", "batch-without-digests", flag, {4, 9}, {6, 0}},
    {"service", "microsecond-histograms", flag, {5, 1}},
    {"service", "vault-ca vault-path vault-token-file vault-url", text, {5, 1}},
    {"service", "stay-quiesced", flag, {5, 2}},
    {"service", "os-group-perms", flag, {5, 6}},
    {"service", "salt-allocations", flag, {5, 7}, {7, 0}},
    {"service", "enforce-best-practices", flag, {5, 7}},
    {"service", "query-max-done query-threads-limit", number, {6, 0}},
    {"service", "info-max-ms vault-namespace", text, {6, 3}},
    {"service", "secrets-address-port secrets-tls-context secrets-uds-path", text, {6, 4}},
    {"service", "poison-allocations", flag, {7, 0}},
    {"service", "quarantine-allocations", number, {7, 0}},
    {"service", "tls-refresh-period", seconds, {7, 1}},
    {"service", "cgroup-mem-tracking", flag, {8, 1}},
    {"logging", "console", block},
    {"logging", "file", named_block},
    {"logging", "syslog", block, {6, 3}},
    {"network", "fabric heartbeat info service", block},
    {"network", "tls", named_block},
    {"network", "admin", block, {8, 1}},
    {"network/service", "reuse-address", text, {4, 0}, {5, 0}, {4, 0}},
    {"network/service", "external-address", text, {4, 0}, {5, 0}},
    {"network/service", "access-port alternate-access-port port tls-access-port tls-alternate-access-port tls-port",
     port},
    {"network/service",
     "access-address address alternate-access-address tls-access-address tls-address tls-alternate-access-address "
     "tls-authenticate-client tls-name",
     text},
    {"network/service", "disable-localhost", flag, {5, 6}},
    {"network/admin", "disable-localhost", flag, {8, 1}},
    {"network/admin", "port tls-port", port, {8, 1}},
    {"network/admin", "address tls-address tls-authenticate-client tls-name", text, {8, 1}},
    {"network/heartbeat", "mcast-ttl", number, {4, 0}, {5, 0}},
    {"network/heartbeat", "interval mtu multicast-ttl timeout", number},
    {"network/heartbeat", "port tls-port", port},
    {"network/heartbeat",
     "address mesh-seed-address-port mode multicast-group protocol tls-address tls-mesh-seed-address-port tls-name",
     text},
    {"network/heartbeat", "connect-timeout-ms", number, {5, 3}},
    {"network/fabric", "keepalive-enabled", flag},
    {"network/fabric",
     "channel-bulk-fds channel-bulk-recv-threads channel-ctrl-fds channel-ctrl-recv-threads channel-meta-fds "
     "channel-meta-recv-threads channel-rw-fds channel-rw-recv-threads recv-rearm-threshold send-threads",
     number},
    {"network/fabric", "port tls-port", port},
    {"network/fabric", "address keepalive-intvl keepalive-probes keepalive-time latency-max-ms tls-address tls-name",
     text},
    {"network/fabric", "channel-rw-recv-pools", number, {5, 1}},
    {"network/info", "enable-fastpath", text, {4, 0}, {5, 0}, {4, 0}},
    {"network/info", "port", port, {4, 0}, {8, 1}},
    {"network/info", "address", text, {4, 0}, {8, 1}},
    {"network/tls", "ca-file ca-path cert-blacklist cert-file cipher-suite key-file protocols", text},
    {"network/tls", "key-file-password", text, {4, 3, 1}},
    {"network/tls", "pki-user-append-ou", flag, {8, 1}},
    {"namespace", "si", named_block, {4, 0}, {5, 0}, {4, 0}},
    {"namespace",
     "allow-versions demo-read-multiplier demo-write-multiplier high-water-pct low-water-pct",
     text,
     {4, 0},
     {5, 0},
     {4, 0}},
    {"namespace", "obj-size-hist-max partition-tree-locks", number, {4, 0}, {5, 0}, {4, 2}},
    {"namespace", "cold-start-evict-ttl", number, {4, 0}, {5, 0}, {4, 5, 1}},
    {"namespace", "max-ttl", seconds, {4, 0}, {5, 0}, {4, 5, 1}},
    {"namespace",
     "allow-nonxdr-writes allow-xdr-writes enable-xdr ns-forward-xdr-writes sets-enable-xdr",
     flag,
     {4, 0},
     {5, 0}},
    {"namespace", "limit-size", number, {4, 0}, {5, 0}},
    {"namespace", "xdr-remote-datacenter", text, {4, 0}, {5, 0}},
    {"namespace", "sindex", block, {4, 0}, {6, 1}},
    {"namespace", "data-in-index single-bin", flag, {4, 0}, {6, 4}},
    {"namespace", "high-water-disk-pct high-water-memory-pct memory-size stop-writes-pct", number, {4, 0}, {7, 0}},
    {"namespace", "geo2dsphere-within", block},
    {"namespace",
     "disable-write-dup-res disallow-null-setname enable-hist-proxy strong-consistency "
     "strong-consistency-allow-expunge",
     flag},
    {"namespace", "set", named_block},
    {"namespace",
     "evict-hist-buckets evict-tenths-pct migrate-order migrate-retransmit-ms migrate-sleep partition-tree-sprigs "
     "rack-id",
     number},
    {"namespace", "default-ttl tomb-raider-eligible-age tomb-raider-period", seconds},
    {"namespace",
     "conflict-resolution-policy enable-benchmarks-batch-sub enable-benchmarks-read enable-benchmarks-udf "
     "enable-benchmarks-udf-sub enable-benchmarks-write read-consistency-level-override "
     "write-commit-level-override",
     text},
    {"namespace", "index-stage-size", number, {4, 2}},
    {"namespace", "disable-nsup", flag, {4, 3}, {4, 5, 1}},
    {"namespace", "disable-cold-start-eviction prefer-uniform-balance", flag, {4, 3}},
    {"namespace", "transaction-pending-limit", number, {4, 3, 1}},
    {"namespace", "nsup-threads", number, {4, 5, 1}},
    {"namespace", "nsup-hist-period nsup-period", text, {4, 5, 1}},
    {"namespace", "truncate-threads", number, {4, 6}},
    {"namespace", "background-scan-max-rps single-scan-threads", number, {4, 7}, {6, 0}},
    {"namespace", "enable-benchmarks-ops-sub", text, {4, 7}},
    {"namespace", "allow-ttl-without-nsup", flag, {4, 9}},
    {"namespace", "reject-non-xdr-writes reject-xdr-writes", flag, {5, 0}},
    {"namespace", "xdr-tomb-raider-threads", number, {5, 0}},
    {"namespace", "xdr-tomb-raider-period", seconds, {5, 0}},
    {"namespace", "ignore-migrate-fill-delay", flag, {5, 2}},
    {"namespace", "xdr-bin-tombstone-ttl", text, {5, 2}},
    {"namespace", "conflict-resolve-writes", flag, {5, 4}},
    {"namespace", "max-record-size", number, {5, 7}},
    {"namespace", "background-query-max-rps single-query-threads", number, {6, 0}},
    {"namespace", "sindex-stage-size", number, {6, 1}},
    {"namespace", "disallow-expunge inline-short-queries", flag, {6, 3}},
    {"namespace", "stop-writes-sys-memory-pct", number, {6, 3}},
    {"namespace", "convert-single-bin", flag, {6, 4}, {7, 0}},
    {"namespace", "evict-sys-memory-pct", text, {7, 0}, {7, 2}},
    {"namespace", "migrate-skip-unreadable", flag, {7, 0}},
    {"namespace", "auto-revive", flag, {7, 1}},
    {"namespace", "default-read-touch-ttl-pct evict-indexes-memory-pct indexes-memory-budget", number, {7, 1}},
    {"namespace", "active-rack", number, {7, 2}},
    {"namespace", "disable-mrt-writes", flag, {8, 0}},
    {"namespace", "mrt-duration", seconds, {8, 0}},
    {"namespace", "apply-ttl-reductions", flag, {8, 1}},
    {"namespace", "tomb-raider-unmark-threads", number, {8, 1}},
    {"namespace/storage-engine device", "disable-odirect", flag, {4, 0}, {4, 3, 1}},
    {"namespace/storage-engine device", "fsync-max-sec", text, {4, 0}, {4, 3, 1}},
    {"namespace/storage-engine device",
     "defrag-max-blocks defrag-period load-at-startup persist readonly signature write-smoothing-period "
     "write-threads",
     text,
     {4, 0},
     {5, 0},
     {4, 0}},
    {"namespace/storage-engine device", "enable-osync", flag, {4, 0}, {5, 0}, {4, 3, 1}},
    {"namespace/storage-engine device", "memory-all", flag, {4, 0}, {5, 0}},
    {"namespace/storage-engine device", "scheduler-mode", text, {4, 0}, {6, 4}},
    {"namespace/storage-engine device", "data-in-memory", flag, {4, 0}, {7, 0}},
    {"namespace/storage-engine device", "commit-min-size min-avail-pct", number, {4, 0}, {7, 0}},
    {"namespace/storage-engine device", "post-write-queue write-block-size", number, {4, 0}, {7, 1}},
    {"namespace/storage-engine device", "cold-start-empty commit-to-device", flag},
    {"namespace/storage-engine device",
     "defrag-lwm-pct defrag-queue-min defrag-sleep filesize max-write-cache tomb-raider-sleep", number},
    {"namespace/storage-engine device",
     "defrag-startup-minimum device enable-benchmarks-storage encryption-key-file file flush-max-ms", text},
    {"namespace/storage-engine device", "serialize-tomb-raider", flag, {4, 3}},
    {"namespace/storage-engine device", "direct-files read-page-cache", flag, {4, 3, 1}},
    {"namespace/storage-engine device", "disable-odsync", flag, {4, 5}},
    {"namespace/storage-engine device", "compression-level", number, {4, 5}},
    {"namespace/storage-engine device", "compression encryption", text, {4, 5}},
    {"namespace/storage-engine device", "cache-replica-writes", flag, {4, 8}},
    {"namespace/storage-engine device", "sindex-startup-device-scan", flag, {5, 3}},
    {"namespace/storage-engine device", "encryption-old-key-file", text, {5, 7}},
    {"namespace/storage-engine device", "max-used-pct", number, {6, 3}, {7, 0}},
    {"namespace/storage-engine device", "compression-acceleration", number, {6, 3}},
    {"namespace/storage-engine device", "evict-used-pct stop-writes-avail-pct stop-writes-used-pct", number, {7, 0}},
    {"namespace/storage-engine device", "flush-size post-write-cache", number, {7, 1}},
    {"namespace/storage-engine pmem", "serialize-tomb-raider", flag, {4, 8}, {7, 0}},
    {"namespace/storage-engine pmem", "min-avail-pct", number, {4, 8}, {7, 0}},
    {"namespace/storage-engine pmem", "commit-to-device direct-files disable-odsync", flag, {4, 8}},
    {"namespace/storage-engine pmem",
     "compression-level defrag-lwm-pct defrag-queue-min defrag-sleep filesize max-write-cache tomb-raider-sleep",
     number,
     {4, 8}},
    {"namespace/storage-engine pmem",
     "compression defrag-startup-minimum enable-benchmarks-storage encryption encryption-key-file file "
     "flush-max-ms",
     text,
     {4, 8}},
    {"namespace/storage-engine pmem", "encryption-old-key-file", text, {5, 7}},
    {"namespace/storage-engine pmem", "max-used-pct", number, {6, 3}, {7, 0}},
    {"namespace/storage-engine pmem", "compression-acceleration", number, {6, 3}},
    {"namespace/storage-engine pmem", "evict-used-pct stop-writes-avail-pct stop-writes-used-pct", number, {7, 0}},
    {"namespace/storage-engine memory",
     "commit-to-device direct-files disable-odsync enable-benchmarks-storage",
     flag,
     {7, 0}},
    {"namespace/storage-engine memory",
     "compression-acceleration compression-level data-size defrag-lwm-pct defrag-queue-min defrag-sleep "
     "defrag-startup-minimum evict-used-pct filesize max-write-cache stop-writes-avail-pct stop-writes-used-pct "
     "tomb-raider-sleep",
     number,
     {7, 0}},
    {"namespace/storage-engine memory",
     "compression device encryption encryption-key-file encryption-old-key-file file flush-max-ms",
     text,
     {7, 0}},
    {"namespace/storage-engine memory", "flush-size", number, {7, 1}},
    {"namespace/index-type", "mount", text, {4, 2}},
    {"namespace/index-type", "mounts-high-water-pct mounts-size-limit", number, {4, 3}, {7, 0}},
    {"namespace/index-type", "evict-mounts-pct mounts-budget", number, {7, 0}},
    {"namespace/sindex-type", "mounts-high-water-pct mounts-size-limit", number, {6, 3}, {7, 0}},
    {"namespace/sindex-type", "mount", text, {6, 3}},
    {"namespace/sindex-type", "evict-mounts-pct mounts-budget", number, {7, 0}},
    {"namespace/set",
     "set-evict-hwm-count set-evict-hwm-pct set-stop-write-count set-stop-write-pct",
     text,
     {4, 0},
     {5, 0},
     {4, 0}},
    {"namespace/set", "set-disable-eviction", flag, {4, 0}, {5, 6}},
    {"namespace/set", "set-stop-writes-count", number, {4, 0}, {5, 6}},
    {"namespace/set", "disable-eviction enable-index", flag, {5, 6}},
    {"namespace/set", "stop-writes-count", number, {5, 6}},
    {"namespace/set", "stop-writes-size", number, {6, 3}},
    {"namespace/set", "default-ttl", seconds, {7, 0}},
    {"namespace/set", "default-read-touch-ttl-pct", text, {7, 1}},
    {"namespace/si", "si-gc-max-units si-gc-period si-histogram si-ignore-not-sync", text, {4, 0}, {5, 0}, {4, 0}},
    {"namespace/sindex", "num-partitions", number, {4, 0}, {6, 1}},
    {"namespace/geo2dsphere-within", "strict", flag},
    {"namespace/geo2dsphere-within", "earth-radius-meters level-mod max-cells max-level min-level", number},
    {"mod-lua", "system-path", text, {4, 0}, {5, 0}, {4, 3, 1}},
    {"mod-lua", "cache-enabled", flag},
    {"mod-lua", "user-path", text},
    {"security", "enable-security", flag, {4, 0}, {5, 7}},
    {"security", "syslog", block, {4, 0}, {6, 3}},
    {"security", "log", block},
    {"security", "privilege-refresh-period", text},
    {"security", "enable-ldap", flag, {4, 1}, {5, 7}},
    {"security", "ldap-login-threads", number, {4, 1}, {5, 7}},
    {"security", "ldap", block, {4, 1}},
    {"security", "enable-quotas", flag, {5, 6}},
    {"security", "tps-weight", number, {5, 6}},
    {"security", "session-ttl", seconds, {5, 7}},
    {"security", "default-password-file", text, {7, 1}},
    {"security/ldap", "session-ttl", text, {4, 1}, {5, 7}},
    {"security/ldap", "disable-tls role-query-search-ou", flag, {4, 1}},
    {"security/ldap",
     "polling-period query-base-dn query-user-dn query-user-password-file role-query-base-dn role-query-pattern "
     "server tls-ca-file token-hash-method user-dn-pattern user-query-pattern",
     text,
     {4, 1}},
    {"security/ldap", "login-threads", number, {5, 7}},
    {"security/log", "report-authentication report-data-op report-sys-admin report-user-admin report-violation", text},
    {"security/log", "report-data-op-role report-data-op-user", text, {5, 6}},
    {"security/syslog",
     "local report-authentication report-data-op report-sys-admin report-user-admin report-violation",
     text,
     {4, 0},
     {6, 3}},
    {"security/syslog", "report-data-op-role report-data-op-user", text, {5, 6}, {6, 3}},
    {"xdr",
     "enable-xdr forward-xdr-writes xdr-delete-shipping-enabled xdr-nsup-deletes-enabled xdr-ship-bins "
     "xdr-shipping-enabled",
     flag,
     {4, 0},
     {5, 0}},
    {"xdr", "datacenter", named_block, {4, 0}, {5, 0}},
    {"xdr",
     "xdr-compression-threshold xdr-digestlog-iowait-ms xdr-hotkey-time-ms xdr-info-timeout xdr-max-ship-bandwidth "
     "xdr-max-ship-throughput xdr-read-threads xdr-ship-delay xdr-write-timeout",
     number,
     {4, 0},
     {5, 0}},
    {"xdr", "xdr-digestlog-path", path_and_size, {4, 0}, {5, 0}},
    {"xdr", "xdr-info-port", port, {4, 0}, {5, 0}},
    {"xdr", "enable-change-notification", flag, {4, 4}, {5, 0}},
    {"xdr", "dc", named_block, {5, 0}},
    {"xdr/datacenter", "dc-use-alternate-services", flag, {4, 0}, {5, 0}},
    {"xdr/datacenter", "dc-node-address-port", host_and_port, {4, 0}, {5, 0}},
    {"xdr/datacenter", "tls-node", host_name_and_port, {4, 0}, {5, 0}},
    {"xdr/datacenter", "dc-connections dc-connections-idle-ms", number, {4, 0}, {5, 0}},
    {"xdr/datacenter", "dc-int-ext-ipmap dc-security-config-file tls-name", text, {4, 0}, {5, 0}},
    {"xdr/datacenter", "http-url", text, {4, 4}, {5, 0}},
    {"xdr/datacenter", "dc-ship-bins", flag, {4, 5, 2}, {5, 0}},
    {"xdr/dc", "connector use-alternate-access-address", flag, {5, 0}},
    {"xdr/dc", "namespace", named_block, {5, 0}},
    {"xdr/dc", "auth-mode auth-password-file auth-user node-address-port tls-name", text, {5, 0}},
    {"xdr/dc", "max-used-service-threads", number, {5, 3}, {6, 4}},
    {"xdr/dc", "max-recoveries-interleaved", number, {5, 5}},
    {"xdr/dc", "recovery-threads", number, {8, 1}},
    {"xdr/dc/namespace", "ship-only-specified-bins", flag, {5, 0}, {5, 2}},
    {"xdr/dc/namespace",
     "enable-compression forward ignore-expunges ship-nsup-deletes ship-only-specified-sets",
     flag,
     {5, 0}},
    {"xdr/dc/namespace", "max-throughput", number, {5, 0}},
    {"xdr/dc/namespace", "ignore-bin ignore-set ship-bin ship-set", text, {5, 0}},
    {"xdr/dc/namespace", "sc-replication-wait-ms", number, {5, 1}},
    {"xdr/dc/namespace", "write-policy", text, {5, 1}},
    {"xdr/dc/namespace", "bin-policy remote-namespace", text, {5, 2}},
    {"xdr/dc/namespace", "ship-bin-luts", flag, {5, 4}},
    {"xdr/dc/namespace", "compression-threshold", number, {6, 0}},
    {"xdr/dc/namespace", "ship-versions-interval ship-versions-policy", text, {7, 2}},
    {"service", "proto-fd-idle-ms proto-fd-max", number},
    {"logging/console", "context"},
    {"logging/file", "context"},
    {"logging/syslog", "context facility path tag", text, {6, 3}},
    {"service", "batch-max-requests", number, {4, 0}, {6, 4}},
    {"service", "batch-max-requests", number, {7, 1}},

    // Those with a range or a choice of values.
    {.block = "service", .name = "service-threads", .form = number, .least = 1, .most = 4096},
    {.block = "service", .name = "transaction-queues", .form = number, .until = {4, 7}, .least = 1, .most = 128},
    {.block = "service",
     .name = "transaction-threads-per-queue",
     .form = number,
     .until = {4, 7},
     .least = 1,
     .most = 256},
    {.block = "namespace", .name = "replication-factor", .form = number, .least = 1, .most = 256},
    {.block = "namespace", .name = "storage-engine", .form = choice, .choices = "memory device ssd pmem"},
    {.block = "namespace", .name = "index-type", .form = choice, .since = {4, 2}, .choices = "shmem pmem flash ssd"},
    {.block = "namespace", .name = "sindex-type", .form = choice, .since = {6, 3}, .choices = "shmem pmem flash"},
    {.block = "namespace/set",
     .name = "set-enable-xdr",
     .form = choice,
     .until = new_xdr,
     .choices = "use-default true false"},
    {.block = "xdr", .name = "xdr-client-threads", .form = number, .until = new_xdr, .least = 1, .most = 64},
    {.block = "xdr", .name = "xdr-min-digestlog-free-pct", .form = number, .until = new_xdr, .most = 100},
    {.block = "xdr", .name = "src-id", .form = number, .since = {5, 4}, .least = 1, .most = 255},
    {.block = "xdr/datacenter",
     .name = "auth-mode",
     .form = choice,
     .since = {4, 7},
     .until = new_xdr,
     .choices = "internal external external-insecure"},
    {.block = "xdr/datacenter",
     .name = "dc-type",
     .form = choice,
     .since = {4, 4},
     .until = new_xdr,
     .choices = "aerospike http"},
    {.block = "xdr/datacenter", .name = "http-version", .since = {4, 4}, .until = new_xdr},
    {.block = "xdr/dc", .name = "period-ms", .form = number, .since = {5, 1}, .least = 5, .most = 1000},
    {.block = "xdr/dc/namespace", .name = "delay-ms hot-key-ms", .form = number, .since = new_xdr, .most = 5000},
    {.block = "xdr/dc/namespace", .name = "compression-level", .form = number, .since = {5, 1}, .least = 1, .most = 9},
    {.block = "xdr/dc/namespace",
     .name = "transaction-queue-limit",
     .form = number,
     .since = new_xdr,
     .least = 1024,
     .most = 1'048'576},
});

constexpr auto repeating = std::to_array<std::string_view>(
    {"context", "device", "file", "mount", "feature-key-file", "tls-authenticate-client", "multicast-group",
     "role-query-pattern", "report-data-op", "report-data-op-role", "report-data-op-user", "xdr-remote-datacenter",
     "dc-int-ext-ipmap", "tls-node", "http-url", "ship-set", "ship-bin", "ignore-set", "ignore-bin"});

constexpr auto counterparts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"datacenter", "dc"},
    {"dc-node-address-port", "node-address-port"},
    {"xdr-hotkey-time-ms", "hot-key-ms"},
    {"xdr-max-ship-throughput", "max-throughput"},
    {"xdr-digestlog-path", "transaction-queue-limit"},
    {"xdr-compression-threshold", "enable-compression"},
    {"forward-xdr-writes", "forward"},
    {"xdr-nsup-deletes-enabled", "ship-nsup-deletes"},
});

std::vector<Key> spell_out() {
  std::vector<Key> keys;
  for (Key key : families) {
    if (key.form == number && key.block.starts_with("xdr")) key.most = std::min<std::uint64_t>(key.most, UINT32_MAX);
    for (std::string_view names = key.name; !names.empty();) {
      key.name = names.substr(0, names.find(' '));
      names.remove_prefix(std::min(key.name.size() + 1, names.size()));
      keys.push_back(key);
    }
  }
  return keys;
}

}  // namespace

std::span<const Key> all_keys() {
  static const std::vector<Key> keys = spell_out();
  return keys;
}

const Key* find_key(std::string_view block, std::string_view name, Version version) {
  const Key* found = nullptr;
  for (const Key& key : all_keys()) {
    if (key.name == name && key.block == block && (found == nullptr || key.is_in(version))) found = &key;
  }
  return found;
}

bool may_repeat(const Key& key) {
  return key.name.find("address") != std::string_view::npos || std::ranges::count(repeating, key.name) > 0;
}

std::string_view counterpart_of(std::string_view name) {
  for (const auto& [before, after] : counterparts) {
    if (name == before) return after;
    if (name == after) return before;
  }
  return {};
}

}  // namespace mirrorlab::settings::aerospike
