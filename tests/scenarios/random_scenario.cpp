#include "tests/scenarios/random_scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "base/random.hpp"
#include "base/text.hpp"

namespace mirrorlab::runs {
namespace {

constexpr int duration = 30;
using Entries = std::vector<std::string>;

std::string map_of(const Entries& entries) { return "{" + join(entries, ", ") + "}"; }

class Drawing {
 public:
  explicit Drawing(int seed) : random_(seed, "scenario") {
    drawn_.safe = chance(0.5);
    drawn_.roomy = chance(0.6);
    drawn_.clean_elections = drawn_.safe || chance(0.5);
    drawn_.from_change_log = chance(0.35);
    mirrors_ = drawn_.from_change_log ? pick({0, 0, 1}) : pick({1, 1, 1, 2});
    partitions_ = 1 + random_.below(5);
    topics_ = pick({1, 1, 2});
    compression_ratio_ = pick({1, 1, 4});
    line(fmt::format("version: 1\nduration: {} s\ndrain: {} min\nseed: {}", duration,
                     drawn_.safe && drawn_.roomy ? 30 : 3, seed));
    line(fmt::format("tick: {} ms\nnetwork: {}", pick({10, 50, 100}), chance(0.05) ? "reference" : "bounded"));
    if (chance(0.1)) line("costs: {preset: none}");
    draw_links();
    line("clusters:");
    for (int cluster = 0; cluster <= mirrors_; ++cluster) draw_cluster(cluster);
    draw_load();
    line("pipelines:");
    if (drawn_.from_change_log) draw_capture();
    for (int mirror = 1; mirror <= mirrors_; ++mirror) draw_mirror(mirror);
    line("faults:");
    for (int fault = 1 + random_.below(5); fault > 0; --fault) draw_fault(fault);
    if (!drawn_.clean_elections && chance(0.05)) leave_only_a_stale_broker();
  }

  [[nodiscard]] const DrawnScenario& drawn() const { return drawn_; }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_.below(static_cast<int>(choices.size()))];
  }
  // One time in three, sets the key to one of the choices.
  template <typename T>
  void vary(Entries& entries, std::string_view key, std::initializer_list<T> choices) {
    if (chance(1.0 / 3)) entries.push_back(fmt::format("{}: {}", key, pick(choices)));
  }
  [[nodiscard]] double slowest() const { return drawn_.roomy ? 2e6 : 1e5; }
  void line(const std::string& text) { drawn_.yaml += text + "\n"; }
  void thing(const std::string& name, const Entries& entries) { line("  " + name + ": " + map_of(entries)); }

  // Link N leads to cluster N. The first comes from the change log's site.
  void draw_links() {
    line("links:");
    for (int link = 0; link <= mirrors_; ++link) {
      bandwidths_.push_back(pick({slowest(), 2e6, 1e8, 1e8}));
      Entries keys{fmt::format("between: [site{}, site{}]", link, link + 1),
                   fmt::format("rtt: {} ms", pick({2, 30, 150})),
                   fmt::format("bandwidth: {:.0f} B/s", bandwidths_.back())};
      vary(keys, "loss", {0.0001, drawn_.roomy ? 0.001 : 0.01});
      vary(keys, "max_window", {drawn_.roomy ? "64 KiB" : "16 KiB", "256 KiB"});
      vary(keys, "idle_timeout", {"never", "4 s", "20 s"});
      thing(fmt::format("link{}", link), keys);
    }
  }

