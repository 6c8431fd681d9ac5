// A chain through Kafka: CDC, up to two mirrors and Spark, of which any may be missing.
#include "tests/scenarios/random_scenario.hpp"

#include <algorithm>

#include "tests/scenarios/drawing.hpp"

namespace mirrorlab::runs {
namespace {

class ChainDrawing : public Drawing {
 public:
  explicit ChainDrawing(int seed) : Drawing(seed) {
    drawn_.clean_elections = drawn_.safe || chance(0.5);
    drawn_.from_change_log = chance(0.3);
    const bool spark = chance(0.35);
    mirrors_ = drawn_.from_change_log || spark ? pick({0, 0, 1}) : pick({1, 1, 1, 2});
    partitions_ = 1 + random_.below(5);
    topics_ = pick({1, 1, 2});
    line(fmt::format("tick: {} ms", pick({10, 50, 100})));
    if (chance(0.1)) line("costs: {preset: none}");
    // Link N leads to cluster N. The first comes from the change log's site.
    line("links:");
    for (int link = 0; link <= mirrors_; ++link) bandwidths_.push_back(draw_link(link, link));
    line("clusters:");
    for (int cluster = 0; cluster <= mirrors_; ++cluster) draw_cluster(cluster);
    draw_load();
    line("pipelines:");
    if (drawn_.from_change_log) draw_capture();
    for (int mirror = 1; mirror <= mirrors_; ++mirror) draw_mirror(mirror);
    if (spark) draw_job();
    line("faults:");
    for (int left = 1 + random_.below(5); left > 0; --left) draw_fault();
    if (!drawn_.clean_elections && chance(0.05)) leave_only_a_stale_broker();
  }

