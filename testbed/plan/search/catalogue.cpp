#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "experiment/kinds.hpp"
#include "experiment/spark_job.hpp"
#include "experiment/xdr_source.hpp"
#include "testbed/budget/budget.hpp"
#include "testbed/budget/spelling.hpp"
#include "testbed/plan/estimate/layout.hpp"
#include "testbed/plan/search/knob.hpp"

namespace mirrorlab::plan {
namespace {

using Numbers = std::vector<std::int64_t>;

constexpr std::int64_t int_max = std::numeric_limits<std::int32_t>::max();
constexpr int most_workers = 32;
constexpr int most_cores = 64;
constexpr int batches_to_judge = 20;
constexpr double unlimited = std::numeric_limits<double>::infinity();

Notch whole(std::int64_t number) { return {std::to_string(number), static_cast<double>(number)}; }
Notch sized(Bytes size) { return {size_text(size), static_cast<double>(size)}; }

std::vector<Notch> notches_of(const Numbers& numbers, Notch (*notch)(std::int64_t) = whole) {
  std::vector<Notch> notches(numbers.size());
  std::ranges::transform(numbers, notches.begin(), notch);
  return notches;
}

Numbers within(Numbers numbers, std::int64_t low, std::int64_t high = INT64_MAX) {
  std::erase_if(numbers, [&](std::int64_t number) { return number < low || number > high; });
  return numbers;
}

class Catalogue {
 public:
  Catalogue(const Scenario& scenario, std::vector<std::string>& warnings) : scenario_(scenario), warnings_(warnings) {}

  std::vector<Knob> list() && {
    for (index_ = 0; index_ < std::ssize(scenario_.pipelines); ++index_) {
      std::visit([this](const auto& spec) { add_all(spec); }, pipeline().spec);
    }
    return std::move(knobs_);
  }

 private:
  [[nodiscard]] const Pipeline& pipeline() const { return scenario_.pipelines[index_]; }
  [[nodiscard]] const settings::ProducerConfig& producer() const { return *producer_of(pipeline()); }
  [[nodiscard]] const char* by_client(const char* java, const char* librdkafka) const {
    return producer().client.is_java() ? java : librdkafka;
  }
  [[nodiscard]] std::string own(std::string_view key) const { return budget::path_to(pipeline().name, key); }
  [[nodiscard]] std::string of_producer(std::string_view key) const { return own(fmt::format("producer.{}", key)); }

  Knob& add(Knob knob, const Notch& as_is, std::vector<Notch> others) {
    knob.pipeline = index_;
    knob.by_default = knob.by_default && by_default_;
    knob.offer(as_is, std::move(others));
    // Two pipelines may use one cluster.
    const auto known = std::ranges::find(knobs_, knob.path, &Knob::path);
    if (known == knobs_.end()) return knobs_.emplace_back(std::move(knob));
    known->by_default = known->by_default || knob.by_default;
    return *known;
  }

  Knob& add_raised(Knob knob, std::int64_t as_is, const Numbers& ladder) {
    return add(std::move(knob), whole(as_is), notches_of(within(ladder, as_is)));
  }

  void add_workers(int most) {
    int least = 1;
    for (const Fault& fault : scenario_.faults) {
      if (fault.pipeline == index_) least = std::max(least, fault.member.value_or(0) + 1);
    }
    add({.path = own("workers"), .price = Price::workers, .set = [](Pipeline& one, int count) { one.workers = count; }},
        whole(pipeline().workers),
        counts_between(least, std::min(most, std::max(most_workers, 2 * pipeline().workers))));
  }

  void add_all(const MirrorSpec& mirror) {
    const Cluster& source = scenario_.clusters[mirror.from];
    int partitions = 0;
    std::vector<int> targets;
    for (const TopicRoute& route : mirror.routes) {
      partitions += static_cast<int>(source.topics[route.source].assignment.size());
      targets.push_back(route.target);
    }
    add_workers(partitions + 1);
    add({.path = own("tasks"),
         .price = Price::tasks,
         .effect = Effect::mixed,
         .set = [](Pipeline& one, int count) { std::get<MirrorSpec>(one.spec).config.max_tasks = count; }},
        whole(mirror.config.max_tasks), counts_between(1, partitions));
    add_kernel_limits(source, source.host, source.name, pipeline().host, pipeline().name);
    add_sending(scenario_.clusters[mirror.to], targets);

    const auto& consumer = mirror.config.consumer;
    const auto of_consumer = [&](const char* key) { return own(fmt::format("consumer.{}", key)); };
    add_socket(budget::path_to(source.name, "config.socket.send.buffer.bytes"), source.config.send_buffer, "-1");
    add_socket(of_consumer(by_client("receive.buffer.bytes", "socket.receive.buffer.bytes")),
               consumer.connection.receive_buffer, by_client("-1", "0"));
    add_raised({.path = of_consumer("fetch.max.bytes")}, consumer.fetch_max_bytes, {50 * MiB});
    add({.path = of_consumer("max.partition.fetch.bytes"), .effect = Effect::mixed},
        whole(consumer.partition_fetch_bytes), notches_of({256 * KiB, MiB, 2 * MiB, 4 * MiB, 8 * MiB, 16 * MiB}));
    add_raised({.path = own("worker.offset.flush.timeout.ms"), .effect = Effect::unseen},
               mirror.config.core.commit_timeout / 1ms, {15'000, 30'000, 60'000, 120'000});
  }