  void draw_cluster(int cluster) {
    brokers_.push_back(pick({3, 3, 4}));
    disks_.push_back(pick({slowest(), 5e8, 5e8}));
    Entries config{fmt::format("min.insync.replicas: {}", drawn_.safe ? 2 : pick({1, 1, 2})),
                   fmt::format("unclean.leader.election.enable: {}", !drawn_.clean_elections),
                   "log.retention.check.interval.ms: 3000"};
    vary(config, "num.replica.fetchers", {2, 3});
    vary(config, "replica.lag.time.max.ms", {2000, 6000});
    vary(config, "replica.fetch.max.bytes", {drawn_.roomy ? 100000 : 0, 20000});
    vary(config, "replica.fetch.response.max.bytes", {30000});
    vary(config, "replica.fetch.min.bytes", {drawn_.roomy ? 1 : 10000});
    vary(config, "replica.fetch.backoff.ms", {100, 3000});
    vary(config, "replica.high.watermark.checkpoint.interval.ms", {500, 60000});
    vary(config, "controlled.shutdown.enable", {false});
    vary(config, "leader.imbalance.check.interval.seconds", {5, 20});
    vary(config, "connections.max.idle.ms", {5000, 60000});
    vary(config, "socket.receive.buffer.bytes", {-1, 16384});
    Entries keys{
        fmt::format("site: site{}, brokers: {}", cluster + 1, brokers_.back()),
        fmt::format("kafka: '{}'", pick({"0.11", "1.1", "2.4", "2.8", "3.3", "3.6", "3.7", "3.9", "4.0", "4.1"})),
        fmt::format("host: {{cores: {}, disk: {:.0f} B/s}}", pick({1, 8}), disks_.back()), "config: " + map_of(config)};
    if (cluster == 0) keys.push_back("topics: {events: " + draw_topic() + "}");
    thing(fmt::format("cluster{}", cluster), keys);
  }

  std::string draw_topic() {
    Entries config{"segment.ms: 2000"};
    if (!drawn_.safe) {
      vary(config, "retention.ms", {-1, 5000});
      vary(config, "retention.bytes", {-1, 100000});
    }
    vary(config, "message.timestamp.type", {"LogAppendTime"});
    Entries keys{fmt::format("count: {}, partitions: {}", topics_, partitions_), "config: " + map_of(config)};
    if (chance(0.2)) {
      keys.push_back("assignment: [" + join(Entries(partitions_, "[3, 1, 2]"), ", ") + "]");
    } else {
      keys.push_back(fmt::format("replication_factor: {}", drawn_.safe ? 3 : pick({2, 3})));
    }
    return map_of(keys);
  }

  void draw_load() {
    const int rate = pick({3, 40, 200});
    const int later_rate = pick({rate, rate, 0, 2 * rate});
    const int backlog = pick({0, 0, 2000});
    drawn_.records = rate * 10 + later_rate * (duration - 10);
    Entries keys{
        drawn_.from_change_log ? "into: capture" : "into: cluster0/events-*",
        fmt::format("rate: {} records/s, steps: [{{at: 10 s, rate: {} records/s}}]", rate, later_rate),
        fmt::format("record_size: {} B, compression_ratio: {}", pick({20, 1000, 1000, 3000}), compression_ratio_)};
    if (chance(0.3)) {
      keys.emplace_back("arrivals: poisson");
      drawn_.tolerance = 5 * std::sqrt(drawn_.records);
    }
    if (backlog > 0) keys.push_back(fmt::format("backlog: {} records, backlog_age: {} s", backlog, pick({1, 600})));
    drawn_.records += backlog;
    if (chance(0.2)) {
      Entries weights(partitions_, "1");
      weights.back() = partitions_ > 1 ? "0" : "1";
      keys.push_back("weights: [" + join(weights, ", ") + "]");
    } else {
      vary(keys, "skew", {0.5, 2.0});
      vary(keys, "keys", {1, 100});
    }
    line("loads:");
    thing("traffic", keys);
  }