 private:
  void draw_cluster(int cluster) {
    brokers_.push_back(pick({3, 3, 4}));
    disks_.push_back(pick({slowest(), 5e8, 5e8}));
    Keys config{fmt::format("min.insync.replicas: {}", drawn_.safe ? 2 : pick({1, 1, 2})),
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
    Keys keys{fmt::format("site: site{}, brokers: {}", cluster + 1, brokers_.back()),
              fmt::format("kafka: '{}'", pick({"0.11", "1.1", "2.4", "2.8", "3.3", "3.6", "3.7", "3.9", "4.0", "4.1"})),
              fmt::format("host: {{cores: {}, disk: {:.0f} B/s}}", pick({1, 8}), disks_.back()),
              "config: " + map_of(config)};
    if (cluster == 0) keys.push_back("topics: {events: " + draw_topic() + "}");
    thing(fmt::format("cluster{}", cluster), keys);
  }

  std::string draw_topic() {
    Keys config{"segment.ms: 2000"};
    if (!drawn_.safe) {
      vary(config, "retention.ms", {-1, 5000});
      vary(config, "retention.bytes", {-1, 100000});
      drawn_.expires = std::ranges::any_of(
          config, [](const std::string& key) { return key.starts_with("retention.") && !key.ends_with("-1"); });
    }
    vary(config, "message.timestamp.type", {"LogAppendTime"});
    Keys keys{fmt::format("count: {}, partitions: {}", topics_, partitions_), "config: " + map_of(config)};
    if (chance(0.2)) {
      keys.push_back("assignment: [" + join(Keys(partitions_, "[3, 1, 2]"), ", ") + "]");
    } else {
      keys.push_back(fmt::format("replication_factor: {}", drawn_.safe ? 3 : pick({2, 3})));
    }
    return map_of(keys);
  }

  void draw_load() {
    Keys keys = draw_volume();
    keys.emplace_back(drawn_.from_change_log ? "into: capture" : "into: cluster0/events-*");
    if (chance(0.2)) {
      Keys weights(partitions_, "1");
      weights.back() = partitions_ > 1 ? "0" : "1";
      keys.push_back("weights: [" + join(weights, ", ") + "]");
    } else {
      vary(keys, "skew", {0.5, 2.0});
      vary(keys, "keys", {1, 100});
    }
    line("loads:");
    thing("traffic", keys);
  }

  std::string draw_producer(DrawnPipeline& pipeline, const std::string& client, bool compresses) {
    pipeline.idempotent = chance(0.4);
    const char* acks = drawn_.safe || pipeline.idempotent ? "all" : pick({"all", "1", "1", "0"});
    pipeline.acks_all = acks == std::string_view("all");
    const int in_flight = pick({1, 5});
    pipeline.one_in_flight = in_flight == 1;
    Keys keys{fmt::format("acks: {}, enable.idempotence: {}", acks, pipeline.idempotent),
              fmt::format("max.in.flight.requests.per.connection: {}", in_flight),
              fmt::format("retries: {}", pick({3, 1000000, 1000000})),
              fmt::format("request.timeout.ms: {}", drawn_.safe ? pick({10000, 30000}) : pick({2000, 30000})),
              fmt::format("compression.type: {}", compresses ? "lz4" : "none")};
    vary(keys, "linger.ms", {0, 100});
    // Up to Kafka 3.0.0 a task whose backlog outlasts its delivery timeout commits nothing, and so starts over for
    // ever.
    const bool hurried = drawn_.roomy && pipeline.java && client <= "java-3.0.0";
    vary(keys, "batch.size", {hurried ? 100000 : 4000, 100000});
    vary(keys, "retry.backoff.ms", {20, 1000});
    vary(keys, "delivery.timeout.ms", {hurried ? 600000 : 31000, 600000});
    if (pipeline.java) vary(keys, "buffer.memory", {1000000});
    return "producer: " + map_of(keys);
  }

  // Its records reach cluster `target` over the link of the same number.
  Keys draw_pipeline(const std::string& name, int workers, int target, const std::string& client) {
    DrawnPipeline pipeline{.name = name, .java = client.starts_with("java")};
    const double nic = pick({slowest(), 1e9, 1e9});
    const bool compresses = chance(0.3);
    Keys keys{fmt::format("client: {}, workers: {}", client, workers),
              fmt::format("host: {{cores: {}, nic: {:.0f} B/s}}", pick({1, 4}), nic),
              draw_producer(pipeline, client, compresses)};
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
    const auto client = draw_client();  // One draw a call: compilers evaluate arguments in different orders.
    Keys keys = draw_pipeline("capture", 1 + random_.below(topics_), 0, client);
    keys.emplace_back("kind: cdc, site: site0, to: cluster0/events-*");
    vary(keys, "bookmark_interval", {"200 ms", "10 s"});
    thing("capture", keys);
  }

  void draw_mirror(int target) {
    const std::string name = fmt::format("mirror{}", target);
    const auto client = draw_client();
    Keys keys = draw_pipeline(name, pick({1, 2, 3}), target, client);
    keys.push_back(fmt::format("kind: mirror, from: cluster{}, to: cluster{}", target - 1, target));
    keys.push_back(fmt::format("site: site{}", target + random_.below(2)));
    vary(keys, "tasks", {2, 4, 16});
    vary(keys, "dialect", {"apache", "srm"});
    Keys worker{"offset.storage.partitions: 3"};
    vary(worker, "offset.flush.interval.ms", {1000, 7000});
    vary(worker, "scheduled.rebalance.max.delay.ms", {0, 15000});
    vary(worker, "offset.flush.timeout.ms", {20000});
    vary(worker, "task.shutdown.graceful.timeout.ms", {500});
    vary(keys, "head_start", {"7 s"});
    Keys consumer;
    vary(consumer, "max.partition.fetch.bytes", {5000});
    vary(consumer, "fetch.min.bytes", {50000});
    vary(consumer, "max.poll.records", {7});
    Keys connector{fmt::format("replication.factor: {}", drawn_.safe ? 3 : pick({2, 3}))};
    if (!drawn_.safe) vary(connector, "errors.tolerance", {"all"});
    keys.push_back(
        fmt::format("worker: {}, consumer: {}, connector: {}", map_of(worker), map_of(consumer), map_of(connector)));
    thing(name, keys);
  }

  // Returns how many slots they leave for tasks.
  int draw_receivers(int slots, Keys& keys, Keys& config) {
    const int receivers = std::min(pick({1, 2, 3}), drawn_.roomy ? slots - 1 : slots);
    const bool logged = drawn_.safe || chance(0.4);
    keys.push_back(fmt::format("receivers: {}", receivers));
    config.push_back(fmt::format("spark.streaming.receiver.writeAheadLog.enable: {}", logged));
    vary(config, "spark.streaming.blockInterval", {"100ms", "3s"});
    vary(config, "spark.streaming.receiver.maxRate", {drawn_.roomy ? 300 : 20});
    return slots - receivers;
  }

  Keys draw_job_config(DrawnPipeline& job) {
    job.one_job = chance(0.7);
    Keys config{fmt::format("spark.streaming.concurrentJobs: {}", job.one_job ? 1 : 3)};
    vary(config, "spark.streaming.backpressure.enabled", {true});
    vary(config, "spark.streaming.backpressure.initialRate", {10});
    vary(config, "spark.streaming.backpressure.pid.derived", {0.5});
    vary(config, "spark.streaming.unpersist", {false});
    vary(config, "spark.streaming.kafka.consumer.cache.maxCapacity", {1});
    vary(config, "spark.streaming.kafka.consumer.poll.ms", {drawn_.roomy ? 10000 : 512});
    vary(config, "spark.serializer", {"org.apache.spark.serializer.KryoSerializer"});
    vary(config, "spark.default.parallelism", {1, 7});
    // Where receivers fill an executor, each job waits this long for its blocks.
    config.push_back(fmt::format("spark.locality.wait: {}", pick({"0", "500ms", drawn_.roomy ? "100ms" : "3s"})));
    vary(config, "spark.task.maxFailures", {1, 2});
    vary(config, "spark.executor.extraJavaOptions", {"-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"});
    if (chance(0.3)) config.emplace_back("spark.executor.memory: 480m, spark.memory.fraction: 0.01");
    if (chance(0.5))
      config.emplace_back(
          "spark.network.timeout: 8s, spark.network.timeoutInterval: 2s, spark.executor.heartbeatInterval: 1s");
    if (!drawn_.safe) vary(config, "spark.cleaner.ttl", {8});
    return config;
  }

  // It reads the last cluster.
  void draw_job() {
    DrawnPipeline job{.name = "job", .kind = DrawnPipeline::Kind::spark};
    job.batch_interval = pick({0.5, 1.0, 4.0});
    const int workers = pick({1, 2, 3});
    const int cores = pick({2, 4});
    const double record_seconds = pick({1e-5, 1e-3, drawn_.roomy ? 1e-3 : 2e-2});
    Keys from;
    for (int topic = 1; topic <= topics_; ++topic)
      from.push_back(fmt::format("cluster{}/{}events-{}", mirrors_, mirrors_ > 0 ? "cluster0." : "", topic));
    Keys keys{fmt::format("kind: spark, from: [{}], site: site{}", join(from, ", "), mirrors_ + pick({0, 1, 1})),
              fmt::format("spark: '{}'", pick({"1.3", "1.6", "2.2", "2.4", "3.1", "3.5", "4.1"})),
              fmt::format("batch_interval: {} s, costs: {{record: {} s}}", job.batch_interval, record_seconds),
              fmt::format("workers: {}, host: {{cores: {}}}", workers, cores)};
    Keys config = draw_job_config(job);
    int slots = workers * cores;
    if (chance(0.45)) {
      slots = draw_receivers(slots, keys, config);
    } else if (chance(0.3)) {
      const int most = drawn_.roomy ? 200 : 10;
      config.push_back(fmt::format("spark.streaming.kafka.maxRatePerPartition: {}", most));
      job.largest_batch = most * job.batch_interval * partitions_ * topics_;
    }
    job.ceiling = slots / record_seconds * record_size_;
    vary(keys, "client", {"java-2.4", "java-3.6"});
    vary(keys, "consumer", {"{default.api.timeout.ms: 8000}", "{max.poll.records: 7}"});
    vary(keys, "outputs", {2, 3});
    vary(keys, "shuffle", {"100%", "10%"});
    vary(keys, "cache", {"objects", "serialized"});
    vary(keys, "records", {"strings"});
    vary(keys, "remember", {"20 s"});
    if (drawn_.safe || chance(0.5)) keys.push_back(fmt::format("restart_after: {} s", pick({1, 10})));
    keys.push_back("config: " + map_of(config));
    drawn_.pipelines.push_back(job);
    workers_.push_back(workers);
    thing(job.name, keys);
  }

  // Adds where it strikes and how hard. Returns the key of its length, if it has one.
  std::string aim(const std::string& kind, Keys& keys) {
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
      keys.push_back(
          fmt::format("where: link{}", drawn_.from_change_log ? cluster : std::min(std::max(cluster, 1), mirrors_)));
    } else if (kind.starts_with("worker")) {
      keys.push_back(fmt::format("where: {}/{}", pipeline_name, 1 + random_.below(workers_[pipeline])));
    } else {
      keys.push_back(fmt::format("where: cluster{}/{}", cluster, 1 + random_.below(brokers_[cluster])));
    }
    if (kind == "disk_slow") keys.push_back(fmt::format("factor: {}", pick({10, 10000})));
    return drawn_.safe || chance(0.9) ? "for" : "";
  }