  void add_all(const CdcSpec& cdc) {
    by_default_ = false;
    add_workers(static_cast<int>(cdc.topics.size()));
    add_sending(scenario_.clusters[cdc.to], cdc.topics);
    by_default_ = true;

    const auto& config = producer();
    const auto unseen = [this](const char* key) { return Knob{.path = of_producer(key), .effect = Effect::unseen}; };
    const Numbers timeouts{60'000, 120'000, 180'000, 300'000, 600'000, 1'200'000, 3'600'000, 86'400'000};
    add_raised(unseen("retries"), config.retries, {10, 30, 100, 300, 1000, 10'000, int_max});
    Knob& backoff = add_raised(unseen("retry.backoff.ms"), config.connection.retry_backoff / 1ms, {100, 300, 1000});
    backoff.generous = backoff.as_is;  // More retries do the same, and recover sooner.
    if (config.delivery_timeout < forever) {
      add_raised(unseen(by_client("delivery.timeout.ms", "message.timeout.ms")), config.delivery_timeout / 1ms,
                 timeouts);
    }
    if (config.client.is_java()) {
      add_raised(unseen("max.block.ms"), config.max_block / 1ms, timeouts);
      // Before there was a delivery timeout this one expired batches. Since then it frees them from a silent leader.
      const bool expires = config.delivery_timeout >= forever;
      Knob& request = add(unseen("request.timeout.ms"), whole(config.connection.request_timeout / 1ms),
                          notches_of(expires ? within(timeouts, 0, 3'600'000) : Numbers{10'000, 30'000}));
      if (!expires) request.generous = request.as_is;
    }
    if (config.idempotent || budget::risks_allowed_by(config).reordering != budget::Risk::ruled_out) return;
    // Retries could reorder records unless one of these comes with them.
    if (config.acks == settings::Acks::all) {
      add(unseen("enable.idempotence"), {"false", 0}, {{"true", 1}});
    } else {
      add(unseen("max.in.flight.requests.per.connection"), whole(config.connection.max_in_flight), {whole(1)})
          .generous = 0;
    }
  }

  void add_all(const SparkSpec& spark) {
    const SparkJob& job = *spark.job;
    const int workers = pipeline().workers;
    const int cores = pipeline().host.cores;
    const auto add_count = [this](Knob knob, int as_is, int most) {
      knob.effect = Effect::unseen;
      add(std::move(knob), whole(as_is), counts_between(1, most));
    };
    add_count({.path = own("workers"), .price = Price::workers, .by_default = false}, workers,
              std::max(most_workers, 2 * workers));
    if (job.config.cores_max) {
      add_count({own("config.spark.cores.max"), Price::tasks}, *job.config.cores_max, workers * cores);
    } else if (job.config.executor_cores) {
      add_count({own("config.spark.executor.cores"), Price::tasks}, *job.config.executor_cores, cores);
    } else {
      add_count({own("host.cores"), Price::tasks}, cores, std::max(most_cores, cores));
    }

    const auto interval = [](std::int64_t millis) { return Notch{time_text(millis * 1ms), to_seconds(millis * 1ms)}; };
    const Numbers intervals{100, 200, 300, 500, 750, 1000, 1500, 2000, 3000, 5000, 10'000, 20'000, 30'000, 60'000};
    Knob& batches = add({own("batch_interval"), Price::interval, Effect::peaked}, interval(job.batch_interval / 1ms),
                        notches_of(within(intervals, 0, scenario_.duration / batches_to_judge / 1ms), interval));
    batches.generous = batches.as_is;
    add_rate_cap(spark);
  }

  // A cap is of use only a little above the rate at which records arrive.
  void add_rate_cap(const SparkSpec& spark) {
    const SparkJob& job = *spark.job;
    std::map<std::pair<int, int>, double> rates;
    double total = 0;
    double busiest = 0;
    for (const Lane& lane : lay_out(scenario_).lanes) {
      if (lane.to.cluster != spark.from || std::ranges::count(spark.topics, lane.to.topic) == 0) continue;
      total += lane.traffic.rate;
      busiest = std::max(busiest, rates[{lane.to.topic, lane.to.partition}] += lane.traffic.rate);
    }
    const double rate = job.receivers > 0 ? std::max(busiest, total / job.receivers) : busiest;
    std::vector<Notch> caps{{"0", unlimited}};
    for (const double room : {1.1, 1.25, 1.5, 2.0, 3.0, 5.0}) {
      const double digits = std::pow(10, std::max(0.0, std::floor(std::log10(rate * room)) - 1));
      if (rate > 0) caps.push_back(whole(std::llround(std::ceil(rate * room / digits - 1e-9) * digits)));
    }
    const Count cap = job.receivers > 0 ? job.config.receiver_max_rate : job.config.max_rate_per_partition;
    add({.path = own(job.receivers > 0 ? "config.spark.streaming.receiver.maxRate"
                                       : "config.spark.streaming.kafka.maxRatePerPartition"),
         .effect = Effect::peaked},
        cap > 0 ? whole(cap) : caps.front(), caps);
  }

  void add_all(const XdrSpec& xdr) {
    add({own("config.xdr-read-threads"), Price::tasks, Effect::unseen}, whole(xdr.source->config.read_threads),
        counts_between(1, std::min(2 * pipeline().host.cores, 2 * most_cores)));
  }

  void add_sending(const Cluster& target, const std::vector<int>& topics) {
    const auto& config = producer();
    const HostSpec& host = pipeline().host;
    if (config.client.is_java()) {
      add({.path = own("host.heap"), .price = Price::heap}, sized(host.heap),
          notches_of(within({2 * GiB, 4 * GiB, 8 * GiB, 16 * GiB, 24 * GiB}, 0, host.memory / 4 * 3), sized));
    }
    const Bytes unit = config.client.is_java() ? 1 : KiB;
    add_raised({.path = of_producer(by_client("buffer.memory", "queue.buffering.max.kbytes")),
                .price = Price::buffer,
                .effect = Effect::mixed},
               config.buffer_memory / unit, {64 * MiB / unit, 128 * MiB / unit, 256 * MiB / unit, 512 * MiB / unit});

    add_kernel_limits(target, host, pipeline().name, target.host, target.name);
    add_raised({.path = budget::path_to(target.name, "config.num.replica.fetchers")}, target.config.replica_fetchers,
               {2, 4, 8});
    add_socket(budget::path_to(target.name, "config.socket.receive.buffer.bytes"), target.config.receive_buffer, "-1");
    add_socket(of_producer(by_client("send.buffer.bytes", "socket.send.buffer.bytes")), config.connection.send_buffer,
               by_client("-1", "0"));
    add_compression();

    Bytes largest = config.max_request_size;
    for (const int topic : topics) largest = std::min(largest, target.topics[topic].config.max_message_bytes);
    add({.path = of_producer("batch.size"), .effect = Effect::mixed}, whole(config.batch_size),
        notches_of(within({16 * KiB, 64 * KiB, 128 * KiB, 256 * KiB, 512 * KiB, 1'000'000}, 0, largest)));
    const auto linger = config.linger / 1ms;
    Knob& knob =
        add({.path = of_producer("linger.ms"), .effect = Effect::unseen}, whole(linger), notches_of({0, 5, 25, 100}));
    knob.generous = linger > 5
                        ? static_cast<int>(std::ranges::find(knob.notches, 5, &Notch::amount) - knob.notches.begin())
                        : knob.as_is;
  }

  void add_compression() {
    if (std::ranges::none_of(scenario_.loads, [](const Load& load) { return load.compression_ratio > 1; })) {
      // It would seem to cost time and save nothing, and the plan would turn it off.
      if (by_default_ && producer().compression != settings::Compression::none) {
        warnings_.push_back(
            fmt::format("{} is left as it is, since no load has a compression_ratio", of_producer("compression.type")));
      }
      return;
    }
    const std::vector<Notch> codecs{{"none", 0}, {"gzip", 4}, {"snappy", 2}, {"lz4", 1}, {"zstd", 3}};
    Knob& knob = add({.path = of_producer("compression.type"), .effect = Effect::mixed},
                     codecs[static_cast<int>(producer().compression)], codecs);
    knob.generous = 1;
  }

  void add_socket(std::string path, std::optional<Bytes> pinned, const char* unpinned) {
    const Notch automatic{unpinned, unlimited};
    add({.path = std::move(path)}, pinned ? whole(*pinned) : automatic, {automatic});
  }

  // Within a site, no window needs more than the kernel allows anyway.
  void add_kernel_limits(const Cluster& cluster, const HostSpec& sender, const std::string& senders,
                         const HostSpec& receiver, const std::string& receivers) {
    if (cluster.site == pipeline().site) return;
    const auto limit = [this](const std::string& owner, const char* key, Bytes as_is) {
      add({.path = budget::path_to(owner, key)}, sized(as_is), notches_of(within({16 * MiB, 64 * MiB}, as_is), sized));
    };
    limit(senders, "host.tcp_wmem", sender.tcp_wmem);
    limit(receivers, "host.tcp_rmem", receiver.tcp_rmem);
  }

  const Scenario& scenario_;
  std::vector<std::string>& warnings_;
  std::vector<Knob> knobs_;
  int index_ = 0;
  bool by_default_ = true;
};

}  // namespace

std::vector<Knob> known_knobs(const Scenario& scenario, std::vector<std::string>& warnings) {
  return Catalogue(scenario, warnings).list();
}

}  // namespace mirrorlab::plan