  std::string draw_producer(DrawnPipeline& pipeline, bool compresses) {
    pipeline.idempotent = chance(0.4);
    const char* acks = drawn_.safe || pipeline.idempotent ? "all" : pick({"all", "1", "1", "0"});
    pipeline.acks_all = acks == std::string_view("all");
    const int in_flight = pick({1, 5});
    pipeline.one_in_flight = in_flight == 1;
    Entries keys{fmt::format("acks: {}, enable.idempotence: {}", acks, pipeline.idempotent),
                 fmt::format("max.in.flight.requests.per.connection: {}", in_flight),
                 fmt::format("retries: {}", pick({3, 1000000, 1000000})),
                 fmt::format("request.timeout.ms: {}", drawn_.safe ? pick({10000, 30000}) : pick({2000, 30000})),
                 fmt::format("compression.type: {}", compresses ? "lz4" : "none")};
    vary(keys, "linger.ms", {0, 100});
    vary(keys, "batch.size", {4000, 100000});
    vary(keys, "retry.backoff.ms", {20, 1000});
    vary(keys, "delivery.timeout.ms", {31000, 600000});
    if (pipeline.java) vary(keys, "buffer.memory", {1000000});
    return "producer: " + map_of(keys);
  }

  // Its records reach cluster `target` over the link of the same number.
  Entries draw_pipeline(const std::string& name, int workers, int target, const std::string& client) {
    DrawnPipeline pipeline{.name = name, .java = client.starts_with("java")};
    const double nic = pick({slowest(), 1e9, 1e9});
    const bool compresses = chance(0.3);
    Entries keys{fmt::format("client: {}, workers: {}", client, workers),
                 fmt::format("host: {{cores: {}, nic: {:.0f} B/s}}", pick({1, 4}), nic),
                 draw_producer(pipeline, compresses)};
    if (drawn_.safe || chance(0.5)) keys.push_back(fmt::format("restart_after: {} s", pick({1, 10})));
    // Each record is written twice at least, unless acks is below all or the ISR has shrunk.
    const double disks = disks_[target] * brokers_[target] / (drawn_.safe ? 2 : 1);
    const int shrinks = compresses ? compression_ratio_ : 1;
    pipeline.ceiling = std::min({bandwidths_[target] * compression_ratio_, nic * workers * shrinks, disks * shrinks});
    drawn_.pipelines.push_back(pipeline);
    workers_.push_back(workers);
    return keys;
  }

  std::string draw_client() {
    if (chance(0.3)) return pick({"librdkafka-2.0", "librdkafka-2.3", "librdkafka-2.10"});
    return pick({"java-2.4", "java-2.8", "java-3.0.0", "java-3.2", "java-3.6", "java-3.7", "java-3.9", "java-4.1"});
  }

  void draw_capture() {
    Entries keys = draw_pipeline("capture", 1 + random_.below(topics_), 0, draw_client());
    keys.emplace_back("kind: cdc, site: site0, to: cluster0/events-*");
    vary(keys, "bookmark_interval", {"200 ms", "10 s"});
    thing("capture", keys);
  }

  void draw_mirror(int target) {
    const std::string name = fmt::format("mirror{}", target);
    Entries keys = draw_pipeline(name, pick({1, 2, 3}), target, draw_client());
    keys.push_back(fmt::format("kind: mirror, from: cluster{}, to: cluster{}", target - 1, target));
    keys.push_back(fmt::format("site: site{}", target + random_.below(2)));
    vary(keys, "tasks", {2, 4, 16});
    vary(keys, "dialect", {"apache", "srm"});
    Entries worker{"offset.storage.partitions: 3"};
    vary(worker, "offset.flush.interval.ms", {1000, 7000});
    vary(worker, "scheduled.rebalance.max.delay.ms", {0, 15000});
    Entries consumer;
    vary(consumer, "max.partition.fetch.bytes", {5000});
    vary(consumer, "fetch.min.bytes", {50000});
    vary(consumer, "max.poll.records", {7});
    Entries connector{fmt::format("replication.factor: {}", drawn_.safe ? 3 : pick({2, 3}))};
    if (!drawn_.safe) vary(connector, "errors.tolerance", {"all"});
    keys.push_back(
        fmt::format("worker: {}, consumer: {}, connector: {}", map_of(worker), map_of(consumer), map_of(connector)));
    thing(name, keys);
  }

