#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"
#include "experiment/costs.hpp"
#include "experiment/fault.hpp"
#include "experiment/result.hpp"
#include "settings/broker_config.hpp"
#include "settings/mirror_config.hpp"

// A scenario with every name resolved to an index, every default applied and every rule checked.
namespace mirrorlab {

struct Site {
  std::string name;
  Duration rtt = 300us;
};

struct Link {
  std::string name;
  int first_site = 0;  // At most one link joins two sites.
  int second_site = 0;
  Duration rtt{};
  BytesPerSecond bandwidth = 0;  // Each way.
  double loss = 0;               // The share of packets, below 1.
  std::optional<Bytes> max_window;
  std::optional<Duration> idle_timeout;
};

struct HostSpec {
  int cores = 8;
  BytesPerSecond nic = 1.25e9;
  BytesPerSecond disk = 500e6;
  Bytes memory = 32 * GiB;
  Bytes heap = 2 * GiB;
  Bytes rmem_max = 212992;
  Bytes wmem_max = 212992;
  Bytes tcp_rmem = 6 * MiB;
  Bytes tcp_wmem = 4 * MiB;
  // The window that a socket buffer gives, as a multiple of its setting.
  double receive_window_factor = 1.2;
  double send_window_factor = 1.4;
  int tcp_syn_linear_timeouts = 0;
};

struct Topic {
  std::string name;
  std::vector<std::vector<int>>
      assignment;  // By partition: up to 32 broker indices from 0, the preferred leader first.
  settings::TopicConfig config;
  bool internal = false;      // A pipeline's own bookkeeping, left out of the cluster's metrics.
  settings::Entries entries;  // Its own config as written, for a real broker.
  bool stand_in = false;      // For the internal topics that a real worker creates.
};

struct Cluster {
  std::string name;
  int site = 0;
  int brokers = 0;
  HostSpec host;
  Costs costs;
  settings::BrokerConfig config;
  std::vector<Topic> topics;  // The user's, then those that mirrors create, then internal ones.
  settings::Entries entries;  // The brokers' config as written. It may hold secrets.
};

struct RateStep {
  Instant at;
  double records_per_second = 0;
};

// One partition's part of a load.
struct LoadShare {
  int topic = 0;
  int partition = 0;
  double share = 0;  // A load's shares add up to 1.
};

struct Load {
  std::string name;
  int cluster = 0;              // Where `shares` point: for a load into a cdc pipeline, that pipeline's target.
  std::optional<int> pipeline;  // Set when it goes into a cdc or an xdr pipeline.
  std::vector<LoadShare> shares;
  std::vector<RateStep> steps;  // In order, the first at time 0. These and the backlog include load_factor.
  Bytes record_size = 0;
  double compression_ratio = 1;  // Uncompressed size over compressed size, at least 1.
  bool poisson = false;
  Count backlog = 0;
  Duration backlog_age{};     // Of its oldest record; the newest is from time 0.
  std::optional<Count> keys;  // Into an xdr pipeline. Empty: every write has a new key.
  double key_skew = 0;
};

// One topic that a pipeline copies, as indices into its clusters' topics.
struct TopicRoute {
  int source = 0;
  int target = 0;  // Has at least as many partitions.
};

struct MirrorSpec {
  int from = 0;
  int to = 0;
  settings::MirrorConfig config;
  std::vector<TopicRoute> routes;  // Never empty.
  int offsets_topic = 0;           // On the target.
  settings::MirrorInput written;   // For a real replicator. It may hold secrets.
  bool just_started = false;
  Duration head_start{};  // The most that the seed gives a worker.
};

struct CdcSpec {
  int to = 0;
  std::vector<int> topics;  // Dealt in turn to the workers, each of which is one subscription.
  settings::ProducerConfig producer;
  core::Config core;
  bool wait_on_full_queue = false;  // librdkafka alone: wait, rather than end the subscription.
  settings::Entries entries;        // The producer's config as written. It may hold secrets.
};

// The bulk of these two kinds has headers of its own, since nearly every file includes this one.
struct SparkJob;
struct XdrSource;

struct SparkSpec {
  int from = 0;
  std::vector<int> topics;
  std::shared_ptr<const SparkJob> job;
};

struct XdrSpec {
  std::shared_ptr<const XdrSource> source;
};

struct Pipeline {
  std::string name;
  int site = 0;
  int workers = 1;
  HostSpec host;
  Costs costs;
  std::variant<MirrorSpec, CdcSpec, SparkSpec, XdrSpec> spec;
};

struct Scenario {
  std::string name;
  std::string description;
  Duration duration{};
  Duration warmup{};
  Duration drain = 10min;
  Duration tick = 10ms;
  std::optional<Duration> first_tick;  // Empty: somewhere in the first tick, by the seed.
  std::uint64_t seed = 1;
  bool reference_network = false;  // `network: reference`: one SimGrid transfer a connection, with no short cuts.
  bool stop_on_failure = false;    // End the run as soon as a task or subscription fails.

  std::vector<Site> sites;
  std::vector<Link> links;
  std::vector<Cluster> clusters;
  std::vector<Load> loads;
  std::vector<Pipeline> pipelines;
  std::vector<Fault> faults;
  std::vector<Expectation> expectations;
  std::vector<std::string> warnings;
};

// Null if no link joins the two sites.
const Link* link_between(const Scenario& scenario, int one, int other);

}  // namespace mirrorlab