  void draw_fault() {
    std::string kind = pick({"broker_crash", "broker_crash", "broker_stop", "broker_freeze", "broker_isolate",
                             "rolling_restart", "leader_change", "follower_stall", "disk_slow", "link_cut",
                             "link_degrade", "worker_crash", "worker_stop", "worker_freeze", "large_record"});
    // Most of Spark's model is about executors that come and go.
    if (drawn_.pipelines.back().kind == DrawnPipeline::Kind::spark && chance(0.4))
      kind = pick({"worker_crash", "worker_stop", "worker_freeze"});
    Keys keys;
    const std::string length_key = aim(kind, keys);
    if (kind == "large_record") ++drawn_.records;
    const int earliest = pick({0, 5000, 1});
    add_fault(kind, keys, length_key, earliest + (chance(2.0 / 3) ? random_.below(20000) : 0));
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

  int mirrors_ = 0;
  int topics_ = 0;
  int partitions_ = 0;
  std::vector<double> bandwidths_;
  std::vector<double> disks_;
  std::vector<int> brokers_;
  std::vector<int> workers_;
};

}  // namespace

DrawnScenario draw_scenario(int seed) { return seed % 4 == 0 ? draw_xdr_scenario(seed) : ChainDrawing(seed).drawn(); }

}  // namespace mirrorlab::runs