  // Adds where it strikes and how hard. Returns the key of its length, if it has one.
  std::string aim(const std::string& kind, Entries& keys) {
    const int cluster = random_.below(mirrors_ + 1);
    const int pipeline = random_.below(static_cast<int>(workers_.size()));
    const std::string& pipeline_name = drawn_.pipelines[pipeline].name;
    if (kind == "large_record") {
      keys.push_back(fmt::format("where: traffic, size: {} B", drawn_.safe ? 200000 : pick({200000, 999990})));
      return {};
    }
    if (kind == "leader_change") {
      keys.push_back(
          fmt::format("where: cluster{}{}", cluster, cluster == 0 ? pick({"", "/events-1", "/events-1/0"}) : ""));
      return chance(0.5) ? "propagation" : "";
    }
    if (kind == "rolling_restart") {
      keys.push_back("where: " + (chance(0.5) ? pipeline_name : fmt::format("cluster{}", cluster)));
      return "down_each";
    }
    if (kind.starts_with("link")) {
      keys.push_back(fmt::format("where: link{}", drawn_.from_change_log ? cluster : std::max(cluster, 1)));
    } else if (kind.starts_with("worker")) {
      keys.push_back(fmt::format("where: {}/{}", pipeline_name, 1 + random_.below(workers_[pipeline])));
    } else {
      keys.push_back(fmt::format("where: cluster{}/{}", cluster, 1 + random_.below(brokers_[cluster])));
    }
    if (kind == "link_degrade") keys.emplace_back(pick({"rtt: 600 ms", "bandwidth: 20 kB/s", "loss: 0.1"}));
    if (kind == "disk_slow") keys.push_back(fmt::format("factor: {}", pick({10, 10000})));
    return drawn_.safe || chance(0.9) ? "for" : "";
  }

  void draw_fault(int number) {
    DrawnFault fault{pick({"broker_crash", "broker_crash", "broker_stop", "broker_freeze", "broker_isolate",
                           "rolling_restart", "leader_change", "follower_stall", "disk_slow", "link_cut",
                           "link_degrade", "worker_crash", "worker_stop", "worker_freeze", "large_record"})};
    Entries keys{
        fmt::format("kind: {}, at: {} ms", fault.kind, pick({0, 5000, 1}) + pick({0, 1, 1}) * random_.below(20000))};
    const std::string length_key = aim(fault.kind, keys);
    const int length = pick({50, 2000, 12000, 40000});
    if (!length_key.empty()) keys.push_back(fmt::format("{}: {} ms", length_key, length));
    if (length_key == "for" && length < 40000 && chance(0.4)) {
      fault.times = 3;
      keys.push_back(fmt::format("times: 3, every: {} ms", length + pick({0, 300, 5000})));
    }
    if (fault.kind == "large_record") ++drawn_.records;
    drawn_.faults.push_back(fault);
    thing(fmt::format("fault{}", number), keys);
  }

  // Faults drawn one by one hardly ever bring about an unclean election.
  void leave_only_a_stale_broker() {
    for (int broker = 1; broker <= brokers_.back(); ++broker) {
      drawn_.faults.push_back({"broker_crash"});
      thing(fmt::format("outage{}", broker),
            {fmt::format("kind: broker_crash, where: cluster{}/{}, at: {} s, for: 25 s", mirrors_, broker,
                         broker == 1 ? 1 : 22)});
    }
  }

  Random random_;
  DrawnScenario drawn_;
  int mirrors_ = 0;
  int topics_ = 0;
  int partitions_ = 0;
  int compression_ratio_ = 1;
  std::vector<double> bandwidths_;
  std::vector<double> disks_;
  std::vector<int> brokers_;
  std::vector<int> workers_;
};

}  // namespace

DrawnScenario draw_scenario(int seed) { return Drawing(seed).drawn(); }

}  // namespace mirrorlab::runs
